import pytest
from support import Course

from grader.sandbox.host import Sandbox


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as real:
        yield real


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path / "course")
