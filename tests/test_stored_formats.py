"""A record of a made-up class, as format 1 wrote it, must always open. Never regenerate it."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest
from stored.made_up import grader, marks_in, saved, succeed

from grader.record.folder import Record

STORED = Path(__file__).parent / "stored" / "format1"
FILES = ["results.json", "decisions.json", "class.json"]


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(STORED, tmp_path / "out")


def assert_kept(stored, opened):
    """Everything stored is still there. Fields may have been added."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_kept(value, opened[key])
    elif isinstance(stored, list):
        for pair in zip(stored, opened, strict=True):
            assert_kept(*pair)
    else:
        assert stored == opened


def test_every_stored_value_is_read(out):
    record = Record(out)
    opened = [record.results("a"), record.decisions(), record.settings()]
    for name, value in zip(FILES, opened, strict=True):
        assert_kept(json.loads((out / name).read_bytes()), json.loads(msgspec.json.encode(value)))


def test_marking_goes_on_from_it(out):
    succeed("mark", "a", "jose", "Q1", "3", "--out", out)
    assert marks_in(out, "total") == {"ada": "6.5", "bo": "6.5", "cy": "10", "di": "", "jose": "8"}
    assert list(marks_in(out, "status").values()) == ["final", "final", "final", "missing", "final"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("content", "why"), [(b'{"format": 99}', "newer grader"), (b'{"format": 1, "', "is damaged")]
)
def test_a_newer_or_damaged_file_is_named_and_nothing_changes(out, name, content, why):
    saved(out / name, content)
    before = [(out / one).read_bytes() for one in FILES]
    done = grader("mark", "a", "jose", "Q1", "3", "--out", out)
    assert done.code == 2
    assert name in done.said and why in done.said
    assert [(out / one).read_bytes() for one in FILES] == before
