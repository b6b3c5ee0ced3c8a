"""The command line. Each command imports its work only when called, to keep start-up short."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from grader.errors import GraderError

app = typer.Typer(
    help="Grade data-science coursework fairly and fast.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Name = Annotated[str, Argument(metavar="A", help="The assignment's name.")]
Course = Annotated[Path, Option(metavar="DIR", help="The course's folder.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="The class's record.  [default: marks/A in the course]")
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Sandboxes at a time.  [default: one a core]")
]
Unconfined = Annotated[
    bool, Option("--unconfined", help="Run without the sandbox. Only for code that you trust.")
]
HERE = Path()


class Feedback(StrEnum):
    marks = "marks"
    reasons = "reasons"
    counterexamples = "counterexamples"


def _record(course: Path, assignment: str, out: Path | None) -> Path:
    return out or course / "marks" / assignment


@app.command()
def grade(
    assignment: Name,
    submissions: Annotated[
        Path | None,
        Argument(
            help="A folder, or an LMS's download.  [default: the class graded last, or the samples]"
        ),
    ] = None,
    course: Course = HERE,
    out: Out = None,
    only: Annotated[
        list[str] | None, Option(metavar="PART", help="Grade the parts whose id starts so.")
    ] = None,
    student: Annotated[
        list[str] | None, Option(metavar="ID", help="Grade this student, and print their sheet.")
    ] = None,
    jobs: Jobs = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Run all work again. People's decisions stay.")
    ] = False,
    scheduler: Annotated[str | None, Option(metavar="URL", help="Run on a Dask cluster.")] = None,
    roster: Annotated[
        Path | None,
        Option(metavar="FILE", help="A roster or gradebook: names, teams, and who is missing."),
    ] = None,
    deadline: Annotated[
        str | None, Option(metavar="TIME", help="Such as '2027-03-02 17:00', or 'none'.")
    ] = None,
    zone: Annotated[
        str | None, Option(metavar="NAME", help="The time zone, such as Europe/London.")
    ] = None,
    extensions: Annotated[
        Path | None, Option(metavar="FILE", help="A table of students and their later deadlines.")
    ] = None,
    feedback: Annotated[Feedback | None, Option(help="How much the sheets show.")] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class, and write its marks, sheets and report."""
    from grader.commands.grade import grade as run
    from grader.pipeline.classroom import ClassOptions
    from grader.pipeline.grading import Request

    options = ClassOptions(roster, deadline, zone, extensions, feedback and feedback.value)
    request = Request(
        course,
        assignment,
        _record(course, assignment, out),
        submissions,
        only or [],
        student or [],
        jobs,
        fresh,
        "none" if unconfined else "landlock",
        scheduler,
        options,
    )
    raise Exit(run(request))


@app.command()
def verify(
    assignment: Name,
    course: Course = HERE,
    mutants: Annotated[
        bool, Option("--mutants", help="Also try small faulty changes to the reference.")
    ] = False,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Find out whether a rubric is fair, and whether it is sharp."""
    from grader.commands.verify import verify as run

    raise Exit(run(course, assignment, mutants, jobs, "none" if unconfined else "landlock"))


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    course: Annotated[Path, Option(hidden=True)] = HERE,
) -> None:
    """Write a small working course, with the assignment `example`."""
    from grader.commands.init import init as run

    raise Exit(run(course / folder))


@app.command()
def handout(
    assignment: Name,
    folder: Annotated[Path, Argument(metavar="DIR")],
    course: Course = HERE,
    gradescope: Annotated[
        bool,
        Option(
            "--gradescope", help="Write Gradescope's autograder zip instead. It is for staff only."
        ),
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Write the kit with which students check their own work."""
    from grader.commands.handout import handout as run

    raise Exit(run(course, assignment, folder, gradescope, "none" if unconfined else "landlock"))


# Unknown options are let through so that a negative mark is refused as a mark.
@app.command(context_settings={"ignore_unknown_options": True})
def mark(
    assignment: Name,
    words: Annotated[list[str] | None, Argument(metavar="STUDENT PART MARKS")] = None,
    course: Course = HERE,
    out: Out = None,
    comment: Annotated[str, Option(metavar="TEXT", help="Shown on the student's sheet.")] = "",
    by: Annotated[
        str | None, Option(metavar="NAME", help="Who decided.  [default: your user name]")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Withdraw the mark for STUDENT PART.")] = False,
    table: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Take a whole PART from a spreadsheet.")
    ] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="The spreadsheet's column of marks.")
    ] = None,
    function: Annotated[
        str | None, Option(metavar="MANDATED=THEIRS", help="Accept a misnamed function.")
    ] = None,
    file: Annotated[
        str | None, Option(metavar="MANDATED=THEIRS", help="Choose the file to grade.")
    ] = None,
    attempt: Annotated[
        str | None, Option(metavar="N", help="Choose the attempt to grade, counting from 1.")
    ] = None,
    submitted: Annotated[
        str | None, Option(metavar="TIME", help="Say when the work was handed in.")
    ] = None,
    history: Annotated[bool, Option("--history", help="List the decisions about STUDENT.")] = False,
) -> None:
    """Set or override a mark, or settle what the grader could not."""
    from grader.commands.mark import Options
    from grader.commands.mark import mark as run

    options = Options(
        words or [], comment, by, clear, table, column, function, file, attempt, submitted, history
    )
    raise Exit(run(assignment, _record(course, assignment, out), options))


@app.command()
def review(
    assignment: Name,
    course: Course = HERE,
    out: Out = None,
    port: Annotated[int, Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 0,
    by: Annotated[
        str | None, Option(metavar="NAME", help="Who is marking.  [default: your user name]")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Serve the marking page on this machine, and print its address."""
    from grader.commands.review import review as run

    raise Exit(
        run(
            course,
            assignment,
            _record(course, assignment, out),
            port,
            by,
            "none" if unconfined else "landlock",
        )
    )


@app.command()
def export(
    assignment: Name,
    gradebook: Annotated[Path, Argument(help="The gradebook as downloaded from the LMS.")],
    to: Annotated[Path, Option(metavar="FILE", help="Where to write the filled one.")],
    course: Course = HERE,
    out: Out = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column to fill.")] = None,
    out_of: Annotated[
        str | None, Option(metavar="N", help="Its maximum, if the file does not say.")
    ] = None,
) -> None:
    """Fill in an LMS's gradebook with the final marks, and pack the feedback."""
    from grader.commands.export import export as run

    raise Exit(run(assignment, _record(course, assignment, out), gradebook, to, column, out_of))


@app.command()
def similar(assignment: Name, course: Course = HERE, out: Out = None) -> None:
    """Rank pairs of submissions by the code that they share. No mark changes."""
    from grader.commands.similar import similar as run

    raise Exit(run(course, assignment, _record(course, assignment, out)))


def main() -> None:
    # Comparisons need no threads, and idle ones would spin on the sandboxes' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        app(prog_name="grader")
    except (GraderError, OSError) as error:
        from grader.reports.console import complain

        if isinstance(error, OSError) and error.strerror:
            complain(f"{error.strerror}: {error.filename or 'a file could not be written'}")
        else:
            complain(str(error))
        sys.exit(2)
