"""A knockout bracket, padded with Fillers."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from blackjack.faults import FaultKind
from blackjack.text import UniqueNames
from blackjack.tournament.formats import ELIMINATION
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing, Verdict, pair
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.seeds import coin, derive_seed
from blackjack.tournament.standings import Standing, rank


def filler_names(count: int, taken: Collection[str]) -> list[str]:
    names = (f"Filler{number}" for number in itertools.count(1))
    return list(itertools.islice(filter(UniqueNames(taken, str.casefold).claim, names), count))


def draw(names: Sequence[str], fillers: Sequence[str], seed: int) -> list[tuple[str, str]]:
    """Draw the pairs of the first stage. Every Filler is paired with a real entrant."""
    entrants = sorted(names, key=lambda name: derive_seed(seed, "draw", name))
    rest = entrants[len(fillers) :]
    pairs = [*zip(entrants, fillers, strict=False), *zip(rest[::2], rest[1::2], strict=True)]
    return sorted(pairs, key=lambda names: derive_seed(seed, "position", *names))


def seeded_draw(names: Sequence[str], fillers: Sequence[str]) -> list[tuple[str, str]]:
    """Pair the first with the last, so that the best two can meet only in the final, and so on.

    `names` has the best first. The Fillers count as the last, so they meet the best.
    """
    ranked, places = [*names, *reversed(fillers)], [0]
    while (size := 2 * len(places)) < len(ranked):
        places = [each for place in places for each in (place, size - 1 - place)]
    return [(ranked[place], ranked[-1 - place]) for place in places]


class Bracket(Schedule):
    """An elimination. Matches are numbered stage by stage; each two lead to one in the next."""

    kind = ELIMINATION.name

    def __init__(
        self, names: Sequence[str], seed: int, forgive: Collection[FaultKind] = ()
    ) -> None:
        super().__init__(names, seed, forgive)
        self.stages = max(1, (len(names) - 1).bit_length())
        self._size = 1 << self.stages
        self.total = self._size - 1
        fillers = filler_names(self._size - len(names), names)
        self.fillers = frozenset(fillers)
        self._decided: dict[int, Verdict] = {}
        self._set_first_stage(draw(names, fillers, seed))

    def use_seeding(self) -> None:
        self._set_first_stage(seeded_draw(self.names, filler_names(len(self.fillers), self.names)))

    @property
    def undecided(self) -> int:
        return self.total - len(self._decided)

    def stage_sizes(self, disqualified: int = 0) -> list[int]:
        return [1 << stage for stage in range(self.stages)]

    def verdicts(self) -> Iterator[Verdict]:
        for match_id in range(1, self.total + 1):
            if match_id in self._decided:
                yield self._decided[match_id]
                continue
            pairing = self._open.get(match_id)
            players = pairing.players if pairing else self._advancing_to(match_id)
            yield Verdict(match_id, self._stage_of(match_id), players, None, None)

    def standings(self) -> list[Standing]:
        verdicts = self._decided.values()
        wins = Counter(verdict.winner for verdict in verdicts if verdict.winner is not None)
        losses = Counter(
            name
            for verdict in verdicts
            for name in verdict.players
            if name is not None and name != verdict.winner
        )
        return rank([*self.names, *self.fillers], wins, losses, self.offences, self.fillers)

    def winners(self) -> list[str]:
        final = self._decided.get(self.total)
        return [final.winner] if final and final.winner is not None else []

    def _set_first_stage(self, pairs: Sequence[tuple[str, str]]) -> None:
        """Offer these matches, in place of any that were drawn before."""
        self._ready.clear()
        for match_id, players in enumerate(pairs, start=1):
            self._fill(match_id, players)

    def _stage_of(self, match_id: int) -> int:
        return self.stages + 1 - (self._size - match_id).bit_length()

    def _feeders(self, match_id: int) -> tuple[int, int]:
        second = 2 * match_id - self._size
        return second - 1, second

    def _advancing_to(self, match_id: int) -> tuple[str | None, ...]:
        feeders = map(self._decided.get, self._feeders(match_id))
        return tuple(verdict.winner if verdict else None for verdict in feeders)

    def _fill(self, match_id: int, players: tuple[str | None, ...]) -> None:
        """Offer a match whose two places are known, or decide it without play."""
        stage = self._stage_of(match_id)
        present = [name for name in players if name is not None]
        if len(present) < 2:
            winner = present[0] if present else None
            self._decide(Verdict(match_id, stage, players, winner, DecidedBy.WALKOVER))
            return
        pairing = pair(self.seed, self.kind, match_id, stage, present)
        if self.fillers.issuperset(present):
            winner = pairing.players[coin(pairing.seed, "winner")]
            self._decide(Verdict(match_id, stage, pairing.players, winner, DecidedBy.FILLERS))
        else:
            self._offer(pairing)

    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        self._close(pairing)
        winner = None if outcome.winner is None else pairing.players[outcome.winner]
        self._decide(
            Verdict(pairing.id, pairing.stage, pairing.players, winner, outcome.decided_by, outcome)
        )

    def _decide(self, verdict: Verdict) -> None:
        self._decided[verdict.id] = verdict
        if verdict.id < self.total:
            following = (self._size + verdict.id + 1) // 2
            if all(feeder in self._decided for feeder in self._feeders(following)):
                self._fill(following, self._advancing_to(following))
