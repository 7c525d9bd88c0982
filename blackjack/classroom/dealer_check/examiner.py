"""Takes a dealer through its games. A long plain one is first, and each later one adds a thing."""

import shlex
import signal
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import partial

import anyio

from blackjack.classroom.checklist import Checklist, CheckReport, Finding
from blackjack.classroom.dealer_check import audit, probe, report_audit
from blackjack.classroom.dealer_check.catalogue import CHECKS
from blackjack.classroom.dealer_check.diary import Diary
from blackjack.classroom.dealer_check.session import (
    PLAIN_FILE,
    PLAYER,
    DealerGame,
    Plan,
    ProbePlan,
    run_dealer,
)
from blackjack.classroom.dealer_check.shoe_audit import shoe_and_signals
from blackjack.config.settings import Entrant
from blackjack.game.rules import MAX_DECKS, MAX_SEATS
from blackjack.process.executable import check_startable
from blackjack.process.program import CannotStart

# The rarest result, a natural against a natural, comes up about eight times in this.
_LONG_GAME = Plan([ProbePlan(17), ProbePlan(14), ProbePlan(19)], rounds=1200)
_SHOE_CHECKS = ("shoe", "shuffle-point", "shuffle-signal")
_ONE = f"{PLAYER}1"
_BAD_ARGUMENTS = {
    "no arguments": "",
    "no player": "5 2 100",
    "0 rounds": f"0 2 100 {_ONE}",
    "1 deck": f"5 1 100 {_ONE}",
    "9 decks": f"5 9 100 {_ONE}",
    "0 chips": f"5 2 0 {_ONE}",
    "-5 chips": f"5 2 -5 {_ONE}",
    "9 players": "5 2 100" + f" {_ONE}" * (MAX_SEATS + 1),
}
_STRICTLY_BAD_ARGUMENTS = {
    "a word for the rounds": f"five 2 100 {_ONE}",
    "a word for the seed": f"-s abc 5 2 100 {_ONE}",
    "a player that does not exist": "5 2 100 ./missing",
    "a player that is not executable": f"5 2 100 {PLAIN_FILE}",
}
_KEEPS_ALL, _LOSES_STAKE, _EITHER = (0,), (1,), (0, 1)
_DEATHS = {
    "dies-in-hand": ("died with its cards in hand", _LOSES_STAKE),
    "dies-before-bet": ("died before it bet", _KEEPS_ALL),
    "dies-after-bet": ("died just after it bet", _EITHER),
}
_BAD_ANSWERS = {
    "overbets": ("bet more than it had", _KEEPS_ALL),
    "bets-zero": ("bet 0", _KEEPS_ALL),
    "babbles": ("answered MAYBE", _LOSES_STAKE),
}
_RECKLESS = ProbePlan(21, "all-in")
_UNREAD = "no total of chips for each player could be read from the report"

_Trial = Callable[[], Awaitable[Sequence[Finding | None]]]
"""Plays one game or a few, and returns all that was wrong, the gravest first."""


async def check_dealer(
    dealer: Entrant, patience: float, only: Collection[str] = CHECKS, strict: bool = False
) -> CheckReport:
    """Check a dealer, under `run_as_parent`. It may be silent for `patience` seconds at a time.

    The long game is always played, and the later ones if their check is in `only`. Without
    `strict`, the dealer fails only for what the assignment demands.
    """
    return await _Examiner(dealer, patience, strict).examine(only)


