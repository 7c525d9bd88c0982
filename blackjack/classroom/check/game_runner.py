"""Plays the games of a check, each with a new process of the player, and records what it does.

The player sits at the real table. Its seat can split the dealer's lines in unusual ways, and
investigates a fault further than the seat of a tournament does.
"""

import asyncio
import fcntl
import signal
import sys
import termios
from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from functools import partial

import anyio
from msgspec.structs import replace

from blackjack.classroom.check.edits import Edit, unchanged
from blackjack.classroom.check.observed_game import Delivery, Ending, ObservedGame, Round, Silence
from blackjack.classroom.check.scripts import Script, ScriptedShoe, in_least_bets, seldom_shuffled
from blackjack.config.settings import Entrant, Settings
from blackjack.dealer.dealer import deal
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.seat import LATER, DealerCallbacks, Reply
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault, FaultKind
from blackjack.game.moves import STAND
from blackjack.game.place import Place
from blackjack.game.prompted import Briefing
from blackjack.game.protocol import move_prompt, result_lines
from blackjack.game.rules import MAX_DECKS, Game, Protocol
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.process import procfs
from blackjack.process.clock import Limit, wait_until
from blackjack.process.diagnosis import Diagnosis, answer_limit, describe_timeout, was_computing
from blackjack.process.link import LINGER, NoAnswer
from blackjack.process.retry import RetryReason, retry_reason_for, run_with_retries
from blackjack.process.suspected_limits import suspected_limit
from blackjack.text import visible

SEES_UNREAD_INPUT = sys.platform == "linux"
"""Only Linux lets the writer of a pipe see how many bytes are still unread."""

_MOMENT = 0.2
"""Seconds of its own time that a player gets to reach its next read. Being slower is no fault."""

_EXTRA_TIME = 1.0  # seconds after a timeout; an answer in this time shows a slow player
_FIXED_PAUSE = 0.02  # seconds to wait on a system that does not show what a process is doing
_ROUNDS_IN_ONE_SHOE = 50
_ROUNDS_IN_PIECES = 2
_BRIEF_START = 2.0  # seconds
_LONGEST_SHOWN = 72  # bytes of a line to the player; only the rules line is usually longer


class GameRunner:
    """The games of one entrant. A game is played again if the host may have caused its fault."""

    def __init__(self, entrant: Entrant, settings: Settings) -> None:
        self._entrant = entrant
        self._rules = settings.game
        self._timeouts = settings.timeouts
        self._protocol = entrant.protocol_in(settings.game)
        self._seat_class = _SEAT_FOR[self._protocol]
        self._ignored_reasons = RetryReason.NONE

    def for_controls(self, protocol: Protocol) -> "GameRunner":
        """Return a runner for games that only look for a cause, and that send this protocol.

        They wait less for the first answer, because most of them get none. The player's environment
        stays as it is, so one that knows both protocols does not switch.
        """
        runner = copy(self)
        runner._timeouts = replace(self._timeouts, start=min(self._timeouts.start, _BRIEF_START))
        runner._seat_class = _SEAT_FOR[protocol]
        return runner

    async def scripted(
        self,
        script: Script,
        chips: int,
        decks: int,
        delivery: Delivery,
        fewer: int = 0,
        edit: Edit = unchanged,
    ) -> ObservedGame:
        """Play a script. `chips` are scaled to the least bet, and then `fewer` are taken off."""
        chips = in_least_bets(chips, self._rules) - fewer
        rules = replace(seldom_shuffled(self._rules), rounds=1000, decks=decks, chips=chips)
        return await self._observe(lambda: ScriptedShoe(rules, script).table, delivery, edit)

    async def shuffled(self, most_rounds: int, delivery: Delivery, seed: int) -> ObservedGame:
        return await self._observe(partial(_shuffled, self._rules, most_rounds, seed), delivery)

    async def in_one_shoe(self, delivery: Delivery) -> ObservedGame:
        """Play shuffled cards from the largest shoe, for so few rounds that it lasts."""
        rules = replace(seldom_shuffled(self._rules), decks=MAX_DECKS)
        return await self._observe(partial(_shuffled, rules, _ROUNDS_IN_ONE_SHOE), delivery)

    async def strategy_fault(self) -> Fault | None:
        """Play one round with a strategy, and return its fault."""

        async def attempt() -> tuple[Fault | None, RetryReason]:
            seat = StrategySeat(self._entrant.program, self._timeouts)
            (fault,) = await deal(_shuffled(self._rules, 1), [seat])
            return fault, seat.retry_reason

        return await run_with_retries(attempt)

    async def _observe(
        self, new_table: Callable[[], Table], delivery: Delivery, edit: Edit = unchanged
    ) -> ObservedGame:
        async def attempt() -> tuple[_ObservingSeat, RetryReason]:
            table = new_table()
            observed = ObservedGame(table.game, self._protocol)
            seat = self._seat_class(self._entrant, self._timeouts, observed, delivery, edit)
            await deal(table, [seat])
            return seat, seat.retry_reason & ~self._ignored_reasons

        seat = await run_with_retries(attempt)
        # If a player is killed in every try, the host is not the cause. Later games get one try.
        self._ignored_reasons |= seat.retry_reason & RetryReason.KILLED_FROM_OUTSIDE
        return seat.observed


