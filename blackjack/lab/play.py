"""Plays one game at the lab's table, with a strategy (`bj-lab run`) or a person (`bj-lab demo`)."""

import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TextIO

from blackjack.config.game_keys import GameKeys
from blackjack.dealer.pipe_seat import Listeners
from blackjack.dealer.seat import Seat
from blackjack.dealer.strategy_seat import StrategySeat
from blackjack.dealer.timeouts import Timeouts
from blackjack.errors import InputError
from blackjack.faults import FaultKind
from blackjack.game.rules import Game
from blackjack.lab.display import Display, panel_height, table_width
from blackjack.lab.narrator import YOU, Narrator, PacedSeat
from blackjack.lab.scorecard import score, summary
from blackjack.lab.session import STUDENT, Session
from blackjack.lab.strategy_files import build_strategy, lab_settings
from blackjack.process import host
from blackjack.process.event_loop import task_group
from blackjack.terminal.lines import FAINT, Line, bar, heading
from blackjack.terminal.look import Look
from blackjack.terminal.status_line import StatusLine
from blackjack.text import quoted, visible

_WIDEST_BAR = 40
_LINES_IN_SUMMARY = 8
_LINES_KEPT = 100
_LONGEST_LINE = 2000
_MOST_PER_ANSWER = 1 << 17  # bytes
_FLOOD_NOTE = b"\n[the strategy prints too much. No more is shown until it answers]\n"


class Plan(NamedTuple):
    """The options of a game, and the function that writes its output to a stream."""

    hands: int
    delay: float
    seed: int
    json: bool
    write: Callable[[str | bytes, TextIO], None]


class LabGame(ABC):
    """A game at the lab's table. Call `play` and then `print_results`, even after a signal."""

    def __init__(self, game: Game, name: str, plan: Plan) -> None:
        self.session = Session(game, plan.seed, name)
        self._plan = plan
        self._stream = sys.stderr if plan.json else sys.stdout
        self._printed = _Printed(self.session.answers_given)

    @abstractmethod
    async def play(self) -> None: ...

    def print_results(self) -> None:
        results, curve = score(self.session)
        if self._plan.json:
            self._plan.write(results.to_json(), sys.stdout)
        if not self._plan.json or self._stream.isatty() or self.session.fault:
            look, printed = Look.of(self._stream), self._printed.last(_LINES_IN_SUMMARY)
            lines = summary(results, curve, look, printed, can_split=isinstance(self, PersonGame))
            self._plan.write(look.render(lines), self._stream)


class PersonGame(LabGame):
    def __init__(self, game: Game, plan: Plan, *, chances: bool, advice: bool) -> None:
        super().__init__(game, YOU, plan)
        self._chances = chances
        self._advice = advice

    async def play(self) -> None:
        from blackjack.lab.person import PersonSeat  # it loads numpy

        async with task_group() as tasks:
            display = Display(self._stream, self._plan.write, self._plan.delay, tasks, person=True)
            tasks.start_soon(display.run)
            narrator = Narrator(self.session, display)
            opponents = [PacedSeat(seat, narrator) for seat in self.session.opponents]
            person = PersonSeat(narrator, chances=self._chances, advice=self._advice)
            await self.session.play([*opponents, person])
            await narrator.show_end_of_round()
            tasks.cancel_scope.cancel()


class StrategyGame(LabGame):
    """A game of the strategy in `file`, which is built at once. Raises InputError if that fails."""

    def __init__(self, file: str, plan: Plan, game: GameKeys) -> None:
        settings = lab_settings([file], "lab", game=game)
        entrant, warnings = build_strategy(settings.entrants[0])
        super().__init__(settings.game, entrant.name, plan)
        self._file = file
        self._program = entrant.program
        if warnings:
            plan.write(visible(warnings, keep="\n") + "\n", sys.stderr)
        for cpu in host.allowed_cpus()[:1]:
            host.pin_to(cpu)

    async def play(self) -> None:
        """Show the steps, if there is a delay. At full speed, show a progress bar on stderr."""
        session, printed = self.session, self._printed
        student = StrategySeat(
            self._program, Timeouts(), listeners=Listeners(on_stderr=printed.add)
        )
        student.on_name = session.rename
        progress = StatusLine(self._progress_bar)

        async def show() -> None:
            await display.run()
            printed.pass_on(progress.print_above)
            await progress.run()

        async with task_group() as tasks:
            display = Display(self._stream, self._plan.write, self._plan.delay, tasks)
            if display.is_drawn and not display.is_over:
                display.panel = self._printed_panel
            else:
                printed.pass_on(progress.print_above)
            tasks.start_soon(show)
            narrator = Narrator(session, display)
            seats: list[Seat] = [*session.opponents, student]
            if not display.is_over:
                seats = [PacedSeat(seat, narrator) for seat in seats]
            try:
                await session.play(seats)
            finally:  # also when a key or a signal stops the game
                session.corrections = student.corrections
            if not display.is_over and not session.fault:
                await narrator.show_end_of_round()
            tasks.cancel_scope.cancel()

    def print_results(self) -> None:
        """Print the results, or raise InputError if the strategy did not even start."""
        last_lines, fault = self._printed.last(_LINES_IN_SUMMARY), self.session.fault
        if fault and fault.kind is FaultKind.NO_START:
            self._plan.write("".join(f"{line}\n" for line in last_lines), sys.stderr)
            raise InputError(f"{quoted(self._file, 200)} {fault.message}")
        super().print_results()

    def _progress_bar(self, width: int) -> Line:
        table, hands = self.session.table, self.session.game.rounds
        done, chips = table.rounds_settled, table.places[STUDENT].chips
        share = bar(done / hands, min(_WIDEST_BAR, width // 3)) + f" {done / hands:4.0%}"
        return share + Line(f"  hand {done:,} of {hands:,}, {chips:,} chips", FAINT)

    def _printed_panel(self, look: Look) -> list[Line]:
        lines = [Line(look.text(line)) for line in self._printed.last(panel_height(look) - 1)]
        return [heading("Your strategy printed", table_width(look)), *lines] if lines else []


class _Printed:
    """What a strategy prints, as lines that are safe to show. They are kept until `pass_on`.

    Time spent waiting for a terminal is not charged to the strategy, so an endless loop that prints
    would never time out. Output is therefore limited for each answer, which `progress()` counts.
    """

    def __init__(self, progress: Callable[[], int]) -> None:
        self._progress = progress
        self._seen_at = self._taken = 0
        self._write: Callable[[str], None] | None = None
        self._lines: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self._unfinished = b""

    def add(self, data: bytes) -> None:
        if (now := self._progress()) != self._seen_at:
            self._seen_at, self._taken = now, 0
        if self._taken > _MOST_PER_ANSWER:
            return
        self._taken += len(data)
        if self._taken > _MOST_PER_ANSWER:
            data += _FLOOD_NOTE
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        if len(self._unfinished) > _LONGEST_LINE:
            lines.append(self._unfinished)
            self._unfinished = b""
        if not self._write:
            self._lines += lines
        elif lines:
            self._write("".join(f"{_shown(line)}\n" for line in lines))

    def pass_on(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._lines.clear()

    def last(self, count: int) -> list[str]:
        """Return the last lines that have not been passed on."""
        lines = [*self._lines, *filter(None, [self._unfinished])]
        return [_shown(line) for line in lines[max(0, len(lines) - count) :]]


def _shown(line: bytes) -> str:
    return visible(line.rstrip(b"\r").expandtabs())
