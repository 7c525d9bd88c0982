"""How each player played: its decisions, habits, chips and answer times.

These are too large to keep in memory for every match, so a report adds them up from the database.
"""

from msgspec import Struct

from blackjack.execution.jobs import Record
from blackjack.game.callbacks import Corrections
from blackjack.game.moves import RuleSet
from blackjack.odds.decisions import Decisions, Habit, Square, habits, played_chart
from blackjack.odds.estimates import Skill
from blackjack.odds.positions import Position
from blackjack.process.clock import TimeUsed

_DECISIONS_AT_ONCE = 64  # they add up faster in bulk


class ChipsCurve(Struct, frozen=True, gc=False):
    """A player's chips in one game. A restart's new chips are left out, so it may go below 0."""

    opponents: tuple[str, ...]
    points: tuple[tuple[int, int], ...]


class AnswerTimes(Struct, frozen=True):
    """Seconds of the player's own time, without its waits for a CPU or for the dealer.

    `start` is the mean until a process's first bet, and `mean` that of all later answers.
    `slowest` is None if the clock, which ticks every 0.05 s, saw none. All vary from run to run.
    """

    start: float
    mean: float | None
    slowest: float | None


class Profile:
    """One player's games, added up. `curves` holds the first few."""

    def __init__(self, rules: RuleSet, curves: int = 0) -> None:
        self.skill = Skill()
        self.games = 0
        self.restarts = 0
        self.corrections = Corrections()
        self.curves: list[ChipsCurve] = []
        self.rules = rules
        self._curves_wanted = curves
        self._decisions: list[Decisions] = []
        self._spent = TimeUsed()

    def add(self, record: Record, seat: int) -> None:
        played = record.seats[seat]
        self.skill += played.skill
        self.games += 1
        self.restarts += record.restarts
        self.corrections += played.corrections
        self._spent += played.spent
        self._decisions.append(played.decisions)
        if len(self._decisions) > _DECISIONS_AT_ONCE:
            self._decisions = [self.decisions]
        if len(self.curves) < self._curves_wanted and played.skill.hands:
            players = record.pairing.players
            opponents = players[:seat] + players[seat + 1 :]
            self.curves.append(ChipsCurve(opponents, played.curve()))

    @property
    def decisions(self) -> Decisions:
        return Decisions.total(self._decisions)

    def chart(self) -> dict[Position, list[Square]]:
        """Return what the player did in each position, beside the best move."""
        return played_chart(self.decisions, self.rules)

    def habits(self, limit: int | None = 3) -> list[Habit]:
        """List the habits, costliest first. With too few hands for an edge, there are none."""
        if self.skill.edge is None:
            return []
        return habits(self.decisions, self.skill.hands, self.rules, limit)

    def answer_times(self) -> AnswerTimes | None:
        """Return its answer times, or None if it finished no hand or is not a local program."""
        spent = self._spent
        if not spent.starts or not self.skill.hands:
            return None
        later_answers = self.skill.hands + sum(self.decisions.counts()) - spent.starts
        mean = spent.answering / later_answers if later_answers > 0 else None
        return AnswerTimes(spent.starting / spent.starts, mean, spent.slowest or None)
