"""Runs the checks that only the classic protocol has: the count of chips, and the signal."""

from collections.abc import Sequence

from blackjack.classroom.check import causes, prompted_causes, scripts
from blackjack.classroom.check.causes import MISCOUNT, explain_ending, explain_fault
from blackjack.classroom.check.checker import FEW_CHIPS, MANY_CHIPS, Checker
from blackjack.classroom.check.observed_game import Delivery, ObservedGame
from blackjack.classroom.check.scripts import Script
from blackjack.classroom.checklist import CHIP_CHECKS, Finding
from blackjack.game.rules import MAX_DECKS

_FEWEST_CONTROL_ROUNDS = 5

# For each diagnosis that aces may have caused, a control game that has no aces.
_WITHOUT_ACES = {"hits-on-21": scripts.MANY_DRAWN_21S, "move-after-bust": scripts.MANY_BUSTS}
_TEMPTATIONS = {
    "double": [scripts.TEMPTS_TO_DOUBLE, scripts.DOUBLE_ON_FEW_CHIPS],
    "surrender": [scripts.TEMPTS_TO_SURRENDER],
}
# A win and a loss have a game each, because their two errors would cancel out.
_PAYOUTS_OF_MOVES = {
    "chips-double": [scripts.DOUBLE_WINS, scripts.DOUBLE_LOSES, scripts.DOUBLE_ON_FEW_CHIPS],
    "chips-surrender": [
        scripts.SURRENDER_ABOVE_1,
        scripts.ODD_SURRENDERS,
        scripts.SURRENDER_TO_A_NATURAL,
    ],
}
_PAYOUTS = {
    "chips-win": [scripts.WINS, scripts.A_DRAWN_21],
    "chips-tie": [scripts.TIES],
    "chips-natural": [scripts.NATURAL_ABOVE_1, scripts.ODD_NATURALS],
}


