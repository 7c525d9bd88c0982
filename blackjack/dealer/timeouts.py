"""The time limits of a player."""

import math

from msgspec import Struct

from blackjack.game.rules import Game
from blackjack.process.clock import Allowance

_NETWORK_SHARE_OF_A_ROUND = 0.2


class Timeouts(Struct, frozen=True, kw_only=True):
    """The `[timeouts]` table of players.toml, in seconds."""

    start: float = 10.0
    move: float = 1.0
    game: float | None = None
    host: float = 120.0
    network: float = 5.0

    def allowance(self, game: Game) -> Allowance:
        """Return the limits for one game. By default it has 30 s for 1,000 rounds or fewer."""
        in_all = max(30.0, 30.0 * game.rounds / 1000) if self.game is None else self.game
        return Allowance(self.start, self.move, in_all, self.host)

    def over_network(self, game: Game) -> Allowance:
        """Return the limits for a remote player.

        Each reply gets `network` more seconds, but the whole game gets only a share of their sum.
        """
        start, move, in_all, _ = self.allowance(game)
        in_transit = self.network * (1 + _NETWORK_SHARE_OF_A_ROUND * game.rounds)
        return Allowance(start + self.network, move + self.network, in_all + in_transit, math.inf)
