"""A seat for a person at the keyboard, and the odds that `bj-lab demo` can show them."""

from collections.abc import Callable
from dataclasses import replace

from blackjack.dealer.seat import Reply
from blackjack.game.cards import make_card, total
from blackjack.game.moves import DOUBLE, HIT, INSURANCE, NO, SPLIT, STAND, SURRENDER, YES, Move
from blackjack.lab.display import spaced, table_width
from blackjack.lab.narrator import NarratedSeat, Narrator
from blackjack.odds.advice import advise, draw_chances, known_at
from blackjack.terminal.cards import rank_text
from blackjack.terminal.lines import BAD, FAINT, GOOD, STRONG, Line, heading
from blackjack.terminal.look import Look
from blackjack.text import counted

_MOVES = {"h": HIT, "s": STAND, "d": DOUBLE, "p": SPLIT, "r": SURRENDER, "y": YES, "n": NO}
_FIRST_BET = 10
_DEAL, _BACKSPACE, _DIGITS = "\r\n ", "\b\x7f", "0123456789"
_COLUMN = 6


class PersonSeat(NarratedSeat):
    def __init__(self, narrator: Narrator, *, chances: bool, advice: bool) -> None:
        super().__init__(narrator)
        self._chances = chances
        self._advice = advice
        self._usual_bet = _FIRST_BET

    def bet(self) -> Reply:
        return self._later(self._ask_bet)

    def move(self) -> Reply:
        return self._later(self._ask_move)

    async def _ask_bet(self) -> int:
        await self._narrator.show_end_of_round()  # if no opponent is left to have done so
        game, chips, typed = self.table.game, self.place.chips, ""
        least, usual, most = (game.nearest_bet(bet, chips) for bet in (0, self._usual_bet, chips))
        limits = f"from {least:,} to {most:,}"
        keys = {"enter": "deal", "0-9": f"bet {limits}" if game.has_limits else "another bet"}
        news = self._narrator.outcome() + " " if self.table.rounds_settled else Line()
        news += "The shoe is shuffled. " * self.table.reshuffled
        while True:
            amount = Line(f"{typed}_", STRONG) if typed else Line(f"{usual:,}", STRONG)
            scene = self._narrator.between_rounds(news + "Your bet: " + amount)
            key = await self._display.ask(scene, keys, _DEAL + _BACKSPACE + _DIGITS)
            if key not in _DEAL:
                typed = typed[:-1] if key in _BACKSPACE else (typed + key)[: len(str(chips)) + 1]
            elif least <= (bet := int(typed or usual)) <= most:
                self._usual_bet = bet
                return bet
            else:
                news, typed = Line(f"A bet must be {limits}. ", BAD), ""

    async def _ask_move(self) -> int:
        legal = self.place.legal
        if legal == (STAND,):
            await self._narrator.show_turn(self.place)
            return STAND
        scene = await self._narrator.turn_of(self.place)
        question = f"Your move, on {self.place.total}?"
        if legal == INSURANCE:
            question = f"Take insurance for {counted(self.place.bet // 2, 'chip')}?"
        scene = replace(scene, caption=scene.caption + ".  " + Line(question, STRONG))
        self._display.panel = self._odds()
        keys = {key: move.name.lower() for key, move in _MOVES.items() if move in legal}
        key = await self._display.ask(scene, keys, "".join(keys))
        self._display.panel = lambda _: ()
        return _MOVES[key]

    def _odds(self) -> Callable[[Look], list[Line]]:
        known, hand = known_at(self.table), bytes(self.place.cards)
        # Insurance is offered before the peek.
        rules = self.table.rules._replace(
            peek=self.table.rules.peek and YES not in self.place.legal
        )
        chances = draw_chances(known, rules)
        returns = advise(self.table, self.place) if self._advice else {}

        def lines(look: Look) -> list[Line]:
            width = table_width(look)
            odds = _chance_lines(hand, chances, len(known.unseen), width) if self._chances else []
            return (_advice_lines(returns, width) if returns else []) + odds

        return lines


def _chance_lines(hand: bytes, at_most: list[float], unseen: int, width: int) -> list[Line]:
    """Draw the chance of each rank or a lower one. Ranks that would bust the hand are red."""
    ranks, chances = [], []
    for value, chance in enumerate(at_most):
        card = make_card(value, 0)
        style = BAD if total(hand + bytes([card])) > 21 else GOOD
        ranks.append(Line(rank_text(card), f"{STRONG} {style}"))
        chances.append(Line("100%" if chance == 1 else f"{chance:.1%}"))
    note = f"{counted(unseen, 'card')} not seen"
    lines = [heading("Chance of drawing this rank or a lower one", width, note)]
    per_row = max(1, width // _COLUMN)
    for first in range(0, len(ranks), per_row):
        for row in (ranks, chances):
            cells = row[first : first + per_row]
            lines.append(Line().join(cell.fit(_COLUMN, right=True) for cell in cells))
    return lines


def _advice_lines(returns: dict[Move, float], width: int) -> list[Line]:
    best = max(returns, key=returns.__getitem__)

    def entry(move: Move) -> Line:
        words = f"{move.name.lower()} {returns[move]:+z.3f}"
        return Line(f"{words} best", f"{STRONG} {GOOD}") if move is best else Line(words, FAINT)

    entries = [entry(move) for move in _MOVES.values() if move in returns]
    row = Line("  ") + spaced(entries, width - 2, 4)
    return [heading("Expected return for each chip that you bet", width), *row.wrap(width, 2)]
