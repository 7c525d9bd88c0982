"""A kit for Python players. You write two functions, and `play` talks to the dealer:

    play(bet=lambda seat: 2, hit=lambda seat: seat.total < 17)

A player starts thousands of times in a tournament. To start quickly, this file imports only
game/cards.py and modules that Python has already loaded. Both files must work on Python 3.9.
"""

import os
import sys

from blackjack.game.cards import CARD_BY_TEXT, POINTS, is_soft, natural_payout, total

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from typing import Any, NoReturn, TypeVar

    Parsed = TypeVar("Parsed")
    Bet = Callable[["Seat"], float]
    YesOrNo = Callable[["Seat"], bool]
    Choice = Callable[["Seat"], str]
else:
    import _signal as signal  # `signal` is this plus `enum`, which is slow to import

__all__ = ["Seat", "play"]

_ARGUMENTS = (("num_players", 1, 8), ("num_rounds", 1, 0), ("num_decks", 1, 8), ("chips", 1, 0))
"""Each argument's name, least value and greatest value (0 if it has none)."""

_POINTS = {text: 11 if text[0] == "A" else POINTS[card] for text, card in CARD_BY_TEXT.items()}


class Seat:
    """Everything that your player knows. docs/protocol.md explains each attribute.

    A card is text, such as `TH` for the ten of hearts. In `up` and `unseen`, an ace is 11.
    """

    def __init__(self, players: int, rounds: int, decks: int, chips: int) -> None:
        self.players = players
        self.rounds = rounds
        self.decks = decks
        self.starting_chips = chips
        self.chips = chips  # including the bet on the table
        self.min_bet = _limit("BJ_MIN_BET") or 1
        self.max_bet = _limit("BJ_MAX_BET")
        self.round = 0
        self._rules_text = "{}"
        self._rules: dict[str, Any] | None = None
        # These describe the current hand. While you choose a bet, they describe the last one.
        self.bet = 0
        self.cards: list[str] = []
        self.total = 0
        self.soft = False
        self.up_card = ""
        self.up = 0
        self.legal = ["STAND", "HIT"]
        self.result = ""
        self._forget_cards()

    @property
    def rules(self) -> "dict[str, Any]":
        """The keys of `[game]`. The classic protocol tells none of them."""
        if self._rules is None:
            import json  # only now, because it is slow to import

            self._rules = json.loads(self._rules_text)
        return self._rules

    def _forget_cards(self) -> None:
        self.seen: list[str] = []
        self.unseen = {points: self.decks * (16 if points == 10 else 4) for points in range(2, 12)}

    def _see(self, cards: list[str]) -> None:
        self.seen += cards
        for card in cards:
            if self.unseen[_POINTS[card]]:  # a person who deals by hand may repeat a card
                self.unseen[_POINTS[card]] -= 1

    def _take(self, cards: list[str]) -> None:
        self._see(cards)
        self._hold(self.cards + cards)

    def _hold(self, cards: list[str]) -> None:
        self.cards = cards
        hand = bytes([CARD_BY_TEXT[card] for card in self.cards])
        self.total, self.soft = total(hand), is_soft(hand)

    def _settle(self, result: str) -> None:
        self.result = result
        if result == "WIN":
            natural = self.total == 21 and len(self.cards) == 2
            wins, stake = os.environ.get("BJ_NATURAL_PAYS", "3:2").split(":")
            self.chips += natural_payout(self.bet, (int(wins), int(stake))) if natural else self.bet
        elif result != "TIE":
            self.chips -= self.bet


