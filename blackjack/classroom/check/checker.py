"""Runs the checks of both protocols, and records each fault under the one check that explains it.

Every game is a new process and adds one new situation, so a fault belongs to that situation's
check. There are two exceptions: the fault itself points to another check, or the round also had a
situation whose check has already failed.
"""

import signal
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from blackjack.classroom.check import causes, scripts
from blackjack.classroom.check.causes import MISCOUNT, explain_ending, explain_fault
from blackjack.classroom.check.edits import Edit, unchanged
from blackjack.classroom.check.game_runner import SEES_UNREAD_INPUT, GameRunner
from blackjack.classroom.check.observed_game import UNDECIDED, Delivery, ObservedGame
from blackjack.classroom.check.scripts import Script
from blackjack.classroom.checklist import (
    CHIP_CHECKS,
    CONFINED,
    Checklist,
    CheckReport,
    Finding,
    player_checks,
)
from blackjack.config.settings import Entrant, Settings
from blackjack.game.rules import MAX_DECKS
from blackjack.text import counted, quoted

MANY_CHIPS, FEW_CHIPS = 1000, 25
_MOST_CHIPS = 1_000_000  # this still fits the integers of any program
_FULL_GAME_ROUNDS = 200
_MUCH_STDERR = 1_000_000  # bytes of stderr in one short game

_BASICS = ("first-bet", "format", "stray-output", "flush", "reads-input", "ordinary-hands")
_EXITS = ("exit-at-zero", "exit-at-eof")
# In the order of play. A game has no situation of a later check, unless the strategy is unusual.
_SITUATIONS = {
    "result-win": [scripts.WINS],
    "result-tie": [scripts.TIES],
    "result-loss": [scripts.LOSS_ON_POINTS, scripts.LOSS_TO_A_NATURAL],
    "peek": [scripts.PEEKS],
    "insurance": [scripts.INSURANCE_LOST, scripts.INSURANCE_WON, scripts.NO_INSURANCE],
    "double": [scripts.DOUBLE_WINS, scripts.DOUBLE_LOSES],
    "surrender": [scripts.SURRENDERS],
    "split": [scripts.SPLITS, scripts.EVERY_PAIR],
    "split-aces": [scripts.SPLIT_ACES],
    "resplit": [scripts.RESPLITS],
    "double-after-split": [scripts.DOUBLES_AFTER_A_SPLIT],
    "bust": [scripts.A_BUST],
    "natural": [scripts.NATURALS],
    "drawn-21": [scripts.A_DRAWN_21],
}
_ON_FEW_CHIPS = (scripts.NO_INSURANCE, scripts.DOUBLE_ON_FEW_CHIPS, scripts.PAIRS_ON_FEW_CHIPS)
_ACE_GAMES = {  # each game, and the checks whose failure would block it
    scripts.ACES_ALIVE: (),
    scripts.ACES_TO_21: ("natural", "drawn-21"),
    scripts.ACES_TO_BUST: ("bust",),
}
_NO_FILES = (
    "it ran confined, and could not write files in its own folder. If it works elsewhere, "
    "see whether it opens a log file. Write to stderr or to the folder $TMPDIR instead"
)

Play = Callable[..., Awaitable[ObservedGame]]


