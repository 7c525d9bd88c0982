"""Blackjack as JSON messages, for both ends of a connection. docs/remote.md describes them."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import TRANSCRIPT_LINES, Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.place import Result
from blackjack.game.rules import MAX_SEATS, Game
from blackjack.net.peer import Expected, only
from blackjack.text import visible

_MESSAGE_LENGTH = 2000
_LINE_LENGTH = 1000
_STDERR_LENGTH = 8000

Card = Annotated[str, Meta(pattern=r"\A[2-9TJQKA][CDHS]\Z")]
Cards = Annotated[list[Card], Meta(min_length=2)]


class Welcome(Struct):
    name: str


class Resources(Struct):
    """The limits that the player runs under, as in `[limits]`."""

    memory: Annotated[int, Meta(ge=1, le=1 << 24)]
    file_size: Annotated[int, Meta(ge=1, le=1 << 24)]
    processes: Annotated[int, Meta(ge=1, le=100_000)]


class Opening(Struct):
    """The content of `start-game`. Like a local player, a remote one is not told its opponent."""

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
    """The content of `bet`. It carries the last round's result, to save a network round trip."""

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


class FinalRank(Struct):
    rank: int
    wins: int
    losses: int
    winners: list[str]


class ReportedFault(Struct, frozen=True, forbid_unknown_fields=True):
    """A client's report that its program has failed, sent as the reply to `bet` or `move`."""

    kind: FaultKind
    message: str
    transcript: tuple[str, ...] = ()
    stderr: str = ""

    def as_fault(self, round_number: int, censor: Callable[[str], str]) -> Fault:
        """Return it as a fault that is short and safe to show, since the client is not trusted."""
        lines = self.transcript[-TRANSCRIPT_LINES:]
        return Fault(
            self.kind,
            round_number,
            visible(censor(self.message))[:_MESSAGE_LENGTH],
            tuple(visible(censor(line))[:_LINE_LENGTH] for line in lines),
            visible(censor(self.stderr), keep="\n\t")[-_STDERR_LENGTH:],
        )


def card_names(cards: Iterable[int]) -> list[str]:
    return [CARD_TEXT[card] for card in cards]


def _read_token(reply: Any) -> str | None:
    token = reply.get("token") if isinstance(reply, dict) else None
    return token if isinstance(token, str) else None


TOKEN_REPLY = Expected('{"token": "..."}', _read_token)


def _read_bet(reply: Any) -> int | ReportedFault | None:
    bet = only(reply, "bet")
    return bet if type(bet) is int else _read_fault(reply)


BET_REPLY = Expected('{"bet": a whole number}', _read_bet)


def move_reply(game: Game) -> Expected[int | ReportedFault]:
    moves = {move.name: move for move in game.rule_set.moves}

    def read(reply: Any) -> int | ReportedFault | None:
        word = only(reply, "move")
        return moves.get(word) if isinstance(word, str) else _read_fault(reply)

    words = " or ".join(f'"{word}"' for word in sorted(moves))
    return Expected(f'{{"move": {words}}}', read)


def _read_fault(reply: Any) -> ReportedFault | None:
    try:
        return msgspec.convert(only(reply, "fault"), ReportedFault)
    except msgspec.ValidationError:
        return None
