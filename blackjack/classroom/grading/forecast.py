"""`grade --dry-run`: the time of a grading, from a few students of each language.

A language decides most of a student's cost: a Java program takes far longer than one in C. So each
language has its own sample, which is built, checked and played, and nothing is stored.
"""

import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

from msgspec.structs import replace

from blackjack.builds.build import build_entrants
from blackjack.builds.program_locks import lock_programs
from blackjack.classroom.check.run import check_entrants
from blackjack.classroom.dealer_check.dealer_checker import Demands
from blackjack.classroom.grading.course import Course, stored_course
from blackjack.config.settings import Entrant, Settings
from blackjack.execution.options import Execution
from blackjack.process.host import usable_cores
from blackjack.process.sandbox.installed import is_runtime
from blackjack.runs.forecast import Forecast, forecast
from blackjack.runs.storage.folder import holds_a_grading
from blackjack.text import counted

_SAMPLE = 4  # students of each language
_MOST_SECONDS = 15.0  # for one program's checks, or its build
_SECONDS_TO_WRITE = 0.03  # for each student's files


class _Work:
    """The cost of the whole class, added up from samples.

    CPU time grows with the class. Waiting, as for a program that hangs, mostly does not, since
    other programs use the cores meanwhile.
    """

    def __init__(self) -> None:
        self._cpu = 0.0
        self._waits: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def sampling(self, step: str, scale: float) -> Iterator[None]:
        began, cpu_before = monotonic(), sum(os.times()[:4])
        yield
        cpu = (sum(os.times()[:4]) - cpu_before) / usable_cores()
        self._cpu += cpu * scale
        self._waits[step] = max(self._waits[step], monotonic() - began - cpu)

    @property
    def seconds(self) -> float:
        return self._cpu + sum(self._waits.values())


def forecast_grading(
    settings: Settings,
    course: Course,
    reuse: Path | None,
    execution: Execution,
    say: Callable[[str], None],
    run: Callable[..., Any],
) -> Forecast:
    """Forecast a grading. `run` runs an async function, and takes `as_parent` for the checks."""
    earlier = stored_course(reuse).authors if reuse and holds_a_grading(reuse) else {}
    unchanged = {
        name
        for name, authors in course.authors.items()
        if name in earlier and earlier[name].source == authors.source != ""
    }
    for note in course.notes(settings):
        say(note)
    work, benches = _Work(), []
    with lock_programs(settings.programs, say):
        for noun, programs in (("dealer", settings.dealers), ("player", settings.entrants)):
            for language, group in _by_language(programs, settings.seed).items():
                sample, to_do = group[:_SAMPLE], sum(each.name not in unchanged for each in group)
                say(f"Timing {len(sample)} of {counted(len(group), noun)} ({language})")
                hurried = [each.with_build_time_at_most(_MOST_SECONDS) for each in sample]
                with work.sampling(f"build {noun}s", len(group) / len(sample)):
                    built = build_entrants(hurried)
                if not to_do:
                    continue
                few = replace(settings, entrants=built, dealers=())
                demands = Demands() if noun == "dealer" else None
                checking = partial(check_entrants, few, execution.tables, as_dealers=demands)
                with work.sampling(f"check {noun}s", to_do / len(sample)):
                    run(partial(checking, within=_MOST_SECONDS), as_parent=True)
                if not demands:
                    # Those without a build can all be sampled. The others are only counted.
                    rest = group[_SAMPLE:to_do]
                    whole = replace(few, entrants=(*built, *rest))
                    bench = run(partial(forecast, whole, execution, None))
                    benches.append((bench, to_do / len(whole.entrants)))
    playing = sum((bench.seconds or 0) * share for bench, share in benches)
    writing = _SECONDS_TO_WRITE * len(settings.entrants)
    to_check = (e for e in settings.programs if not (e.strategy or e.name in unchanged))
    return Forecast(
        of=settings.kind,
        entrants=len(settings.entrants),
        matches=round(sum(bench.matches * share for bench, share in benches)),
        reused=0,
        hands=round(sum(bench.hands * share for bench, share in benches)),
        seconds=round(work.seconds + playing + writing, 1),
        sampled_matches=sum(bench.sampled_matches for bench, _ in benches),
        warnings=list(dict.fromkeys(text for bench, _ in benches for text in bench.warnings)),
        builds=sum(bool(each.build) for each in settings.programs),
        checks=sum(1 for _ in to_check),
    )


def _by_language(programs: Sequence[Entrant], seed: int) -> dict[str, list[Entrant]]:
    """Group the programs by what runs them, each group in a random order."""
    groups = defaultdict(list)
    for each in random.Random(seed).sample(programs, len(programs)):
        first = each.program.argv[0]
        if each.build or not each.program.failure:
            groups[os.path.basename(first) if is_runtime(first) else "compiled"].append(each)
    return groups
