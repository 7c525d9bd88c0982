"""Writes one submission's results.json for Gradescope, within the service's time and memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from blackjack.classroom.check_output import explanation
from blackjack.classroom.checklist import OUT_OF_TIME
from blackjack.classroom.grading.grades import Grade, Item, tidy
from blackjack.classroom.grading.students import Student
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import HostError, InputError
from blackjack.runs.results import as_json
from blackjack.runs.storage.folder import write_whole
from blackjack.text import counted, visible

_PLAYER_MIB = 512  # Gradescope allows 768, and this process and its worker need the rest
_BUILD_SHARE = 0.25
_CHECK_SHARE = 0.6  # of the time that the build has left
_LAST_PLACE = -100.0
_WHAT_TO_DO = "This is not your grade. Submit again, and tell your instructor if it happens again."


class Autograder:
    """The results file. It is valid after each step, in case the service kills this process."""

    def __init__(self, path: Path, seconds: float) -> None:
        self._path = path
        self._seconds = seconds
        self._began = monotonic()
        self._is_final = False
        self._rules = ""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._give_up(f"The grader was stopped before it had a result. {_WHAT_TO_DO}")
        except (OSError, HostError) as error:
            raise InputError(f"--gradescope: {error}") from None

    @property
    def time_left(self) -> float:
        return max(0, self._seconds - (monotonic() - self._began))

    def time_for_checks(self, dealer_follows: bool) -> float:
        return _CHECK_SHARE * self.time_left / (2 if dealer_follows else 1)

    def fit(self, settings: Settings) -> Settings:
        """Return the settings with their limits lowered to what the service can give.

        It also notes their rules, to name them in the results.
        """
        if len(settings.entrants) != 1:
            raise InputError(
                f"--gradescope is for one submission, and there are {len(settings.entrants):,}. "
                "Leave it out to grade a class"
            )
        self._rules = settings.game.rules_and_decks
        build_time = _BUILD_SHARE * self._seconds / len(settings.programs)

        def fitted(entrant: Entrant) -> Entrant:
            limits = entrant.program.limits
            limits = replace(limits, memory=min(limits.memory, _PLAYER_MIB))
            return entrant.with_limits(limits).with_build_time_at_most(build_time)

        entrants, dealers = (
            tuple(map(fitted, each)) for each in (settings.entrants, settings.dealers)
        )
        return replace(settings, entrants=entrants, dealers=dealers)

    @contextmanager
    def reporting_errors(self, but: type[Exception]) -> Iterator[None]:
        """Write any error into the file, unless the score is final, and then raise it again."""
        try:
            yield
        except Exception as error:
            if not (self._is_final or isinstance(error, but)):
                with suppress(HostError):  # the first error is the one that matters
                    self._give_up(_explanation_of(error))
            raise

    def report_checks(self, student: Student) -> None:
        """Write the grade so far. The student sees it only if the grader is killed or stopped."""
        self._report(student, f"The grader was stopped before it measured the edge. {_WHAT_TO_DO}")

    def report(self, student: Student, finished: bool) -> None:
        hurried = "Time ran out, so the edge was measured less exactly than planned."
        self._report(student, "" if finished else hurried)
        self._is_final = True

    def _give_up(self, why: str) -> None:
        self._write(0, why, [], [])

    def _report(self, student: Student, warning_line: str) -> None:
        grade = student.grade
        assert grade
        lines = [f"{student.points} of {student.out_of} points."]
        if student.late_penalty:
            lines.append(f"Handing in late cost {student.late_penalty} points.")
        for change in student.adjustment.changes:
            lines.append(f"From your instructor: {tidy(change.points):+} points. {change.comment}")
        for item in grade.failures:
            whose = " of your dealer" if item in grade.dealer_checks else ""
            lines.append(f"Failed check{whose}: {item.title}. {item.reason}")
        lines += [f"Note: {warning.text}" for warning in grade.warnings]
        for noun, items in (("player", grade.checks), ("dealer", grade.dealer_checks)):
            if late := sum(i.check.blocked_by == OUT_OF_TIME for i in items if i.check):
                lines.append(
                    f"Your {noun} was too slow, so {counted(late, 'check')} could not be run."
                )
        guesses = grade.authors.guessed + (grade.authors.dealer_guessed if grade.dealer else ())
        lines += [f"Note: the grader had to guess. It {guess}." for guess in guesses]
        spoken = f", with the {grade.protocol} protocol" if grade.protocol else ""
        lines.append(f"Your player played under {self._rules}{spoken}.")
        if warning_line:
            lines.append(warning_line)
        edge = round(100 * grade.edge.value, 3) if grade.edge else _LAST_PLACE
        leaderboard = [
            {"name": "Edge (%)", "value": edge},
            {"name": "Points", "value": student.points},
        ]
        if grade.betting:
            gain = round(100 * grade.bet_gain.value, 3) if grade.bet_gain else _LAST_PLACE
            leaderboard.append({"name": "Bet gain (%)", "value": gain})
        tests = [_test(item, grade) for item in grade.items]
        self._write(student.points, "\n".join(lines), tests, leaderboard)

    def _write(self, score: float, output: str, tests: object, leaderboard: object) -> None:
        document = {
            "score": score,
            "execution_time": round(monotonic() - self._began),
            "output": output,
            "output_format": "text",  # so that nothing a player wrote is taken for HTML
            "test_output_format": "text",
            "test_name_format": "text",
            "stdout_visibility": "hidden",  # it holds the seed
            "tests": tests,
            "leaderboard": leaderboard,
        }
        write_whole(self._path, as_json(document))


def _explanation_of(error: Exception) -> str:
    said = visible(str(error), keep="\n")
    if isinstance(error, InputError):
        return f"The submission could not be graded: {said}"
    cause = f"\nThe cause: {said}" if isinstance(error, HostError | OSError) else ""
    return f"The grader failed. Your submission is not to blame. {_WHAT_TO_DO}{cause}"


def _test(item: Item, grade: Grade) -> dict[str, object]:
    lines = [item.reason]
    if item.verdict == "failed" and item.check:
        lines = list(explanation(item.check))
    elif item.verdict == "failed" and grade.offence:
        lines += [*grade.offence.fault.transcript, grade.offence.fault.stderr]
    elif item is grade.skill:
        lines += [f"Habit: {habit}" for habit in grade.player.profile.habits()]
        lines += grade.player.profile.corrections.notes()
    return {
        "name": f"{item.id}: {item.title}",
        "score": tidy(item.points),
        "max_score": tidy(item.out_of),
        "status": "passed" if item.is_met else "failed",
        "output": "\n".join(lines).strip(),
    }
