"""Runs the checks of a dealer: one long, ordinary game, and then short games that add one case."""

import os
import shlex
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import anyio
from msgspec import Struct
from msgspec.structs import replace

from blackjack.classroom.checklist import (
    DEALER_CHECKS,
    Checklist,
    CheckReport,
    Finding,
)
from blackjack.classroom.dealer_check import rule_checks
from blackjack.classroom.dealer_check.dealer_game import (
    PLAIN_FILE,
    PLAYER,
    DealerGame,
    GamePlan,
    PlayerPlan,
)
from blackjack.classroom.dealer_check.final_report import FinalReport
from blackjack.classroom.dealer_check.logging_player import AND_DIES, QUIRK_ROUND, bet_in
from blackjack.classroom.dealer_check.player_logs import PlayerLog
from blackjack.classroom.dealer_check.run_dealer import run_dealer
from blackjack.config.settings import Entrant
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import HostError
from blackjack.game.rules import MAX_DECKS, MAX_SEATS
from blackjack.process.event_loop import task_group
from blackjack.process.executable import check_startable, find_on_path
from blackjack.process.program import CannotStart
from blackjack.process.retry import RetryReason, run_with_retries
from blackjack.text import quoted

T = TypeVar("T")

# The rarest events, a natural against a natural and a round that leaves exactly 52 cards, each
# come up about eight times in this game. More shuffles would be slow: Java signals with a process.
_LONG_GAME = GamePlan([PlayerPlan(n, "slow-to-start") for n in (17, 14, 19)], rounds=1200, decks=4)
_SHOE_CHECKS = ("shoe", "shuffle-point", "shuffle-signal")
_PLAYER_1 = f"{PLAYER}1"
_BAD_ARGUMENTS = {
    "no arguments": "",
    "no player": "5 2 100",
    "0 rounds": f"0 2 100 {_PLAYER_1}",
    "1 deck": f"5 1 100 {_PLAYER_1}",
    "9 decks": f"5 9 100 {_PLAYER_1}",
    "0 chips": f"5 2 0 {_PLAYER_1}",
    "-5 chips": f"5 2 -5 {_PLAYER_1}",
    "9 players": "5 2 100" + f" {_PLAYER_1}" * (MAX_SEATS + 1),
}
_STRICTLY_BAD_ARGUMENTS = {
    "a word for the rounds": f"five 2 100 {_PLAYER_1}",
    "a word for the seed": f"-s abc 5 2 100 {_PLAYER_1}",
    "a player that does not exist": "5 2 100 ./missing",
    "a player that is not executable": f"5 2 100 {PLAIN_FILE}",
}
_KEEPS_ALL, _LOSES_STAKE, _EITHER = (0,), (1,), (0, 1)  # how many bets a dropped player may lose
_DEATHS = {
    "dies-in-hand": ("died after it got its cards", _LOSES_STAKE),
    "dies-before-bet": ("died before it bet", _KEEPS_ALL),
    "dies-after-bet": ("died just after it bet", _EITHER),
}
_BAD_ANSWERS = {
    "overbets": ("bet more than it had", _KEEPS_ALL),
    "bets-zero": ("bet 0", _KEEPS_ALL),
    "babbles": ("answered MAYBE", _LOSES_STAKE),
}
_NO_SEED_OPTION = "It does not understand the option -s: all players started without it"
# Changes to a game's plan that may let the players start, each with the mistake that it shows.
_WORKAROUNDS: list[tuple[Mapping[str, Any], str, str, str]] = [
    ({"ignores_sigusr1": True}, "shuffle-signal", "early-signal", rule_checks.TOO_EARLY),
    ({"seed": None}, "seed", "no-seed-option", _NO_SEED_OPTION),
]
_BETS_ALL = PlayerPlan(21, "all-in")

_Trial = Callable[[], Awaitable[Sequence[Finding | None]]]
"""Plays one game or a few, and returns the mistakes, worst first."""


class Demands(Struct, frozen=True):
    """What is checked. The long game is always played, and a later one if its check is in `only`.

    Without `strict`, a dealer fails only for what the assignment demands.
    """

    only: tuple[str, ...] = tuple(DEALER_CHECKS)
    strict: bool = False


async def check_dealer(
    dealer: Entrant,
    timeouts: Timeouts,
    demands: Demands,
    tables: anyio.CapacityLimiter,
    within: float | None = None,
) -> CheckReport:
    """Check a built dealer, but stop after `within` seconds. Each game takes one of the `tables`.

    Call this in `run_as_parent`, which finds the processes that the dealer does not wait for.
    """
    return await _DealerChecker(dealer, timeouts, demands, tables).run(within)


