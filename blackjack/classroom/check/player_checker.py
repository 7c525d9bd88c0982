"""Runs the checks of one player, and records each fault under the one check that explains it.

Every game is a new process and adds one new situation, so a fault belongs to that situation's
check. There are two exceptions: the fault itself points to another check, or the round also had a
situation whose check has already failed.
"""

import signal
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import anyio

from blackjack.classroom.check import causes, scripts
from blackjack.classroom.check.causes import MISCOUNT, UNDECIDED, explain_ending, explain_fault
from blackjack.classroom.check.game_runner import SEES_UNREAD_INPUT, GameRunner
from blackjack.classroom.check.observed_game import Delivery, ObservedGame
from blackjack.classroom.check.scripts import Script
from blackjack.classroom.checklist import (
    CONFINED,
    OUT_OF_TIME,
    PLAYER_CHECKS,
    Checklist,
    CheckReport,
    Finding,
    player_checks,
)
from blackjack.config.settings import Entrant, Settings
from blackjack.faults import FaultKind
from blackjack.game.rules import MAX_DECKS
from blackjack.text import counted, quoted

_MANY_CHIPS, _FEW_CHIPS = 1000, 25
_MOST_CHIPS = 1_000_000  # this still fits the integers of any program
_FULL_GAME_ROUNDS = 200
_ROUNDS_IN_ONE_SHOE = 50  # the largest shoe lasts this long, so no shuffle is signalled
_FEWEST_CONTROL_ROUNDS = 5
_MUCH_STDERR = 1_000_000  # bytes of stderr in one short game

_BASICS = ("first-bet", "format", "stray-output", "flush", "reads-input", "ordinary-hands")
_EXITS = ("exit-at-zero", "exit-at-eof")
_CHIPS = ("chips-loss", "chips-win", "chips-tie", "chips-natural")
_SITUATIONS = {
    "result-win": [scripts.WINS],
    "result-tie": [scripts.TIES],
    "result-loss": [scripts.LOSS_ON_POINTS, scripts.LOSS_TO_A_NATURAL],
    "bust": [scripts.A_BUST],
    "natural": [scripts.NATURALS],
    "drawn-21": [scripts.A_DRAWN_21],
}
_ACE_GAMES = {  # each game, and the checks whose failure would block it
    scripts.ACES_ALIVE: (),
    scripts.ACES_TO_21: ("natural", "drawn-21"),
    scripts.ACES_TO_BUST: ("bust",),
}
# For each diagnosis that aces may have caused, a control game that has no aces.
_WITHOUT_ACES = {"hits-on-21": scripts.MANY_DRAWN_21S, "move-after-bust": scripts.MANY_BUSTS}
_PAYOUTS: dict[str, list[Script]] = {
    "chips-win": [scripts.WINS, scripts.A_DRAWN_21],
    "chips-tie": [scripts.TIES],
    "chips-natural": [scripts.natural_on_a_bet_above_1, scripts.naturals_on_odd_bets],
}
_NO_FILES = (
    "it ran confined, and could not write files in its own folder. If it works elsewhere, "
    "see whether it opens a log file. Write to stderr or to the folder $TMPDIR instead"
)

_Play = Callable[[], Awaitable[ObservedGame]]


async def check_player(entrant: Entrant, settings: Settings, within: float | None) -> CheckReport:
    """Run all checks of a built entrant, but stop after `within` seconds."""
    if entrant.strategy:
        return await _check_strategy(entrant, settings)
    return await _PlayerChecker(entrant, settings).run(within)


async def _check_strategy(entrant: Entrant, settings: Settings) -> CheckReport:
    """Check only that a strategy builds and loads, because it does not use the protocol."""
    fault = await GameRunner(entrant, settings).strategy_fault()
    if fault and fault.kind is FaultKind.NO_START:
        game = ObservedGame(settings.game, fault=fault, stderr=fault.stderr)
        only_starts = Checklist({"starts": PLAYER_CHECKS["starts"]})
        only_starts.fails(explain_fault(game))
        return only_starts.report(entrant.name)
    why = "it is a strategy, which does not speak the pipe protocol. Test it with `bj-lab run`"
    return CheckReport(entrant.name, skipped=why)


