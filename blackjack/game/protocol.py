"""The lines of the classic protocol, and the arguments and answers that both protocols share."""

import re

from msgspec.structs import replace

from blackjack.game.cards import CARD_BYTES
from blackjack.game.moves import DOUBLE, HIT, INSURANCE, Move, Moves, move_names
from blackjack.game.place import BUST, Place, Result
from blackjack.game.rules import Game, Protocol
from blackjack.game.table import Table
from blackjack.text import listed

MAX_LINE = 1024
"""The most bytes that a player's line may have, without its newline."""

NUMBER_LIKE = re.compile(rb"[-+]?[0-9][0-9_.,eE+]*")
"""Text that was probably meant as a bet, such as `5.0` or `+5`."""

_PADDING = b" \t\r"
_BET = re.compile(rb"-?[0-9]+")
_CARD_LINE = [card + b"\n" for card in CARD_BYTES]
_COMMA_CARD = [b"," + card for card in CARD_BYTES]
_UP_CARD_LINE = [b"|" + line for line in _CARD_LINE]
_RESULT_LINE = {result: result.encode() + b"\n" for result in Result}
MOVE_NAMED = {move.name.encode(): move for move in Move}


def player_arguments(game: Game, seats: int) -> list[str]:
    """Return a player's command-line arguments: `num_players num_rounds num_decks chips`."""
    return [str(number) for number in (seats, game.rounds, game.decks, game.chips)]


def arguments_at(table: Table) -> list[str]:
    """Return the arguments for a player that starts now, with the rounds that are left."""
    rest = replace(table.game, rounds=table.game.rounds - table.round)
    return player_arguments(rest, len(table.places))


def move_prompt(table: Table, place: Place) -> bytes:
    """Return the line that asks for a move: the deal, or the card that the player just drew."""
    cards = place.cards
    if len(cards) == 2:
        return CARD_BYTES[cards[0]] + _COMMA_CARD[cards[1]] + _UP_CARD_LINE[table.dealer[0]]
    return _CARD_LINE[cards[-1]]


def result_lines(table: Table, place: Place) -> bytes:
    """Return a hand's last lines: a bust's or double's card, the result, the dealer's hand."""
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
    """Return the whole number on this line, even if it is an illegal bet, or else None."""
    if line.isdigit():
        return int(line)
    word = line.strip(_PADDING)
    return int(word) if _BET.fullmatch(word) else None


def parse_move(line: bytes, moves: Moves) -> Move | None:
    """Return the move on this line, or None if it is not one of `moves`."""
    move = MOVE_NAMED.get(line.strip(_PADDING))
    return move if move in moves else None


def expected_move(game: Game, total: int = 0) -> str:
    """Name the moves of a hand of this total for a message, as in `HIT or STAND`."""
    rules = game.rule_set
    return move_names(rules.legal_moves(total) if total else rules.moves, "or")


def ends_of_a_turn(game: Game) -> str:
    """Name what ends a player's turn for a message, as in `STAND or a bust`."""
    moves = game.rule_set.moves
    return listed([*(move.name for move in moves if move is not HIT), "a bust"], "or")


def hint_for_malformed(line: bytes, legal: Moves, game: Game, protocol: Protocol) -> str:
    """Suggest the likeliest fix for a line that is no valid answer. `legal` is empty for a bet."""
    word = line.strip(_PADDING)
    move, is_number = MOVE_NAMED.get(word.upper()), parse_bet(word) is not None
    if not word:
        return "Write one newline after each answer, and no more"
    if not legal and NUMBER_LIKE.fullmatch(word):
        return "A bet is a whole number, in digits only"
    if legal and move in (legal if legal == INSURANCE else game.rule_set.moves):
        return "Moves are written in upper case"
    if legal and legal != INSURANCE and move and move not in INSURANCE:
        return "That move is not part of these rules"
    if protocol == "prompted" and (move or is_number):
        return (
            "This game uses the prompted protocol. Answer each bet, insure and move line with one "
            "line, and answer no other line"
        )
    if not legal and move in game.rule_set.moves:
        return f"A round starts with a bet, so do not send a move after {ends_of_a_turn(game)}"
    if is_number:
        return "The hand was not over: send a move at every total up to 21, even on a natural"
    return "Only answers may go to stdout; print anything else to stderr"