async def control_players(dealer: Entrant, timeouts: Timeouts) -> None:
    """Raise HostError unless a correct dealer can start a player here, and signal a child."""
    if os.path.basename(dealer.program.argv[0]) == "java" and not find_on_path(
        "kill", dealer.program
    ):
        raise HostError(
            f"the dealer of {quoted(dealer.name)} failed, and this host lacks the program kill, "
            "with which Java sends a signal. So nobody is blamed. Install the package procps"
        )
    script = 'echo | "$4" >/dev/null; cat /dev/zero >/dev/null & kill $! && { wait; exit 0; }'
    control = replace(dealer.program, argv=("/bin/sh", "-c", script, "sh"), failure=None)
    game, _ = await run_dealer(control, GamePlan([PlayerPlan()], 1, seed=None), timeouts)
    if game.status != 0 or not game.logs:
        raise HostError(
            f"the dealer of {quoted(dealer.name)} failed, but a correct dealer could not start and "
            f"signal a player here either. So nobody is blamed.\n  Cause: {game.stderr.strip()}"
        )


class _DealerChecker:
    def __init__(
        self, dealer: Entrant, timeouts: Timeouts, demands: Demands, tables: anyio.CapacityLimiter
    ) -> None:
        self._dealer = dealer
        self._timeouts = timeouts
        self._only = demands.only
        self._tables = tables
        self._list = Checklist(DEALER_CHECKS, demands.strict)
        self._workaround: Mapping[str, Any] = {}
        self._usual_status: int | None = 0
        self._has_bjdealers_wording = False
        self._is_side_by_side = False
        self._ignored_reasons = RetryReason.NONE

    async def run(self, within: float | None) -> CheckReport:
        with self._list.time_limit(within):
            await self._check_all()
        return self._list.report(self._dealer.name)

    async def _check_all(self) -> None:
        stopped_by = await self._long_game()
        due = {}
        for check, trials in self._trials().items():
            if check not in self._only:
                self._list.misses(check, "left out by --only")
            elif not stopped_by or (check == "bad-arguments" and stopped_by != "starts"):
                due[check] = trials
        known = await self._side_by_side([trial for each in due.values() for trial in each])
        for check, trials in due.items():
            if check == "bad-answer" and "dying-player" in self._list.failed:
                self._list.blocks(check, "dying-player")
                continue
            for trial in trials:
                if check not in self._list.failed:
                    for found in filter(None, known[trial] if trial in known else await trial()):
                        has_own_check = found.check in ("arguments", *_SHOE_CHECKS)
                        self._list.fails(found if has_own_check else found._replace(check=check))
            self._list.passes(check)
        if stopped_by:
            self._list.blocks_the_rest(stopped_by)

    async def _side_by_side(
        self, trials: Sequence[_Trial]
    ) -> dict[_Trial, Sequence[Finding | None]]:
        """Play the trials at the same time, and return the results that can be trusted.

        The games of an unconfined dealer may have met in one of its files, such as a log. So its
        mistakes count only when they are seen again, in a game that is played alone.
        """
        if self._tables.total_tokens == 1:
            return {}
        self._is_side_by_side = True
        results = zip(trials, await _all_of(trials), strict=True)
        self._is_side_by_side = False
        is_confined = self._dealer.program.limits.confine
        return {trial: found for trial, found in results if is_confined or not any(found)}

    def _trials(self) -> dict[str, list[_Trial]]:
        """List the later games of each check. Those that only `--strict` can fail come last."""
        trials: dict[str, list[_Trial]] = {
            "full-table": [self._full_table],
            "seed": [partial(self._seeds, 1, 12345), self._no_seed],
            "broke-player": [partial(self._broke_player, others) for others in (1, 0)],
            "dying-player": [partial(self._quirk, q, *how) for q, how in _DEATHS.items()],
            "bad-answer": [self._bad_answers],
            "leftovers": [self._slow_player, self._dead_player],
            "bad-arguments": [partial(self._refusals, _BAD_ARGUMENTS)],
        }
        if self._list.strict:
            trials["seed"] += [partial(self._seeds, 0, 2**64 - 1), self._cards_vary]
            trials["bad-answer"] += [partial(self._quirk, q, *h) for q, h in _BAD_ANSWERS.items()]
            trials["leftovers"] += [self._staying_player]
            trials["bad-arguments"] += [partial(self._refusals, _STRICTLY_BAD_ARGUMENTS)]
        return trials

    async def _long_game(self) -> str | None:
        """Play and judge the first game. If a failed check blocks the later ones, return its id."""
        try:
            check_startable(self._dealer.program)
        except CannotStart as reason:
            message, output = f"could not be started: {reason}", self._dealer.program.build_errors
            self._list.fails(Finding("starts", "no-start", message, stderr=output))
            return "starts"
        game = await self._run(_LONG_GAME)
        if found := rule_checks.starts(game):
            if (working := await self._retry_start(found)) is None:
                self._list.fails(found)
                return "starts"
            game = working
        self._list.passes("starts")
        if found := rule_checks.early_signal(game):
            self._list.fails(found)
        # Only this game judges an early signal. In a later one, it would kill players by chance.
        self._workaround = {**self._workaround, "ignores_sigusr1": True}
        self._record("arguments", rule_checks.arguments(game))
        if found := self._conversation(game, game.logs):
            self._list.fails(found)
            if found.check == "protocol":
                return found.check
        self._list.passes("rounds")
        wrong_draw = rule_checks.dealer_draws(game)
        self._record("protocol", rule_checks.card_order(game, draws_rightly=not wrong_draw))
        self._record("results", rule_checks.results(game))
        self._record("dealer-draws", wrong_draw)
        self._shoe(game)
        self._record("ends", rule_checks.ends(game))
        if game.status is None:
            return "ends"
        self._usual_status = game.status
        self._final_report(game)
        return self._list.first_failed(("rounds", "ends"))

    def _final_report(self, game: DealerGame) -> None:
        report = FinalReport(game)
        missing, wording = report.missing(), report.wording()
        self._record("report", missing or wording)
        self._has_bjdealers_wording = not wording
        if missing:
            self._list.blocks("payouts", "report")
        elif not self._list.has_passed("rounds"):
            self._list.blocks("payouts", "rounds")
        elif report.has_totals():
            self._record("payouts", report.payouts(game.logs))
        else:
            self._list.fails(report.unreadable())
            self._list.blocks("payouts", "report")

    async def _retry_start(self, found: Finding) -> DealerGame | None:
        """Return a game whose players started, if a workaround helps. Later games keep it."""
        if found.diagnosis == rule_checks.FORGED:
            return None
        for change, check, diagnosis, cause in _WORKAROUNDS:
            self._workaround = change
            game = await self._run(_LONG_GAME)
            if not rule_checks.starts(game):
                self._list.fails(found._replace(check=check, diagnosis=diagnosis, cause=cause))
                return game
        return None

    def _shoe(self, game: DealerGame) -> None:
        found = rule_checks.shoe_and_signals(game)
        for position, check in enumerate(_SHOE_CHECKS):
            if found and position > _SHOE_CHECKS.index(found.check):
                self._list.blocks(check, found.check)
            else:
                self._record(check, found if found and found.check == check else None)

    async def _full_table(self) -> list[Finding | None]:
        game = await self._run(GamePlan([PlayerPlan()] * MAX_SEATS, 80, MAX_DECKS, one_path=True))
        if found := self._broken_game(game):
            return [found]
        has_right_shoe = all(map(self._list.has_passed, _SHOE_CHECKS))
        shoe = rule_checks.shoe_and_signals(game) if has_right_shoe else None
        return [self._ending(game), rule_checks.arguments(game), shoe]

    async def _seeds(self, one: int, other: int) -> list[Finding | None]:
        """Play each seed twice, in turns, so that a seed from the clock cannot pass by luck."""
        games: list[DealerGame] = []
        for _ in range(2):
            games += await self._run_each([_short_game(one), _short_game(other)])
            if found := next(filter(None, map(self._broken_game, games)), None):
                return [found]
        findings = [self._ending(game) for game in games]
        for first, again in zip(games[:2], games[2:], strict=True):
            if _cards(first) != _cards(again):
                message = f"dealt different cards in two games with the seed {again.plan.seed}"
                findings.append(again.finding("", "not-repeated", message))
        if _cards(games[0]) == _cards(games[1]):
            message = f"dealt the same cards for the seeds {one} and {other}"
            findings.append(games[1].finding("", "seed-ignored", message))
        return findings

    async def _no_seed(self) -> list[Finding | None]:
        game = await self._run(_short_game(None))
        return [self._broken_game(game) or self._ending(game)]

    async def _cards_vary(self) -> list[Finding | None]:
        first = await self._run(_short_game(None))
        for pause in (0, 1.1):  # a seed from the clock may change only once a second
            await anyio.sleep(pause)
            if _cards(await self._run(_short_game(None))) != _cards(first):
                return []
        message = "dealt the same cards in each game without -s"
        return [first.finding("", "always-the-same", message)]

    async def _broke_player(self, others: int) -> list[Finding | None]:
        game = await self._run(GamePlan([_BETS_ALL, *[PlayerPlan()] * others], 30))
        if found := self._broken_game(game, leavers=1):
            return _with_context("lost all its chips", found)
        if not game.logs[0].deals:
            message = f"dealt no cards to player 1, which bet all of its {game.plan.chips:,} chips"
            cause = "A bet may be as large as the player's chips. Look for >= where > belongs"
            return [game.finding("", "refuses-all-in", message, cause, game.logs[0].last_lines)]
        report = FinalReport(game)
        findings = [self._others_chips(game, report), self._ending(game)]
        if self._list.has_passed("payouts"):
            findings.append(report.not_broke())
            if self._has_bjdealers_wording and game.logs[0].gain == -game.plan.chips:
                findings.append(report.first_players_chips([0]))
        return _with_context("lost all its chips", *findings)

    async def _quirk(
        self, quirk: str, what: str, stakes_lost: Sequence[int]
    ) -> list[Finding | None]:
        """Play a game in which player 1 dies or gives a bad answer, and so must be dropped."""
        game = await self._run(GamePlan([PlayerPlan(17, quirk), PlayerPlan()], 8))
        if found := self._broken_game(game, leavers=1):
            return _with_context(what, found)
        report = FinalReport(game)
        dropped = self._dropped_seat(game, report, stakes_lost)
        return _with_context(what, self._others_chips(game, report), self._ending(game), dropped)

    def _dropped_seat(
        self, game: DealerGame, report: FinalReport, stakes_lost: Sequence[int]
    ) -> Finding | None:
        log = game.logs[0]
        if len(log.hands) > QUIRK_ROUND or (
            len(log.hands) == QUIRK_ROUND and stakes_lost == _KEEPS_ALL
        ):
            lines = log.hands[QUIRK_ROUND - 1].lines
            return game.finding("", "not-dropped", "kept dealing to player 1", "", lines)
        if not (self._has_bjdealers_wording and self._list.has_passed("payouts")):
            return None
        had = game.plan.chips + sum(hand.gain for hand in log.hands[: QUIRK_ROUND - 1])
        return report.first_players_chips([had - n * bet_in(QUIRK_ROUND) for n in stakes_lost])

    async def _bad_answers(self) -> list[Finding | None]:
        """Let three players give bad answers. They exit, or a dealer that asks again would hang."""
        seats = [PlayerPlan(17, quirk + AND_DIES) for quirk in _BAD_ANSWERS]
        game = await self._run(GamePlan([*seats, PlayerPlan()], 8))
        if not (found := self._broken_game(game, leavers=len(seats))):
            return []
        message = f"{found.message}. In that game players 1 to 3 each gave a bad answer and exited"
        return [found._replace(message=message, strict_only=_stopped_on_purpose(game))]

    async def _slow_player(self) -> list[Finding | None]:
        game = await self._run(GamePlan([PlayerPlan(17, "slow-to-leave"), PlayerPlan()], 3))
        found = rule_checks.starts(game) or self._ending(game)
        return _with_context("took 1 s to exit", found, rule_checks.leftovers(game))

    async def _dead_player(self) -> list[Finding | None]:
        game = await self._run(GamePlan([PlayerPlan(17, "dies-before-bet"), PlayerPlan()], 5))
        if self._broken_game(game, leavers=1):
            return []  # the check dying-player reports that
        return _with_context("died before it bet", rule_checks.leftovers(game))

    async def _staying_player(self) -> list[Finding | None]:
        game = await self._run(GamePlan([PlayerPlan(17, "stays"), PlayerPlan()], 3))
        found = rule_checks.starts(game) or self._ending(game)
        if found and game.status is None:
            cause = "Give a player half a second to exit, and then send it SIGKILL"
            found = found._replace(diagnosis="waits-for-ever", cause=cause)
        return _with_context("ignored end of file and SIGTERM", found, rule_checks.leftovers(game))

    async def _refusals(self, lines: Mapping[str, str]) -> list[Finding | None]:
        wrong: list[Finding] = []
        plans = [
            GamePlan([PlayerPlan()], 5, chips=100, words=shlex.split(w)) for w in lines.values()
        ]
        for what, game in zip(lines, await self._run_each(plans), strict=False):
            if did := _instead_of_refusing(game):
                found = game.finding("", "not-refused", f"{did} when it was given {what}")
                wrong.append(found._replace(strict_only=self._has_refused(game)))
            elif game.status != 2:
                text = f"it refuses bad arguments with status {game.status}. bjdealer uses 2"
                self._list.warns("status", text)
            if game.status is None:
                break
        if serious := [found for found in wrong if not found.strict_only]:
            return [serious[0]._replace(message=". It ".join(found.message for found in serious))]
        return [*wrong]

    def _has_refused(self, game: DealerGame) -> bool:
        """Return whether the dealer stopped with a failing status, and played no game."""
        if not game.logs:
            return game.status != 0 and _stopped_on_purpose(game)
        has_played = any(log.hands for log in game.logs)
        return (
            game.exited_by_itself and game.status not in (0, self._usual_status) and not has_played
        )

    def _conversation(self, game: DealerGame, logs: Sequence[PlayerLog]) -> Finding | None:
        return rule_checks.protocol(game, logs) or rule_checks.rounds(game, logs)

    def _broken_game(self, game: DealerGame, leavers: int = 0) -> Finding | None:
        """Find why the seats after the first `leavers` did not get a whole game."""
        found = rule_checks.starts(game) or self._conversation(game, game.logs[leavers:])
        return found or (None if game.exited_by_itself else rule_checks.ends(game))

    def _ending(self, game: DealerGame) -> Finding | None:
        """Find a bad exit, unless the check `ends` has already reported the same one."""
        is_usual = game.exited_by_itself and game.status == self._usual_status
        return None if is_usual else rule_checks.ends(game)

    def _others_chips(self, game: DealerGame, report: FinalReport) -> Finding | None:
        return report.payouts(game.logs[1:]) if self._list.has_passed("payouts") else None

    def _record(self, check: str, found: Finding | None) -> None:
        """Record a finding, if there is one. If it does not fail `check`, that check passes."""
        if found:
            self._list.fails(found)
        self._list.passes(check)

    async def _run(self, plan: GamePlan) -> DealerGame:
        """Play a game, and play it again if the host may have ended it."""
        plan, reason = plan._replace(**self._workaround), RetryReason.NONE

        async def attempt() -> tuple[DealerGame, RetryReason]:
            nonlocal reason
            async with self._tables:
                game, reason = await run_dealer(self._dealer.program, plan, self._timeouts)
            return game, reason & ~self._ignored_reasons

        game = await run_with_retries(attempt)
        # If a dealer is killed in every try, the host is not the cause. Later games get one try.
        self._ignored_reasons |= reason & RetryReason.KILLED_FROM_OUTSIDE
        return game

    async def _run_each(self, plans: Sequence[GamePlan]) -> list[DealerGame]:
        """Play several games. If they are played in turn, stop after one in which it hangs."""
        if self._is_side_by_side:
            return await _all_of([partial(self._run, plan) for plan in plans])
        games: list[DealerGame] = []
        for plan in plans:
            if all(game.status is not None for game in games):
                games.append(await self._run(plan))
        return games