class ClassicChecker(Checker):
    _bet_when_broke: int | None = None

    async def _check_all(self) -> None:
        await super()._check_all()
        if self._list.failed[1:] or "ordinary-hands" in self._list.failed:
            await self._check_for_skipped_line()

    async def _play_first_game(self) -> tuple[ObservedGame, Finding | None]:
        game = await self._play(scripts.ORDINARY)
        if not game.fault:
            return game, None
        found = explain_fault(game)
        if game.rounds and found.check not in ("format", "stray-output"):
            if control := await self._game_line_by_line(found):
                return control, None
        elif game.silence and game.silence.was_reading and not game.first_bet_accepted:
            other = self._games.for_controls("prompted")
            control = await other.scripted(scripts.ORDINARY, MANY_CHIPS, MAX_DECKS, self._delivery)
            if not (control.fault or control.answered_ahead):
                found = prompted_causes.waits_for_prompts(found, self._rules)
        return game, found

    async def _check_own_protocol(self) -> None:
        for check, games in _TEMPTATIONS.items():
            if check in self._list:
                await self._play_each(check, games)
        await self._check_chips()
        can_count = all(map(self._list.has_passed, ("chips-loss", "chips-win", "chips-tie")))
        small_shoe, large_shoe = await self._check_unusual_input(can_count)
        if not self._entrant.shuffle_signal:
            self._list.misses("signal", "players.toml sets shuffle_signal = false for it")
        elif game := await self._experiment("signal", small_shoe, large_shoe):
            self._pass_if_reached("signal", game.shuffles >= 2)
            if "Debugger listening" in game.stderr:
                self._list.warns("node", "SIGUSR1 opened Node's debugger. Add a signal listener")

    async def _check_for_skipped_line(self) -> None:
        """Replace all failures by one, if the player never reads the dealer's hand.

        Such a player takes that line for its next cards, and so it fails checks at random.
        """
        play = self._games.in_one_shoe
        control = await play(Delivery.WITHOUT_DEALERS_HAND)
        if control.fault or len(control.rounds) < _FEWEST_CONTROL_ROUNDS:
            return
        game = await play(Delivery.AS_USUAL)
        if game.fault:
            self._list.start_again()
            self._pass_basics()
            self._list.fails(causes.shown_by_control(explain_fault(game), "ordinary-hands"))
            self._list.blocks_the_rest("ordinary-hands")

    async def _check_chips(self) -> None:
        """Check the player's count of its chips, by making it lose them all.

        If its count is too low, it exits early. If its count is too high, it bets too much.
        """
        control = await self._play(scripts.losses, FEW_CHIPS)
        self._bet_when_broke = control.bet_when_broke
        if blocker := self._check_exit_at_zero(control):
            for check in filter(self._list.__contains__, (*CHIP_CHECKS, "exit-at-zero")):
                self._list.blocks(check, blocker)
            return
        self._list.passes("chips-loss")
        of_moves = [each for each in _PAYOUTS_OF_MOVES.items() if each[0] in self._list]
        # A wrong count of every win must not be taken for a wrong count of a double that wins.
        plain_wins = [("chips-win", [scripts.WINS])] if of_moves else []
        for check, games in (*plain_wins, *of_moves, *_PAYOUTS.items()):
            await self._check_payout(check, games)
        if self._list.has_passed("bust") and self._list.has_passed("chips-win"):
            await self._check_payout("chips-loss", [scripts.A_BUST])
        if self._miscounts and not self._list.first_failed(CHIP_CHECKS):
            game = self._miscounts[0]
            self._list.fails(explain_fault(game)._replace(check=game.rounds[-1].chips_checks[0]))

    def _check_exit_at_zero(self, game: ObservedGame) -> str | None:
        """Judge the end of a game of losses. If that blocks the chip checks, return its id."""
        if game.fault:
            return self._record_fault(game, "chips-loss")
        if (bet := game.bet_when_broke) is not None:
            cause = "When it has no chips, it must exit instead of betting"
            if bet > 0:
                cause = "It does not notice that it has no chips. Subtract each lost bet from them"
            if game.chips:
                cause = f"With fewer chips than the least bet, {game.rules.min_bet:,}, it must exit"
            self._list.fails(causes.bets_when_broke(game, "exit-at-zero", cause))
            return "exit-at-zero" if bet > 0 else None
        if abnormal := explain_ending(game, "exit-at-zero", "the loss of its last chip"):
            self._record_fault(game, "exit-at-zero", abnormal)
        else:
            self._list.passes("exit-at-zero")
        return None

    async def _check_payout(self, check: str, games: Sequence[Script]) -> None:
        """Check one kind of payout: play each script, and then losses down to zero chips."""
        reached = check == "chips-loss"  # it has already passed the game of ordinary losses
        for script in games:
            game = await self._play_until_broke(scripts.joined(script, scripts.losses))
            relevant = [played for played in game.rounds if played.chips_checks[0] == check]
            found = self._mistake_in(game)
            if found and found.check == MISCOUNT and relevant:
                others = [c for played in game.rounds for c in played.chips_checks if c != check]
                if blocker := self._list.first_failed(others):
                    self._list.blocks(check, blocker)
                    return
                example = relevant[0 if check == "chips-loss" else -1]
                self._list.fails(causes.blamed_on_payout(found, check, example, self._rules))
                return
            if found and found.check == MISCOUNT and check in _PAYOUTS_OF_MOVES:
                continue  # it never made the move, so a later check will find the miscount
            if found:
                self._record_fault(game, check, found)
                return
            reached = reached or (bool(relevant) and game.is_broke)
        self._pass_if_reached(check, reached)

    async def _play_until_broke(self, script: Script) -> ObservedGame:
        """Play a script that takes all of the player's chips. Return a game that shows a mistake.

        A count that is wrong by less than the least bet shows only at the border of being broke. So
        the script is played again, with chips that lead to the least bet, and to one chip less.
        """
        game = await self._play(script, FEW_CHIPS)
        least = game.rules.min_bet
        if least == 1 or self._mistake_in(game) or not game.is_broke:
            return game
        surplus = game.rounds[-1].chips - least
        if 2 * surplus >= game.rules.chips:  # with so many fewer, it would be another game
            return game
        for fewer in (surplus, surplus + 1):
            again = await self._play(script, FEW_CHIPS, fewer=fewer)
            if self._mistake_in(again):
                return again
        return game

    def _mistake_in(self, game: ObservedGame) -> Finding | None:
        """Return the fault, or a bet without chips that the game of losses did not show."""
        if game.fault and game.cannot_afford and "double" not in self._list.failed:
            return explain_fault(game)._replace(check=MISCOUNT)  # it does look at its chips
        if game.fault:
            return explain_fault(game)
        bet = game.bet_when_broke
        if bet is None or bet == self._bet_when_broke or (self._bet_when_broke or 0) > 0:
            return None
        return causes.bets_when_broke(game, MISCOUNT)

    async def _look_closer(self, game: ObservedGame) -> None:
        """Assign a mistake on 21 or on a bust to `aces`, if a game without aces has no fault."""
        has_aces = any(played and played.aces for played in (*game.rounds, game.hand))
        diagnosis = explain_fault(game).diagnosis if has_aces else ""
        if diagnosis in _WITHOUT_ACES and diagnosis not in self._check_of_symptom:
            script = _WITHOUT_ACES[diagnosis]
            control = await self._games.scripted(script, MANY_CHIPS, MAX_DECKS, self._delivery)
            # The control must reach 21. It need not bust: a careful player busts only by mistake.
            if not control.fault and (control.met("drawn-21") or diagnosis == "move-after-bust"):
                self._check_of_symptom[diagnosis] = "aces"
