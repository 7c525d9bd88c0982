"""Every random choice of a run follows from its seed and a label, never from timing."""

import json
from hashlib import sha256

SEED_BITS = 128
"""Of a seed that is drawn because none was given."""

GUESSABLE_SEEDS = 2**64
"""A seed below this could be found by trying each in turn."""


def derive_seed(seed: int, *labels: str | int) -> int:
    """128 bits that say nothing about `seed`, nor about what other labels would give."""
    digest = sha256(json.dumps([seed, *labels]).encode()).digest()
    return int.from_bytes(digest[:16], "big")


def coin(seed: int, *labels: str | int) -> int:
    """0 or 1."""
    return derive_seed(seed, *labels) & 1