async def _all_of(works: Sequence[Callable[[], Awaitable[T]]]) -> list[T]:
    results: dict[int, T] = {}

    async def do(index: int) -> None:
        results[index] = await works[index]()

    async with task_group() as tasks:
        for index in range(len(works)):
            tasks.start_soon(do, index)
    return [results[index] for index in range(len(works))]


def _short_game(seed: int | None) -> GamePlan:
    return GamePlan([PlayerPlan()], 12, seed=seed)


def _with_context(what: str, *findings: Finding | None) -> list[Finding | None]:
    """Add to each finding what player 1 did in that game."""
    return [
        found._replace(message=f"{found.message}. In that game player 1 {what}")
        for found in filter(None, findings)
    ]


def _cards(game: DealerGame) -> list[tuple[str, ...]]:
    return [hand.lines for log in game.logs for hand in log.hands[:10]]


def _stopped_on_purpose(game: DealerGame) -> bool:
    """Return whether the dealer ended by an exit, an exception or an assertion."""
    return game.status is not None and (game.status >= 0 or game.status == -signal.SIGABRT)


def _instead_of_refusing(game: DealerGame) -> str:
    """Say what the dealer did wrong with bad arguments, or return "" if it refused them well."""
    if game.logs:
        return "started a player"
    if game.status is None or game.status <= 0:
        return rule_checks.how_it_ended(game)
    if game.has_stack_trace:
        return "ended in a stack trace"
    return "" if game.stderr.strip() else "wrote nothing to stderr"
