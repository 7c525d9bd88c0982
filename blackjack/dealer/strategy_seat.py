"""A seat for a strategy: four callbacks, in a process of their own behind an adapter."""

import signal
from collections.abc import Callable

import anyio

from blackjack.dealer.prompted_seat import PromptedSeat
from blackjack.dealer.seat import Reply
from blackjack.faults import FaultKind
from blackjack.game.callbacks import (
    BET_INIT,
    HIT_OR_STAND,
    MOVES,
    SIGNATURES,
    Corrections,
    callbacks_in,
)
from blackjack.game.cards import is_soft
from blackjack.game.moves import HIT, INSURANCE, STAND, Move
from blackjack.game.place import Place
from blackjack.game.protocol import parse_bet, parse_move
from blackjack.process.diagnosis import Diagnosis, diagnose
from blackjack.process.link import NoAnswer
from blackjack.text import quoted, visible

_POLL, _POLLS = 0.01, 200  # how long a late strategy has to report which callback it is in


def is_asked(place: Place) -> bool:
    """Return whether a strategy is asked now. The course's dealer never asks on 21."""
    return place.total < 21 or place.legal == INSURANCE


class StrategySeat(PromptedSeat):
    """A prompted seat that corrects illegal answers, as the course's dealer does."""

    on_name: Callable[[bytes], None] | None = None
    """A function to call with the strategy's `play4_name`, which comes with its first bet."""

    def move(self) -> Reply:
        return super().move() if is_asked(self.place) else STAND

    def _read_bet(self, line: bytes) -> int | None:
        number, _, name = line.partition(b" ")
        if self.on_name and name.strip():
            self.on_name(name.strip())
        if (bet := parse_bet(number)) is None:
            return None
        if (legal := self.table.game.nearest_bet(bet, self.place.chips)) != bet:
            self.corrections += Corrections(low_bets=1) if bet < legal else Corrections(high_bets=1)
        return legal

    def _read_move(self, line: bytes) -> Move | None:
        place = self.place
        move = MOVES.get(line) or parse_move(line, (*MOVES.values(), *place.legal))
        if move in place.legal:
            return move
        if move:
            self.corrections += Corrections(illegal_moves=1)
            return HIT if HIT in place.legal and place.total < 17 + is_soft(place.cards) else STAND
        if parse_bet(line) is None:
            return None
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
