"""Plays for `join`, and tells the program's owner how it fares."""

import ssl
import sys

from blackjack.cli.app import emit, say, until_stopped
from blackjack.dealer.pipe_seat import Listeners
from blackjack.faults import TRANSCRIPT_TITLE, Fault
from blackjack.net.sockets import Address, connect
from blackjack.process.event_loop import run_as_parent
from blackjack.process.program import Program
from blackjack.remote.bridge import Bridge
from blackjack.remote.guest import visit
from blackjack.remote.messages import Closing, Farewell, Opening
from blackjack.text import counted, visible


def play_as_guest(
    address: Address,
    tls: ssl.SSLContext | None,
    token: str,
    program: Program,
    shuffle_signal: bool,
    verbose: bool,
) -> None:
    listeners = Listeners()
    if verbose:
        listeners = Listeners(on_stderr=lambda data: emit(data, sys.stderr), on_line=say)
    bridge = Bridge(program, _Narrator(), shuffle_signal=shuffle_signal, listeners=listeners)

    async def play() -> None:
        _tell(_ending(await visit(await connect(address, tls), token, bridge)))

    run_as_parent(lambda: until_stopped(play))


class _Narrator:
    def __init__(self) -> None:
        self._name = ""

    def hear_welcome(self, name: str) -> None:
        self._name = name
        _tell(f"Joined as {name}. Waiting for play to begin.")

    def hear_warning(self, warning: str) -> None:
        say(warning)

    def hear_opening(self, opening: Opening) -> None:
        _tell(f"Match {opening.match}: playing {counted(opening.game.rounds, 'round')}")

    def hear_fault(self, match: int, fault: Fault) -> None:
        _tell(f"Match {match}: {self._name} {fault.message} ({fault.kind})")
        stderr = fault.stderr.expandtabs().splitlines()
        for title, lines in ((TRANSCRIPT_TITLE, fault.transcript), ("Its stderr", stderr)):
            if lines:
                _tell(f"  {title}:", *(f"    {line}" for line in lines))

    def hear_result(self, match: int, closing: Closing, won: bool) -> None:
        how = "" if closing.decided_by == "chips" else f" by {closing.decided_by}"
        _tell(
            f"Match {match}: {'won' if won else 'lost'}{how} against {closing.opponent}, with "
            f"{counted(closing.chips, 'chip')} to {closing.opponent_chips:,} after "
            f"{counted(closing.rounds, 'round')}"
        )


def _ending(farewell: Farewell | None) -> str:
    if farewell is None:
        return "Disqualified for that fault."
    record = f"{counted(farewell.wins, 'win')} and {counted(farewell.losses, 'loss', 'losses')}"
    winners = ", ".join(farewell.winners) or "nobody"
    return f"Rank {farewell.rank}, with {record}. The tournament was won by {winners}."


def _tell(*lines: str) -> None:
    emit("".join(f"{visible(line)}\n" for line in lines))
