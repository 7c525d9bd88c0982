"""Counts the answers of a strategy that the dealer corrected, and words them for its author."""

from msgspec import Struct

from blackjack.text import counted


class Corrections(Struct, frozen=True, gc=False):
    """Counts the bets that were outside 1 to the credit, and the moves that were not 0 to 3."""

    low_bets: int = 0
    high_bets: int = 0
    unknown_moves: int = 0

    def __add__(self, other: "Corrections") -> "Corrections":
        return Corrections(
            self.low_bets + other.low_bets,
            self.high_bets + other.high_bets,
            self.unknown_moves + other.unknown_moves,
        )

    def notes(self) -> list[str]:
        """Return one note for each kind of correction that happened."""
        kinds = (
            (self.low_bets, "play4_bet_init returned less than 1, so it bet 1."),
            (self.high_bets, "play4_bet_init returned more than its credit, so it bet all of it."),
            (
                self.unknown_moves,
                "play4_hit_or_stand did not return 0, 1, 2 or 3, so it stood. Is a return missing?",
            ),
        )
        return [f"In {counted(hands, 'hand')}, {what}" for hands, what in kinds if hands]
