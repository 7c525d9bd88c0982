"""What is kept and quoted of a build's output."""

import pytest

from blackjack.builds.output import BuildOutput, run_to_end
from blackjack.process.program import Access, Program


@pytest.mark.parametrize(
    "written, headline",
    [
        (
            b"a.c:1: warning: x\n\x1b[1ma.c:2:\x1b[m error: y\nmake: *** Error 1\n",
            "a.c:2: error: y",
        ),
        (
            b"cc a.c\na.c: undefined reference to f\ncollect2: error: ld\n",
            "a.c: undefined reference to f",
        ),
        (
            b"Makefile:2: *** missing separator.  Stop.\nbye\n",
            "Makefile:2: *** missing separator.  Stop. "
            "(A command in a Makefile starts with a tab, not with spaces)",
        ),
        (b"one\n\xff\x07\n", r"\xff\x07"),
    ],
)
def test_the_headline_is_the_line_that_names_the_cause(written, headline):
    output = BuildOutput()
    output.add(written)
    assert output.headline() == headline


def test_a_flood_is_logged_by_its_start_and_its_end():
    output = BuildOutput()
    for piece in (b"first\n", *[b"noise\n" * 10_000] * 100, b"last\n"):
        output.add(piece)
    log = output.log(["make"], "")
    assert len(log) < 300_000
    assert "first\n" in log and "bytes left out" in log and "last\n" in log


async def test_a_builds_two_streams_keep_their_order(tmp_path):
    script = "for n in 1 2 3 4 5 6 7 8 9; do echo $n; echo e$n >&2; done"
    builder = Program(("/bin/sh", "-c", script), str(tmp_path), access=Access(building=True))
    lines = (await run_to_end(builder, 60)).output.lines()
    assert lines == [mark + str(n) for n in range(1, 10) for mark in ("", "e")]
