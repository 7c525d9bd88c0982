"""Runs a build, or any other program that takes no input, to its end."""

import asyncio
import math
from typing import NamedTuple

from blackjack.runs.building.build_output import BuildOutput
from blackjack.transport.child import Child
from blackjack.transport.diagnosis import describe_exit
from blackjack.transport.doubt import Doubt, doubt_about
from blackjack.transport.patience import comes_true
from blackjack.transport.program import CannotStart, Program
from blackjack.transport.suspects import Suspect, suspect_in


class Ran(NamedTuple):
    ending: str
    """How it failed, or nothing if it did not."""
    output: BuildOutput
    doubt: Doubt = Doubt.NONE
    was_stopped: bool = False
    """Whether we ended it, at one of its limits."""
    suspect: Suspect | None = None

    def failure(self, subject: str) -> str:
        """Say how `subject` failed, with the most telling line of its output."""
        what = self.ending + (f": {self.output.headline()}" if self.output.lines() else "")
        return f"{subject} {self.suspect.leading(what) if self.suspect else what}"


async def run_to_end(program: Program, seconds: float) -> Ran:
    """Run it under its limits, for `seconds` of its own time at most."""
    output = BuildOutput()
    try:
        child = await Child.start(program, (), output.add)
    except CannotStart as reason:
        return Ran(f"could not be started: {reason}", output)
    try:
        child.close_stdin()
        asyncio.get_running_loop().add_reader(child.stdout, lambda: output.read_from(child.stdout))
        ended = await comes_true(lambda: child.status is not None, child.pid, seconds, math.inf)
        output.read_from(child.stdout)
    finally:
        await child.destroy()
    if excess := child.ward.overstepped:
        return Ran(f"was killed because it {excess}", output, was_stopped=True)
    if not ended:
        return Ran(f"was stopped after {seconds:g} s, its time limit", output, was_stopped=True)
    if not child.status:
        return Ran("", output)
    doubt = doubt_about(child, output.tells_of_a_kill())
    suspect = suspect_in(program, child.status, "\n".join(output.lines()))
    return Ran(describe_exit(child.status), output, doubt, suspect=suspect)
