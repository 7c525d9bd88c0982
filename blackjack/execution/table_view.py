"""A glance at a table in play. Tables are sampled for it; no card is pushed anywhere."""

from msgspec import Struct

from blackjack.game.table import Result, Table
from blackjack.tournament.matches import Pairing

VIEW_INTERVAL = 0.2
"""Seconds between two samples of a table."""


class SeatView(Struct, frozen=True):
    name: str
    chips: int
    stake: int
    cards: bytes
    result: Result | None
    playing: bool


class TableView(Struct, frozen=True):
    """`dealer` holds the up card alone until the hole card is turned."""

    match: int
    stage: int
    round: int
    hands: int
    dealer: bytes
    seats: tuple[SeatView, ...]


def view_of(pairing: Pairing, table: Table) -> TableView:
    seats = tuple(
        SeatView(
            name,
            place.chips,
            place.stake,
            bytes(place.cards) if place in table.in_round else b"",
            place.result,
            place.playing,
        )
        for name, place in zip(pairing.players, table.places, strict=True)
    )
    dealer = bytes(table.dealer if table.hole_turned else table.dealer[:1])
    return TableView(pairing.id, pairing.stage, table.round, table.hands_settled, dealer, seats)