def _shuffled(game: Game, most_rounds: int, seed: int = 1) -> Table:
    return Table(replace(game, rounds=min(game.rounds, most_rounds)), 1, Shoe(game.decks, seed))


class _ObservingSeat(PipeSeat):
    """Records a game. A subclass for each protocol supplies the lines."""

    def __init__(
        self,
        entrant: Entrant,
        timeouts: Timeouts,
        observed: ObservedGame,
        delivery: Delivery,
        edit: Edit,
    ) -> None:
        listeners = Listeners(on_stderr=self._count_stderr)
        super().__init__(
            entrant.program, timeouts, shuffle_signal=entrant.shuffle_signal, listeners=listeners
        )
        self.protocol = observed.protocol
        self.observed = observed
        self._delivery = delivery
        self._edit = edit
        self._chips_at_bet = 0
        self._must_signal = False
        self._bytes_sent = 0
        self._sending: asyncio.Task[None] | None = None

    @abstractmethod
    def _take_results(self) -> bytes:
        """Return the last round's lines, if they are not sent yet."""

    def _bet_lines(self) -> bytes:
        return self._take_results()

    @abstractmethod
    def _move_lines(self) -> bytes:
        """Return the lines that ask for a move, or none if the player stands without a word."""

    @abstractmethod
    def _spare_lines(self) -> bytes:
        """Return lines that may get an answer out of a player which has timed out."""

    def bet(self) -> Reply:
        if self._not_started:
            return None
        self._expects_bet, self._chips_at_bet = True, self.place.chips
        return self._ask_after(self._bet_lines())

    def move(self) -> Reply:
        self.observed.first_bet_accepted = True
        if self._script_is_over():
            return None
        self._expects_bet = False
        return self._ask_after(lines) if (lines := self._move_lines()) else STAND

    def settle(self) -> None:
        self.observed.first_bet_accepted = True
        self.observed.rounds.append(Round.at(self.table, self._chips_at_bet))

    async def leave(self) -> Fault | None:
        observed = self.observed
        observed.chips = self.place.chips
        if self._not_started:
            observed.fault = await super().leave()
            return observed.fault
        if self.place.dropped_in is None or self._script_is_over():
            observed.chips += self.place.stake if self._script_is_over() else 0
            await self._send(self._edited(self._take_results()))
            observed.never_read = not await self._within(self._timeouts.move, self._may_have_read)
            self._note("end of file")
            observed.ending = await self._hang_up()
            observed.transcript += [
                f"> {visible(line[:200])}" for line in observed.ending.lines[:3]
            ]
            observed.stderr = self._stderr()
        else:
            observed.fault = await self._investigate_fault()
            observed.stderr = observed.fault.stderr
        observed.status = self.link.child.status
        if observed.fault or observed.status != 0:
            self.retry_reason = retry_reason_for(self.link.child)
        return observed.fault

    async def close(self) -> None:
        if self._sending:
            self._sending.cancel()
            await asyncio.wait([self._sending])
        await super().close()

    def _ask_after(self, lines: bytes) -> Reply:
        """Send `lines` and then ask. The player's clock starts only after all has been sent."""

        async def send_and_ask() -> None:
            try:
                await self._send(lines)
                self._ask()
            except Exception as error:
                self.dealer.fail(error)

        lines = self._edited(lines)
        if self._must_signal or len(self._pieces(lines)) > 1:
            self._sending = asyncio.create_task(send_and_ask())
        else:
            self._note_sent(lines)
            self.link.tell(lines)
            self._ask()
        return LATER

    def _ask(self) -> None:
        if (line := self.link.ask()) is not None:
            asyncio.get_running_loop().call_soon(self._on_line, line)

    def _on_line(self, line: bytes | None) -> None:
        self.observed.answer = line
        if line is not None:
            self.observed.transcript.append(f"> {visible(line[:200])}")
        super()._on_line(line)

    def _edited(self, lines: bytes) -> bytes:
        return b"".join(map(self._edit, lines.splitlines(keepends=True)))

    def _pieces(self, lines: bytes) -> list[bytes]:
        if self._delivery is Delivery.AS_USUAL:
            return [lines]
        whole = lines.splitlines(keepends=True)
        if self._delivery is Delivery.BYTE_BY_BYTE and self.table.round <= _ROUNDS_IN_PIECES + 1:
            # The rules line would take too long, so its bytes come in only two pieces.
            sizes = ((line, 1 if len(line) <= _LONGEST_SHOWN else len(line) - 9) for line in whole)
            return [line[at : at + n] for line, n in sizes for at in range(0, len(line), n)]
        return whole

    def _note_sent(self, lines: bytes) -> None:
        for line in lines.decode().splitlines():
            rest = f" ... ({len(line)} bytes in all)" if len(line) > _LONGEST_SHOWN else ""
            self.observed.transcript.append(f"< {line[: 50 if rest else None]}{rest}")
        self._bytes_sent += len(lines)

    async def _send(self, lines: bytes) -> None:
        if self._must_signal:
            self._must_signal = False
            await self._interrupt_its_read()
        self._note_sent(lines)
        for number, piece in enumerate(self._pieces(lines)):
            if number:
                await self._soon(lambda: self._waiting_bytes() == 0 or self._is_idle())
            self.link.tell(piece)

    async def _interrupt_its_read(self) -> None:
        child = self.link.child
        await self._soon(lambda: self._is_idle() and procfs.is_reading_a_pipe(child.pid))
        if child.status is not None:
            return
        self._note("SIGUSR1")
        self.observed.shuffles += 1
        child.send_signal(signal.SIGUSR1)
        await self._soon(self._is_idle)
        self.observed.ended_at_signal = child.status is not None

    def _may_have_read(self) -> bool:
        return not self._bytes_sent or self._waiting_bytes() != self._bytes_sent

    async def _hang_up(self) -> Ending:
        await self.link.hang_up(linger=0)
        seconds = max(self._timeouts.move, 2 * LINGER)
        await self._within(seconds, lambda: self.link.child.status is not None)
        await self.link.hang_up(linger=0)  # to read its last output
        status = self.link.child.status
        suspect = suspected_limit(self._program, status, self._stderr()) if status else None
        return Ending(status, seconds, self.link.unread.splitlines(), suspect)

    async def _investigate_fault(self) -> Fault:
        observed, link = self.observed, self.link
        if not self._expects_bet:
            observed.hand = Round.at(self.table, self._chips_at_bet)
            observed.legal = self.place.legal
            if_rich = self.table.rules.moves_on(self.place.cards, self.place.hand_count)
            observed.cannot_afford = observed.move in if_rich
        if link.trouble is NoAnswer.TIME_UP:
            observed.computing = was_computing(link)
            observed.out_of_game_time = link.exceeded is Limit.GAME
            if not (observed.computing or observed.out_of_game_time or link.unread):
                return await self._test_silence()
        if link.trouble:
            observed.unfinished = link.unread
        else:
            await self._soon(lambda: b"\n" in link.unread or self._is_idle())
            observed.following = link.unread.splitlines()
        if link.trouble is NoAnswer.ENDED:
            await self._within(LINGER, lambda: link.child.status is not None)
        fault = await super().leave()
        assert fault is not None
        if fault.kind is FaultKind.EXITED and link.child.status is None:
            observed.closed = "output" if link.trouble is NoAnswer.ENDED else "input"
        return fault

    async def _explain(self, when: str) -> Diagnosis:
        diagnosis = await super()._explain(when)
        self.observed.event = diagnosis.event
        return diagnosis

    async def _test_silence(self) -> Fault:
        """Give an idle player more time, then more input, then end of file, and record its output.

        A player that waits for input answers when input comes. One that forgot to flush does not.
        """
        link, stderr = self.link, self._stderr()
        extra_time = min(answer_limit(link), _EXTRA_TIME)
        answered_late = await self._within(extra_time, lambda: bool(link.unread))
        was_reading = procfs.is_reading_a_pipe(link.child.pid)
        link.tell(self._spare_lines())
        await self._soon(self._is_idle)
        was_reading = was_reading or self._waiting_bytes() == 0
        await self._soon(lambda: bool(link.unread) and self._is_idle())
        after_input = link.unread.splitlines() if link.child.status is None else []
        ending = await self._hang_up()
        if not procfs.AVAILABLE:
            was_reading = ending.status is not None
        at_end = ending.lines[len(after_input) :]
        self.observed.silence = Silence(answered_late, was_reading, after_input, at_end)
        event = describe_timeout(link, f"in round {self.table.round}", self._expected_answer())
        self.observed.event = event
        return self._with_limit(Fault(FaultKind.TIMEOUT, self.table.round, event, stderr=stderr))

    async def _soon(self, condition: Callable[[], bool]) -> None:
        """Wait a moment for `condition` to become true, or for the player to exit."""
        if procfs.AVAILABLE:
            await self._within(_MOMENT, lambda: self.link.child.status is not None or condition())
        else:
            await anyio.sleep(_FIXED_PAUSE)

    async def _within(self, seconds: float, condition: Callable[[], bool]) -> bool:
        return await wait_until(condition, self.link.child.pid, seconds, self._timeouts.host)

    def _is_idle(self) -> bool:
        """Return whether the player sleeps. After an exit it is not idle: its status will come."""
        pid = self.link.child.pid
        return self.link.activity().asleep and not procfs.has_ended(pid)

    def _waiting_bytes(self) -> int | None:
        """Return the number of unread bytes in the player's input pipe, if the system shows it."""
        if not SEES_UNREAD_INPUT:
            return None
        count = fcntl.ioctl(self.link.child.stdin, termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder)

    def _script_is_over(self) -> bool:
        return isinstance(self.table.shoe, ScriptedShoe) and self.table.shoe.script_is_over

    def _note(self, event: str) -> None:
        self.observed.transcript.append(f"  ({event})")

    def _stderr(self) -> str:
        self.link.child.drain_stderr()
        return visible(self.link.child.stderr_tail, keep="\n\t")

    def _count_stderr(self, data: bytes) -> None:
        self.observed.stderr_bytes += len(data)


