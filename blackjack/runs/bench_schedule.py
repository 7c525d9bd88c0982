"""Hands out each player's games, and decides when it has played enough.

A player's games count strictly in order, and it stops after the first that settles its edge. Later
ones may be played ahead, to keep every core busy; any past the stop are thrown away. So the results
do not depend on how many are played at once.

A game is scored by the chart that the player has shown in earlier games. Which games those are is
fixed in advance, and a game waits until they have been played.
"""

import heapq
from collections.abc import Iterator
from enum import StrEnum
from math import ceil, inf

from blackjack.config.settings import BenchPlan, Settings
from blackjack.execution.jobs import Record
from blackjack.game.cards import DECK
from blackjack.odds.decisions import FIRST_LESSON, LESSON_GROWTH, Decisions
from blackjack.odds.estimates import Estimate, Method
from blackjack.runs.profiles import Profile
from blackjack.tournament.formats import BENCH
from blackjack.tournament.matches import Outcome, Pairing, Verdict
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.seeds import derive_seed
from blackjack.tournament.standings import Standing, rank

MIN_SHOES = 30
"""With fewer shoes, an interval is too likely to be narrow by chance."""

# A bettor may raise its bet in only one shoe of twenty, and those shoes make its whole gain.
_MIN_SHOES_FOR_BETS = 400
_CARDS_IN_A_ROUND = 5.5  # at a table of one, roughly
# A first guess at the half-width times the square root of the hands.
_USUAL_SPREAD = {Method.BEST_CHART: 0.2, Method.OWN_CHART: 0.03}
_LESSONS = 4  # from more hands than these have, a chart gets no better
_SHARE_AHEAD = 0.8  # of the games that a player seems to need
_MOST_AHEAD = 256


class StoppedBy(StrEnum):
    PRECISION = "precision"
    MAX_ROUNDS = "max_rounds"
    FAULT = "fault"


class BenchEntrant:
    """One entrant's progress in a bench. `games_left` is a forecast, and 0 once it has stopped."""

    def __init__(self, index: int, name: str, settings: Settings, plan: BenchPlan) -> None:
        self.index = index
        self.name = name
        self.profile = Profile(settings.game.rule_set)
        self.stopped_by: StoppedBy | None = None
        self.handed_out = 0
        self.early: dict[int, Record] = {}  # finished before an earlier game, by number
        self._plan = plan
        self._rounds = settings.game.rounds
        self._method = settings.method
        self._measures_bets = settings.game.max_bet is not None or plan.min_bet_gain is not None
        # The numbers of games after which the chart is learnt, and what was learnt then.
        hands = (FIRST_LESSON * LESSON_GROWTH**lesson for lesson in range(_LESSONS))
        learns = settings.method is Method.OWN_CHART
        self._lessons = [0, *(ceil(each / self._rounds) for each in hands if learns)]
        self._learnt = {0: Decisions()}
        # A short game counts as a shoe but deals only part of one. So we also require as many
        # hands as MIN_SHOES whole shoes would give.
        cards_in_a_shoe = max(settings.game.cards_before_shuffle, len(DECK))
        self._hands_in_a_shoe = cards_in_a_shoe / _CARDS_IN_A_ROUND
        self.games_left = self._forecast()

    def count(self, record: Record) -> None:
        self.profile.add(record, 0)
        self.handed_out = max(self.handed_out, self.profile.games)  # when a run is restored
        if self.profile.games in self._lessons:
            self._learnt[self.profile.games] = self.profile.decisions
        skill = self.profile.skill
        is_precise = skill.measured.shoes >= MIN_SHOES and all(
            found and found.half_width <= self._plan.precision and hands >= least
            for found, hands, least in self._estimates()
        )
        if any(record.outcome.faults):
            self.stopped_by = StoppedBy.FAULT
        elif is_precise:
            self.stopped_by = StoppedBy.PRECISION
        elif skill.hands >= self._plan.max_rounds:
            self.stopped_by = StoppedBy.MAX_ROUNDS
        self.games_left = 0 if self.stopped_by else self._forecast()

    @property
    def wants_a_game(self) -> bool:
        """True if another of its games may start. A broken program is started only once."""
        games = self.profile.games
        ahead = min(ceil(_SHARE_AHEAD * self.games_left), _MOST_AHEAD) if games else 1
        return self.handed_out < games + ahead and self._lesson_for(self.handed_out + 1) <= games

    def learnt_for(self, game: int) -> Decisions:
        """Return the moves by which the game of this number is scored."""
        return self._learnt[self._lesson_for(game)]

    def _lesson_for(self, game: int) -> int:
        return max(games for games in self._lessons if games < game)

    def _estimates(self) -> list[tuple[Estimate | None, int, float]]:
        """Return each estimate that must be precise, its hands, and the fewest to be trusted."""
        skill, shoe = self.profile.skill, self._hands_in_a_shoe
        estimates = [(skill.edge, skill.measured.hands, MIN_SHOES * shoe)]
        if self._measures_bets:
            estimates.append((skill.bet_gain, skill.hands, _MIN_SHOES_FOR_BETS * shoe))
        return estimates

    def _forecast(self) -> int:
        skill, precision = self.profile.skill, self._plan.precision
        edge, *others = (
            max(hands * (found.half_width / precision) ** 2 if found else 0, least) - hands
            for found, hands, least in self._estimates()
        )
        # The warm-up's wide interval says nothing about the games that follow it.
        if not skill.edge or (self._lessons[1:] and skill.measured is skill):
            warm_up = self._lessons[1] * self._rounds if self._lessons[1:] else 0
            usual = (_USUAL_SPREAD[self._method] / precision) ** 2
            edge = warm_up + max(usual, MIN_SHOES * self._hands_in_a_shoe) - skill.hands
        hands = min(max([edge, *others]), self._plan.max_rounds - skill.hands)
        return max(1, ceil(hands / self._rounds))


