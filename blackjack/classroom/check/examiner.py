"""Takes one player through its games, and files each fault under the one check that explains it.

Every game is a fresh process and brings in one new thing. So a fault is that thing's doing, unless
the fault itself says otherwise, or the round held a corner that has failed already.
"""

import signal
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import anyio

from blackjack.classroom.check import scripts
from blackjack.classroom.check.catalogue import CHECKS, checks_under
from blackjack.classroom.check.causes import (
    MISCOUNT,
    UNPLACED,
    bet_at_zero,
    blamed_on_aces,
    finding,
    is_answer,
    payout_rule,
    read_ending,
    read_fault,
    shown_by_experiment,
)
from blackjack.classroom.check.evidence import Delivery, Evidence, Round
from blackjack.classroom.check.games import Games
from blackjack.classroom.check.hands import Script
from blackjack.classroom.check.seat import SEES_UNREAD_INPUT
from blackjack.classroom.checklist import CONFINED, Checklist, CheckReport, Finding
from blackjack.config.settings import Entrant, Settings
from blackjack.faults import FaultKind
from blackjack.game.hands import is_natural
from blackjack.game.rules import MAX_DECKS, MIN_DECKS
from blackjack.game.table import TIE, WIN
from blackjack.text import counted, quoted

_PLENTY, _FEW = 1000, 25
_RICH = 1_000_000  # chips that still fit any program's integers
_ROUNDS_TO_CONVINCE = 5
_NOISY = 1_000_000  # bytes of stderr in one short game

_BASICS = ("first-bet", "format", "stray-output", "flush", "reads-input", "ordinary-hands")
_EXITS = ("exit-at-zero", "exit-at-eof")
_CHIPS = ("chips-loss", "chips-win", "chips-tie", "chips-natural")
_CORNERS = {
    "result-win": [scripts.WINS],
    "result-tie": [scripts.TIES],
    "result-loss": [scripts.LOSS_ON_POINTS, scripts.LOSS_TO_A_NATURAL],
    "bust": [scripts.A_BUST],
    "natural": [scripts.NATURALS],
    "drawn-21": [scripts.A_DRAWN_21],
}
_ACE_GAMES = {  # each with the checks whose failure would spoil it
    scripts.ACES_ALIVE: (),
    scripts.ACES_TO_21: ("natural", "drawn-21"),
    scripts.ACES_TO_BUST: ("bust",),
}
_WITHOUT_ACES = {"hits-on-21": scripts.MANY_DRAWN_21S, "move-after-bust": scripts.MANY_BUSTS}
_GAINS: dict[str, list[Script]] = {
    "chips-win": [scripts.WINS, scripts.A_DRAWN_21],
    "chips-tie": [scripts.TIES],
    "chips-natural": [scripts.natural_on_a_bet_above_1, scripts.naturals_on_odd_bets],
}
_NO_FILES = (
    "it ran confined, and could write no file in its own folder. If it starts well elsewhere, "
    "look for a log that it opens, and use stderr or $TMPDIR instead"
)
_AVOIDED = "its strategy never led there"

_Play = Callable[[], Awaitable[Evidence]]