class _Examiner:
    def __init__(self, dealer: Entrant, patience: float, strict: bool) -> None:
        self._dealer = dealer
        self._patience = patience
        self._list = Checklist(CHECKS, strict)
        self._takes_a_seed = True
        self._spares_players = False
        self._usual_status: int | None = 0
        self._has_our_wording = False

    async def examine(self, only: Collection[str]) -> CheckReport:
        stopped_by = await self._long_game()
        for check, trials in self._trials().items():
            if check not in only:
                self._list.misses(check, "it was not asked for")
            elif check == "bad-answer" and "dying-player" in self._list.failed:
                self._list.blocks(check, "dying-player")
            elif not stopped_by or (check == "bad-arguments" and stopped_by != "starts"):
                for trial in trials:
                    if check not in self._list.failed:
                        for found in filter(None, await trial()):
                            self._list.fails(found._replace(check=check))
                self._list.passes(check)
        if stopped_by:
            self._list.blocks_the_rest(stopped_by)
        return self._list.report(self._dealer.name)

    def _trials(self) -> dict[str, list[_Trial]]:
        """List the later games of each check. Those that only `--strict` can fail come last."""
        trials: dict[str, list[_Trial]] = {
            "full-table": [self._full_table],
            "seed": [partial(self._seeds, 1, 12345), self._no_seed],
            "broke-player": [partial(self._broke_player, others) for others in (1, 0)],
            "dying-player": [partial(self._mishap, quirk, *how) for quirk, how in _DEATHS.items()],
            "bad-answer": [self._bad_answers],
            "leftovers": [self._slow_player, self._dead_player],
            "bad-arguments": [partial(self._refusals, _BAD_ARGUMENTS)],
        }
        if self._list.strict:
            trials["seed"] += [partial(self._seeds, 0, 2**64 - 1), self._variety]
            trials["bad-answer"] += [partial(self._mishap, q, *h) for q, h in _BAD_ANSWERS.items()]
            trials["leftovers"] += [self._staying_player]
            trials["bad-arguments"] += [partial(self._refusals, _STRICTLY_BAD_ARGUMENTS)]
        return trials

    async def _long_game(self) -> str | None:
        """Returns the failed check, if it is one without which no other game can be judged."""
        try:
            check_startable(self._dealer.program)
        except CannotStart as reason:
            self._list.fails(Finding("starts", "no-start", f"could not be started: {reason}"))
            return "starts"
        session = await self._run(_LONG_GAME)
        if found := audit.starts(session):
            if (working := await self._find_why_none_start(found)) is None:
                self._list.fails(found)
                return "starts"
            session = working
        self._list.passes("starts")
        self._record("arguments", audit.arguments(session))
        if found := self._conversation(session, session.diaries):
            self._list.fails(found)
            if found.check == "protocol":
                return found.check
        self._list.passes("rounds")
        self._record("protocol", audit.card_order(session))
        self._record("results", audit.results(session))
        self._record("dealer-draws", audit.dealer_draws(session))
        self._shoe(session)
        self._record("ends", audit.ends(session))
        if session.status is None:
            return "ends"
        self._usual_status = session.status
        self._final_report(session)
        return next((check for check in ("rounds", "ends") if check in self._list.failed), None)

    def _final_report(self, session: DealerGame) -> None:
        report = report_audit.read_report(session)
        missing = report_audit.missing_report(session, report)
        wording = report_audit.wording(session)
        self._record("report", missing or wording)
        self._has_our_wording = not wording
        if missing:
            self._list.blocks("payouts", "report")
        elif not self._list.has_passed("rounds"):
            self._list.blocks("payouts", "rounds")
        elif report_audit.can_be_read(session, report):
            self._record("payouts", report_audit.payouts(session, session.diaries))
        else:
            self._list.misses("report", _UNREAD)
            self._list.misses("payouts", _UNREAD)
            advice = 'Print each total in digits, as in "Player 1 finished the game with 20 chips"'
            self._list.warns("unread-report", f"{_UNREAD}, so payouts are not checked. {advice}")

    async def _find_why_none_start(self, found: Finding) -> DealerGame | None:
        """A session in which they do start, if one change brings that about."""
        session = await self._run(_LONG_GAME._replace(spares_players=True))
        if not audit.starts(session):
            self._spares_players = True
            cause = (
                "They all ran once they were born ignoring SIGUSR1, so it is sent before they can "
                "set a handler. Do not announce the first shuffle"
            )
            self._list.fails(
                found._replace(check="shuffle-signal", diagnosis="early-signal", cause=cause)
            )
            return session
        session = await self._run(_LONG_GAME._replace(seed=None))
        if not audit.starts(session):
            self._takes_a_seed = False
            cause = "They all ran without -s, so it does not understand that option"
            self._list.fails(found._replace(check="seed", diagnosis="no-seed-option", cause=cause))
            return session
        return None

    def _shoe(self, session: DealerGame) -> None:
        found = shoe_and_signals(session)
        for position, check in enumerate(_SHOE_CHECKS):
            if found and position > _SHOE_CHECKS.index(found.check):
                self._list.blocks(check, found.check)
            else:
                self._record(check, found if found and found.check == check else None)

    async def _full_table(self) -> list[Finding | None]:
        session = await self._run(Plan([ProbePlan()] * MAX_SEATS, 80, MAX_DECKS, one_path=True))
        if found := self._broken_game(session):
            return [found]
        self._record(None, audit.arguments(session))
        if all(map(self._list.has_passed, _SHOE_CHECKS)):
            self._shoe(session)
        return [self._ending(session)]

    async def _seeds(self, one: int, other: int) -> list[Finding | None]:
        """Play `other` between two games of `one`. A seed from the clock cannot pass both tests."""
        sessions = []
        for seed in (one, other, one, other):
            sessions.append(session := await self._short_game(seed))
            if found := self._broken_game(session):
                return [found]
        findings = [self._ending(session) for session in sessions]
        for first, again in zip(sessions[:2], sessions[2:], strict=True):
            if _cards(first) != _cards(again):
                message = f"dealt different cards in two games with the seed {again.plan.seed}"
                findings.append(audit.finding(again, "", "not-repeated", message))
        if _cards(sessions[0]) == _cards(sessions[1]):
            message = f"dealt the same cards for the seeds {one} and {other}"
            findings.append(audit.finding(sessions[1], "", "seed-ignored", message))
        return findings

    async def _no_seed(self) -> list[Finding | None]:
        session = await self._short_game(None)
        return [self._broken_game(session) or self._ending(session)]

    async def _variety(self) -> list[Finding | None]:
        first = await self._short_game(None)
        for pause in (0, 1.1):  # a seed from the clock may change only once a second
            await anyio.sleep(pause)
            if _cards(await self._short_game(None)) != _cards(first):
                return []
        message = "dealt the same cards in each game without -s"
        return [audit.finding(first, "", "always-the-same", message)]

    async def _short_game(self, seed: int | None) -> DealerGame:
        return await self._run(Plan([ProbePlan()], 12, seed=seed))

    async def _broke_player(self, others: int) -> list[Finding | None]:
        session = await self._run(Plan([_RECKLESS, *[ProbePlan()] * others], 30))
        if found := self._broken_game(session, leavers=1):
            return _where("went broke", found)
        findings = [self._others_chips(session), self._ending(session)]
        if self._list.has_passed("payouts"):
            findings.append(report_audit.not_broke(session))
            if self._has_our_wording and session.diaries[0].gain == -session.plan.chips:
                findings.append(report_audit.first_players_chips(session, [0]))
        return _where("went broke", *findings)

    async def _mishap(
        self, quirk: str, what: str, stakes_lost: Sequence[int]
    ) -> list[Finding | None]:
        session = await self._run(Plan([ProbePlan(17, quirk), ProbePlan()], 8))
        if found := self._broken_game(session, leavers=1):
            return _where(what, found)
        dropped = self._dropped_seat(session, stakes_lost)
        return _where(what, self._others_chips(session), self._ending(session), dropped)

    def _dropped_seat(self, session: DealerGame, stakes_lost: Sequence[int]) -> Finding | None:
        diary = session.diaries[0]
        if len(diary.hands) > probe.QUIRK_ROUND or (
            len(diary.hands) == probe.QUIRK_ROUND and stakes_lost == _KEEPS_ALL
        ):
            lines = diary.hands[probe.QUIRK_ROUND - 1].lines
            return audit.finding(session, "", "not-dropped", "dealt on to player 1", "", lines)
        if not (self._has_our_wording and self._list.has_passed("payouts")):
            return None
        had = session.plan.chips + sum(hand.gain for hand in diary.hands[: probe.QUIRK_ROUND - 1])
        due = [had - lost * probe.bet_in(probe.QUIRK_ROUND) for lost in stakes_lost]
        return report_audit.first_players_chips(session, due)

    async def _bad_answers(self) -> list[Finding | None]:
        """Give each bad answer and exit, so that a dealer that asks again is not kept waiting."""
        seats = [ProbePlan(17, quirk + probe.AND_DIES) for quirk in _BAD_ANSWERS]
        session = await self._run(Plan([*seats, ProbePlan()], 8))
        if not (found := self._broken_game(session, leavers=len(seats))):
            return []
        message = f"{found.message}. In that game players 1 to 3 each gave a bad answer and exited"
        return [found._replace(message=message, strict_only=_has_chosen_to_stop(session))]

    async def _slow_player(self) -> list[Finding | None]:
        session = await self._run(Plan([ProbePlan(17, "slow-to-leave"), ProbePlan()], 3))
        found = audit.starts(session) or self._ending(session)
        return _where("took 0.3 s to exit", found, audit.unwaited(session))

    async def _dead_player(self) -> list[Finding | None]:
        session = await self._run(Plan([ProbePlan(17, "dies-before-bet"), ProbePlan()], 5))
        if self._broken_game(session, leavers=1):
            return []  # that is the failure of dying-player
        return _where("died before it bet", audit.unwaited(session))

    async def _staying_player(self) -> list[Finding | None]:
        session = await self._run(Plan([ProbePlan(17, "stays"), ProbePlan()], 3))
        found = audit.starts(session) or self._ending(session)
        if found and session.status is None:
            cause = "Give a player half a second to exit, and then send it SIGKILL"
            found = found._replace(diagnosis="waits-for-ever", cause=cause)
        return _where("ignored end of file and SIGTERM", found, audit.unwaited(session))

    async def _refusals(self, lines: Mapping[str, str]) -> list[Finding | None]:
        wrong: list[Finding] = []
        for what, line in lines.items():
            session = await self._run(Plan([ProbePlan()], 5, chips=100, words=shlex.split(line)))
            if did := _instead_of_refusing(session):
                found = audit.finding(session, "", "not-refused", f"{did} when it was given {what}")
                wrong.append(found._replace(strict_only=self._has_refused(session)))
            elif session.status != 2:
                text = f"it refuses bad arguments with status {session.status}; bjdealer's is 2"
                self._list.warns("status", text)
            if session.status is None:
                break
        if grave := [found for found in wrong if not found.strict_only]:
            return [grave[0]._replace(message=". It ".join(found.message for found in grave))]
        return [*wrong]

    def _has_refused(self, session: DealerGame) -> bool:
        """Tell whether it stopped with a failing status, in whatever way, and played no game."""
        if not session.diaries:
            return session.status != 0 and _has_chosen_to_stop(session)
        has_played = any(diary.hands for diary in session.diaries)
        return (
            session.ended_itself
            and session.status not in (0, self._usual_status)
            and not has_played
        )

    def _conversation(self, session: DealerGame, diaries: Sequence[Diary]) -> Finding | None:
        return audit.protocol(session, diaries) or audit.rounds(session, diaries)

    def _broken_game(self, session: DealerGame, leavers: int = 0) -> Finding | None:
        """Find why the seats after the first `leavers` did not get a whole game."""
        found = audit.starts(session) or self._conversation(session, session.diaries[leavers:])
        return found or (None if session.ended_itself else audit.ends(session))

    def _ending(self, session: DealerGame) -> Finding | None:
        """Find a bad exit, unless `ends` has told of the same one."""
        is_usual = session.ended_itself and session.status == self._usual_status
        return None if is_usual else audit.ends(session)

    def _others_chips(self, session: DealerGame) -> Finding | None:
        if not self._list.has_passed("payouts"):
            return None
        return report_audit.payouts(session, session.diaries[1:])

    def _record(self, check: str | None, found: Finding | None) -> None:
        if found:
            self._list.fails(found)
        if check:
            self._list.passes(check)

    async def _run(self, plan: Plan) -> DealerGame:
        plan = plan._replace(
            seed=plan.seed if self._takes_a_seed else None,
            spares_players=plan.spares_players or self._spares_players,
        )
        return await run_dealer(self._dealer.program, plan, self._patience)


def _where(what: str, *findings: Finding | None) -> list[Finding | None]:
    """Add to each finding what player 1 did in that game."""
    return [
        found._replace(message=f"{found.message}. In that game player 1 {what}")
        for found in filter(None, findings)
    ]


def _cards(session: DealerGame) -> list[tuple[str, ...]]:
    return [hand.lines for diary in session.diaries for hand in diary.hands[:10]]


def _has_chosen_to_stop(session: DealerGame) -> bool:
    """Tell whether it stopped as a program can on purpose: by exit, exception or assertion."""
    return session.status is not None and (session.status >= 0 or session.status == -signal.SIGABRT)


def _instead_of_refusing(session: DealerGame) -> str:
    if session.diaries:
        return "started a player"
    if session.status is None or session.status <= 0:
        return audit.how_it_ended(session)
    if session.has_stack_trace:
        return "ended in a stack trace"
    return "" if session.stderr.strip() else "wrote nothing to stderr"
