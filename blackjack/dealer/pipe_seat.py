"""A seat for a program that speaks the classic protocol."""

import signal
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from blackjack.dealer.seat import LATER, DealerCallbacks, Reply, Seat
from blackjack.dealer.timeouts import Timeouts
from blackjack.faults import Fault, FaultKind
from blackjack.game.moves import HIT, INSURANCE, STAND, Move, RuleSet, move_names
from blackjack.game.place import Place
from blackjack.game.protocol import (
    MAX_LINE,
    arguments_at,
    hint_for_malformed,
    move_prompt,
    parse_bet,
    parse_move,
    result_lines,
)
from blackjack.game.rules import Game, Protocol
from blackjack.game.table import Table
from blackjack.process.child import Child
from blackjack.process.diagnosis import Diagnosis, diagnose, was_computing
from blackjack.process.link import LINGER, Link, NoAnswer
from blackjack.process.program import CannotStart, Program
from blackjack.process.retry import retry_reason_for
from blackjack.process.suspected_limits import suspected_limit
from blackjack.text import quoted, visible

# Looking up a common answer is faster than parsing it.
_USUAL_BETS = {b"%d" % bet: bet for bet in range(1, 501)}
_USUAL_MOVES = {b"HIT": HIT, b"STAND": STAND}

_WHO_SPEAKS_FIRST = {
    "classic": "This game uses the classic protocol, in which no line asks for a bet",
    "prompted": "In the prompted protocol, each bet, insure and move line needs an answer",
}


class Listeners(NamedTuple):
    """Optional callbacks for events that are not part of the game itself."""

    on_overload: Callable[[], None] = lambda: None
    on_stderr: Callable[[bytes], None] | None = None
    on_line: Callable[[str], None] | None = None
    """Gets each line to or from the player, in the form of a transcript."""


def told_the_game(program: Program, game: Game, protocol: Protocol) -> Program:
    """Put what a player's four arguments have no room for into its environment."""
    has_usual_odds = game.natural_pays == RuleSet().natural_pays
    told = {
        "BJ_MIN_BET": game.has_limits and game.min_bet,
        "BJ_MAX_BET": game.max_bet,
        "BJ_NATURAL_PAYS": not has_usual_odds and game.natural_pays,
        "BJ_PROTOCOL": protocol == "prompted" and protocol,
    }
    return replace(program, env=program.env | {key: str(v) for key, v in told.items() if v})