class _PlayerChecker:
    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._entrant = entrant
        self._games = GameRunner(entrant, settings)
        self._rules = settings.game
        self._list = Checklist(player_checks(self._rules))
        self._delivery = Delivery.AS_USUAL
        self._check_of_symptom: dict[object, str] = {}  # so that one mistake fails one check
        self._miscounts: list[ObservedGame] = []  # seen in games that were not about chips
        self._bet_when_broke: int | None = None

    async def run(self, within: float | None) -> CheckReport:
        with anyio.move_on_after(within) as limit:
            await self._check_all()
        if limit.cancelled_caught:
            self._list.blocks_the_rest(OUT_OF_TIME)
        return self._list.report(self._entrant.name)

    async def _check_all(self) -> None:
        if stopped_by := await self._check_basics():
            self._list.blocks_the_rest(stopped_by)
        else:
            for check, games in _SITUATIONS.items():
                await self._check_situation(check, games)
            games = [g for g, needs in _ACE_GAMES.items() if not self._list.first_failed(needs)]
            await self._check_situation("aces", games)
            await self._check_exit_at_eof()
            await self._check_chips()
            await self._check_unusual_input()
            await self._check_full_game()
        if self._list.failed[1:] or "ordinary-hands" in self._list.failed:
            await self._check_for_skipped_line()

    async def _check_for_skipped_line(self) -> None:
        """Replace all failures by one, if the player never reads the dealer's hand.

        Such a player takes that line for its next cards, and so it fails checks at random.
        """
        play = partial(self._games.shuffled, _ROUNDS_IN_ONE_SHOE, MAX_DECKS)
        control = await play(Delivery.WITHOUT_DEALERS_HAND)
        if control.fault or len(control.rounds) < _FEWEST_CONTROL_ROUNDS:
            return
        game = await play(Delivery.AS_USUAL)
        if game.fault:
            self._list = Checklist(player_checks(self._rules))
            self._pass_basics()
            self._list.fails(causes.shown_by_control(explain_fault(game), "ordinary-hands"))
            self._list.blocks_the_rest("ordinary-hands")

    async def _check_basics(self) -> str | None:
        """Play ordinary hands. If a failed check blocks all the others, return its id."""
        game = await self._play(scripts.ORDINARY)
        found = explain_fault(game) if game.fault else None
        if found and game.rounds and found.check not in ("format", "stray-output"):
            control = await self._play(scripts.ORDINARY, delivery=Delivery.LINE_BY_LINE)
            if not control.fault and (await self._play(scripts.ORDINARY)).fault:
                self._list.fails(causes.shown_by_control(found, "lines-together"))
                self._delivery, game, found = Delivery.LINE_BY_LINE, control, None
        rounds = counted(len(game.rounds), "round")
        if game.never_read:
            message = f"answered for {rounds} without reading a byte"
            cause = "Read each line before you answer. In a long game, unread lines fill the pipe"
            found = game.finding("reads-input", "never-reads", message, cause)
        self._list.passes("starts")
        if game.first_bet_accepted:
            self._list.passes("first-bet")
        if game.stderr_bytes > _MUCH_STDERR:
            wrote = f"it wrote {game.stderr_bytes / 1e6:,.0f} MB to stderr in {rounds}"
            self._list.warns("stderr", f"{wrote}. That is allowed, but it is slow")
        if found and self._may_have_failed_to_write(game, found):
            self._list.warns(CONFINED, _NO_FILES)
        if found and (found.check == UNDECIDED or found.diagnosis == "left-early"):
            check = "ordinary-hands" if game.first_bet_accepted else "first-bet"
            found = found._replace(check=check)
        if found and found.check in ("starts", *_BASICS):
            self._list.fails(found)
            return found.check
        self._pass_basics()
        for check in ("ordinary-hands", "lines-together"):
            self._pass_if_reached(check, bool(game.tested_rounds))
        if found and found.check == MISCOUNT:
            self._miscounts.append(game)
        elif found:
            blocker = self._record_fault(game, "ordinary-hands")
            if not game.rounds:
                self._list.blocks("lines-together", blocker)
        return None

    def _pass_basics(self) -> None:
        self._list.passes("starts", *_BASICS)
        if not SEES_UNREAD_INPUT:
            self._list.misses("reads-input", "this system does not show what a program has read")

    def _may_have_failed_to_write(self, game: ObservedGame, found: Finding) -> bool:
        """Return whether a confined player died so early that a refused write may be the reason.

        We cannot see a refused write, so this gives only a warning. A crash in round 2 counts too,
        because a player may first use its log file after a round.
        """
        most_rounds = {"left-early": 0, "crash": 1}.get(found.diagnosis, -1)
        is_early = len(game.rounds) <= most_rounds and game.status != -signal.SIGKILL
        shows_another_cause = bool(game.stderr) and not found.limit
        return self._entrant.program.limits.confine and is_early and not shows_another_cause

    async def _check_situation(self, check: str, games: Sequence[Script]) -> None:
        reached = False
        for script in games:
            game = await self._play(scripts.joined(script, scripts.ONE_MORE))
            if game.fault and explain_fault(game).check != MISCOUNT:
                self._record_fault(game, check)
                return
            if game.fault:
                self._miscounts.append(game)
            reached = reached or game.met(check)
        self._pass_if_reached(check, reached)

    async def _check_chips(self) -> None:
        """Check the player's count of its chips, by making it lose them all.

        If its count is too low, it exits early. If its count is too high, it bets too much.
        """
        control = await self._play(scripts.losses, _FEW_CHIPS)
        self._bet_when_broke = control.bet_when_broke
        if blocker := self._check_exit_at_zero(control):
            for check in (*_CHIPS, "exit-at-zero"):
                self._list.blocks(check, blocker)
            return
        self._list.passes("chips-loss")
        for check, games in _PAYOUTS.items():
            await self._check_payout(check, games)
        if self._list.has_passed("bust") and self._list.has_passed("chips-win"):
            await self._check_payout("chips-loss", [scripts.A_BUST])
        if self._miscounts and not self._list.first_failed(_CHIPS):
            game = self._miscounts[0]
            self._list.fails(explain_fault(game)._replace(check=game.rounds[-1].chips_check))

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
            relevant = [played for played in game.rounds if played.chips_check == check]
            found = self._mistake_in(game)
            if found and found.check == MISCOUNT and relevant:
                others = [played.chips_check for played in game.rounds if played not in relevant]
                if blocker := self._list.first_failed(others):
                    self._list.blocks(check, blocker)
                    return
                example = relevant[0 if check == "chips-loss" else -1]
                self._list.fails(causes.blamed_on_payout(found, check, example))
                return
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
        game = await self._play(script, _FEW_CHIPS)
        least = game.rules.min_bet
        if least == 1 or self._mistake_in(game) or not game.is_broke:
            return game
        last = game.rounds[-1]
        surplus = game.chips + last.bet * (1 + last.doubled) - least
        if 2 * surplus >= game.rules.chips:  # with so many fewer, it would be another game
            return game
        for fewer in (surplus, surplus + 1):
            again = await self._play(script, _FEW_CHIPS, fewer=fewer)
            if self._mistake_in(again):
                return again
        return game

    async def _check_exit_at_eof(self) -> None:
        game = await self._play(scripts.ONE_MORE)
        if game.fault or game.is_broke:
            game = await self._play(scripts.fixed())
        if game.fault:
            self._record_fault(game, "exit-at-eof")
        elif abnormal := explain_ending(game, "exit-at-eof", "end of file"):
            self._record_fault(game, "exit-at-eof", abnormal)
        else:
            self._list.passes("exit-at-eof")

    async def _check_unusual_input(self) -> None:
        """Check a long line, lines in pieces, and signals.

        A player that misreads its input may still answer, but its count of chips goes wrong. So
        these games end with losses down to zero chips, if the player can count.
        """
        can_count = all(map(self._list.has_passed, ("chips-loss", "chips-win", "chips-tie")))
        end, chips = (scripts.losses, _FEW_CHIPS) if can_count else (scripts.ONE_MORE, _MANY_CHIPS)

        def play(script: Script) -> Callable[..., Awaitable[ObservedGame]]:
            return partial(self._play, scripts.joined(script, end), chips)

        long, short = play(scripts.LONG_HAND), play(scripts.SHORT_HAND)
        if game := await self._experiment("long-hand", long, short):
            self._pass_if_reached("long-hand", game.met("long-hand"))

        whole = play(scripts.FOR_PIECES)
        in_pieces = partial(whole, delivery=Delivery.BYTE_BY_BYTE)
        if "lines-together" in self._list.failed:
            self._list.blocks("lines-in-pieces", "lines-together")
        elif await self._experiment("lines-in-pieces", in_pieces, whole):
            self._list.passes("lines-in-pieces")

        # The same hands bring two shuffles from the smallest shoe, and none from the largest.
        large_shoe = play(scripts.two_small_shoes(self._rules, chips if can_count else _MOST_CHIPS))
        small_shoe = partial(large_shoe, decks=scripts.FEWEST_DECKS)
        if not self._entrant.shuffle_signal:
            self._list.misses("signal", "players.toml sets shuffle_signal = false for it")
        elif game := await self._experiment("signal", small_shoe, large_shoe):
            self._pass_if_reached("signal", game.signals >= 2)
            if "Debugger listening" in game.stderr:
                self._list.warns("node", "SIGUSR1 opened Node's debugger. Add a signal listener")

    async def _experiment(self, check: str, trial: _Play, control: _Play) -> ObservedGame | None:
        """Play `trial`, and return the game if it had no mistake. Otherwise record the mistake.

        The new situation is named as the cause only if `trial` fails twice and `control` passes.
        """
        game = await trial()
        if (found := self._mistake_in(game)) is None:
            return game
        if found.check not in (check, *self._list.failed):
            if other := self._mistake_in(plain := await control()):
                game, found = plain, other
            elif self._mistake_in(await trial()):
                found = causes.shown_by_control(found, check)
        blocker = self._list.first_failed([*_CHIPS, "exit-at-zero"])
        if found.check == MISCOUNT and blocker:
            self._list.blocks(check, blocker)
        else:
            self._record_fault(game, check, found)
        return None

    async def _check_full_game(self) -> None:
        if blocker := next((check for check in self._list.failed if check not in _EXITS), None):
            self._list.blocks("full-game", blocker)
            return
        decks = self._rules.decks
        for seed in (1, *(scripts.extreme_shuffles(decks) if self._rules.has_limits else ())):
            game = await self._games.shuffled(_FULL_GAME_ROUNDS, decks, self._delivery, seed)
            if game.fault:
                break
        found = explain_fault(game) if game.fault else None
        if not found:
            self._list.passes("full-game")
        elif found.check == MISCOUNT and "exit-at-zero" in self._list.failed:
            self._list.blocks("full-game", "exit-at-zero")
        else:
            self._list.fails(found._replace(check="full-game"))

    def _mistake_in(self, game: ObservedGame) -> Finding | None:
        """Return the fault, or a bet without chips that the game of losses did not show."""
        if game.fault:
            return explain_fault(game)
        bet = game.bet_when_broke
        if bet is None or bet == self._bet_when_broke or (self._bet_when_broke or 0) > 0:
            return None
        return causes.bets_when_broke(game, MISCOUNT)

    def _record_fault(self, game: ObservedGame, tried: str, found: Finding | None = None) -> str:
        """Record a fault from a game for the check `tried`. Return the check that it fails."""
        found = found or explain_fault(game)
        symptom: object = found.diagnosis
        check = found.check
        if check in (UNDECIDED, MISCOUNT):
            symptom = found.diagnosis, game.status
            recent = [played for played in (game.hand, *game.rounds[-1:]) if played]
            situations = [each for played in recent for each in played.situations]
            check = self._list.first_failed(situations) or tried
        elif check == "aces" and game.hand:  # a player may be silent on every 21
            check = self._list.first_failed(game.hand.situations) or check
        check = self._check_of_symptom.setdefault(symptom, check)
        if check == "aces" and found.diagnosis in _WITHOUT_ACES:
            found = causes.blamed_on_aces(found)
        self._list.fails(found._replace(check=check))
        self._list.blocks(tried, check)
        if found.check in PLAYER_CHECKS and not self._list.has_passed(found.check):
            self._list.blocks(found.check, check)
        return check

    def _pass_if_reached(self, check: str, reached: bool) -> None:
        if reached:
            self._list.passes(check)
        else:
            self._list.misses(check, "this never happens with its strategy")

    async def _play(
        self,
        script: Script,
        chips: int = _MANY_CHIPS,
        *,
        delivery: Delivery | None = None,
        decks: int = MAX_DECKS,
        fewer: int = 0,
    ) -> ObservedGame:
        game = await self._games.scripted(script, chips, decks, delivery or self._delivery, fewer)
        for line in game.ending.lines[:2] if game.ending and game.ending.status == 0 else ():
            if not game.is_answer(line):
                text = f"it wrote {quoted(line)} to stdout after its game. That is allowed"
                self._list.warns("last-words", text)
        if game.fault and any(played and played.aces for played in (*game.rounds, game.hand)):
            await self._try_without_aces(explain_fault(game).diagnosis)
        return game

    async def _try_without_aces(self, diagnosis: str) -> None:
        """Assign a mistake on 21 or on a bust to `aces`, if a game without aces has no fault."""
        if diagnosis in _WITHOUT_ACES and diagnosis not in self._check_of_symptom:
            script = _WITHOUT_ACES[diagnosis]
            control = await self._games.scripted(script, _MANY_CHIPS, MAX_DECKS, self._delivery)
            # The control must reach 21. It need not bust: a careful player busts only by mistake.
            if not control.fault and (control.met("drawn-21") or diagnosis == "move-after-bust"):
                self._check_of_symptom[diagnosis] = "aces"
