"""The part of players.toml that only grading reads: the rubric, and each entrant's authors."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from blackjack.classroom.grading.rubric import Rubric, read_rubric
from blackjack.classroom.intake.archives import ARCHIVE
from blackjack.config.entrants import PLAYER_KEYS
from blackjack.config.fields import Mistakes
from blackjack.config.players_file import is_players_file, settings_for
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.runs.results import as_json
from blackjack.runs.run_settings import as_bench, with_seed_of
from blackjack.runs.storage.folder import COURSE_FILE, write_whole
from blackjack.text import quoted, visible
from blackjack.tournament.formats import BENCH


@dataclass(frozen=True)
class Authors:
    """The students who handed in one entrant.

    Without `ids`, the entrant's name is used as the id. `guessed` lists what intake had to guess.
    """

    ids: tuple[str, ...] = ()
    late: bool = False
    unplaced: bool = False
    guessed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Course:
    """A rubric, and the authors by entrant's name, in the order of players.toml."""

    rubric: Rubric
    authors: dict[str, Authors]

    def store(self, folder: Path) -> None:
        write_whole(folder / COURSE_FILE, as_json(self))


def stored_course(folder: Path) -> Course:
    path = folder / COURSE_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=Course)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {path}: {error}. Grade again, with --reuse") from None


def _read_authors(players: object, mistakes: Mistakes) -> list[Authors]:
    """Return the authors of each `[[player]]`. An id that is given twice is a mistake."""
    authors = []
    first_with: dict[str, int] = {}
    for number, player in enumerate(players if isinstance(players, list) else (), start=1):
        # A wrong value has already been reported, with the entrant's other mistakes.
        values = Mistakes(None).check_table("", player, PLAYER_KEYS)
        ids = tuple(dict.fromkeys(values.get("id", ())))
        for each in ids:
            if (first := first_with.setdefault(each, number)) != number:
                mistakes.add(
                    f"[[player]] {number}, id",
                    f"entrant {first} has {quoted(each)} already. A student gets one grade",
                )
        guessed = tuple(map(visible, values.get("guessed", ())))
        authors.append(Authors(ids, values.get("late", False), "unplaced" in values, guessed))
    return authors


def load_course(
    players: str,
    *,
    seed: int | str | None = None,
    rounds: int | None = None,
    reuse: Path | None = None,
) -> tuple[Settings, Course]:
    """Read a class's players.toml, or give one program the default rubric. Raises InputError."""
    rubric, authors = Rubric(), [Authors()]

    def read(document: Mapping[str, Any], mistakes: Mistakes) -> None:
        nonlocal rubric, authors
        rubric = read_rubric(document.get("grading", {}), mistakes)
        authors = _read_authors(document.get("player"), mistakes)

    if is_players_file(players):
        settings = settings_for([players], BENCH.name, seed=seed, rounds=rounds, also=read)
    elif os.path.isdir(players) or ARCHIVE.search(players):
        raise InputError(
            f"{quoted(players, 200)} is neither a players.toml nor a program. If it holds "
            "submissions, give it to `bj-tourney intake`, and grade the players.toml that it writes"
        )
    else:
        settings = settings_for([players], BENCH.name, seed=seed, rounds=rounds)
    names = [entrant.name for entrant in settings.entrants]
    settings = as_bench(settings, precision=rubric.precision, max_rounds=rubric.max_rounds)
    settings = with_seed_of(reuse, settings, seed is not None)
    return settings, Course(rubric, dict(zip(names, authors, strict=True)))