class PipeSeat(Seat):
    """A seat for the classic protocol. It also starts, times and diagnoses any other program."""

    protocol: Protocol = "classic"
    link: Link

    def __init__(
        self,
        program: Program,
        timeouts: Timeouts,
        *,
        shuffle_signal: bool = True,
        listeners: Listeners = Listeners(),  # noqa: B008
        linger: float = LINGER,
    ) -> None:
        self._program = program
        self._timeouts = timeouts
        self._shuffle_signal = shuffle_signal
        self._listeners = listeners
        self._linger = linger
        self._not_started = ""
        self._expects_bet = True

    async def sit(self, table: Table, place: Place, dealer: DealerCallbacks) -> None:
        await super().sit(table, place, dealer)
        arguments = arguments_at(table)
        program = told_the_game(self._program, table.game, self.protocol)
        try:
            child = await Child.start(program, arguments, self._listeners.on_stderr)
        except CannotStart as reason:
            self._not_started = str(reason)
            return
        allowance, on_overload = self._timeouts.allowance(table.game), self._listeners.on_overload
        self.link = Link(child, allowance, MAX_LINE, self._on_line, on_overload, dealer.fail)
        if self._listeners.on_line:
            self.link.trace(self._listeners.on_line)

    def bet(self) -> Reply:
        if self._not_started:
            return None
        self._expects_bet = True
        line = self.link.ask()
        return LATER if line is None else _USUAL_BETS.get(line) or parse_bet(line)

    def move(self) -> Reply:
        self._expects_bet = False
        line = self.link.ask(move_prompt(self.table, self.place))
        if line is None:
            return LATER
        return _USUAL_MOVES.get(line) or self._read_move(line)

    def settle(self) -> None:
        table, place = self.table, self.place
        if not place.playing or table.round == table.game.rounds:
            self.spent = self.link.clock.spent()  # it may exit once it has its last result
        elif table.reshuffled and self._shuffle_signal:
            self.link.child.send_signal(signal.SIGUSR1)
        self.link.tell(result_lines(table, place))

    async def leave(self) -> Fault | None:
        dropped_in = self.place.dropped_in
        if self._not_started:
            message = f"could not be started: {self._not_started}"
            output = self._program.build_errors
            return Fault(FaultKind.NO_START, dropped_in or 1, message, stderr=output)
        if not self.spent.starts:
            self.spent = self.link.clock.spent()
        if dropped_in is None:
            self.had_to_be_killed = not await self.link.hang_up(self._linger)
            return None
        transcript, child = self.link.transcript(), self.link.child
        child.drain_stderr()
        before_diagnosis = child.stderr_tail  # the diagnosis may close stdin, and so add errors
        diagnosis = await self._explain(f"in round {dropped_in}")
        kind, message = diagnosis.kind, diagnosis.message
        child.drain_stderr()
        self.retry_reason = retry_reason_for(child)
        stderr = before_diagnosis if kind is FaultKind.TIMEOUT else child.stderr_tail
        fault = Fault(kind, dropped_in, message, transcript, visible(stderr, keep="\n\t"))
        return fault if kind is FaultKind.ILLEGAL else self._with_limit(fault, diagnosis.output)

    def _with_limit(self, fault: Fault, output: str = "") -> Fault:
        """Add to `fault` the limit of ours that may have caused it. `output` is the player's."""
        child = self.link.child
        if child.monitor.kill_reason:
            return replace(fault, limit="its limit on memory or processes")
        status = None if fault.kind is FaultKind.TIMEOUT else child.status
        if suspect := suspected_limit(self._program, status, f"{output}\n{fault.stderr}"):
            return replace(fault, message=suspect.explain(fault.message), limit=suspect.name)
        return fault

    async def close(self) -> None:
        if not self._not_started:
            await self.link.close()

    def _on_line(self, line: bytes | None) -> None:
        read = self._read_bet if self._expects_bet else self._read_move
        self.dealer.answer(None if line is None else read(line))

    def _read_bet(self, line: bytes) -> int | None:
        return _USUAL_BETS.get(line) or parse_bet(line)

    def _read_move(self, line: bytes) -> Move | None:
        """Read a move of these rules. The table says why, if it is not legal on this hand."""
        legal = self.place.legal
        return parse_move(line, legal) or (
            None if legal == INSURANCE else parse_move(line, self.table.rules.moves)
        )

    def _expected_answer(self) -> str:
        return "a bet" if self._expects_bet else move_names(self.place.legal, "or")

    async def _explain(self, when: str) -> Diagnosis:
        if self.place.why_illegal:
            return Diagnosis(FaultKind.ILLEGAL, self.place.why_illegal)
        if self.link.trouble:
            found = await diagnose(self.link, when, self._expected_answer())
            is_silent = self.link.trouble is NoAnswer.TIME_UP and not was_computing(self.link)
            if is_silent and (self.protocol == "prompted" or not self.place.bet):
                return found._replace(hints=(*found.hints, _WHO_SPEAKS_FIRST[self.protocol]))
            return found
        line = self.link.exchanged[-1]
        wrote = quoted(line) if line.strip() else "an empty line"
        legal = () if self._expects_bet else self.place.legal
        hint = hint_for_malformed(line, legal, self.table.game, self.protocol)
        event = f"wrote {wrote} {when}, when {self._expected_answer()} was expected"
        return Diagnosis(FaultKind.MALFORMED, event, (hint,), quoted(line))
