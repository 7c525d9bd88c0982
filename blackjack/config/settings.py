"""The settings that decide a run's results. They do not say where or how fast it is played."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import FaultKind
from blackjack.game.rules import Game, Protocol
from blackjack.odds.estimates import Estimate, Method
from blackjack.process.program import Access, Limits, Program
from blackjack.tournament.formats import Format, format_named

DecideBy = Literal["chips", "edge"]


class Build(Struct, frozen=True):
    """A build's words, and the entrant's `command`, which is looked for after the build."""

    words: tuple[str, ...]
    command: str | tuple[str, ...]


class Remote(Struct, frozen=True):
    """The players.toml that holds a remote entrant's token. Tokens are never stored in a run."""

    file: str


class Entrant(Struct, frozen=True):
    name: str
    program: Program
    shuffle_signal: bool = True
    build: Build | None = None
    """The build that `build_entrants` has yet to run, if any."""
    strategy: str | None = None
    """The source file, if the entrant is a lab strategy, for which an adapter speaks."""
    remote: Remote | None = None
    """The source of the token, if the entrant plays over the network. `program` is then empty."""
    compiler: str = ""
    """The compiler that built the program, if known. Only the host's control build uses it."""
    protocol: Protocol | None = None
    """Its own protocol, in place of the game's."""

    def protocol_in(self, game: Game) -> Protocol:
        return "prompted" if self.strategy else self.protocol or game.protocol

    @property
    def has_old_adapter(self) -> bool:
        """True for a strategy of a stored run, which may have been built with fewer lines."""
        return bool(self.strategy) and not self.protocol

    def with_access(self, access: Access) -> "Entrant":
        return replace(self, program=replace(self.program, access=access))

    def with_limits(self, limits: Limits) -> "Entrant":
        return replace(self, program=replace(self.program, limits=limits))

    def with_build_time_at_most(self, seconds: float) -> "Entrant":
        limits = self.program.limits
        return self.with_limits(replace(limits, build_time=min(limits.build_time, seconds)))


class BenchPlan(Struct, frozen=True, kw_only=True):
    """A bench's rules for stopping, and its gates. `baseline` holds earlier edges by name."""

    precision: float = 0.002
    max_rounds: int = 1_000_000
    min_edge: float | None = None
    baseline: dict[str, Estimate] | None = None
    min_bet_gain: float | None = None

    @property
    def has_gates(self) -> bool:
        return (self.min_edge, self.min_bet_gain, self.baseline) != (None, None, None)


class Settings(Struct, frozen=True, kw_only=True):
    """A run's settings, stored in full so that a new default does not change a stored run.

    A new field, here or in a nested struct, needs a default with which old runs play as before.
    """

    kind: str
    seed: int
    entrants: tuple[Entrant, ...]
    game: Game = Game()
    timeouts: Timeouts = Timeouts()
    forgive: tuple[FaultKind, ...] = ()
    decide_by: DecideBy = "chips"
    bench: BenchPlan | None = None
    dealers: tuple[Entrant, ...] = ()
    """In a grading, the students' dealers that are to be checked, each with its entrant's name."""
    method: Method = Method.BEST_CHART
    """The default is for stored runs that have none. `settings_from` gives new runs the finer."""
    is_seeded: bool = False
    """True if `entrants` is in seed order: by their places in an earlier run, the best first."""

    @property
    def format(self) -> Format:
        return format_named(self.kind)

    @property
    def programs(self) -> tuple[Entrant, ...]:
        return self.entrants + self.dealers

    @property
    def local_entrants(self) -> tuple[Entrant, ...]:
        return tuple(entrant for entrant in self.entrants if not entrant.remote)

    @property
    def has_remote_entrants(self) -> bool:
        return any(entrant.remote for entrant in self.entrants)
