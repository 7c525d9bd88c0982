"""Blackjack as JSON messages, for both ends of a connection. docs/remote.md describes them.

A field with a default is one that a host of release 0.1 does not send.
"""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import TRANSCRIPT_LINES, Fault, FaultKind
from blackjack.game.cards import CARD_TEXT
from blackjack.game.moves import INSURANCE, Moves
from blackjack.game.place import Result
from blackjack.game.rules import MAX_SEATS, Game
from blackjack.game.table import SHUFFLED
from blackjack.net.peer import Expected, only
from blackjack.text import visible

VERSION = 2
"""The version of these messages, which a client gives with its token. Release 0.1 had version 1."""

NAME_OF = CARD_TEXT | {SHUFFLED: "shuffle"}
"""The name of each card, and of a shuffle among the cards that were seen."""

_INSURANCE_WORDS = tuple(answer.name for answer in INSURANCE)
_MESSAGE_LENGTH = 2000
_LINE_LENGTH = 1000
_STDERR_LENGTH = 8000

Card = Annotated[str, Meta(pattern=r"\A[2-9TJQKA][CDHS]\Z")]
Cards = Annotated[list[Card], Meta(min_length=2)]
Seen = tuple[Annotated[str, Meta(pattern=r"\A([2-9TJQKA][CDHS]|shuffle)\Z")], ...]


class Login(NamedTuple):
    """A client's reply to `name`."""

    token: str
    version: int


class Welcome(Struct):
    """The content of `welcome`. It has the game, so that a client can still leave unharmed."""

    name: str
    game: Game | None = None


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
    """A settled round. `shuffled` is the shuffle signal.

    After a split, `cards` and `result` are those of the last hand, and `results` has every hand's.
    """

    cards: Cards
    dealer: Cards
    result: Result
    chips: int
    shuffled: bool
    results: tuple[Result, ...] = ()
    seen: Seen = ()


class BetRequest(Struct):
    """The content of `bet`. It carries the last round's result, to save a network round trip."""

    round: int
    chips: int
    last: SettledRound | None


class MoveRequest(Struct):
    """The content of `move`, and of `insure`."""

    cards: Cards
    total: int
    up: Card
    legal: tuple[str, ...] = ()
    seen: Seen = ()

    @property
    def is_insurance(self) -> bool:
        return self.legal == _INSURANCE_WORDS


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
    return [NAME_OF[card] for card in cards]


def version_needed(game: Game) -> int:
    """Return the oldest version of the messages with which a client can play this game.

    A client of version 1 knows the rules only by the preset's name and `hit_on_21`. It would miss
    any other change and any limit on bets, and its program would get the blame.
    """
    is_changed = game.has_limits or game.is_custom
    return 2 if is_changed or game.rule_set.needs_prompts else 1


def _read_login(reply: Any) -> Login | None:
    if not isinstance(reply, dict) or not isinstance(token := reply.get("token"), str):
        return None
    version = reply.get("version")
    return Login(token, version if type(version) is int and version > 0 else 1)


LOGIN_REPLY = Expected('{"token": "..."}', _read_login)


def _read_bet(reply: Any) -> int | ReportedFault | None:
    bet = only(reply, "bet")
    return bet if type(bet) is int else _read_fault(reply)


BET_REPLY = Expected('{"bet": a whole number}', _read_bet)


def move_reply(game: Game) -> Expected[int | ReportedFault]:
    """Return the reply that has any move of this game. The table judges whether it is legal now."""
    return _word_reply("move", game.rule_set.moves)


def _word_reply(key: str, answers: Moves) -> Expected[int | ReportedFault]:
    moves = {move.name: move for move in answers}

    def read(reply: Any) -> int | ReportedFault | None:
        word = only(reply, key)
        return moves.get(word) if isinstance(word, str) else _read_fault(reply)

    words = " or ".join(f'"{word}"' for word in sorted(moves))
    return Expected(f'{{"{key}": {words}}}', read)


INSURE_REPLY = _word_reply("insure", INSURANCE)


def _read_fault(reply: Any) -> ReportedFault | None:
    try:
        return msgspec.convert(only(reply, "fault"), ReportedFault)
    except msgspec.ValidationError:
        return None