def play(
    bet: "Bet",
    hit: "YesOrNo | None" = None,
    *,
    move: "Choice | None" = None,
    insure: "YesOrNo | None" = None,
) -> None:
    """Play one game, and return when it is over or you cannot afford the least bet.

    Each of your functions is given your `Seat`, and anything that it prints goes to stderr. `bet`
    returns the chips to bet; the number is rounded down and kept within the table's limits and your
    chips. `hit` returns True to take a card or False to stand. To double, split or surrender, give
    `move` in its place, which returns one word of `seat.legal`. Neither is called at 21. `insure`
    returns True to take insurance, which is otherwise declined.

    The game's four arguments are read from the command line, and its protocol from the environment.
    """
    if (hit is None) == (move is None):
        _fail("play needs either a hit function or a move function, and not both", status=1)
    seat = _seat_from(sys.argv[1:])
    is_prompted = os.environ.get("BJ_PROTOCOL") == "prompted"
    dealer = _Dealer()

    def choose(seat: Seat) -> str:
        if seat.total >= 21:
            return "STAND"
        if move:
            return _legal_move(move(seat), seat)
        return "HIT" if hit and "HIT" in seat.legal and _yes_or_no(hit(seat), "hit") else "STAND"

    try:
        while is_prompted:
            word, _, rest = dealer.read("the dealer's next line").strip().partition(" ")
            _note(seat, word, rest)
            if word == "bet":
                seat.bet = _legal_bet(bet(seat), seat)
                dealer.send(b"%d\n" % seat.bet)
            elif word == "move":
                dealer.send(choose(seat).encode() + b"\n")
            elif word == "insure":
                dealer.send(b"YES\n" if insure and _yes_or_no(insure(seat), "insure") else b"NO\n")
        while seat.chips >= seat.min_bet:
            _play_round(seat, dealer, bet, choose)
    except _DealerLeft:
        pass
    except KeyboardInterrupt:
        sys.exit(130)


def _note(seat: Seat, word: str, rest: str) -> None:
    """Take in what a line of the prompted protocol tells."""
    first, *others = rest.split(" ")
    try:
        if word == "seen":
            seat._see(first.split(","))
        elif word in ("move", "insure"):
            hand, seat.up_card = first.split("|")
            seat.up = _POINTS[seat.up_card]
            seat._hold(hand.split(","))
            seat.legal = others[0].split(",") if word == "move" else ["YES", "NO"]
        elif word == "bet":
            seat.chips, seat.round = int(first), seat.round + 1
        elif word == "result":
            seat.result = first
        elif word == "shuffle":
            seat._forget_cards()
        elif word == "rules":
            seat._rules_text = rest[: rest.rindex("}") + 1]
    except (LookupError, ValueError):
        _fail(f"cannot read {f'{word} {rest}'[:60]!r}: it is no line of the prompted protocol")


def _play_round(seat: Seat, dealer: "_Dealer", bet: "Bet", choose: "Choice") -> None:
    """Play one round of the classic protocol."""
    seat.round += 1
    if dealer.has_shuffled():
        seat._forget_cards()
    seat.bet = _legal_bet(bet(seat), seat)
    dealer.send(b"%d\n" % seat.bet)

    *own, seat.up_card = dealer.ask(_deal, "two cards and the up card, such as 9D,3C|TH")
    if dealer.has_shuffled():  # a person who deals by hand signals after the bet
        seat._forget_cards()
    seat.up = _POINTS[seat.up_card]
    seat.cards = []
    seat._take(own)
    seat._see([seat.up_card])
    while choose(seat) == "HIT":
        dealer.send(b"HIT\n")
        seat._take(dealer.ask(_one_card, "one card, such as 7S"))
    if seat.total <= 21:
        dealer.send(b"STAND\n")

    seat._settle(dealer.ask(_result, "the result: WIN, LOSS, TIE or BUST"))
    seat._see(dealer.ask(_dealers_hand, "the dealer's hand, up card first, such as TH,4D,6C")[1:])


def _legal_bet(wanted: float, seat: Seat) -> int:
    try:
        return int(min(max(wanted, seat.min_bet), seat.max_bet or seat.chips, seat.chips))
    except (TypeError, ValueError):
        _fail(f"the bet function must return a number, but returned {wanted!r}", status=1)


def _legal_move(answer: str, seat: Seat) -> str:
    if answer not in seat.legal:
        legal, hand = " or ".join(seat.legal), ",".join(seat.cards)
        _fail(f"the move function must return {legal} on {hand}, but returned {answer!r}", status=1)
    return answer


