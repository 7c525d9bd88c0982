"""A run that reuses another takes its seed."""

from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from blackjack.errors import InputError
from blackjack.runs.settings import Settings
from blackjack.runs.storage.store import Store


def with_seed_of(earlier: Path | None, settings: Settings, seed_was_given: bool) -> Settings:
    if earlier is None:
        return settings
    with closing(Store(earlier)) as store:
        before = store.settings
    if seed_was_given and settings.seed != before.seed:
        raise InputError(f"--reuse takes the seed of {earlier}, which is another. Leave out --seed")
    if before.kind != settings.kind:
        raise InputError(
            f"--reuse needs a run of the same kind, and {earlier} holds: {before.kind}"
        )
    return replace(settings, seed=before.seed)
