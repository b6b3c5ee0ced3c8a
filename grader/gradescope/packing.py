"""The autograder zip. It holds the reference and the hidden cases, so it is for staff only."""

import io
import zipfile
from pathlib import Path

from grader.cases import frozen
from grader.files import read_tree
from grader.kit.making import requirements
from grader.pipeline.engine import Engine
from grader.versions import engine_files

_SCRIPTS = ("setup.sh", "run_autograder")
# Named outright, since the instructor's own system may not have it.
_SECCOMP = b"pyseccomp==0.1.2\n"
_EXECUTABLE, _PLAIN = 0o100755, 0o100644


def autograder_zip(engine: Engine) -> bytes:
    course = engine.rubric.course
    paths = [*course.rubric_files().values(), course.data / frozen.FILE]
    files = {
        f"course/{path.relative_to(course.root).as_posix()}": path.read_bytes()
        for path in paths
        if path.is_file()
    }
    for folder in (course.reference, course.data):
        prefix = f"course/{folder.relative_to(course.root).as_posix()}"
        files |= {f"{prefix}/{name}": content for name, content in read_tree(folder).items()}
    files |= engine_files() | {
        name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS
    }
    files["requirements.txt"] = requirements(engine, "hypothesis") + _SECCOMP
    files["assignment.txt"] = course.name.encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (_EXECUTABLE if name in _SCRIPTS else _PLAIN) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
