"""Blackjack as JSON messages, for both ends of a connection. docs/remote.md describes them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.protocol import parse_move
from blackjack.game.rules import MAX_SEATS, Game
from blackjack.game.table import Move, Result
from blackjack.net.peer import Due, only
from blackjack.text import visible

_MESSAGE_LENGTH = 2000
_TRANSCRIPT_LINES, _LINE_LENGTH = 12, 1000
_STDERR_LENGTH = 8000

Card = Annotated[str, Meta(pattern=r"\A[2-9TJQKA][CDHS]\Z")]
Cards = Annotated[list[Card], Meta(min_length=2)]


class Welcome(Struct):
    name: str


class Resources(Struct):
    """As under `[limits]`."""

    memory: Annotated[int, Meta(ge=1, le=1 << 24)]
    file_size: Annotated[int, Meta(ge=1, le=1 << 24)]
    processes: Annotated[int, Meta(ge=1, le=100_000)]


class Opening(Struct):
    """It does not name the opponent, whom a local player does not know either."""

    match: int
    players: Annotated[int, Meta(ge=1, le=MAX_SEATS)]
    game: Game
    timeouts: Timeouts
    limits: Resources


class SettledRound(Struct):
    """A settled round. `shuffled` is the shuffle signal."""

    cards: Cards
    dealer: Cards
    result: Result
    chips: int
    shuffled: bool


class BetRequest(Struct):
    """The last round's result comes with it, which saves a trip over the network."""

    round: int
    chips: int
    last: SettledRound | None


class MoveRequest(Struct):
    cards: Cards
    total: int
    up: Card


class Closing(Struct):
    rounds: int
    chips: int
    opponent: str
    opponent_chips: int
    decided_by: str
    last: SettledRound | None


class Farewell(Struct):
    rank: int
    wins: int
    losses: int
    winners: list[str]


class OwnFault(Struct, frozen=True, forbid_unknown_fields=True):
    """A client's word that its player has failed. It is a reply to `bet` or `move`."""

    kind: FaultKind
    message: str
    transcript: tuple[str, ...] = ()
    stderr: str = ""

    def as_fault(self, round_number: int, censor: Callable[[str], str]) -> Fault:
        """Cut to size and safe to show, since a stranger wrote it."""
        lines = self.transcript[-_TRANSCRIPT_LINES:]
        return Fault(
            self.kind,
            round_number,
            visible(censor(self.message))[:_MESSAGE_LENGTH],
            tuple(visible(censor(line))[:_LINE_LENGTH] for line in lines),
            visible(censor(self.stderr), keep="\n\t")[-_STDERR_LENGTH:],
        )


def card_names(cards: Iterable[int]) -> list[str]:
    return [CARD_TEXT[card] for card in cards]


def _read_bet(reply: Any) -> int | OwnFault | None:
    bet = only(reply, "bet")
    return bet if type(bet) is int else _read_own_fault(reply)


BET_DUE = Due('{"bet": a whole number}', _read_bet)


def move_due(game: Game) -> Due[int | OwnFault]:
    moves = {move.name: move for move in Move if parse_move(move.name.encode(), game)}

    def read(reply: Any) -> int | OwnFault | None:
        word = only(reply, "move")
        return moves.get(word) if isinstance(word, str) else _read_own_fault(reply)

    words = " or ".join(f'"{word}"' for word in sorted(moves))
    return Due(f'{{"move": {words}}}', read)


def _read_own_fault(reply: Any) -> OwnFault | None:
    try:
        return msgspec.convert(only(reply, "fault"), OwnFault)
    except msgspec.ValidationError:
        return None
