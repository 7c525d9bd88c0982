"""A pipe seat that can deliver lines awkwardly, and gathers evidence as the game goes."""

from blackjack.process.retry import retry_reason_for
import asyncio
import fcntl
import signal
import sys
import termios
from collections.abc import Callable

import anyio

from blackjack.classroom.check.evidence import Delivery, Ending, Evidence, Round, Silence
from blackjack.classroom.check.hands import ScriptedShoe
from blackjack.dealer.pipe_seat import Listeners, PipeSeat
from blackjack.dealer.seat import LATER, Reply
from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault, FaultKind
from blackjack.game.protocol import expected_move, move_prompt, result_lines
from blackjack.game.rules import Game
from blackjack.game.table import DOUBLE
from blackjack.process import procfs
from blackjack.process.clock import Limit, wait_until
from blackjack.process.link import LINGER, NoAnswer
from blackjack.process.program import Program
from blackjack.process.retry import doubt_about
from blackjack.process.suspected_limits import suspected_limit
from blackjack.text import visible

SEES_UNREAD_INPUT = sys.platform == "linux"
"""Only Linux tells the writing end of a pipe how much lies in it."""

_MOMENT = 0.2
"""Seconds of its own time that a player gets to reach its next read. Missing it is no fault."""

_EXTRA_TIME = 1.0  # in which a late answer shows that it was only slow
_BLIND_PAUSE = 0.02  # in place of a look, where processes cannot be seen
_ROUNDS_IN_PIECES = 2
_A_DEAL = b"TD,9C|8H\n"
_A_LOST_HAND = b"BUST\nTH,9D\n"


