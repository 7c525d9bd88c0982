"""`bj-tourney autograder`, and the program that its `run_autograder` starts."""

import os
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from blackjack.cli.app import emit, new_app, run_app, say
from blackjack.cli.grade import GRADESCOPE_SECONDS
from blackjack.errors import InputError
from blackjack.text import visible


def autograder(
    rubric: Annotated[
        Path, Argument(metavar="RUBRIC.toml", help="A file with [grading], such as players.toml.")
    ],
    out: Annotated[
        Path, Option(metavar="FILE", show_default=False, help="By default autograder.zip.")
    ] = Path("autograder.zip"),
) -> None:
    """Write a complete autograder for Gradescope.

    \b
    Example:
      bj-tourney autograder rubric.toml
    """
    from blackjack.classroom.autograder.archive import autograder_zip
    from blackjack.classroom.grading.grades import tidy

    content, points, seed = autograder_zip(rubric, out, say)
    draft = Path(f"{out}.{os.getpid()}.new")
    try:
        draft.touch(0o600, exist_ok=False)
        draft.write_bytes(content)
        draft.replace(out)
    except OSError as error:
        raise InputError(f"cannot write {out}: {error.strerror}") from None
    emit(
        f"Wrote {visible(str(out))}. In Gradescope, set the autograder's points to "
        f"{tidy(points.out_of)}, and upload this file.\n"
        "It holds the seed, so keep it from students. To deal the same cards on your own machine:\n"
        f"  bj-tourney grade players.toml --rubric {visible(shlex.quote(str(rubric)))} "
        f"--seed {seed}\n"
    )


def _run_autograder(root: Path) -> None:
    """Grade the submission in Gradescope's folder ROOT."""
    from blackjack.classroom.autograder.submission import RESULTS, grade_submission
    from blackjack.classroom.grading.gradescope import Autograder
    from blackjack.cli.playing import CommandFrontend

    root = root.absolute()
    results = Autograder(root / RESULTS, GRADESCOPE_SECONDS)
    with results.reporting_errors(but=Exit):
        (student,) = grade_submission(root, results, CommandFrontend()).students
    emit(f"{student.points} of {student.out_of} points.\n")
    emit("".join(f"For review: {visible(reason)}\n" for reason in student.review))


if __name__ == "__main__":
    app = new_app()
    app.command()(_run_autograder)
    run_app(app, "run_autograder")
