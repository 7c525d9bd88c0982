"""Takes a dealer through its games. A long plain one is first, and each later one adds a thing."""

import shlex
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial

import anyio

from blackjack.classroom.checklist import Checklist, CheckReport, Finding
from blackjack.classroom.dealer_check import audit, probe
from blackjack.classroom.dealer_check.catalogue import CHECKS
from blackjack.classroom.dealer_check.diary import Diary
from blackjack.classroom.dealer_check.session import (
    PLAIN_FILE,
    PLAYER,
    Plan,
    Seat,
    Session,
    run_dealer,
)
from blackjack.classroom.dealer_check.shoe_audit import shoe_and_signals
from blackjack.game.rules import MAX_DECKS, MAX_SEATS
from blackjack.runs.settings import Entrant
from blackjack.transport.executable import check_startable
from blackjack.transport.program import CannotStart

# The rarest result, a natural against a natural, comes up about eight times in this.
_LONG_GAME = Plan([Seat(17), Seat(14), Seat(19)], rounds=1200)
_SHOE_CHECKS = ("shoe", "shuffle-point", "shuffle-signal")
_ONE = f"{PLAYER}1"
_BAD_ARGUMENTS = {
    "no arguments": "",
    "no player": "5 2 100",
    "0 rounds": f"0 2 100 {_ONE}",
    "a word for the rounds": f"five 2 100 {_ONE}",
    "1 deck": f"5 1 100 {_ONE}",
    "9 decks": f"5 9 100 {_ONE}",
    "0 chips": f"5 2 0 {_ONE}",
    "a word for the seed": f"-s abc 5 2 100 {_ONE}",
    "9 players": "5 2 100" + f" {_ONE}" * (MAX_SEATS + 1),
    "a player that does not exist": "5 2 100 ./missing",
    "a player that is not executable": f"5 2 100 {PLAIN_FILE}",
}
_KEEPS_ALL, _LOSES_STAKE, _EITHER = (0,), (1,), (0, 1)
_MISHAPS: dict[str, dict[str, tuple[str, Sequence[int]]]] = {
    "dying-player": {
        "dies-in-hand": ("died with its cards in hand", _LOSES_STAKE),
        "dies-before-bet": ("died before it bet", _KEEPS_ALL),
        "dies-after-bet": ("died just after it bet", _EITHER),
    },
    "bad-answer": {
        "overbets": ("bet more than it had", _KEEPS_ALL),
        "bets-zero": ("bet 0", _KEEPS_ALL),
        "babbles": ("answered MAYBE", _LOSES_STAKE),
    },
}


async def check_dealer(
    dealer: Entrant, patience: float, only: Collection[str] = CHECKS
) -> CheckReport:
    """Run it under `run_as_parent`. The dealer may be silent for `patience` seconds at a time.

    The long game is always played, and the later ones if their check is in `only`.
    """
    return await _Examiner(dealer, patience).examine(only)


