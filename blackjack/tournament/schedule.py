"""The base class of every format's schedule, which hands out pairings and takes outcomes."""

import heapq
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar

from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.tournament.matches import Offence, Outcome, Pairing, Verdict, offences_in
from blackjack.tournament.standings import Standing


class Schedule(ABC):
    """Decides who plays whom. A match is ready once its players have finished their earlier ones.

    A subclass sets `kind` and fills in the abstract methods. Its `__init__` takes the same three
    arguments as this one, sets `total`, and calls `_offer` for each match that is ready.

    Compute verdicts and standings from the outcomes. They must not depend on the order in which
    matches end, or on how many are played at once.
    """

    kind: ClassVar[str]
    """The format's name. It goes into each match's seed, so it never changes."""
    has_fixed_pairings: ClassVar[bool] = False
    """True if who meets whom does not depend on any result."""

    total: int
    """Matches in all, played or not."""

    def __init__(
        self, names: Sequence[str], seed: int, forgive: Collection[FaultKind] = ()
    ) -> None:
        if len(set(names)) != len(names):
            raise ValueError("names must be unique")
        self.names = list(names)
        self.seed = seed
        self.fillers: frozenset[str] = frozenset()
        self.played: dict[int, tuple[Pairing, Outcome]] = {}
        self.offences: list[Offence] = []  # in the order in which they were recorded
        self.disqualified: set[str] = set()
        self._forgive = frozenset(forgive)
        self._ready: list[tuple[int, Pairing]] = []
        self._open: dict[int, Pairing] = {}  # offered, and not yet recorded

    def use_seeding(self) -> None:  # noqa: B027
        """Treat `names` as ranked, the best first. A seeded run calls this once, before any play.

        Override it if the strong should be kept apart.
        """

    def take_ready(self) -> Pairing | None:
        """Return the earliest match that can start now, if any. Each is handed out once."""
        while self._ready:
            match_id, pairing = heapq.heappop(self._ready)
            if match_id not in self.played:
                return pairing
        return None

    def record(self, pairing: Pairing, outcome: Outcome) -> None:
        """Take a ready match's outcome. A stored run is restored by recording in order of id."""
        self.played[pairing.id] = (pairing, outcome)
        offences = list(offences_in(pairing, outcome, self._forgive))
        self.offences += offences
        self.disqualified.update(offence.name for offence in offences if offence.disqualifies)
        self._move_on(pairing, outcome)

    @property
    def finished(self) -> bool:
        return self.undecided == 0

    @property
    @abstractmethod
    def undecided(self) -> int:
        """The number of matches that are not decided yet."""

    @property
    def most_at_once(self) -> int:
        """The most tables that this schedule can keep busy."""
        return max(1, (len(self.names) + len(self.fillers)) // 2)

    def stage_sizes(self, disqualified: int = 0) -> list[int]:
        """Guess the matches of each stage, for `--dry-run`, if so many entrants drop out early."""
        return [self.most_at_once] * max(1, self.total // self.most_at_once)

    @abstractmethod
    def verdicts(self) -> Iterator[Verdict]:
        """Yield every match, in schedule order.

        The next three methods search through these. If there can be millions, override them too.
        """

    def verdict(self, match_id: int) -> Verdict | None:
        """Return the match of this number, if there is one."""
        return next((each for each in self.verdicts() if each.id == match_id), None)

    def verdicts_of(self, name: str) -> Iterator[Verdict]:
        """Yield one player's matches, in schedule order."""
        return (each for each in self.verdicts() if name in each.players)

    def decided(self) -> Iterator[Verdict]:
        """Yield the matches that were played or were decided without play, in schedule order."""
        return (each for each in self.verdicts() if each.decided_by is not None)

    @abstractmethod
    def standings(self) -> list[Standing]:
        """List every entrant in order of rank. `standings.rank` does this from wins and losses."""

    @abstractmethod
    def winners(self) -> list[str]:
        """List the winners' names. There are none until the schedule is finished."""

    @abstractmethod
    def _move_on(self, pairing: Pairing, outcome: Outcome) -> None:
        """Call `_close` for this match, and `_offer` for each match that waited for it."""

    def _offer(self, pairing: Pairing) -> None:
        self._open[pairing.id] = pairing
        heapq.heappush(self._ready, (pairing.id, pairing))

    def _close(self, pairing: Pairing) -> None:
        """Take a match off offer. Only a damaged run has one that was never on offer."""
        if self._open.pop(pairing.id, None) != pairing:
            raise InputError(
                f"the stored run is damaged: match {pairing.id} does not follow from its settings "
                "and its earlier matches"
            )
