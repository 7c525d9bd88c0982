"""Seeds for a run's random choices. Each follows from the run's seed and labels, not timing."""

import json
from hashlib import sha256

SEED_BITS = 128
"""The size of the random seed that is used when none is given."""

GUESSABLE_SEEDS = 2**64
"""The limit below which a seed could be found by trying every number."""


def derive_seed(seed: int, *labels: str | int) -> int:
    """Return a 128-bit seed that reveals neither `seed` nor the seeds of other labels."""
    digest = sha256(json.dumps([seed, *labels]).encode()).digest()
    return int.from_bytes(digest[:16], "big")


def coin(seed: int, *labels: str | int) -> int:
    """Toss a seeded coin, and return 0 or 1."""
    return derive_seed(seed, *labels) & 1
