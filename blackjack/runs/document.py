"""The results document of any kind of run, and the files that a finished run leaves."""

from pathlib import Path
from typing import TypeAlias

from blackjack.runs.bench.results import BenchResults, bench_results_of
from blackjack.runs.folder import RESULTS_FILE, write_whole
from blackjack.runs.results import Results, as_json, results_of
from blackjack.runs.state import RunState

ANSWER_TIMES_FILE = "answer_times.json"

Document: TypeAlias = Results | BenchResults


def document_of(state: RunState) -> Document:
    return bench_results_of(state) if state.bench else results_of(state)


def publish(state: RunState, folder: Path) -> Document:
    """Timings get a file of their own, since the document must not vary between runs."""
    if state.bench:
        times = {name: lane.profile.answer_times() for name, lane in state.bench.lanes.items()}
        write_whole(folder / ANSWER_TIMES_FILE, as_json(times))
    document = document_of(state)
    write_whole(folder / RESULTS_FILE, document.to_json())
    return document