class Checker(ABC):
    """The checks of one player. A subclass for each protocol adds the checks of its own."""

    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._entrant = entrant
        self._games = GameRunner(entrant, settings)
        self._rules = settings.game
        self._protocol = entrant.protocol_in(self._rules)
        self._list = Checklist(player_checks(self._rules, self._protocol))
        self._delivery = Delivery.AS_USUAL
        self._check_of_symptom: dict[object, str] = {}  # so that one mistake fails one check
        self._miscounts: list[ObservedGame] = []  # seen in games that were not about chips

    async def run(self, within: float | None) -> CheckReport:
        with self._list.time_limit(within):
            await self._check_all()
        return self._list.report(self._entrant.name)

    async def _check_all(self) -> None:
        if stopped_by := await self._check_basics():
            self._list.blocks_the_rest(stopped_by)
            return
        for check, games in _SITUATIONS.items():
            if check in self._list:
                await self._check_situation(check, games)
        games = [g for g, needs in _ACE_GAMES.items() if not self._list.first_failed(needs)]
        await self._check_situation("aces", games)
        await self._check_exit_at_eof()
        await self._check_own_protocol()
        await self._check_full_game()

    @abstractmethod
    async def _play_first_game(self) -> tuple[ObservedGame, Finding | None]:
        """Play ordinary hands. Return the game and its mistake, as control games explain it."""

    @abstractmethod
    async def _check_own_protocol(self) -> None:
        """Run the checks of bets, of legal moves and of unusual input."""

    async def _game_line_by_line(self, found: Finding) -> ObservedGame | None:
        """Fail `lines-together` if that explains `found`, and then return a game with no fault."""
        control = await self._play(scripts.ORDINARY, delivery=Delivery.LINE_BY_LINE)
        if control.fault or not (await self._play(scripts.ORDINARY)).fault:
            return None
        self._list.fails(causes.shown_by_control(found, "lines-together"))
        self._delivery = Delivery.LINE_BY_LINE
        return control

    async def _check_basics(self) -> str | None:
        """Play ordinary hands. If a failed check blocks all the others, return its id."""
        game, found = await self._play_first_game()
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
        if found and found.check in ("starts", "other-lines", "long-hand", *_BASICS):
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
        self._list.passes("starts", *_BASICS, *["other-lines"] * ("other-lines" in self._list))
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
        if (played := await self._play_each(check, games)) is None:
            return
        if check == "insurance" and {each.bet for game in played for each in game.rounds} == {1}:
            self._list.misses(check, "it bet 1, and insurance is offered only on a larger bet")
        else:
            self._pass_if_reached(check, any(game.met(check) for game in played))

    async def _play_each(self, check: str, games: Sequence[Script]) -> list[ObservedGame] | None:
        """Play these games for `check`, and return them. At a fault, record it and return None."""
        played = []
        for script in games:
            chips = FEW_CHIPS if script in _ON_FEW_CHIPS else MANY_CHIPS
            play = partial(self._play, scripts.joined(script, scripts.ONE_MORE), chips)
            played.append(game := await play())
            if not game.fault:
                continue
            found = await self._explain(game, play)
            if found.check == MISCOUNT:
                self._miscounts.append(game)
            elif found.check == "legal-bets" and chips == FEW_CHIPS:  # it says nothing of `check`
                self._record_fault(game, found.check)
            else:
                self._record_fault(game, check, found)
                return None
        return played

    async def _explain(self, game: ObservedGame, play_again: Play) -> Finding:
        return explain_fault(game)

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

    async def _check_unusual_input(self, can_count: bool = False) -> tuple[Play, Play]:
        """Check a long line, and lines in pieces. Return a game with shuffles, and its control.

        A player that misreads its input may still answer, but its count of chips goes wrong. So
        these games end with losses down to zero chips, if the player can count.
        """
        end, chips = (scripts.losses, FEW_CHIPS) if can_count else (scripts.ONE_MORE, MANY_CHIPS)

        def play(script: Script) -> Play:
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
        return partial(large_shoe, decks=scripts.FEWEST_DECKS), large_shoe

    async def _experiment(self, check: str, trial: Play, control: Play) -> ObservedGame | None:
        """Play `trial`, and return the game if it had no mistake. Otherwise record the mistake.

        The new situation is named as the cause only if `trial` fails twice and `control` passes.
        """
        game = await trial()
        if (found := self._mistake_in(game)) is None:
            return game
        if found.check not in (check, *self._list.failed):
            # A small shoe may bring a move that it gets wrong, and that the control does not bring.
            extras = [each for played in game.rounds for each in played.extras]
            last = [each for played in game.rounds[-1:] for each in played.situations]
            counts = (f"chips-{each}" for each in extras)
            if known := self._list.first_failed([*extras, *counts, *last]):
                self._list.blocks(check, known)
                return None
            if other := self._mistake_in(plain := await control()):
                game, found = plain, other
            elif self._mistake_in(await trial()):
                found = causes.shown_by_control(found, check, self._protocol)
        blocker = self._list.first_failed([*CHIP_CHECKS, "exit-at-zero"])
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
            game = await self._games.shuffled(_FULL_GAME_ROUNDS, self._delivery, seed)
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
        return explain_fault(game) if game.fault else None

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
        elif check == "legal-bets" and game.rounds:  # it may have misread a split's result
            check = self._list.first_failed(game.rounds[-1].extras) or check
        elif check == "legal-moves":  # an answer too many at a split may have come this late
            rounds = [*game.rounds, *filter(None, [game.hand])]
            check = self._list.first_failed(e for each in rounds for e in each.extras) or check
        check = self._check_of_symptom.setdefault(symptom, check)
        if check == "aces":
            found = causes.blamed_on_aces(found)
        self._list.fails(found._replace(check=check))
        self._list.blocks(tried, check)
        if found.check in self._list and not self._list.has_passed(found.check):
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
        chips: int = MANY_CHIPS,
        *,
        delivery: Delivery | None = None,
        decks: int = MAX_DECKS,
        fewer: int = 0,
        edit: Edit = unchanged,
    ) -> ObservedGame:
        delivery = delivery or self._delivery
        game = await self._games.scripted(script, chips, decks, delivery, fewer, edit)
        for line in game.ending.lines[:2] if game.ending and game.ending.status == 0 else ():
            if not game.is_answer(line):
                text = f"it wrote {quoted(line)} to stdout after its game. That is allowed"
                self._list.warns("last-words", text)
        if game.fault:
            await self._look_closer(game)
        return game

    async def _look_closer(self, game: ObservedGame) -> None:  # noqa: B027
        """Play any control game that helps to explain the fault of this game."""
