"""The state of one game at the lab's table: three computer opponents, and then the student."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from blackjack.dealer.dealer import deal
from blackjack.dealer.seat import Reply, Seat
from blackjack.faults import Fault
from blackjack.game.callbacks import Corrections
from blackjack.game.moves import HIT, INSURANCE, NO, STAND, Move, RuleSet
from blackjack.game.place import Place
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.odds.positions import RANK_OF, position_at
from blackjack.odds.values import best_values
from blackjack.tournament.seeds import derive_seed

STUDENT = 3
"""The number of the student's seat."""

_OPPONENT_BET = 2


class Session:
    """One game and its outcome. `finished` stays false if a key or a signal stopped it early."""

    def __init__(self, game: Game, seed: int, name: str) -> None:
        self.game = game
        self.seed = seed
        shoe = Shoe(game.decks, derive_seed(seed, "lab"))
        self.table = Table(game, STUDENT + 1, shoe, stop_at_fault=True)
        opponents = _opponents(game.rule_set)
        self.names = [*opponents, name]
        self.opponents = list(opponents.values())
        self.fault: Fault | None = None
        self.corrections = Corrections()  # of the student's answers
        self.finished = False

    def answers_given(self) -> int:
        return len(self.table.log.answers) - (self.table.places[STUDENT].dropped_in is not None)

    def rename(self, sent: bytes) -> None:
        """Give the student the name that its strategy sent. An opponent of that name gets a "2"."""
        name = sent.decode(errors="surrogateescape")
        if name.isprintable():  # a `char *play4_name` sends the bytes of an address
            self.names[:] = [*(f"{n} 2" if n == name else n for n in self.names[:STUDENT]), name]

    async def play(self, seats: Sequence[Seat]) -> None:
        self.fault = (await deal(self.table, seats))[STUDENT]
        self.finished = True


def _opponents(rules: RuleSet) -> dict[str, Seat]:
    def hits_below(limit: int) -> Callable[[Place, int], Move]:
        def choose(place: Place, _up_card: int) -> Move:
            return NO if place.legal == INSURANCE else HIT if place.total < limit else STAND

        return choose

    def by_the_chart(place: Place, up_card: int) -> Move:
        return best_values(rules).best_move(position_at(place), RANK_OF[up_card])

    return {
        "Timid": _Opponent(hits_below(12)),
        "Copycat": _Opponent(hits_below(17)),
        "Scholar": _Opponent(by_the_chart),
    }


class _Opponent(Seat):
    def __init__(self, choose_move: Callable[[Place, int], Move]) -> None:
        self._choose_move = choose_move

    def bet(self) -> Reply:
        return self.table.game.nearest_bet(_OPPONENT_BET, self.place.chips)

    def move(self) -> Reply:
        return self._choose_move(self.place, self.table.dealer[0])

    def settle(self) -> None:
        """End the game once the student has left the table."""
        if not self.table.places[STUDENT].playing:
            self.table.game = replace(self.table.game, rounds=self.table.round)
