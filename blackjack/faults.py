"""What a fault is: something that a player did wrong, as a value."""

from enum import StrEnum

from msgspec import Struct

TRANSCRIPT_TITLE = "Last lines (> from the player, < to it)"


class FaultKind(StrEnum):
    NO_START = "no_start"
    EXITED = "exited"
    TIMEOUT = "timeout"
    MALFORMED = "malformed"
    ILLEGAL = "illegal"
    OUT_OF_TURN = "out_of_turn"


class Fault(Struct, frozen=True):
    """Why a seat was dropped.

    `message` reads on from the player's name: "crashed with SIGSEGV in round 12, ...".
    `transcript` holds the last lines exchanged, `> ` from the player and `< ` to it.
    A fault that leaves no way to reach the player again is not `forgivable`, whatever its kind.
    `limit` names a limit of ours, or confinement, that may be the cause. So does the message.
    """

    kind: FaultKind
    round: int
    message: str
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    forgivable: bool = True
    limit: str = ""
