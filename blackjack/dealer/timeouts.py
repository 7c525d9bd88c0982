"""How long a player may take."""

from msgspec import Struct

from blackjack.game.rules import Game
from blackjack.transport.clock import Allowance


class Timeouts(Struct, frozen=True, kw_only=True):
    """The `[timeouts]` table of players.toml, in seconds."""

    start: float = 10.0
    move: float = 1.0
    game: float | None = None
    host: float = 120.0

    def allowance(self, game: Game) -> Allowance:
        in_all = max(30.0, 30.0 * game.rounds / 1000) if self.game is None else self.game
        return Allowance(self.start, self.move, in_all, self.host)