class BenchSchedule(Schedule):
    """The schedule of a bench. Each game is a match with one player.

    A game's `stage` is its number among that player's games. `total` and `undecided` are forecasts.
    """

    kind = BENCH.name

    def __init__(self, settings: Settings, plan: BenchPlan) -> None:
        names = [entrant.name for entrant in settings.entrants]
        super().__init__(names, settings.seed, settings.forgive)
        self.plan = plan
        self.entrants = {
            name: BenchEntrant(index, name, settings, plan) for index, name in enumerate(names)
        }
        self.total = sum(entrant.games_left for entrant in self.entrants.values())
        self._rounds = settings.game.rounds
        self._queue = [(0, index) for index in range(len(names))]  # games handed out, and whose
        self._queued = set(range(len(names)))

    def take_ready(self) -> Pairing | None:
        while self._queue:
            _, index = heapq.heappop(self._queue)
            self._queued.remove(index)
            entrant = self.entrants[self.names[index]]
            if entrant.wants_a_game:
                entrant.handed_out += 1
                self._enqueue(entrant)
                return self.pairing((entrant.handed_out - 1) * len(self.names) + index + 1)
        return None

    def pairing(self, match_id: int) -> Pairing:
        """Return a game. Each player's nth game has the same shoes, so equal programs tie."""
        games_before, index = divmod(match_id - 1, len(self.names))
        seed = derive_seed(self.seed, self.kind, games_before + 1)
        return Pairing(match_id, games_before + 1, (self.names[index],), seed)

    def rounds_of(self, pairing: Pairing) -> int:
        """Return a game's length. The last game is cut short, to end at exactly `max_rounds`."""
        return min(self._rounds, self.plan.max_rounds - (pairing.stage - 1) * self._rounds)

    def learnt_for(self, pairing: Pairing) -> Decisions:
        entrant = self.entrants.get(pairing.players[0])
        return entrant.learnt_for(pairing.stage) if entrant else Decisions()

    def admit(self, record: Record) -> list[Record]:
        """Take a finished game, and return those that count now: none, or it and later ones."""
        entrant = self.entrants[record.pairing.players[0]]
        entrant.early[record.pairing.stage] = record
        counted = []
        while not entrant.stopped_by and (
            ready := entrant.early.pop(entrant.profile.games + 1, None)
        ):
            self.total -= entrant.games_left
            entrant.count(ready)
            self.total += entrant.games_left + 1
            super().record(ready.pairing, ready.outcome)
            counted.append(ready)
        if entrant.stopped_by:
            entrant.early.clear()
        return counted

    def record(self, pairing: Pairing, outcome: Outcome) -> None:
        """Do nothing. A bench needs the whole record, which `admit` takes."""

    @property
    def undecided(self) -> int:
        return self.total - len(self.played)

    @property
    def most_at_once(self) -> int:
        return max(
            1, sum(min(entrant.games_left, _MOST_AHEAD) for entrant in self.entrants.values())
        )

    def stage_sizes(self, disqualified: int = 0) -> list[int]:
        return [self.total]

    def verdicts(self) -> Iterator[Verdict]:
        for _, (pairing, outcome) in sorted(self.played.items()):
            yield Verdict(
                pairing.id, pairing.stage, pairing.players, None, outcome.decided_by, outcome
            )

    def standings(self) -> list[Standing]:
        """Rank by edge, with the disqualified last. Equal edges share a rank."""
        scores = {name: self._score(name) for name in self.names}
        return rank(self.names, {}, {}, self.offences, scores=scores)

    def winners(self) -> list[str]:
        if not self.finished:
            return []
        first = (row.name for row in self.standings() if row.rank == 1)
        return [name for name in first if self._score(name) > -inf]

    def _score(self, name: str) -> float:
        """Return the edge that ranks an entrant, or -inf if it has none that counts.

        After a forgiven fault the interval's low end counts, so faulting while lucky gains nothing.
        """
        entrant = self.entrants[name]
        if name in self.disqualified or (edge := entrant.profile.skill.edge) is None:
            return -inf
        return edge.low if entrant.stopped_by is StoppedBy.FAULT else edge.value

    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        self._enqueue(self.entrants[pairing.players[0]])

    def _enqueue(self, entrant: BenchEntrant) -> None:
        if entrant.index not in self._queued:
            self._queued.add(entrant.index)
            heapq.heappush(self._queue, (entrant.handed_out, entrant.index))
