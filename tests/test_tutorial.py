"""The docs' examples, run as a reader would run them."""

import re
import shlex
from pathlib import Path

from support import ROOT, run_grader

import grader

STEP = re.compile(
    r"^`(?P<path>\S+)`:\n\n```\w+\n(?P<text>.*?)^```|^```console\n(?P<commands>.*?)^```",
    re.M | re.S,
)


def test_the_tutorial_works_as_written(tmp_path):
    folder = tmp_path
    for step in STEP.finditer((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if step["path"]:
            (folder / step["path"]).parent.mkdir(parents=True, exist_ok=True)
            (folder / step["path"]).write_text(step["text"], encoding="utf-8")
        for line in (step["commands"] or "").splitlines():
            program, *words = shlex.split(line.removeprefix("$ "))
            if program == "cd":
                folder /= words[0]
            else:
                done = run_grader(*words, cwd=folder)
                assert done.returncode == 0, line + done.stdout + done.stderr

    assert "drops-too-much,,1,3,4,8,8,,final" in (folder / "marks/sales/marks.csv").read_text()
    assert "unsorted-median,,2,5,7,7,pass,final" in (folder / "marks/example/marks.csv").read_text()
    assert len((folder / "rubrics/sales.py").read_text().splitlines()) < 40


def test_the_reference_page_names_the_whole_api():
    page = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    assert [name for name in grader.__all__ if name != "Call" and f"{name}(" not in page] == []


def test_every_link_in_the_docs_leads_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not Path(page.parent, link).exists()] == []
