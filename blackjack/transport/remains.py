"""Clears up after a process of ours that was killed before it could do so itself."""

from blackjack.transport import scratch, strays


def clear_up_after(mark: str) -> None:
    """Its players and their descendants go first, since they may still be writing."""
    strays.kill_descendants_of(mark)
    scratch.remove_those_of(mark)
