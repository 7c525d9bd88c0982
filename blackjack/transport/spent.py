"""How much of its own time a player has taken, as the clock would charge it."""

from msgspec import Struct


class Spent(Struct, frozen=True, array_like=True, gc=False):
    """Seconds, over `starts` processes that gave a first answer. `Spent()` is none."""

    starts: int = 0
    starting: float = 0.0  # until the first answer
    answering: float = 0.0  # on all later ones
    slowest: float = 0.0  # of the later ones; 0 if none was slow enough for the clock to see

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(
            self.starts + other.starts,
            self.starting + other.starting,
            self.answering + other.answering,
            max(self.slowest, other.slowest),
        )
