"""The marking page, served by the real command and used in a real browser. Students are made up."""

import csv
import http.client
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from support import RIGHT, ROOT, Course

from grader.errors import GraderError
from grader.marking.results import AttemptInfo, StudentResult
from grader.pipeline.classroom import ClassOptions
from grader.record.deciding import Wish, decide
from grader.record.folder import Record
from grader.review.live import LiveRecord
from grader.review.veil import MASK, names_pattern

RUBRIC = """
from grader import *

assignment = Assignment(
    "Sums",
    Part("Q1", "Arithmetic",
        Function("work.py", "double", fixed("Doubles", call(3), call(5), marks=4, public=True)),
        Function("work.py", "total", fixed("Adds", call([1, 2]), call([4, 5]), marks=6))),
    Part("Q2", "Report", ByPerson("report.docx", "Three studies", marks=30,
        sections=Section("Case study", count=3, words=110),
        tools={"Pattern": ("Q3.py", "pattern_table")})),
    limits=Limits(seconds=0.5),
)
"""
MARKUP = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>"
SQUARES = RIGHT.replace("2 * x", "x * x")
DRAWING = [
    "# By Quillon Ashgrove, qa77@example.org\nimport matplotlib.pyplot as plt" + RIGHT,
    "plt.plot([1, 2])",
    "plt.plot([2, 1]); plt.clf(); plt.hist([1]); plt.title('Ashgrove'); plt.close()",
]
SAVED_OUTPUT = {"output_type": "stream", "name": "stdout", "text": "forged output"}
WORK = {
    "ann": {"work.py": SQUARES},
    "bob": {"work.py": SQUARES.replace("sum(values)", "max(values)")},
    "cyd": {"work.py": SQUARES.replace("def total", "def totl")},
    "dee": {"first.py": SQUARES, "second.py": RIGHT},
    "eve": {
        "work.py": f"# {MARKUP}{RIGHT}".replace(
            "return 2 * x", f"print({MARKUP!r}); return {MARKUP!r} * x"
        )
    },
    "qa77": {
        "AshgroveQuillon.ipynb": json.dumps(
            {
                "cells": [
                    {"cell_type": "code", "source": s, "outputs": [SAVED_OUTPUT]} for s in DRAWING
                ]
                + [{"cell_type": "markdown", "source": MARKUP}]
            }
        )
    },
}
NAMES = {"eve": f"Eve {MARKUP}", "qa77": "Quillon Ashgrove"}
IDENTITY = re.compile("quillon|ashgrove|qa77", re.I)


class Server:
    def __init__(self, course):
        self.course, self.record = course, Record(course.out)
        self.start()

    def start(self):
        command = [sys.executable, "-m", "grader", "review", "a", "--by", "Marker"]
        self.process = subprocess.Popen(
            command, cwd=self.course.root, stdout=subprocess.PIPE, text=True
        )
        self.address = next(line for line in self.process.stdout if line.startswith("http")).strip()
        self.origin = f"http://{urlsplit(self.address).netloc}"
        handles = re.findall(r'data-student="(\w+)"', self.ask("")[1])
        self.handles = dict(zip(WORK, handles, strict=True))

    def stop(self, how="terminate"):
        getattr(self.process, how)()
        self.process.communicate(timeout=60)

    def ask(self, path, body=None, **headers):
        parts = urlsplit(self.address)
        with closing(http.client.HTTPConnection(parts.netloc, timeout=120)) as connection:
            path = path if path.startswith("/") else parts.path + path
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read().decode(errors="replace")

    def decided(self, part):
        current = self.record.decisions().current()
        made = {id: own.get(("mark", part)) for id, own in current.items()}
        return {id: (one.value, one.comment) for id, one in made.items() if one}

    def mark_form(self, student, part, mark):
        page = self.ask(f"part/{part}/{self.handles[student]}")[1]
        hidden = dict(re.findall(r'name="(seen|work)" value="(\w*)"', page)[:2])
        return f"student/{self.handles[student]}/mark/{part}", {
            "mark": mark,
            "comment": "",
            **hidden,
        }