class _ClassicSeat(_ObservingSeat):
    _results = b""

    def settle(self) -> None:
        super().settle()
        self._results = result_lines(self.table, self.place)
        if self._delivery is Delivery.WITHOUT_DEALERS_HAND:
            self._results = b"".join(self._results.splitlines(keepends=True)[:-1])
        wants_signal = self.place.playing and self._shuffle_signal
        self._must_signal = self.table.reshuffled and wants_signal

    def _take_results(self) -> bytes:
        lines, self._results = self._results, b""
        return lines

    def _move_lines(self) -> bytes:
        return move_prompt(self.table, self.place)

    def _spare_lines(self) -> bytes:
        return b"TD,9C|8H\n" if self._expects_bet else b"BUST\nTH,9D\n"


class _PromptedSeat(_ObservingSeat):
    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        await super().sit(table, place, dealer)
        self._briefing = Briefing(table, place)

    def settle(self) -> None:
        super().settle()
        self._briefing.note_settled()
        self.observed.shuffles += self.table.reshuffled

    def _take_results(self) -> bytes:
        return self._briefing.take_news()

    def _bet_lines(self) -> bytes:
        return self._briefing.ask_bet()

    def _move_lines(self) -> bytes:
        return self._briefing.ask_move() if len(self.place.legal) > 1 else b""

    def _spare_lines(self) -> bytes:
        return b"shuffle\n"


_SEAT_FOR: dict[Protocol, type[_ClassicSeat | _PromptedSeat]] = {
    "classic": _ClassicSeat,
    "prompted": _PromptedSeat,
}