def _yes_or_no(answer: bool, function: str) -> bool:
    if answer not in (True, False):  # "STAND" would count as true, and a forgotten return as false
        _fail(
            f"the {function} function must return True or False, but returned {answer!r}", status=1
        )
    return answer


class _DealerLeft(Exception):
    pass


class _Dealer:
    """The connection to the dealer, who is a program or a person at a terminal."""

    def __init__(self) -> None:
        self._shuffled = False
        signal.signal(signal.SIGUSR1, self._note_shuffle)
        # Keep a private copy of stdout for the answers, and send everything printed to stderr.
        self._answers = os.dup(1)
        os.dup2(2, 1)
        sys.stdout.flush()
        sys.stdout = sys.stderr
        self._by_hand = os.isatty(0)
        if self._by_hand:
            print(f"You deal. Ctrl-D ends the game; `kill -USR1 {os.getpid()}` signals a shuffle.")

    def _note_shuffle(self, number: int, frame: object) -> None:
        self._shuffled = True

    def has_shuffled(self) -> bool:
        """Return True if the dealer has signalled a shuffle since the last call."""
        if not self._shuffled:
            return False
        self._shuffled = False
        return True

    def send(self, line: bytes) -> None:
        try:
            os.write(self._answers, line)
        except BrokenPipeError:
            raise _DealerLeft from None

    def read(self, expected: str) -> str:
        """Read the next line. A person gets a prompt."""
        if self._by_hand:
            print(f"{expected}> ", end="", flush=True)
        line = sys.stdin.buffer.readline().decode(errors="replace")
        if not line:
            if self._by_hand:
                print()
            raise _DealerLeft
        return line

    def ask(self, parse: "Callable[[str], Parsed | None]", expected: str) -> "Parsed":
        """Read and parse the next line. A person may try again."""
        while True:
            line = self.read(expected)
            if parsed := parse(line.strip().upper()):
                return parsed
            problem = f"cannot read {line.strip()[:60]!r}"
            if not self._by_hand:
                _fail(f"{problem}: expected {expected}")
            print(f"{_program()}: {problem}; try again")


def _cards(text: str) -> list[str]:
    """Return the cards on a line, or an empty list if it holds anything else."""
    words = text.replace("10", "T").replace(",", " ").split()
    return words if all(map(_POINTS.__contains__, words)) else []


def _deal(line: str) -> "list[str] | None":
    left, _, right = line.partition("|")
    own, up = _cards(left), _cards(right)
    return own + up if (len(own), len(up)) == (2, 1) else None


def _one_card(line: str) -> "list[str] | None":
    return cards if len(cards := _cards(line)) == 1 else None


def _result(line: str) -> "str | None":
    return line if line in ("WIN", "LOSS", "TIE", "BUST") else None


def _dealers_hand(line: str) -> "list[str] | None":
    return cards if len(cards := _cards(line)) >= 2 else None


def _seat_from(arguments: list[str]) -> Seat:
    usage = f"{_program()} {' '.join(name for name, _, _ in _ARGUMENTS)}"
    if arguments in (["-h"], ["--help"]):
        print(f"Usage: {usage}\n\nPlays blackjack on stdin and stdout. To deal to it by hand, try:")
        print(f"  {_program()} 1 10 6 100")
        sys.exit(0)
    if len(arguments) != len(_ARGUMENTS):
        _fail(f"expected 4 arguments but got {len(arguments)} (usage: {usage})")
    return Seat(*(_number(text, *rule) for text, rule in zip(arguments, _ARGUMENTS)))


def _limit(variable: str) -> "int | None":
    text = os.environ.get(variable)
    return _number(text, variable, 1, 0) if text else None


def _number(text: str, name: str, least: int, most: int) -> int:
    try:
        number = int(text)
    except ValueError:
        number = 0
    if not least <= number <= (most or number):
        allowed = f"from {least} to {most}" if most else "above 0"
        _fail(f"{name} must be a whole number {allowed}, not {text[:60]!r}")
    return number


def _program() -> str:
    return os.path.basename(sys.argv[0])


def _fail(message: str, status: int = 2) -> "NoReturn":
    print(f"{_program()}: {message}", file=sys.stderr)
    sys.exit(status)