def report(line):
    import docx

    document, content = docx.Document(ROOT / "reference/cmt309/Q3.docx"), io.BytesIO()
    document.paragraphs[1].text = line
    document.tables[0].cell(1, 1).text = "999"
    document.save(content)
    return content.getvalue()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The server, and its record as grading left it."""
    course = Course(tmp_path_factory.mktemp("review") / "course")
    corpora = (ROOT / "data/cmt309/public").glob("*corpus.txt")
    course.write({f"data/a/public/{path.name}": path.read_bytes() for path in corpora})
    course.write(
        {
            "rubrics/a.py": RUBRIC,
            "reference/a/Q3.py": (ROOT / "reference/cmt309/Q3.py").read_bytes(),
        }
    )
    written = report(f"By Quillon Ashgrove {MARKUP}")
    course.hand_in(**{id: {**files, "report.docx": written} for id, files in WORK.items()})
    course.hand_in(dee={"report.docx": written[:999]})
    with (course.root / "roster.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "name"), *((id, NAMES.get(id, id.title())) for id in WORK)]
        )
    course.grade(options=ClassOptions(roster=course.root / "roster.csv", feedback="reasons"))
    results, server = Record(course.out).results("a"), Server(course)
    yield server, results
    server.stop()


@pytest.fixture
def server(graded):
    server, results = graded
    with server.record.locked():
        (server.record.folder / "decisions.json").unlink(missing_ok=True)
        server.record.save_results(results)
    return server


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        give_up = pytest.fail if os.environ.get("GRADER_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("Chromium is not installed, so the marking page cannot be tested in a browser.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=program, args=[no_other_host, "--disable-gpu"]
        )


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
        page.on(
            "console", lambda line: "Content Security" in line.text and faults.append(line.text)
        )
        yield page
        assert not faults


def at(page, name):
    expect(page.locator("body[data-ready] h1")).to_contain_text(name)


def keys(page, *presses):
    for key in presses:
        page.keyboard.press(key) if key.istitle() and " " not in key else page.keyboard.type(key)


def until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.1)
    return False


def test_marks_by_keyboard_an_override_and_a_group_outlast_a_crash_and_a_regrade(server, page):
    page.goto(f"{server.address}part/Q2?only=waiting")
    at(page, "Ann")
    keys(page, "c", "No hypothesis (-4)", "Control+Enter")
    at(page, "Bob")
    keys(page, "20", "q", "q", "q", "Enter")
    at(page, "Cyd")
    keys(page, "j")
    at(page, "Dee")
    keys(page, "12.5", "c", "Rather thin.", "Escape", "Enter")
    at(page, "Eve")

    server.stop("kill")
    server.start()
    page.goto(f"{server.address}part/Q2?only=waiting")
    at(page, "Eve")
    keys(page, "w", "Enter")
    at(page, "Quillon")
    keys(page, "31", "Enter")
    expect(page.locator(".marking .problem")).to_contain_text("marked from 0 to 30")
    keys(page, "f", "Enter")
    at(page, "Cyd")
    keys(page, "0", "Enter")
    at(page, "Waiting for a person")

    page.goto(f"{server.address}student/{server.handles['eve']}")
    page.get_by_label("Mark for Q1").fill("7")
    page.get_by_label("Comment on Q1").fill("Nearly.")
    page.locator("#Q1").get_by_role("button", name="Save").click()
    expect(page.locator("#standing")).to_contain_text("19.5 / 40")

    page.get_by_role("link", name="Groups").click()
    page.get_by_role("link", name="Q1 double").click()
    at(page, "double")
    keys(page, "1", "c", "Squaring is not doubling.", "Control+Enter")
    at(page, "Wrong in the same way")
    assert until(lambda: "Squaring is not doubling." in server.course.sheet("bob"))

    server.course.grade(fresh=True)
    marks = {id: (row["Q1"], row["Q2"]) for id, row in server.course.marks().items()}
    # Ann keeps her 6 for `total` and Bob his 0. Cyd's is undecided, so the group left it alone.
    assert marks == {
        "ann": ("7", "26"),
        "bob": ("1", "16"),
        "cyd": ("", "0"),
        "dee": ("", "12.5"),
        "eve": ("7", "12.5"),
        "qa77": ("10", "30"),
    }
    assert "No hypothesis (-4)" in server.course.sheet("bob")
    assert "Rather thin." in server.course.sheet("eve")
    page.goto(server.address)
    page.locator("#status").select_option("final")
    page.get_by_role("button", name="Total").click()
    expect(page.locator("tbody tr:visible .sum")).to_have_text(["17", "19.5", "33", "40"])
    page.get_by_label("Search").fill("ashg")
    expect(page.locator("tbody tr:visible .sum")).to_have_text(["40"])


def test_a_second_marker_is_not_silently_overwritten(server, page):
    page.goto(f"{server.address}part/Q2/{server.handles['ann']}")
    at(page, "Ann")
    other = page.context.new_page()
    other.goto(page.url)
    at(other, "Ann")
    keys(other, "11", "Enter")
    at(other, "Bob")
    keys(page, "22", "Enter")
    expect(page.locator(".marking .problem")).to_contain_text("Marker gave 11")
    assert server.decided("Q2") == {"ann": ("11", "")}
    page.get_by_role("button", name="Replace it with mine").click()
    at(page, "Bob")
    assert server.decided("Q2") == {"ann": ("22", "")}
    keys(page, "k")
    at(page, "Ann")
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("#notice")).to_contain_text("withdrawn")
    assert server.decided("Q2") == {}


def test_students_code_names_output_and_reports_stay_text(server, page):
    page.goto(f"{server.address}student/{server.handles['eve']}")
    at(page, MARKUP)
    expect(page.locator(".code li").first).to_have_text(f"# {MARKUP}")
    expect(page.locator("dt:text('Printed') + dd")).to_have_text(MARKUP)
    page.get_by_role("tab", name="report.docx").click()
    expect(page.locator(".document")).to_contain_text(MARKUP)
    pages = [server.address, page.url, (server.course.out / "staff/eve.html").as_uri()]
    for address in [None, *pages]:
        address and page.goto(address)
        expect(page.locator("body")).to_contain_text(MARKUP)
        assert page.locator("body img, body script").count() == 0


def test_a_report_is_shown_with_word_counts_and_its_patterns_rerun(server, page):
    page.goto(f"{server.address}part/Q2/{server.handles['ann']}")
    study = page.locator(".passage", has=page.locator("h2")).first
    expect(page.locator(".words")).to_have_text([re.compile(r"1\d\d / 110 words")] * 3)
    # Every row is what the corpora give, but for the one count that was changed.
    expect(page.locator(".answer table")).to_have_count(3)
    expect(page.locator(".differs")).to_have_count(1)
    assert study.locator(".answer tr").count() == study.locator(".theirs tr").count() > 2
    for pattern, message in [
        (r"((\w+ ?)+)+\d{9}", "ran out of time"),
        ("(", "not a valid regular"),
    ]:
        study.get_by_label("Pattern").fill(pattern)
        study.get_by_role("button", name="Rerun").click()
        expect(study.locator(".answer")).to_contain_text(message)
    assert "it is damaged" in server.ask(f"part/Q2/{server.handles['dee']}")[1]


def test_figures_are_drawn_afresh_under_their_cells_and_hidden_names_are_nowhere(server, page):
    own = server.handles["qa77"]
    decide(server.record, "a", lambda _: [Wish("qa77", "mark", "Q2", "9", "Good, Quillon.")], "M")
    page.goto(f"{server.address}student/{own}")
    expect(page.locator("[data-cell='2'] img")).to_have_count(1)
    expect(page.locator("[data-cell='3'] img")).to_have_count(2)
    expect(page.locator(".prose")).to_have_text(MARKUP)
    assert (
        page.locator("img").first.evaluate("image => image.decode().then(() => image.naturalWidth)")
        > 300
    )
    assert "forged output" not in page.content()
    named = [image.get_attribute("src") for image in page.locator("img").all()]

    page.get_by_role("button", name="Hide names").click()
    at(page, f"Student {own[:6].upper()}")
    expect(page.locator(".cell img")).to_have_count(3)
    unnamed = [image.get_attribute("src") for image in page.locator("img").all()]
    assert [a == b for a, b in zip(named, unnamed, strict=True)] == [True, True, False]
    page.get_by_label("Comment on Q2").fill(f"Very good, {MASK}.")
    page.locator("#Q2").get_by_role("button", name="Save").click()
    expect(page.locator("#notice")).to_contain_text("Saved. Student")
    assert server.decided("Q2") == {"qa77": ("9", "Very good, Quillon.")}

    paths = ["", f"student/{own}", f"part/Q1/{own}", f"part/Q2/{own}", f"student/{own}/file/0"]
    for path in paths:
        assert IDENTITY.search(server.ask(path)[1])
        status, text = server.ask(path, Cookie="grader-names=hidden")
        assert (status, IDENTITY.findall(text)) == (200, [])
    assert server.ask(f"student/{own}/file/0/original", Cookie="grader-names=hidden")[0] == 400
    assert "Very good" not in server.ask(f"part/Q2/{server.handles['eve']}")[1]


def test_a_misnamed_function_is_accepted_and_a_file_chosen(server, page):
    page.goto(f"{server.address}queue")
    for student, subject, choice, mark in [
        ("Cyd", "total", "totl", "6"),
        ("Dee", "work.py", "second.py", "10"),
    ]:
        page.get_by_role("link", name="Queue").click()
        page.get_by_role("link", name=student).click()
        form = page.locator(".wait .choice", has_text=f"For {subject}")
        form.locator("select").select_option(label=choice)
        form.get_by_role("button").click()
        expect(page.locator("#notice")).to_contain_text("graded again")
        assert server.course.marks()[student.lower()]["Q1"] == mark


def test_an_attempt_is_chosen_and_kept_even_if_grading_fails(server):
    with server.record.locked():
        results = server.record.results("a")
        results.students[0].attempts, results.students[0].attempt = [AttemptInfo()] * 2, 2
        server.record.save_results(results)
    own = f"student/{server.handles['ann']}"
    (key,) = re.findall(r'value="(\w+)">Attempt 1<', server.ask(own)[1])
    form = {"kind": "attempt", "subject": "", "value": key, "seen": 0}
    server.course.write({"rubrics/a.py": "broken ("})
    try:
        status, answer = server.ask(f"{own}/choose", form, Origin=server.origin)
    finally:
        server.course.write({"rubrics/a.py": RUBRIC})
    assert (status, "Choices are kept" in answer) == (400, True)
    assert server.record.decisions().current()["ann"]["attempt", ""].value == "1"
    assert "has not been graded yet" in server.ask(own)[1]
    assert server.ask(f"{own}/choose", form, Origin=server.origin)[0] == 409


def test_a_group_mark_replaces_no_decision_unasked(server):
    (group,) = re.findall(r'/(group/Q1-0[^"]+)"', server.ask("groups")[1])

    def boxes():
        found = re.findall(
            r'name="tickets" value="(\w+)"[^>]*?(checked|disabled|)>', server.ask(group)[1]
        )
        return [ticket for ticket, _ in found], [state for _, state in found]

    def answer(tickets, mark="2"):
        form = {"tickets": tickets, "mark": mark, "comment": ""}
        return server.ask(group, form, Origin=server.origin)[0]

    (undecided, *stale), states = boxes()
    assert states == ["disabled", "checked", "checked"]
    decide(server.record, "a", lambda _: [Wish("bob", "mark", "Q1", "5")], "Other")
    (_, _, ann), states = boxes()
    assert states == ["", "disabled", "checked"]
    assert [answer(stale), answer([ann, undecided]), answer([ann], "5"), answer([])] == [
        409,
        400,
        400,
        400,
    ]
    assert server.decided("Q1") == {"bob": ("5", "")}
    assert answer([ann]) == 200
    assert server.decided("Q1") == {"bob": ("5", ""), "ann": ("8", "")}


def test_requests_without_the_token_or_from_elsewhere_are_refused(server):
    path, form = server.mark_form("ann", "Q2", "5")
    # These are only headers: every request goes to the server that this test started.
    refused = [
        server.ask("/"),
        server.ask("/wrong/"),
        server.ask("/static/review.js"),
        server.ask(f"/{path}", form, Origin=server.origin),
        server.ask("", Host="rebound.invalid"),
        server.ask("", Origin="http://other.invalid"),
        server.ask("", **{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}),
        server.ask(path, form),
        server.ask(path, form, Origin="null"),
        server.ask(path, form, Origin=server.origin + "0"),
    ]
    assert [status for status, _ in refused] == [403] * len(refused)
    assert server.decided("Q2") == {}
    assert server.ask(path, form, Origin=server.origin)[0] == 200
    assert server.decided("Q2") == {"ann": ("5", "")}


def test_a_page_of_another_origin_cannot_mark_even_with_the_token(server, page):
    path, form = server.mark_form("ann", "Q2", "5")
    blank = server.course.root / "other.html"
    blank.write_text("<p>Another page")
    page.goto(blank.as_uri())
    script = """([action, name]) => {
        const form = Object.assign(document.createElement("form"), {action, method: "post", enctype: "text/plain"});
        form.append(Object.assign(document.createElement("input"), {name, value: '"}'}));
        document.body.append(form);
        form.submit();
    }"""
    page.evaluate(script, [server.address + path, json.dumps(form)[:-1] + ', "rest": "'])
    expect(page.locator("body")).to_have_text("Requests from other pages are refused.")
    assert server.decided("Q2") == {}


def test_it_listens_on_loopback_only(server):
    import psutil

    sockets = psutil.Process(server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"mark": ""}, 400),
        ({"mark": "-1"}, 400),
        ({"mark": "NaN"}, 400),
        ({"seen": "x"}, 400),
        ({"work": "old"}, 409),
    ],
)
def test_a_bad_mark_is_refused_with_a_message(server, change, status):
    path, form = server.mark_form("ann", "Q2", "5")
    got, answer = server.ask(path, form | change, Origin=server.origin)
    assert (got, bool(json.loads(answer)["message"]), server.decided("Q2")) == (status, True, {})


def test_sheets_follow_a_decision_at_the_latest_when_the_page_closes(server, tmp_path):
    copy = Course(tmp_path)
    with server.record.locked():
        shutil.copytree(server.record.folder, copy.out)
    live = LiveRecord(copy.out, "a")
    live.decide(lambda _: [Wish("ann", "mark", "Q2", "3", "Left by a crash.")], "M")
    assert "Left by a crash." not in copy.sheet("ann")
    with LiveRecord(copy.out, "a") as live:
        live.decide(lambda _: [Wish("bob", "mark", "Q2", "4")], "M")
    assert [copy.marks()[id]["Q2"] for id in ("ann", "bob")] == ["3", "4"]
    assert "Left by a crash." in copy.sheet("ann")
    with pytest.raises(GraderError, match="grader grade a"):
        LiveRecord(tmp_path / "nothing", "a")


@pytest.mark.parametrize(
    ("text", "veiled"),
    [
        ("# Author: ann LI, C1234567", "# Author: _ _, _"),
        ("LiAnn_Q2.py liann.ipynb id1234567", "__Q2.py _.ipynb id_"),
        ("a.li@example.ac.uk", "_"),
        ("a list of annual lines: X@beta, X.T@X, A@np.linalg.inv(B), a@b.T", None),
    ],
)
def test_names_are_masked_but_not_inside_other_words(text, veiled):
    pattern = names_pattern([StudentResult("c1234567", "Ann Li")])
    assert re.sub(pattern, "_", text) == (veiled or text)
