"""Tells a frozen worker from a slow one. A live worker speaks several times a second."""

TICK = 0.4

_LEAST_LIMIT = 10.0  # a worker is silent while it loads its libraries


class Silence:
    """How long a worker has said nothing.

    It is counted in ticks and not by the clock, so time in which we were suspended is left out.
    """

    def __init__(self) -> None:
        self.seconds = 0.0

    def end(self) -> None:
        self.seconds = 0.0

    def tick(self, limit: float) -> bool:
        """Count one more `TICK`, and return whether the worker is now taken for frozen."""
        self.seconds += TICK
        return self.seconds >= max(limit, _LEAST_LIMIT)

    def __str__(self) -> str:
        return f"has not answered for {self.seconds:.0f} s"
