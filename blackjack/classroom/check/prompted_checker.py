"""Runs the checks that only the prompted protocol has: which lines to answer, and with what."""

from functools import partial

from blackjack.classroom.check import causes, edits, prompted_causes, scripts
from blackjack.classroom.check.causes import explain_ending, explain_fault
from blackjack.classroom.check.checker import FEW_CHIPS, MANY_CHIPS, Checker, Play
from blackjack.classroom.check.edits import NEWS, Edit
from blackjack.classroom.check.observed_game import ObservedGame
from blackjack.classroom.checklist import Finding
from blackjack.game.protocol import parse_bet
from blackjack.game.rules import MAX_DECKS, Protocol

_TEMPTATIONS = (
    scripts.TEMPTS_TO_DOUBLE,
    scripts.TEMPTS_TO_SURRENDER,
    scripts.TEMPTS_TO_SPLIT,
    scripts.DOUBLE_ON_FEW_CHIPS,
    scripts.PAIRS_ON_FEW_CHIPS,
)
_LATER_RELEASES = {"new-lines": edits.with_new_lines, "extra-words": edits.with_extra_words}
# The diagnoses that misread input does not explain.
_PLAIN = ("no-start", "no-flush", "silent", "asleep", "slow", "too-slow", "reads-ahead")


class PromptedChecker(Checker):
    async def _play_first_game(self) -> tuple[ObservedGame, Finding | None]:
        game = await self._play(scripts.ORDINARY)
        found = self._mistake_in(game)
        # A classic player that always stands may have no fault, although it answers other lines.
        if game.answered_ahead or (found and (game.first_bet_accepted or not game.silence)):
            control = await self._control(protocol="classic")
            if control.first_bet_accepted or parse_bet(control.answer or b"") is not None:
                game.first_bet_accepted = game.never_read = False
                return game, prompted_causes.bets_unasked(game, self._rules)
        if not found:
            return game, None
        is_text = found.check in ("format", "stray-output") and not game.wrote_an_extra_answer
        if not (is_text or found.limit or found.diagnosis in _PLAIN):
            if control_game := await self._game_line_by_line(found):
                return control_game, None
            found = await self._blamed_on_news(game, found)
        if found.check == "legal-bets" and not game.first_bet_accepted:
            found = found._replace(check="first-bet")
        return game, found

    async def _blamed_on_news(self, game: ObservedGame, found: Finding) -> Finding:
        """Look for the lines, other than questions, without which the player has no fault."""
        if found.check in ("legal-moves", "legal-bets"):  # without the news, a counter bets less
            return found
        for kinds in (NEWS[1:], NEWS):  # a player may need the rules line
            if not (await self._control(edits.without(*kinds))).fault:
                break
        else:
            return found
        if not (await self._play(scripts.ORDINARY)).fault:
            return found
        may_overflow = "rules" in kinds and not game.wrote_an_extra_answer
        if may_overflow and not (await self._control(edits.with_short_rules)).fault:
            return causes.shown_by_control(found, "long-hand", self._protocol)
        for kind in kinds:
            if not (await self._control(edits.without(kind))).fault:
                return prompted_causes.upset_by_news(found, game, (kind,))
        return prompted_causes.upset_by_news(found, game, kinds)

    async def _control(
        self, edit: Edit = edits.unchanged, protocol: Protocol = "prompted"
    ) -> ObservedGame:
        games = self._games.for_controls(protocol)
        return await games.scripted(
            scripts.ORDINARY, MANY_CHIPS, MAX_DECKS, self._delivery, edit=edit
        )

    async def _explain(self, game: ObservedGame, play_again: Play) -> Finding:
        found = explain_fault(game)
        follows_a_split = not game.hand and game.rounds and "split" in game.rounds[-1].extras
        if follows_a_split and "split" not in self._list.failed:
            control = await play_again(edit=edits.with_one_result)
            if control.met("split") and not control.fault:
                return causes.shown_by_control(found, "split", self._protocol)
        return found

    async def _check_own_protocol(self) -> None:
        if await self._play_each("legal-moves", _TEMPTATIONS):
            self._list.passes("legal-moves")
        await self._check_bets()
        small_shoe, large_shoe = await self._check_unusual_input()
        if game := await self._experiment("shuffle", small_shoe, large_shoe):
            self._pass_if_reached("shuffle", game.shuffles > 0)
        ordinary = partial(self._play, scripts.ORDINARY)
        for check, edit in _LATER_RELEASES.items():
            if await self._experiment(check, partial(ordinary, edit=edit), ordinary):
                self._list.passes(check)

    async def _check_bets(self) -> None:
        """Let the player win, and then lose all of its chips. End of file follows the last one."""
        game = await self._play(scripts.joined(scripts.WINS, scripts.losses), FEW_CHIPS)
        if game.fault:
            self._record_fault(game, "legal-bets")
            return
        self._list.passes("legal-bets")
        if abnormal := explain_ending(game, "exit-at-eof", "the loss of its last chip"):
            self._record_fault(game, "exit-at-eof", abnormal)
