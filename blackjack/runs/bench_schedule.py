"""Hands out each player's games, and decides when it has played enough.

A player's games count strictly in order, and it stops after the first that settles its edge. Later
ones may be played ahead, to keep every core busy; any past the stop are thrown away. So the results
do not depend on how many are played at once.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from math import ceil, inf

from blackjack.config.settings import BenchPlan, Settings
from blackjack.execution.jobs import Record
from blackjack.game.cards import DECK
from blackjack.runs.profiles import Profile
from blackjack.tournament.matches import Offence, Outcome, Pairing, Verdict
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.seeds import derive_seed
from blackjack.tournament.standings import Standing, shared_ranks

MIN_SHOES = 30
"""An interval from fewer is too likely to be narrow by chance."""

_CARDS_IN_A_ROUND = 5.5  # at a table of one, roughly
_USUAL_REACH = 0.2  # the half-width, times the root of the hands, before anything is known
_SHARE_AHEAD = 0.8  # of the games that a player seems to need
_MOST_AHEAD = 256


class StoppedBy(StrEnum):
    PRECISION = "precision"
    MAX_ROUNDS = "max_rounds"
    FAULT = "fault"


class BenchEntrant:
    """One player's way through the bench. `games_left` is a forecast, and 0 once it has stopped."""

    def __init__(self, index: int, name: str, settings: Settings, plan: BenchPlan) -> None:
        self.index = index
        self.name = name
        self.profile = Profile(settings.game.rules)
        self.stopped_by: StoppedBy | None = None
        self.handed_out = 0
        self.early: dict[int, Record] = {}  # finished before an earlier game, by number
        self._plan = plan
        self._rounds = settings.game.rounds
        # A short game leaves most of its shoe undealt, so it takes the hands of whole ones too.
        cards_in_a_shoe = len(DECK) * settings.game.decks - settings.game.reshuffle_below
        self._least_hands = MIN_SHOES * cards_in_a_shoe / _CARDS_IN_A_ROUND
        self.games_left = self._forecast()

    def count(self, record: Record) -> None:
        self.profile.add(record, 0)
        self.handed_out = max(self.handed_out, self.profile.games)  # when a run is restored
        skill, edge = self.profile.skill, self.profile.skill.edge
        is_trusted = skill.shoes >= MIN_SHOES and skill.hands >= self._least_hands
        if any(record.outcome.faults):
            self.stopped_by = StoppedBy.FAULT
        elif is_trusted and edge and edge.half_width <= self._plan.precision:
            self.stopped_by = StoppedBy.PRECISION
        elif skill.hands >= self._plan.max_rounds:
            self.stopped_by = StoppedBy.MAX_ROUNDS
        self.games_left = 0 if self.stopped_by else self._forecast()

    @property
    def wants_a_game(self) -> bool:
        """Its first game is played alone, so that a broken program is started only once."""
        games = self.profile.games
        ahead = min(ceil(_SHARE_AHEAD * self.games_left), _MOST_AHEAD) if games else 1
        return self.handed_out < games + ahead

    def _forecast(self) -> int:
        skill, edge = self.profile.skill, self.profile.skill.edge
        reach = edge.half_width * skill.hands**0.5 if edge else _USUAL_REACH
        hands = max((reach / self._plan.precision) ** 2, self._least_hands)
        return max(1, ceil((min(hands, self._plan.max_rounds) - skill.hands) / self._rounds))


