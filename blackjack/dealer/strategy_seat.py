"""A seat for a strategy: four callbacks, in a process of their own behind an adapter."""

import signal
from collections.abc import Callable

import anyio

from blackjack.dealer.pipe_seat import PipeSeat
from blackjack.dealer.seat import LATER, DealerCallbacks, Reply
from blackjack.faults import Fault, FaultKind
from blackjack.game.callbacks import (
    BET_INIT,
    HIT_OR_STAND,
    MOVES,
    SIGNATURES,
    Briefing,
    Corrections,
    callbacks_in,
)
from blackjack.game.protocol import parse_bet
from blackjack.game.rules import STAND
from blackjack.game.table import Place, Table
from blackjack.process.diagnosis import Diagnosis, diagnose
from blackjack.process.link import NoAnswer
from blackjack.text import quoted, visible

_POLL, _POLLS = 0.01, 200  # how long a late strategy has to report which callback it is in


class StrategySeat(PipeSeat):
    on_name: Callable[[bytes], None] | None = None
    """A function to call with the strategy's `play4_name`, which comes with its first bet."""

    _question = b""

    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        await super().sit(table, place, dealer)
        self._briefing = Briefing(table, place)

    def bet(self) -> Reply:
        if self._not_started:
            return None
        self._expects_bet = True
        return self._ask(self._briefing.ask_bet())

    def move(self) -> Reply:
        if not self._briefing.has_choice():
            return STAND
        self._expects_bet = False
        return self._ask(self._briefing.ask_move())

    def settle(self) -> None:
        self._briefing.note_settled()

    async def leave(self) -> Fault | None:
        if not self._not_started and (news := self._briefing.take_news()):
            self.link.tell(news)
        return await super().leave()

    def _ask(self, question: bytes) -> Reply:
        self._question = question
        line = self.link.ask(question)
        return LATER if line is None else self._read(line)

    def _on_line(self, line: bytes | None) -> None:
        self.dealer.answer(None if line is None else self._read(line))

    def _read(self, line: bytes) -> int | None:
        """Read a bet or move, corrected as by the course's dealer. Return None if not a number."""
        return self._read_bet(line) if self._expects_bet else self._read_move(line)

    def _read_bet(self, line: bytes) -> int | None:
        number, _, name = line.partition(b" ")
        if self.on_name and name.strip():
            self.on_name(name.strip())
        if (bet := parse_bet(number)) is None:
            return None
        if (legal := self.table.game.nearest_bet(bet, self.place.chips)) != bet:
            self.corrections += Corrections(low_bets=1) if bet < legal else Corrections(high_bets=1)
        return legal

    def _read_move(self, line: bytes) -> int | None:
        if (move := MOVES.get(line)) or parse_bet(line) is None:
            return move
        self.corrections += Corrections(unknown_moves=1)
        return STAND

    async def _explain(self, when: str) -> Diagnosis:
        link = self.link
        if not link.trouble or link.trouble is NoAnswer.LONG_LINE:
            line = link.unread[: link.max_line] if link.trouble else link.exchanged[-1]
            asked = BET_INIT if self._expects_bet else HIT_OR_STAND
            message = (
                f"sent the dealer {quoted(line)} {when}, instead of the result of {asked}. "
                "Look for a write outside an array, or to a file that it did not open"
            )
            return Diagnosis(FaultKind.MALFORMED, message, output=quoted(line))
        where, finding = await self._adapter_report()
        if finding:
            kind, _, message = finding.partition(" ")
            if kind in list(FaultKind):
                return Diagnosis(FaultKind(kind), message.replace("{when}", when, 1), (), message)
        return await diagnose(link, f"{where} {when}", "a bet" if self._expects_bet else "a move")

    async def _adapter_report(self) -> tuple[str, str]:
        """Return the callback in which the strategy stopped, and any fault that its adapter found.

        If the adapter reported nothing, name every callback that the last question called.
        """
        link = self.link
        if link.trouble is NoAnswer.TIME_UP and link.child.status is None:
            link.child.send_signal(signal.SIGUSR1)
            for _ in range(_POLLS):
                if link.unread or link.child.status is not None:
                    break
                await anyio.sleep(_POLL)
        words, link.unread = link.unread, b""
        callback, _, finding = visible(words[1:]).partition(" ")
        if words.startswith(b"!"):
            return f"in {callback}" if callback in SIGNATURES else "outside its callbacks", finding
        return f"in {' or '.join(callbacks_in(self._question))}", ""