class ExaminedSeat(PipeSeat):
    def __init__(
        self,
        program: Program,
        timeouts: Timeouts,
        rules: Game,
        delivery: Delivery,
        shuffle_signal: bool,
    ) -> None:
        listeners = Listeners(on_stderr=self._count_stderr)
        super().__init__(program, timeouts, shuffle_signal=shuffle_signal, listeners=listeners)
        self.evidence = Evidence(rules)
        self._delivery = delivery
        self._results = b""  # settled, and still to be sent
        self._signal_is_due = False
        self._bytes_sent = 0
        self._errand: asyncio.Task[None] | None = None

    def bet(self) -> Reply:
        if self._not_started:
            return None
        self._bet_is_due = True
        return self._ask_after(self._take_results())

    def move(self) -> Reply:
        self.evidence.first_bet_stood = True
        if self._script_is_over():
            return None
        self._bet_is_due = False
        return self._ask_after(move_prompt(self.table, self.place))

    def settle(self) -> None:
        self.evidence.rounds.append(self._round(bytes(self.table.dealer)))
        self._results = result_lines(self.table, self.place)
        if self._delivery is Delivery.WITHOUT_DEALERS_HAND:
            self._results = b"".join(self._results.splitlines(keepends=True)[:-1])
        is_told = self.place.playing and self._shuffle_signal
        self._signal_is_due = self.table.reshuffled and is_told

    async def leave(self) -> Fault | None:
        evidence = self.evidence
        evidence.chips = self.place.chips
        if self._not_started:
            evidence.fault = await super().leave()
            return evidence.fault
        if self.place.dropped_in is None or self._script_is_over():
            evidence.chips += self.place.stake if self._script_is_over() else 0
            await self._send(self._take_results())
            evidence.never_read = await self._never_reads()
            self._note("end of file")
            evidence.ending = await self._hang_up()
            evidence.transcript += [
                f"> {visible(line[:200])}" for line in evidence.ending.lines[:3]
            ]
            evidence.stderr = self._stderr()
        else:
            evidence.fault = await self._investigate()
            evidence.stderr = evidence.fault.stderr
        evidence.status = self.link.child.status
        if evidence.fault or evidence.status != 0:
            self.retry_reason = retry_reason_for(self.link.child)
        return evidence.fault

    async def close(self) -> None:
        if self._errand:
            self._errand.cancel()
            await asyncio.wait([self._errand])
        await super().close()

    def _ask_after(self, lines: bytes) -> Reply:
        """The player's clock starts only when all has been sent."""

        async def errand() -> None:
            try:
                await self._send(lines)
                self._ask()
            except Exception as error:
                self.desk.fail(error)

        if self._signal_is_due or len(self._pieces(lines)) > 1:
            self._errand = asyncio.create_task(errand())
        else:
            self._note_sent(lines)
            self.link.tell(lines)
            self._ask()
        return LATER

    def _ask(self) -> None:
        if (line := self.link.ask()) is not None:
            asyncio.get_running_loop().call_soon(self._on_line, line)

    def _on_line(self, line: bytes | None) -> None:
        self.evidence.answer = line
        if line is not None:
            self.evidence.transcript.append(f"> {visible(line[:200])}")
        super()._on_line(line)

    def _take_results(self) -> bytes:
        lines, self._results = self._results, b""
        return lines

    def _pieces(self, lines: bytes) -> list[bytes]:
        if self._delivery is Delivery.AS_USUAL:
            return [lines]
        if self._delivery is Delivery.BYTE_BY_BYTE and self.table.round <= _ROUNDS_IN_PIECES + 1:
            return [bytes([byte]) for byte in lines]
        return lines.splitlines(keepends=True)

    def _note_sent(self, lines: bytes) -> None:
        self.evidence.transcript += [f"< {line.decode()}" for line in lines.splitlines()]
        self._bytes_sent += len(lines)

    async def _send(self, lines: bytes) -> None:
        if self._signal_is_due:
            self._signal_is_due = False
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
        self.evidence.signals += 1
        child.send_signal(signal.SIGUSR1)
        await self._soon(self._is_idle)
        self.evidence.ended_at_signal = child.status is not None

    async def _never_reads(self) -> bool:
        def nothing_is_read() -> bool:
            return self._waiting_bytes() == self._bytes_sent > 0

        return not await self._within(self._timeouts.move, lambda: not nothing_is_read())

    async def _hang_up(self) -> Ending:
        await self.link.hang_up(linger=0)
        seconds = max(self._timeouts.move, 2 * LINGER)
        await self._within(seconds, lambda: self.link.child.status is not None)
        await self.link.hang_up(linger=0)  # for its last words
        status = self.link.child.status
        suspect = suspected_limit(self._program, status, self._stderr()) if status else None
        return Ending(status, seconds, self.link.unread.splitlines(), suspect)

    async def _investigate(self) -> Fault:
        evidence, link = self.evidence, self.link
        evidence.hand = None if self._bet_is_due else self._round(b"")
        if link.trouble is NoAnswer.TIME_UP:
            evidence.computing = link.clock.computed >= link.clock.charged / 2
            evidence.out_of_game_time = link.exceeded is Limit.GAME
            if not (evidence.computing or evidence.out_of_game_time or link.unread):
                return await self._prod()
        if link.trouble:
            evidence.unfinished = link.unread
        else:
            await self._soon(lambda: b"\n" in link.unread or self._is_idle())
            evidence.following = link.unread.splitlines()
        if link.trouble is NoAnswer.ENDED:
            await self._within(LINGER, lambda: link.child.status is not None)
        fault = await super().leave()
        assert fault is not None
        if fault.kind is FaultKind.EXITED and link.child.status is None:
            evidence.closed = "output" if link.trouble is NoAnswer.ENDED else "input"
        return fault

    async def _prod(self) -> Fault:
        """Tell a missing flush from a wait for input: only the second ends when input comes."""
        link, stderr = self.link, self._stderr()
        due = "a bet" if self._bet_is_due else expected_move(self.table.game, self.place.total)
        limit = self._timeouts.start if link.exceeded is Limit.START else self._timeouts.move
        answered_late = await self._within(min(limit, _EXTRA_TIME), lambda: bool(link.unread))
        was_reading = procfs.is_reading_a_pipe(link.child.pid)
        link.tell(_A_DEAL if self._bet_is_due else _A_LOST_HAND)
        await self._soon(self._is_idle)
        was_reading = was_reading or self._waiting_bytes() == 0
        await self._soon(lambda: bool(link.unread) and self._is_idle())
        prodded = link.unread.splitlines() if link.child.status is None else []
        ending = await self._hang_up()
        if not procfs.AVAILABLE:
            was_reading = ending.status is not None
        at_end = ending.lines[len(prodded) :]
        self.evidence.silence = Silence(answered_late, was_reading, prodded, at_end)
        message = f"timed out in round {self.table.round}, when {due} was due within {limit:g} s"
        fault = Fault(FaultKind.TIMEOUT, self.table.round, message, stderr=stderr)
        return self._naming_our_limit(fault)

    async def _soon(self, condition: Callable[[], bool]) -> None:
        if procfs.AVAILABLE:
            await self._within(_MOMENT, lambda: self.link.child.status is not None or condition())
        else:
            await anyio.sleep(_BLIND_PAUSE)

    async def _within(self, seconds: float, condition: Callable[[], bool]) -> bool:
        return await wait_until(condition, self.link.child.pid, seconds, self._timeouts.host)

    def _is_idle(self) -> bool:
        """Asleep. A process that has ended is not, for its status is still to come."""
        pid = self.link.child.pid
        return self.link.activity().asleep and not procfs.has_ended(pid)

    def _waiting_bytes(self) -> int | None:
        """What lies unread in its input pipe."""
        if not SEES_UNREAD_INPUT:
            return None
        count = fcntl.ioctl(self.link.child.stdin, termios.FIONREAD, bytes(4))
        return int.from_bytes(count, sys.byteorder)

    def _script_is_over(self) -> bool:
        return isinstance(self.table.shoe, ScriptedShoe) and self.table.shoe.script_is_over

    def _round(self, dealer: bytes) -> Round:
        place = self.place
        return Round(place.stake, bytes(place.cards), place.result, dealer, place.move is DOUBLE)

    def _note(self, event: str) -> None:
        self.evidence.transcript.append(f"  ({event})")

    def _stderr(self) -> str:
        self.link.child.drain_stderr()
        return visible(self.link.child.stderr_tail, keep="\n\t")

    def _count_stderr(self, data: bytes) -> None:
        self.evidence.stderr_bytes += len(data)
