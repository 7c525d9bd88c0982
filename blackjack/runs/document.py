"""The results document of any kind of run, and the files that a finished run leaves."""

from pathlib import Path
from typing import TypeAlias

from blackjack.runs.bench.results import BenchResults, bench_results_of
from blackjack.runs.json_file import as_json
from blackjack.runs.results import Results, results_of
from blackjack.runs.state import RunState
from blackjack.runs.storage.folder import ANSWER_TIMES_FILE, RESULTS_FILE, write_whole

Document: TypeAlias = Results | BenchResults


def document_of(state: RunState) -> Document:
    return bench_results_of(state) if state.bench else results_of(state)


def failed_gates(document: Document) -> dict[str, str]:
    """Why each player that failed did so, reading on from its name."""
    rows = document.standings if isinstance(document, BenchResults) else []
    return {row.name: row.gate.reason for row in rows if row.gate and not row.gate.passed}


def publish(state: RunState, folder: Path) -> Document:
    """Timings get a file of their own, since the document must not vary between runs."""
    if state.bench:
        times = {name: lane.profile.answer_times() for name, lane in state.bench.lanes.items()}
        write_whole(folder / ANSWER_TIMES_FILE, as_json(times))
    document = document_of(state)
    write_whole(folder / RESULTS_FILE, document.to_json())
    return document