class Examiner:
    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._entrant = entrant
        self._games = Games(entrant, settings)
        self._rules = settings.game
        self._list = Checklist(checks_under(self._rules))
        self._delivery = Delivery.AS_USUAL
        self._known: dict[object, str] = {}  # the check that each symptom was first filed under
        self._miscounts: list[Evidence] = []  # from games that were about something else
        self._bet_at_zero: int | None = None

    async def examine(self, within: float | None = None) -> CheckReport:
        if self._entrant.strategy:
            return await self._try_strategy()
        with anyio.move_on_after(within) as limit:
            await self._try_all()
        if limit.cancelled_caught:
            self._list.runs_out_of_time()
        return self._list.report(self._entrant.name)

    async def _try_strategy(self) -> CheckReport:
        """It speaks no protocol, so all that can be asked is that it builds and loads."""
        fault = await self._games.round_of_a_strategy()
        if fault and fault.kind is FaultKind.NO_START:
            only_starts = Checklist({"starts": CHECKS["starts"]})
            only_starts.fails(read_fault(Evidence(self._rules, fault=fault, stderr=fault.stderr)))
            return only_starts.report(self._entrant.name)
        why = "it is a strategy, which does not speak the pipe protocol"
        return CheckReport(self._entrant.name, skipped=why)

    async def _try_all(self) -> None:
        if stopped_by := await self._basics():
            self._list.blocks_the_rest(stopped_by)
        else:
            for corner, games in _CORNERS.items():
                await self._corner(corner, games)
            games = [g for g, spoilers in _ACE_GAMES.items() if not self._first_failed(spoilers)]
            await self._corner("aces", games)
            await self._end_of_file()
            await self._chips()
            await self._disturbances()
            await self._full_game()
        if self._list.failed[1:] or "ordinary-hands" in self._list.failed:
            await self._out_of_step()

    async def _out_of_step(self) -> None:
        """A player that is a line behind plays other cards than it holds, and fails at random."""
        spared = await self._games.one_shuffled_shoe(Delivery.WITHOUT_DEALERS_HAND)
        if spared.fault or len(spared.rounds) < _ROUNDS_TO_CONVINCE:
            return
        game = await self._games.one_shuffled_shoe(Delivery.AS_USUAL)
        if game.fault:
            self._list = Checklist(checks_under(self._rules))
            self._pass_basics()
            self._list.fails(shown_by_experiment(read_fault(game), "ordinary-hands"))
            self._list.blocks_the_rest("ordinary-hands")

    async def _basics(self) -> str | None:
        """Returns the failed check, if it is one without which no other can be tried."""
        game = await self._play(scripts.ORDINARY)
        found = read_fault(game) if game.fault else None
        if found and game.rounds and found.check not in ("format", "stray-output"):
            control = await self._play(scripts.ORDINARY, delivery=Delivery.LINE_BY_LINE)
            if not control.fault and (await self._play(scripts.ORDINARY)).fault:
                self._list.fails(shown_by_experiment(found, "lines-together"))
                self._delivery, game, found = Delivery.LINE_BY_LINE, control, None
        if game.never_read:
            message = f"answered for {counted(len(game.rounds), 'round')} without reading a byte"
            cause = "It prints answers blindly. In a long game its input pipe would fill up"
            found = finding(game, "reads-input", "never-reads", message, cause)
        self._list.passes("starts", *["first-bet"] * game.first_bet_stood)
        if game.stderr_bytes > _NOISY:
            self._list.warns(
                "stderr",
                f"it wrote {game.stderr_bytes / 1e6:,.0f} MB to stderr in "
                f"{counted(len(game.rounds), 'round')}. That is no fault, but it costs time",
            )
        if found and self._may_be_refused(game, found):
            self._list.warns(CONFINED, _NO_FILES)
        if found and (found.check == UNPLACED or found.diagnosis == "left-early"):
            found = found._replace(check="ordinary-hands" if game.first_bet_stood else "first-bet")
        if found and found.check in ("starts", *_BASICS):
            self._list.fails(found)
            return found.check
        self._pass_basics()
        for check in ("ordinary-hands", "lines-together"):
            self._conclude(check, bool(game.tested_rounds))
        if found and found.check == MISCOUNT:
            self._miscounts.append(game)
        elif found:
            blocker = self._file(game, "ordinary-hands")
            if not game.rounds:
                self._list.blocks("lines-together", blocker)
        return None

    def _pass_basics(self) -> None:
        self._list.passes("starts", *_BASICS)
        if not SEES_UNREAD_INPUT:
            self._list.misses("reads-input", "this system does not show what a program has read")

    def _may_be_refused(self, game: Evidence, found: Finding) -> bool:
        """Nothing shows a refused write, so this is worth a warning and never a cause.

        A log that failed to open may first be written to once a round is over.
        """
        most_rounds = {"left-early": 0, "crash": 1}.get(found.diagnosis, -1)
        is_early = len(game.rounds) <= most_rounds and game.status != -signal.SIGKILL
        shows_another_cause = bool(game.stderr) and not found.limit
        return self._entrant.program.limits.confine and is_early and not shows_another_cause

    async def _corner(self, corner: str, games: Sequence[Script]) -> None:
        reached = False
        for script in games:
            game = await self._play(scripts.joined(script, scripts.ONE_MORE))
            if game.fault and read_fault(game).check != MISCOUNT:
                self._file(game, corner)
                return
            self._miscounts += [game] if game.fault else []
            reached = reached or game.met(corner)
        self._conclude(corner, reached)

    async def _chips(self) -> None:
        """A count shows at zero: one too low leaves early, and one too high bets on."""
        control = await self._play(scripts.losses, _FEW)
        self._bet_at_zero = bet_at_zero(control)
        blocker = self._file(control, "chips-loss") if control.fault else self._at_zero(control)
        if blocker:
            for check in (*_CHIPS, "exit-at-zero"):
                self._list.blocks(check, blocker)
            return
        self._list.passes("chips-loss")
        for check, games in _GAINS.items():
            await self._audit(check, games)
        if self._list.has_passed("bust") and self._list.has_passed("chips-win"):
            await self._audit("chips-loss", [scripts.A_BUST])
        if self._miscounts and not self._first_failed(_CHIPS):
            game = self._miscounts[0]
            self._list.fails(read_fault(game)._replace(check=_chips_check(game.rounds[-1])))

    def _at_zero(self, game: Evidence) -> str | None:
        """Returns the failed check, if the player's count cannot be seen at zero."""
        bet = self._bet_at_zero
        if bet is not None:
            cause = "It knows that it has nothing, and must exit instead of betting"
            if bet > 0:
                cause = "It does not notice that it is broke. Take each lost bet off its chips"
            message = f"bet {bet:,} after it had lost its last chip"
            self._list.fails(finding(game, "exit-at-zero", "bets-when-broke", message, cause))
            return "exit-at-zero" if bet > 0 else None
        if abnormal := read_ending(game, "exit-at-zero", "the loss of its last chip"):
            self._file(game, "exit-at-zero", abnormal)
        else:
            self._list.passes("exit-at-zero")
        return None

    async def _audit(self, check: str, games: Sequence[Script]) -> None:
        """Play each script and then lose to zero, which it did well without the script."""
        reached = check == "chips-loss"
        for script in games:
            game = await self._play(scripts.joined(script, scripts.losses), _FEW)
            telling = [played for played in game.rounds if _chips_check(played) == check]
            found = self._trouble(game)
            if found and found.check == MISCOUNT and telling:
                others = [c for c in map(_chips_check, game.rounds) if c != check]
                if blocker := self._first_failed(others):
                    self._list.blocks(check, blocker)
                    return
                cause = _miscount_cause(found, telling[0 if check == "chips-loss" else -1])
                self._list.fails(found._replace(check=check, diagnosis="miscount", cause=cause))
                return
            if found:
                self._file(game, check, found)
                return
            reached = reached or (bool(telling) and not game.chips)
        self._conclude(check, reached)

    async def _end_of_file(self) -> None:
        game = await self._play(scripts.ONE_MORE)
        if game.fault or not game.chips:
            game = await self._play(scripts.fixed())
        if game.fault:
            self._file(game, "exit-at-eof")
        elif abnormal := read_ending(game, "exit-at-eof", "end of file"):
            self._file(game, "exit-at-eof", abnormal)
        else:
            self._list.passes("exit-at-eof")

    async def _disturbances(self) -> None:
        """A player that loses its place in the input may still answer, but its count goes wrong."""
        counts = all(map(self._list.has_passed, ("chips-loss", "chips-win", "chips-tie")))
        end, chips = (scripts.losses, _FEW) if counts else (scripts.ONE_MORE, _PLENTY)

        def play(script: Script) -> Callable[..., Awaitable[Evidence]]:
            return partial(self._play, scripts.joined(script, end), chips)

        game = await self._experiment(
            "long-hand", play(scripts.LONG_HAND), play(scripts.SHORT_HAND)
        )
        if game:
            self._conclude("long-hand", game.met("long-hand"))

        whole = play(scripts.FOR_PIECES)
        if "lines-together" in self._list.failed:
            self._list.blocks("lines-in-pieces", "lines-together")
        elif await self._experiment(
            "lines-in-pieces", partial(whole, delivery=Delivery.BYTE_BY_BYTE), whole
        ):
            self._list.passes("lines-in-pieces")

        # The same hands bring two shuffles from the smallest shoe, and none from the largest.
        many_hands = play(scripts.two_small_shoes(self._rules, chips if counts else _RICH))
        if not self._entrant.shuffle_signal:
            self._list.misses("signal", "its shuffle_signal is false")
        elif game := await self._experiment(
            "signal", partial(many_hands, decks=MIN_DECKS), many_hands
        ):
            self._conclude("signal", game.signals >= 2)
            if "Debugger listening" in game.stderr:
                self._list.warns("node", "SIGUSR1 opened Node's debugger. Add a listener for it")

    async def _experiment(self, check: str, trial: _Play, control: _Play) -> Evidence | None:
        """The trial, if it went well. To be blamed it must fail twice, and its control not."""
        game = await trial()
        if (found := self._trouble(game)) is None:
            return game
        if found.check not in (check, *self._list.failed):
            if other := self._trouble(plain := await control()):
                game, found = plain, other
            elif self._trouble(await trial()):
                found = shown_by_experiment(found, check)
        if found.check == MISCOUNT and (blocker := self._first_failed([*_CHIPS, "exit-at-zero"])):
            self._list.blocks(check, blocker)
        else:
            self._file(game, check, found)
        return None

    async def _full_game(self) -> None:
        if blocker := next((check for check in self._list.failed if check not in _EXITS), None):
            self._list.blocks("full-game", blocker)
            return
        game = await self._games.shuffled(self._delivery)
        if game.fault:
            found = read_fault(game)
            if found.check == MISCOUNT and (blocker := self._first_failed(["exit-at-zero"])):
                self._list.blocks("full-game", blocker)
            else:
                self._list.fails(found._replace(check="full-game"))
        else:
            self._list.passes("full-game")

    def _trouble(self, game: Evidence) -> Finding | None:
        if game.fault:
            return read_fault(game)
        bet = bet_at_zero(game)
        if bet is None or bet == self._bet_at_zero or (self._bet_at_zero or 0) > 0:
            return None
        message = f"bet {bet:,} after it had lost its last chip"
        return finding(game, MISCOUNT, "bets-when-broke", message)

    def _file(self, game: Evidence, tried: str, found: Finding | None = None) -> str:
        """File the fault of a game that was about `tried`. Returns the check that it fails."""
        found = found or read_fault(game)
        symptom: object = found.diagnosis
        check = found.check
        if check in (UNPLACED, MISCOUNT):
            symptom = found.diagnosis, game.status
            recent = [played for played in (game.hand, *game.rounds[-1:]) if played]
            corners = [corner for played in recent for corner in played.corners]
            check = self._first_failed(corners) or tried
        elif check == "aces" and game.hand:  # a player may be silent on every 21
            check = self._first_failed(game.hand.corners) or check
        check = self._known.setdefault(symptom, check)
        if check == "aces" and found.diagnosis in _WITHOUT_ACES:
            found = blamed_on_aces(found)
        self._list.fails(found._replace(check=check))
        self._list.blocks(tried, check)
        if found.check in CHECKS and not self._list.has_passed(found.check):
            self._list.blocks(found.check, check)
        return check

    def _conclude(self, check: str, reached: bool) -> None:
        if reached:
            self._list.passes(check)
        else:
            self._list.misses(check, _AVOIDED)

    def _first_failed(self, checks: Sequence[str]) -> str | None:
        return next((check for check in checks if check in self._list.failed), None)

    async def _play(
        self,
        script: Script,
        chips: int = _PLENTY,
        *,
        delivery: Delivery | None = None,
        decks: int = MAX_DECKS,
    ) -> Evidence:
        game = await self._games.scripted(script, chips, decks, delivery or self._delivery)
        for line in game.ending.lines[:2] if game.ending and game.ending.status == 0 else ():
            if not is_answer(game, line):
                text = f"it wrote {quoted(line)} to stdout after its game. That is no fault"
                self._list.warns("last-words", text)
        if game.fault and any(played and played.aces for played in (*game.rounds, game.hand)):
            await self._try_without_aces(read_fault(game).diagnosis)
        return game

    async def _try_without_aces(self, diagnosis: str) -> None:
        """File a mistake on 21 or on a bust under `aces`, if a game without aces is free of it."""
        if diagnosis in _WITHOUT_ACES and diagnosis not in self._known:
            script = _WITHOUT_ACES[diagnosis]
            control = await self._games.scripted(script, _PLENTY, MAX_DECKS, self._delivery)
            # Every player is dealt naturals, but only a wrong total can make a careful one bust.
            if not control.fault and (control.met("drawn-21") or diagnosis == "move-after-bust"):
                self._known[diagnosis] = "aces"


def _chips_check(played: Round) -> str:
    if played.result is WIN:
        return "chips-natural" if is_natural(played.cards) else "chips-win"
    return "chips-tie" if played.result is TIE else "chips-loss"


def _miscount_cause(found: Finding, played: Round) -> str:
    too = "low" if found.diagnosis in ("left-early", "bet-too-small") else "high"
    return (
        f"Its count of its chips seems too {too}, though it was right through losses alone. "
        f"{payout_rule(played)}"
    )
