"""A round robin: every entrant meets every other once, scheduled by the circle method."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from blackjack.faults import FaultKind
from blackjack.tournament.formats import ROUND_ROBIN
from blackjack.tournament.matches import DecidedBy, Outcome, Pairing, Verdict, pair
from blackjack.tournament.schedule import Schedule
from blackjack.tournament.standings import Standing, rank

_WITHDRAWN = -2  # the `_next_stage` of a disqualified entrant


class Circle:
    """The pairings, computed when needed: 10,000 entrants have too many matches to list.

    Entrants and stages count from 0 here. In stage `s`, those who stand equally far from `s` on
    the circle meet, and `s` meets the one in the middle, or rests if the number is odd.
    """

    def __init__(self, entrants: int) -> None:
        self._has_middle = entrants % 2 == 0
        self._per_stage = entrants // 2
        self.stages = entrants - self._has_middle

    def opponent(self, entrant: int, stage: int) -> int | None:
        if entrant == self.stages:
            return stage
        if entrant == stage:
            return self.stages if self._has_middle else None
        return (2 * stage - entrant) % self.stages

    def match_id(self, entrant: int, stage: int) -> int:
        ahead = 0 if entrant == self.stages else (entrant - stage) % self.stages
        return stage * self._per_stage + min(ahead, self.stages - ahead) + self._has_middle

    def match(self, match_id: int) -> tuple[int, int]:
        """Return one entrant of this match, and its stage."""
        stage, distance = divmod(match_id - 1, self._per_stage)
        return (stage + distance + (not self._has_middle)) % self.stages, stage

    def match_ids(self, entrant: int) -> Iterator[int]:
        for stage in range(self.stages):
            if self.opponent(entrant, stage) is not None:
                yield self.match_id(entrant, stage)


class RoundRobin(Schedule):
    kind = ROUND_ROBIN.name
    has_fixed_pairings = True

    def __init__(
        self, names: Sequence[str], seed: int, forgive: Collection[FaultKind] = ()
    ) -> None:
        super().__init__(names, seed, forgive)
        self.total = len(names) * (len(names) - 1) // 2
        self._circle = Circle(len(names))
        self._index = {name: index for index, name in enumerate(names)}
        self._next_stage = [-1] * len(names)
        self._played_among_remaining = 0
        for entrant in range(len(names)):
            self._advance(entrant)

    @property
    def undecided(self) -> int:
        remaining = len(self.names) - len(self.disqualified)
        return remaining * (remaining - 1) // 2 - self._played_among_remaining

    def stage_sizes(self, disqualified: int = 0) -> list[int]:
        staying = max(2, len(self.names) - disqualified)
        return [staying // 2] * (staying - 1 + staying % 2)

    def verdicts(self) -> Iterator[Verdict]:
        return map(self._verdict, range(1, self.total + 1))

    def verdict(self, match_id: int) -> Verdict | None:
        return self._verdict(match_id) if 1 <= match_id <= self.total else None

    def verdicts_of(self, name: str) -> Iterator[Verdict]:
        return map(self._verdict, self._circle.match_ids(self._index[name]))

    def decided(self) -> Iterator[Verdict]:
        forfeits = (self._circle.match_ids(self._index[name]) for name in self.disqualified)
        return map(self._verdict, sorted(set(self.played).union(*forfeits)))

    def standings(self) -> list[Standing]:
        out = self.disqualified
        wins = Counter({name: len(out) for name in self.names if name not in out})
        decided = Counter({name: len(out) for name in wins})
        for pairing, outcome in self.played.values():
            first, second = pairing.players
            for name, other in ((first, second), (second, first)):
                if name not in out:
                    if other in out:
                        wins[name] -= 1  # this one was played, so it is not a forfeit
                    else:
                        decided[name] += 1
            winner, _ = self._credit(pairing, outcome)
            if winner is not None:
                wins[winner] += 1
        losses = {
            name: len(self.names) - 1 if name in out else decided[name] - wins[name]
            for name in self.names
        }
        return rank(self.names, wins, losses, self.offences)

    def winners(self) -> list[str]:
        if not self.finished:
            return []
        return [row.name for row in self.standings() if row.rank == 1 and not row.disqualified]

    def _verdict(self, match_id: int) -> Verdict:
        if played := self.played.get(match_id):
            pairing, outcome = played
            credit = self._credit(pairing, outcome)
            return Verdict(pairing.id, pairing.stage, pairing.players, *credit, outcome)
        pairing = self._pairing(*self._circle.match(match_id))
        remaining = [name for name in pairing.players if name not in self.disqualified]
        winner = remaining[0] if len(remaining) == 1 else None
        decided_by = None if len(remaining) == 2 else DecidedBy.FORFEIT
        return Verdict(pairing.id, pairing.stage, pairing.players, winner, decided_by)

    def _credit(self, pairing: Pairing, outcome: Outcome) -> tuple[str | None, DecidedBy]:
        if outcome.winner is None:
            return None, outcome.decided_by
        winner, loser = pairing.players[outcome.winner], pairing.players[1 - outcome.winner]
        if winner not in self.disqualified:
            return winner, outcome.decided_by
        if outcome.decided_by is DecidedBy.FAULT:
            return None, DecidedBy.FAULT  # the loser faulted, so it cannot win
        return (None if loser in self.disqualified else loser), DecidedBy.AWARDED

    def _pairing(self, entrant: int, stage: int) -> Pairing:
        opponent = self._circle.opponent(entrant, stage)
        assert opponent is not None
        names = (self.names[entrant], self.names[opponent])
        return pair(self.seed, self.kind, self._circle.match_id(entrant, stage), stage + 1, names)

    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        self._close(pairing)
        self._played_among_remaining += 1
        entrants = [self._index[name] for name in pairing.players]
        for entrant in entrants:
            if self.names[entrant] in self.disqualified:
                self._withdraw(entrant)
            else:
                self._advance(entrant)

    def _advance(self, entrant: int) -> None:
        """Skip to the entrant's next real match, and offer it if the opponent is ready."""
        for stage in range(self._next_stage[entrant] + 1, self._circle.stages):
            opponent = self._circle.opponent(entrant, stage)
            if opponent is not None and self.names[opponent] not in self.disqualified:
                self._next_stage[entrant] = stage
                if self._next_stage[opponent] == stage:
                    self._offer(self._pairing(entrant, stage))
                return
        self._next_stage[entrant] = self._circle.stages

    def _withdraw(self, entrant: int) -> None:
        """Remove a disqualified entrant's matches from the count, and advance those who wait."""
        last_played, self._next_stage[entrant] = self._next_stage[entrant], _WITHDRAWN
        for stage in range(self._circle.stages):
            opponent = self._circle.opponent(entrant, stage)
            if opponent is None or self._next_stage[opponent] == _WITHDRAWN:
                continue
            if stage <= last_played:
                self._played_among_remaining -= 1
            elif self._next_stage[opponent] == stage:
                self._advance(opponent)
