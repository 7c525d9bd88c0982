"""A strategy's callbacks, and the answers that had to be corrected.

A strategy's adapter speaks the prompted protocol, and makes these calls:

    shuffle    play4_shuffle
    seen       play4_deal_one_card, for each card
    bet        play4_bet_init
    move       play4_hit_or_stand

It declines insurance itself. It adds play4_name to its first bet, and sends a result that is no
move as a number. If it cannot continue, it writes `!`, the name of the running callback and the
error, with no newline. It does the same when it receives SIGUSR1.
"""

from operator import add

from msgspec import Struct
from msgspec.structs import astuple

from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.text import counted

BET_INIT = "play4_bet_init"
HIT_OR_STAND = "play4_hit_or_stand"
SHUFFLE = "play4_shuffle"
DEAL_ONE_CARD = "play4_deal_one_card"

SIGNATURES = {
    BET_INIT: f"int {BET_INIT}(int credit)",
    HIT_OR_STAND: (
        f"int {HIT_OR_STAND}(const struct CARD mine[], int n, const struct CARD dealer[], int m)"
    ),
    SHUFFLE: f"void {SHUFFLE}(void)",
    DEAL_ONE_CARD: f"void {DEAL_ONE_CARD}(const struct CARD cd)",
}
MOVES = {b"0": STAND, b"1": HIT, b"2": DOUBLE, b"3": SURRENDER}
"""The moves by their numbers, which the C adapter of release 0.1 sends in place of words."""

_CALLBACK_OF = {
    b"shuffle": SHUFFLE,
    b"seen": DEAL_ONE_CARD,
    b"bet": BET_INIT,
    b"move": HIT_OR_STAND,
}


def callbacks_in(lines: bytes) -> list[str]:
    """Return the names of the callbacks that these lines call, each name once."""
    words = dict.fromkeys(line.split()[0] for line in lines.splitlines())
    return [_CALLBACK_OF[word] for word in words if word in _CALLBACK_OF]


class Corrections(Struct, frozen=True, gc=False):
    """Counts of the bets and moves that were not legal, and of the moves outside 0 to 3."""

    low_bets: int = 0
    high_bets: int = 0
    unknown_moves: int = 0
    illegal_moves: int = 0

    def __add__(self, other: "Corrections") -> "Corrections":
        return Corrections(*map(add, astuple(self), astuple(other)))

    def notes(self) -> list[str]:
        """Return one note for each kind of correction that happened."""
        kinds = (
            (self.low_bets, "play4_bet_init returned too little, so it made the least legal bet."),
            (self.high_bets, "play4_bet_init returned too much, so it made the largest legal bet."),
            (
                self.unknown_moves,
                "play4_hit_or_stand did not return 0, 1, 2 or 3, so it stood. Is a return missing?",
            ),
        )
        notes = [f"In {counted(hands, 'hand')}, {what}" for hands, what in kinds if hands]
        illegal = (
            f"{counted(self.illegal_moves, 'time')}, play4_hit_or_stand chose a move that the "
            "rules did not allow there. It then hit below 17 or on soft 17, and otherwise stood."
        )
        return [*notes, illegal] if self.illegal_moves else notes
