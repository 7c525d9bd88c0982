"""All that decides a run's results. Where and how fast it is played is no part of it."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.odds.summary import Estimate
from blackjack.process.program import Access, Program
from blackjack.tournament.formats import Format, format_named

DecideBy = Literal["chips", "edge"]


class Build(Struct, frozen=True):
    """`command` is the entrant's own as it was written, to be looked for once it is built."""

    words: tuple[str, ...]
    command: str | tuple[str, ...]


class Remote(Struct, frozen=True):
    """`file` is where its token may be read. Settings are stored, so they hold none."""

    file: str


class Entrant(Struct, frozen=True):
    name: str
    program: Program
    shuffle_signal: bool = True
    build: Build | None = None
    """Still to be run: see `builds.build_entrants`."""
    strategy: str | None = None
    """The file of its callbacks, if it is a strategy and does not speak the pipe protocol."""
    remote: Remote | None = None
    """Set if it plays from its own machine. Its `program` is then empty."""
    compiler: str = ""
    """The one that built it, if that is known. It is for the control, and decides no result."""

    def with_access(self, access: Access) -> "Entrant":
        return replace(self, program=replace(self.program, access=access))


class BenchPlan(Struct, frozen=True, kw_only=True):
    """When a player has played enough, and its gates. `baseline` holds earlier edges by name."""

    precision: float = 0.002
    max_rounds: int = 1_000_000
    min_edge: float | None = None
    baseline: dict[str, Estimate] | None = None

    @property
    def has_gates(self) -> bool:
        return self.min_edge is not None or self.baseline is not None


class Settings(Struct, frozen=True, kw_only=True):
    """Stored in full with each run, so that a default may change without changing a stored run.

    A field that is added later, here or below, needs a default that plays as before.
    """

    kind: str
    seed: int
    entrants: tuple[Entrant, ...]
    game: Game = Game()
    timeouts: Timeouts = Timeouts()
    forgive: tuple[FaultKind, ...] = ()
    decide_by: DecideBy = "chips"
    bench: BenchPlan | None = None

    @property
    def format(self) -> Format:
        return format_named(self.kind)

    @property
    def local_entrants(self) -> tuple[Entrant, ...]:
        return tuple(entrant for entrant in self.entrants if not entrant.remote)

    @property
    def has_remote_entrants(self) -> bool:
        return any(entrant.remote for entrant in self.entrants)
