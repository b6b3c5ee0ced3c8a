"""Keeping what parses of a file that does not."""

import ast
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.source.repair import repair

FUNCTIONS = {
    "plain": "def plain(x):\n    y = x + 1\n\n    return y",
    "documented": 'def documented(x):\n    """Say.\n\n    More.\n    """\n    return [x,\n        1]',
    "decorated": "@staticmethod\ndef decorated(\n    x,\n):\n"
    "    if x:\n        return 1\n    else:\n        return {'a': 2}",
    "margin": "def margin():\n    return '''\ntext at the margin\ndef not_code():\n'''",
    "Thing": "class Thing:\n    def method(self):\n        return (1 +\n2)",
}


def kept(text):
    """Return each surviving definition's line and tree."""
    body = ast.parse(text).body
    return {node.name: (node.lineno, ast.dump(node)) for node in body if hasattr(node, "name")}


def test_a_file_that_parses_is_untouched():
    text = "\n".join(FUNCTIONS.values())
    assert repair(text) == (text, [])


def test_a_file_indented_as_a_whole_is_moved_back():
    assert repair("  def f():\n      return 1\n") == ("def f():\n    return 1\n", [])


@pytest.mark.parametrize(
    "stray",
    [
        "Question two, don't forget",
        "for each row we add one",
        "if it is odd we stop",
        "print 'done'",
        "two lines of\nplain words",
        "!pip install things",
    ],
)
@pytest.mark.parametrize("at", [1, 2, 3])
def test_a_stray_line_at_the_margin_costs_only_itself(stray, at):
    lines = ["def f(x):", "    y = x + 1", "    return y"]
    text, broken = repair("\n".join([*lines[:at], stray, *lines[at:]]))
    assert kept(text)["f"] == kept("\n".join(lines))["f"]
    assert [(one.line, one.names) for one in broken] == [
        (at + 1 + n, ()) for n in range(stray.count("\n") + 1)
    ]


@pytest.mark.parametrize(
    "after",
    [
        "finally we test it",
        ")",
        "else:\n    pass",
        "for n in range(3)\n    print(n)",
        "if __name__ = 'm':\n    f(1)",
    ],
)
def test_a_broken_statement_does_not_touch_the_function_before_it(after):
    function = "def f(x):\n    print(x)\n"
    text, broken = repair(function + after)
    assert kept(text) == kept(function)
    assert [one.line for one in broken] == [3]


def test_a_broken_function_is_named_and_never_half_kept():
    text, broken = repair("def f(x):\n    y = x\n    z = = 1\n    return z\nA = 1\n", first_line=11)
    assert text == "\n\n\n\nA = 1\n"
    assert [(one.line, one.names) for one in broken] == [(13, ("f",))]


@pytest.mark.filterwarnings("ignore:invalid")
def test_a_slip_in_one_function_leaves_every_other_as_it_was():
    chance, slips = random.Random(0), 0
    for _ in range(1500):
        names = chance.sample(list(FUNCTIONS), len(FUNCTIONS))
        victim = chance.choice(names)
        source = FUNCTIONS[victim]
        at = chance.randrange(source.index(victim), len(source))
        slip = chance.choice(["", *"()[]{}'\":=\\$", '"""', " if "])
        if source[at] == "\n":
            continue
        changed = FUNCTIONS | {victim: source[:at] + slip + source[at + 1 :]}
        written = "\n\n".join(changed[name] for name in names)
        text, broken = repair(written)
        slips += bool(broken)
        assert text.count("\n") == written.count("\n")
        before, after = kept("\n\n".join(FUNCTIONS[name] for name in names)), kept(text)
        assert all(after.get(name) == before[name] for name in names if name != victim), written
    assert slips > 800


def test_any_lines_at_all_leave_something_that_parses():
    chance = random.Random(1)
    pool = [
        *"\n".join(FUNCTIONS.values()).split("\n"),
        "\\",
        "x = 1 \\",
        "\f",
        "\tpass",
        "try:",
        "@",
        "# c",
        "a b",
    ]
    for _ in range(1500):
        lines = chance.choices(pool, k=chance.randrange(1, 12))
        text, broken = repair("\n".join(lines))
        ast.parse(text)
        assert all(1 <= one.line <= len(lines) for one in broken)
        if broken:
            assert all(new in {"", old} for new, old in zip(text.split("\n"), lines, strict=True))


def test_a_faulty_method_costs_only_itself():
    text, broken = repair(
        "class A:\n    def bad(self:\n        pass\n\n    def good(self):\n        pass"
    )
    assert [method.name for method in ast.parse(text).body[0].body] == ["good"]
    assert [(one.line, one.names) for one in broken] == [(2, ())]


def test_threads_may_parse_at_once():
    """The race needs another thread to run in the middle of a parse, as it can in a finaliser."""

    class Slow:
        def __del__(self):
            time.sleep(0.001)

    def parse_often(depth):
        if depth:
            return parse_often(depth - 1)
        for _ in range(30):
            cycle = Slow()
            cycle.itself = cycle
            del cycle
            assert len(ast.parse("x = [1, (2, 3)]\n" * 300).body) == 300
        return True

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(parse_often, [0, 5, 10, 15]))
