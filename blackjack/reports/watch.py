"""Shows a run while it is played, and how it ended."""

import sys
from typing import TextIO

import anyio

from blackjack.runs.progress import Progress
from blackjack.text import visible


async def watch(progress: Progress) -> None:
    """Report on stderr until cancelled."""
    while True:
        await anyio.sleep(5)
        print(f"{progress.fraction_done:.0%} done", file=sys.stderr, flush=True)


def final_report(progress: Progress, stream: TextIO) -> str:
    """The text that ends a run, laid out for `stream`."""
    rows = progress.state.schedule.standings()
    return "".join(f"{row.rank} {visible(row.name)} {row.wins}-{row.losses}\n" for row in rows)
