"""The checks of a player. Rubrics name these ids, so they never change."""

from blackjack.classroom.checklist import Check
from blackjack.game.protocol import expected_move
from blackjack.game.rules import Game

_GO_ON = "and then the next bet"
_OWN_COUNT = "bets from 1 to the chips that it has, until it has none and no longer"

_WORDING = {
    "starts": Check("The program starts", "a program that builds and can be run"),
    "first-bet": Check(
        "A legal first bet comes unasked, and is flushed",
        "a line with a whole number from 1 to its chips, before it reads anything",
    ),
    "format": Check(
        "Each answer is well formed",
        "a bet in digits, or {moves} in capitals, and a newline after each",
    ),
    "stray-output": Check("Nothing but answers goes to stdout", "bets and moves, and nothing else"),
    "flush": Check("Later answers are flushed", "each answer at once, before it reads on"),
    "reads-input": Check("It reads what the dealer sends", "that every line sent to it is read"),
    "ordinary-hands": Check(
        "It plays ordinary hands, one after another",
        "in each round a bet, and then {moves} until the hand is over",
    ),
    "lines-together": Check(
        "Lines that arrive together", "the same play whether or not one read brings several lines"
    ),
    "result-win": Check("WIN, on points and by a dealer's bust", f"that it reads WIN, {_GO_ON}"),
    "result-tie": Check("TIE", f"that it reads TIE and the dealer's hand, {_GO_ON}"),
    "result-loss": Check(
        "LOSS, on points and to a natural", f"that it reads LOSS and the dealer's hand, {_GO_ON}"
    ),
    "bust": Check(
        "A bust, and BUST", f"no move over 21: it reads BUST and the dealer's hand, {_GO_ON}"
    ),
    "natural": Check("A natural", f"{{on_21}} on a two-card 21, {_GO_ON}"),
    "drawn-21": Check("A drawn 21", f"{{on_21}} after the card that makes 21, {_GO_ON}"),
    "aces": Check("Aces, as 11 and as 1", "a legal move at every total up to 21, and none over 21"),
    "chips-loss": Check("Chips, down a losing streak to zero", _OWN_COUNT),
    "chips-win": Check("Chips after a win", _OWN_COUNT),
    "chips-tie": Check("Chips after a tie", _OWN_COUNT),
    "chips-natural": Check("Chips after a natural: 3:2, rounded down", _OWN_COUNT),
    "exit-at-zero": Check("A normal exit at zero chips", "no further bet, and exit status 0"),
    "exit-at-eof": Check(
        "A normal exit at end of file", "exit status 0, when end of file comes in place of cards"
    ),
    "long-hand": Check(
        "A dealer's hand of twelve cards", f"that it reads the whole line, {_GO_ON}"
    ),
    "lines-in-pieces": Check(
        "Lines that arrive in pieces", "that it reads up to the newline before it answers"
    ),
    "signal": Check(
        "SIGUSR1, twice, while it is blocked reading", "that it reads on after each signal"
    ),
    "full-game": Check("A game of shuffled cards", "that it plays to the end without a fault"),
}


def checks_under(game: Game) -> dict[str, Check]:
    """Return the checks, each of which names the moves that this game's rules allow."""
    moves = {"moves": expected_move(game), "on_21": expected_move(game, 21)}
    return {
        key: check._replace(expected=check.expected.format(**moves))
        for key, check in _WORDING.items()
    }


CHECKS = checks_under(Game())
