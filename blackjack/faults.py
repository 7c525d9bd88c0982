"""Faults. A fault is a value that describes a player's failure, and is never raised."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

TRANSCRIPT_LINES = 12
TRANSCRIPT_TITLE = "Last lines (> from the player, < to it)"


class FaultKind(StrEnum):
    NO_START = "no_start"
    EXITED = "exited"
    TIMEOUT = "timeout"
    MALFORMED = "malformed"
    ILLEGAL = "illegal"
    OUT_OF_TURN = "out_of_turn"


class Fault(Struct, frozen=True):
    """The failure that ended a player's game.

    `message` follows the player's name in a sentence: "crashed with SIGSEGV in round 12, ...".
    `transcript` holds the last lines exchanged, `> ` from the player and `< ` to it.
    `forgivable` is false, for any kind of fault, if the player cannot be reached again.
    `limit` names a limit of ours, or confinement, that may be the cause. The message names it too.
    """

    kind: FaultKind
    round: int
    message: str
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    forgivable: bool = True
    limit: str = ""

    def evidence(self) -> list[tuple[str, Sequence[str]]]:
        """Return the title and the lines of the transcript and of stderr, if they have any."""
        stderr = self.stderr.expandtabs().splitlines()
        parts = ((TRANSCRIPT_TITLE, self.transcript), ("Its stderr", stderr))
        return [(title, lines) for title, lines in parts if lines]