class BenchSchedule(Schedule):
    """A game is a match of one player, whose `stage` is its number among that player's games.

    `total` and `undecided` are forecasts.
    """

    kind = "bench"

    def __init__(self, settings: Settings, plan: BenchPlan) -> None:
        names = [entrant.name for entrant in settings.entrants]
        super().__init__(names, settings.seed, settings.forgive)
        self.plan = plan
        self.lanes = {
            name: BenchEntrant(index, name, settings, plan) for index, name in enumerate(names)
        }
        self.total = sum(lane.games_left for lane in self.lanes.values())
        self._rounds = settings.game.rounds
        self._queue = [(0, index) for index in range(len(names))]  # games handed out, and whose
        self._queued = set(range(len(names)))

    def take_ready(self) -> Pairing | None:
        while self._queue:
            _, index = heapq.heappop(self._queue)
            self._queued.remove(index)
            lane = self.lanes[self.names[index]]
            if lane.wants_a_game:
                lane.handed_out += 1
                self._enqueue(lane)
                return self.pairing((lane.handed_out - 1) * len(self.names) + index + 1)
        return None

    def pairing(self, match_id: int) -> Pairing:
        """Every player's nth game has the same shoes, so equal programs get equal results."""
        games_before, index = divmod(match_id - 1, len(self.names))
        seed = derive_seed(self.seed, self.kind, games_before + 1)
        return Pairing(match_id, games_before + 1, (self.names[index],), seed)

    def rounds_of(self, pairing: Pairing) -> int:
        """The last game is cut short, to end at `max_rounds` exactly."""
        return min(self._rounds, self.plan.max_rounds - (pairing.stage - 1) * self._rounds)

    def admit(self, record: Record) -> list[Record]:
        """Take a finished game, and return those that count now: none, or it and later ones."""
        lane = self.lanes[record.pairing.players[0]]
        lane.early[record.pairing.stage] = record
        counted = []
        while not lane.stopped_by and (due := lane.early.pop(lane.profile.games + 1, None)):
            self.total -= lane.games_left
            lane.count(due)
            self.total += lane.games_left + 1
            super().record(due.pairing, due.outcome)
            counted.append(due)
        if lane.stopped_by:
            lane.early.clear()
        return counted

    def record(self, pairing: Pairing, outcome: Outcome) -> None:
        """An outcome is too little to go by: `admit` records each game, when its turn comes."""

    @property
    def undecided(self) -> int:
        return self.total - len(self.played)

    @property
    def most_at_once(self) -> int:
        return max(1, sum(min(lane.games_left, _MOST_AHEAD) for lane in self.lanes.values()))

    def verdicts(self) -> Iterator[Verdict]:
        for _, (pairing, outcome) in sorted(self.played.items()):
            yield Verdict(
                pairing.id, pairing.stage, pairing.players, None, outcome.decided_by, outcome
            )

    def standings(self) -> list[Standing]:
        """The best edge first, and the disqualified last. Equal edges share a rank."""
        offences: defaultdict[str, list[Offence]] = defaultdict(list)
        for offence in self.offences:
            offences[offence.name].append(offence)
        merits = {name: self._merit(name) for name in self.names}
        ranks = shared_ranks(merits)
        return [
            Standing(
                rank=ranks[name],
                name=name,
                wins=0,
                losses=0,
                filler=False,
                disqualified=name in self.disqualified,
                offences=tuple(offences[name]),
            )
            for name in sorted(ranks, key=lambda name: (ranks[name], name))
        ]

    def winners(self) -> list[str]:
        if not self.finished:
            return []
        first = (row.name for row in self.standings() if row.rank == 1)
        return [name for name in first if self._merit(name)[1] < inf]

    def _merit(self, name: str) -> tuple[bool, float]:
        """Less is better. A forgiven fault must not pay, by ending the bench in a lucky spell."""
        lane, is_out = self.lanes[name], name in self.disqualified
        if is_out or (edge := lane.profile.skill.edge) is None:
            return is_out, inf
        return False, -(edge.low if lane.stopped_by is StoppedBy.FAULT else edge.value)

    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        self._enqueue(self.lanes[pairing.players[0]])

    def _enqueue(self, lane: BenchEntrant) -> None:
        if lane.index not in self._queued:
            self._queued.add(lane.index)
            heapq.heappush(self._queue, (lane.handed_out, lane.index))
