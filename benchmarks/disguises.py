"""Ways to disguise a copied program. Each takes its text and a `random.Random`, and returns text."""

import ast
import builtins


def rewriting(change):
    def disguise(text, rng):
        tree = ast.parse(text)
        change(tree, rng)
        return ast.unparse(ast.fix_missing_locations(tree)) + "\n"

    return disguise


def blocks(tree):
    """Return every list of statements but the bodies of classes."""
    return [
        block
        for node in ast.walk(tree)
        for name in ("body", "orelse")
        if isinstance(block := getattr(node, name, None), list)
        and block
        and not isinstance(node, ast.ClassDef)
    ]


def replace_statements(tree, replacement):
    for block in reversed(blocks(tree)):
        block[:] = [new for old in block for new in replacement(old) or [old]]


def fresh(rng):
    return rng.choice(["tmp", "val", "item", "res", "aux"]) + str(rng.randrange(10**5))


def code(text):
    return ast.parse(text).body


@rewriting
def rename(tree, rng):
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    own |= {n.name for n in tree.body if isinstance(n, ast.FunctionDef)}
    names = {name: fresh(rng) for name in sorted(own - set(vars(builtins)))}
    for node in nodes:
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names:
            for word in node.keywords:
                word.arg = names.get(word.arg, word.arg)
        elif isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif isinstance(node, ast.FunctionDef) and node in tree.body:
            node.name = names.get(node.name, node.name)


@rewriting
def redocument(tree, rng):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            kept = node.body[1:] if ast.get_docstring(node) else node.body
            node.body = code(repr(f"Works out the {fresh(rng)}.")) + kept


@rewriting
def reorder_functions(tree, rng):
    for node in [tree, *(n for n in tree.body if isinstance(n, ast.ClassDef))]:
        places = [n for n, one in enumerate(node.body) if isinstance(one, ast.FunctionDef)]
        moved = rng.sample([node.body[n] for n in places], len(places))
        for place, function in zip(places, moved, strict=True):
            node.body[place] = function


@rewriting
def insert_junk(tree, rng):
    kinds = ["{} = {}", "{} = [{}] * 2", "{} = str({})", "if False: {} = {}", "assert '{}' != {}"]

    def padded(statement):
        junk = rng.choice(kinds).format(fresh(rng), rng.randrange(100))
        return [*code(junk), statement] if rng.random() < 0.4 else None

    replace_statements(tree, padded)


@rewriting
def mirror(tree, rng):
    opposite = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in opposite:
            node.left, node.comparators = node.comparators[0], [node.left]
            node.ops = [opposite[type(node.ops[0])]()]

    def spelled_out(one):
        if isinstance(one, ast.AugAssign):
            return [ast.Assign([one.target], ast.BinOp(one.target, one.op, one.value))]
        return None

    replace_statements(tree, spelled_out)


@rewriting
def swap_branches(tree, rng):
    for node in ast.walk(tree):
        if isinstance(node, ast.If):
            node.test = ast.UnaryOp(ast.Not(), node.test)
            node.body, node.orelse = node.orelse or [ast.Pass()], node.body


@rewriting
def add_temporaries(tree, rng):
    def split(one):
        field = (
            "test" if isinstance(one, ast.If) else "iter" if isinstance(one, ast.For) else "value"
        )
        value = getattr(one, field, None)
        if value is None or isinstance(value, ast.Name | ast.Constant) or rng.random() < 0.5:
            return None
        name = fresh(rng)
        setattr(one, field, ast.Name(name, ast.Load()))
        return [ast.Assign([ast.Name(name, ast.Store())], value), one]

    replace_statements(tree, split)


@rewriting
def rewrite_loops(tree, rng):
    def rewritten(one):
        items, at = fresh(rng), fresh(rng)
        match one:
            case ast.For(target, source, body, []):
                lines = code(
                    f"{items} = list({ast.unparse(source)})\n{at} = 0\n"
                    f"while {at} < len({items}):\n"
                    f" {ast.unparse(target)} = {items}[{at}]\n {at} += 1"
                )
                lines[-1].body += body
                return lines
            case ast.Assign(_, ast.ListComp(item, [loop])) | ast.Return(ast.ListComp(item, [loop])):
                body = code(f"{items}.append({ast.unparse(item)})")
                for test in reversed(loop.ifs):
                    body = [ast.If(test, body, [])]
                one.value = ast.Name(items, ast.Load())
                return [*code(f"{items} = []"), ast.For(loop.target, loop.iter, body, []), one]
        return None

    replace_statements(tree, rewritten)


def chain(*steps):
    def disguise(text, rng):
        for step in steps:
            text = step(text, rng)
        return text

    return disguise


cosmetic = chain(rename, redocument, reorder_functions)
DESIGNED_FOR = {
    "names, layout, order": cosmetic,
    "+ junk": chain(cosmetic, insert_junk),
    "+ mirrored operators": chain(cosmetic, mirror),
}
# The method has no rule against these, and none of its constants was chosen on them.
HELD_OUT = {
    "+ swapped branches": chain(cosmetic, swap_branches),
    "+ temporaries": chain(cosmetic, add_temporaries),
    "+ rewritten loops": chain(cosmetic, rewrite_loops),
    "all at once": chain(
        cosmetic, mirror, swap_branches, rewrite_loops, add_temporaries, insert_junk
    ),
}
