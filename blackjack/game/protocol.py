"""The pipe protocol's lines: what a seat is told, and how its answers are read."""

import re

from msgspec.structs import replace

from blackjack.game.cards import CARD_BYTES
from blackjack.game.rules import DOUBLE, HIT, Game, Move, move_names
from blackjack.game.table import BUST, Place, Result, Table
from blackjack.text import listed

MAX_LINE = 1024
"""Bytes in a player's line, before its newline."""

NUMBER_LIKE = re.compile(rb"[-+]?[0-9][0-9_.,eE+]*")
"""What was meant as a bet, though it may not be one."""

_PADDING = b" \t\r"
_BET = re.compile(rb"-?[0-9]+")
_CARD_LINE = [card + b"\n" for card in CARD_BYTES]
_COMMA_CARD = [b"," + card for card in CARD_BYTES]
_UP_CARD_LINE = [b"|" + line for line in _CARD_LINE]
_RESULT_LINE = {result: result.encode() + b"\n" for result in Result}
_MOVE_NAMED = {move.name.encode(): move for move in Move}


def player_arguments(game: Game, seats: int) -> list[str]:
    """`num_players num_rounds num_decks chips`."""
    return [str(number) for number in (seats, game.rounds, game.decks, game.chips)]


def arguments_at(table: Table) -> list[str]:
    """For a player that sits down now. One that is restarted is told the rounds that are left."""
    rest = replace(table.game, rounds=table.game.rounds - table.round)
    return player_arguments(rest, len(table.places))


def move_prompt(table: Table, place: Place) -> bytes:
    """The line after which a move is due: the deal, or the card that was asked for."""
    cards = place.cards
    if len(cards) == 2:
        return CARD_BYTES[cards[0]] + _COMMA_CARD[cards[1]] + _UP_CARD_LINE[table.dealer[0]]
    return _CARD_LINE[cards[-1]]


def result_lines(table: Table, place: Place) -> bytes:
    """The result and the dealer's hand, after a card that ended the hand if there was one."""
    result = place.result
    assert result is not None
    hand = b""
    for card in table.dealer:
        hand += _COMMA_CARD[card]
    lines = _RESULT_LINE[result] + hand[1:] + b"\n"
    if result is BUST or place.move is DOUBLE:
        return _CARD_LINE[place.cards[-1]] + lines
    return lines


def parse_bet(line: bytes) -> int | None:
    """The number on this line, legal or not; None if it is no number."""
    if line.isdigit():
        return int(line)
    word = line.strip(_PADDING)
    return int(word) if _BET.fullmatch(word) else None


def parse_move(line: bytes, game: Game) -> Move | None:
    """The move on this line; None if the game's rules know no such word."""
    move = _MOVE_NAMED.get(line.strip(_PADDING))
    return move if move in game.moves else None


def expected_move(game: Game, total: int = 0) -> str:
    """Name the legal moves for a message, as in `HIT or STAND`."""
    return move_names(game.legal_moves(total), "or")


def ends_of_a_turn(game: Game) -> str:
    """Name what ends a player's turn for a message, as in `STAND or a bust`."""
    return listed([*(move.name for move in game.moves if move is not HIT), "a bust"], "or")


def hint_for_malformed(line: bytes, bet_is_due: bool, game: Game) -> str:
    """The likeliest mend for a line that is no answer."""
    word = line.strip(_PADDING)
    is_move = parse_move(word.upper(), game) is not None
    if not word:
        return "Write one newline after each answer, and no more"
    if bet_is_due and is_move:
        return f"A round starts with a bet, and no move is due after {ends_of_a_turn(game)}"
    if bet_is_due and NUMBER_LIKE.fullmatch(word):
        return "A bet is a whole number, in digits only"
    if is_move:
        return "Moves are written in upper case"
    if not bet_is_due and parse_bet(word) is not None:
        return "The hand was not over: a move is due at any total up to 21, a natural included"
    if not bet_is_due and word.upper() in _MOVE_NAMED:
        return "That move is not part of these rules"
    return "Only answers may go to stdout; print anything else to stderr"
