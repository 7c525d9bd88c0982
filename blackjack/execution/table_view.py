"""What the dashboard is shown of the tables in play. They are sampled, so play is not slowed."""

from typing import Protocol

from msgspec import Struct

from blackjack.game.place import Result
from blackjack.game.table import Table
from blackjack.tournament.matches import Pairing

VIEW_INTERVAL = 0.2
"""Seconds between two samples of a table."""


class HandView(Struct, frozen=True):
    cards: bytes
    result: Result | None


class SeatView(Struct, frozen=True):
    """One seat. `stake` is all that it has on the table, and `hands` has several after a split."""

    name: str
    chips: int
    stake: int
    hands: tuple[HandView, ...]
    playing: bool


class TableView(Struct, frozen=True):
    """A table at one moment. `dealer` holds only the up card until the hole card is turned."""

    match: int
    round: int
    hands: int
    dealer: bytes
    seats: tuple[SeatView, ...]


class Observer(Protocol):
    """The receiver of table views and warnings while a run is played."""

    def see(self, table: TableView) -> None: ...

    def warn(self, warning: str) -> None: ...


class News(Struct, tag=True):
    """Table views and warnings on their way from a worker to the run's `Observer`."""

    tables: list[TableView]
    warnings: list[str]

    def pass_to(self, observer: Observer, prefix: str = "") -> None:
        for table in self.tables:
            observer.see(table)
        for warning in self.warnings:
            observer.warn(prefix + warning)


def view_of(pairing: Pairing, table: Table) -> TableView:
    seats = tuple(
        SeatView(
            name,
            place.chips,
            place.staked,
            tuple(HandView(bytes(hand.cards), hand.result) for hand in place.hands)
            if place in table.in_round
            else (),
            place.playing,
        )
        for name, place in zip(pairing.players, table.places, strict=True)
    )
    dealer = bytes(table.dealer if table.hole_turned else table.dealer[:1])
    return TableView(pairing.id, table.round, table.hands_settled, dealer, seats)