class _Examiner:
    def __init__(self, dealer: Entrant, patience: float) -> None:
        self._dealer = dealer
        self._patience = patience
        self._list = Checklist(CHECKS)
        self._takes_a_seed = True
        self._spares_players = False

    async def examine(self, only: Collection[str]) -> CheckReport:
        stopped_by = await self._long_game()
        later: dict[str, Callable[[], Awaitable[None]]] = {
            "full-table": self._full_table,
            "seed": self._seed,
            "broke-player": self._broke_player,
            **{check: partial(self._mishaps, check) for check in _MISHAPS},
            "leftovers": self._leftovers,
            "bad-arguments": self._bad_arguments,
        }
        for check, play in later.items():
            if check not in only:
                self._list.misses(check, "it was not asked for")
            elif not stopped_by or (check == "bad-arguments" and stopped_by != "starts"):
                await play()
        if stopped_by:
            self._list.blocks_the_rest(stopped_by)
        return self._list.report(self._dealer.name)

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
        self._list.passes("protocol", "rounds")
        self._record("results", audit.results(session))
        self._record("dealer-draws", audit.dealer_draws(session))
        self._shoe(session)
        self._record("ends", audit.ends(session))
        if session.status is None:
            return "ends"
        self._record("report", audit.report(session))
        if (chips := audit.reported_chips(session)) is None:
            self._list.blocks("payouts", "report")
        elif not self._list.has_passed("rounds"):
            self._list.blocks("payouts", "rounds")
        else:
            self._record("payouts", audit.payouts(session, chips))
        return next((check for check in ("rounds", "ends") if check in self._list.failed), None)

    async def _find_why_none_start(self, found: Finding) -> Session | None:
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

    def _shoe(self, session: Session) -> None:
        found = shoe_and_signals(session)
        for position, check in enumerate(_SHOE_CHECKS):
            if found and position > _SHOE_CHECKS.index(found.check):
                self._list.blocks(check, found.check)
            else:
                self._record(check, found if found and found.check == check else None)

    async def _full_table(self) -> None:
        session = await self._run(Plan([Seat()] * MAX_SEATS, 80, MAX_DECKS, one_path=True))
        found = audit.starts(session) or self._whole_game(session, session.diaries)
        self._record("full-table", found and found._replace(check="full-table"))
        if not found:
            self._record(None, audit.arguments(session))
        if not found and all(map(self._list.has_passed, _SHOE_CHECKS)):
            self._shoe(session)

    async def _seed(self) -> None:
        if self._takes_a_seed:
            self._record("seed", await self._seed_finding())

    async def _seed_finding(self) -> Finding | None:
        async def game(seed: int | None) -> tuple[Session, list[tuple[str, ...]]]:
            session = await self._run(Plan([Seat()], 12, seed=seed))
            return session, [hand.lines for diary in session.diaries for hand in diary.hands[:10]]

        games = {}
        for seed in (0, 2**64 - 1, None):
            session, games[seed] = await game(seed)
            if found := audit.starts(session) or self._whole_game(session, session.diaries):
                return found._replace(check="seed")
        if games[0] == games[2**64 - 1]:
            message = "dealt the same cards for the seeds 0 and 2^64-1"
            return audit.finding(session, "seed", "seed-ignored", message)
        session, again = await game(None)
        if again == games[None]:
            await anyio.sleep(1.1)  # a seed from the clock may change only once a second
            if (await game(None))[1] == again:
                message = "dealt the same cards in each game without -s"
                return audit.finding(session, "seed", "always-the-same", message)
        for seed in (0, 2**64 - 1):
            session, again = await game(seed)
            if again != games[seed]:
                message = f"dealt different cards in two games with the seed {seed}"
                return audit.finding(session, "seed", "not-repeated", message)
        return None

    async def _broke_player(self) -> None:
        reckless = Seat(21, "all-in")
        for seats in ([reckless, Seat()], [reckless]):
            session = await self._run(Plan(seats, 30, chips=500))
            found = audit.starts(session) or self._whole_game(session, session.diaries[1:])
            if not found and self._list.has_passed("report"):
                found = audit.report(session)
            if not found and self._can_read_chips() and (chips := audit.reported_chips(session)):
                diary = session.diaries[0]
                if chips[0] and diary.gain == -session.plan.chips:
                    message = f"left player 1 {chips[0]:,} chips after it had lost them all"
                    found = audit.finding(session, "", "not-broke", message, "", diary.last_lines)
            if found:
                self._fail_as("broke-player", found, "went broke")
                return
        self._list.passes("broke-player")

    async def _mishaps(self, check: str) -> None:
        for quirk, (what, stakes_lost) in _MISHAPS[check].items():
            session = await self._run(Plan([Seat(17, quirk), Seat()], 8))
            found = audit.starts(session) or self._whole_game(session, session.diaries[1:])
            if found := found or self._dropped_seat(session, stakes_lost):
                self._fail_as(check, found, what)
                return
        self._list.passes(check)

    def _dropped_seat(self, session: Session, stakes_lost: Sequence[int]) -> Finding | None:
        diary = session.diaries[0]
        if len(diary.hands) > probe.QUIRK_ROUND or (
            len(diary.hands) == probe.QUIRK_ROUND and stakes_lost == _KEEPS_ALL
        ):
            lines = diary.hands[probe.QUIRK_ROUND - 1].lines
            return audit.finding(session, "", "not-dropped", "dealt on to player 1", "", lines)
        if not self._can_read_chips():
            return None
        if (chips := audit.reported_chips(session)) is None:
            return audit.report(session)
        had = session.plan.chips + sum(hand.gain for hand in diary.hands[: probe.QUIRK_ROUND - 1])
        due = [had - lost * probe.bet_in(probe.QUIRK_ROUND) for lost in stakes_lost]
        if chips[0] in due:
            return None
        message = f"left player 1 {chips[0]:,} chips, and not {due[-1]:,}"
        return audit.finding(session, "", "wrong-chips", message, "", diary.last_lines)

    async def _leftovers(self) -> None:
        for quirk, what in (
            ("slow-to-leave", "took 0.3 s to exit"),
            ("stays", "ignored end of file and SIGTERM"),
        ):
            session = await self._run(Plan([Seat(17, quirk), Seat()], 3))
            found = audit.starts(session) or audit.ends(session)
            if session.status is None:
                cause = "Give a player half a second to exit, and then send it SIGKILL"
                found = found and found._replace(diagnosis="waits-for-ever", cause=cause)
            elif any(probe.OUTLIVED in diary.notes for diary in session.diaries):
                found = audit.finding(session, "", "player-left", "exited while player 1 still ran")
            elif session.other_leftovers:
                message = "exited while a process that it had started still ran"
                self._list.fails(audit.finding(session, "leftovers", "process-left", message))
            if found:
                self._fail_as("leftovers", found, what)
                return
        self._list.passes("leftovers")

    async def _bad_arguments(self) -> None:
        wrong: list[Finding] = []
        for what, line in _BAD_ARGUMENTS.items():
            words = shlex.split(line)
            session = await self._run(Plan([Seat()], 5, chips=100, words=words))
            if did := _instead_of_refusing(session):
                message = f"{did} when it was given {what}"
                wrong.append(audit.finding(session, "bad-arguments", "not-refused", message))
            elif session.status != 2:
                text = f"it refuses bad arguments with status {session.status}; bjdealer's is 2"
                self._list.warns("status", text)
            if session.status is None:
                break
        message = ". It ".join(found.message for found in wrong)
        self._record("bad-arguments", wrong[0]._replace(message=message) if wrong else None)

    def _conversation(self, session: Session, diaries: Sequence[Diary]) -> Finding | None:
        return audit.protocol(session, diaries) or audit.rounds(session, diaries)

    def _whole_game(self, session: Session, diaries: Sequence[Diary]) -> Finding | None:
        return self._conversation(session, diaries) or audit.ends(session)

    def _can_read_chips(self) -> bool:
        return self._list.has_passed("report") and self._list.has_passed("payouts")

    def _fail_as(self, check: str, found: Finding, what: str) -> None:
        message = f"{found.message}. In that game player 1 {what}"
        self._list.fails(found._replace(check=check, message=message))

    def _record(self, check: str | None, found: Finding | None) -> None:
        if found:
            self._list.fails(found)
        if check:
            self._list.passes(check)

    async def _run(self, plan: Plan) -> Session:
        plan = plan._replace(
            seed=plan.seed if self._takes_a_seed else None,
            spares_players=plan.spares_players or self._spares_players,
        )
        return await run_dealer(self._dealer.program, plan, self._patience)


def _instead_of_refusing(session: Session) -> str:
    if session.diaries:
        return "started a player"
    if session.status is None or session.status <= 0:
        return audit.how_it_ended(session)
    if "Traceback (most recent" in session.stderr or "Exception in thread" in session.stderr:
        return "ended in a stack trace"
    return "" if session.stderr.strip() else "wrote nothing to stderr"
