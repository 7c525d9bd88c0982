"""What only grading reads: the rubric, each entrant's authors, the roster and the adjustments."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from blackjack.classroom.gradebooks.adjustments import Adjustment, read_adjustments
from blackjack.classroom.gradebooks.roster import Roster, read_roster
from blackjack.classroom.grading.rubric import Rubric, read_rubric
from blackjack.classroom.grading.sources import source_digests
from blackjack.classroom.intake.archives import ARCHIVE
from blackjack.config.entrants import PLAYER_KEYS
from blackjack.config.fields import Mistakes
from blackjack.config.game_keys import GameKeys
from blackjack.config.players_file import (
    StrPath,
    is_players_file,
    read_players_file,
    refuse_readable_seed,
    settings_for,
    settings_from,
)
from blackjack.config.settings import Settings
from blackjack.errors import InputError
from blackjack.game.rules import Game
from blackjack.odds.best_possible import best_edge
from blackjack.odds.estimates import percent
from blackjack.runs.results import as_json
from blackjack.runs.run_settings import as_bench, reusing
from blackjack.runs.settings_warnings import bet_gain_warnings
from blackjack.runs.storage.folder import COURSE_FILE, write_whole
from blackjack.text import counted, listed, quoted, visible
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
    dealer_guessed: tuple[str, ...] = ()
    source: str = ""
    """A digest of their source code, or "" if none was found."""


@dataclass(frozen=True)
class Course:
    """A rubric, and the authors by entrant's name, in the order of players.toml."""

    rubric: Rubric
    authors: dict[str, Authors]
    roster: Roster | None = None
    adjustments: dict[str, Adjustment] = field(default_factory=dict)
    omissions: tuple[str, ...] = ()
    """Sentences about what the grades leave out, although the instructor may expect it to count."""

    @property
    def names_by_id(self) -> dict[str, str]:
        """Each student's entrant, by the student's id."""
        return {key: name for name, each in self.authors.items() for key in each.ids or (name,)}

    def notes(self, settings: Settings) -> list[str]:
        """Return what to tell the instructor about the rubric and the roster, before grading."""
        gains = [band.least for band in self.rubric.bet_gain_bands]
        of_gains = bet_gain_warnings(settings, "the band for a bet gain of", gains)
        notes = [f"Warning: {each}" for each in (*self.omissions, *of_gains)]
        best = best_edge(settings.game)
        notes += [
            f"Warning: the band for an edge of {percent(band.least)} is above the best chart's "
            f"{percent(best)} under these rules. Only a card counter can do better than that chart"
            for band in self.rubric.bands
            if band.least > best
        ]
        if not (roster := self.roster):
            return notes
        notes += roster.notes
        ours = round(self.rubric.out_of, 6)
        if roster.out_of not in (None, ours):
            notes.append(
                f"Warning: the roster's column is out of {roster.out_of:g} points, and the rubric "
                f"gives {ours:g}. The points are not scaled"
            )
        return notes

    def with_sheets(
        self,
        roster: StrPath | None,
        column: str | None,
        id_column: str | None,
        adjust: StrPath | None,
    ) -> "Course":
        """Return the course with the roster and the adjustments in these files."""
        if roster is None and (column, id_column) != (None, None):
            raise InputError("--column and --id-column name columns of --roster. Give that too")
        names = self.names_by_id
        read = None if roster is None else read_roster(Path(roster), names, column, id_column)
        ids = {*names, *(each.id for each in read.students)} if read else set(names)
        adjustments = {} if adjust is None else read_adjustments(Path(adjust), ids)
        return replace(self, roster=read, adjustments=adjustments)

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
        of_dealer = tuple(map(visible, values.get("dealer_guessed", ())))
        late, unplaced = values.get("late", False), "unplaced" in values
        authors.append(Authors(ids, late, unplaced, guessed, of_dealer))
    return authors


def _omissions(grading: Mapping[str, Any], players: Sequence[object]) -> Iterator[str]:
    if not grading and players[1:]:
        yield (
            "There is no rubric, so each check of a player earns 1 point. If you have a file with "
            "your rubric, give it with --rubric."
        )
    dealers = sum(isinstance(player, dict) and "dealer" in player for player in players)
    if dealers and not any("dealer" in key for key in grading):
        yield (
            f"The grades leave out {counted(dealers, 'dealer')}. To grade dealers, add "
            "each_dealer_check = 1 under [grading]. If you do not want to, set it to 0."
        )


class _CourseReader:
    """Reads the rubric and the authors, while the rest of players.toml is read."""

    def __init__(self) -> None:
        self._rubric, self._authors = Rubric(), [Authors()]
        self._omissions: tuple[str, ...] = ()

    def read(self, document: Mapping[str, Any], game: Game, mistakes: Mistakes) -> bool:
        """Read them, and return whether the dealers must be read too."""
        table, players = document.get("grading", {}), document.get("player")
        self._rubric = read_rubric(table, mistakes)
        if self._rubric.bet_gain_bands and game.max_bet is None:
            mistakes.add(
                "[grading], bet_gain_bands",
                "needs max_bet under [game]. Without it, the widest range of bets would win",
            )
        self._authors = _read_authors(players, mistakes)
        if isinstance(table, dict) and isinstance(players, list):
            self._omissions = tuple(_omissions(table, players))
        return self._rubric.grades_dealers

    def course_for(self, settings: Settings) -> tuple[Settings, Course]:
        rubric, sources = self._rubric.for_game(settings.game), source_digests(settings)
        authors = {
            entrant.name: replace(each, source=sources[entrant.name])
            for entrant, each in zip(settings.entrants, self._authors, strict=True)
        }
        settings = as_bench(settings, precision=rubric.precision, max_rounds=rubric.max_rounds)
        return settings, Course(rubric, authors, omissions=self._omissions)


def load_course(
    players: str,
    *,
    seed: int | str | None = None,
    game: GameKeys | None = None,
    reuse: Path | None = None,
    rubric: Path | None = None,
) -> tuple[Settings, Course]:
    """Read a class's players.toml or one program, and any file with a rubric. Raises InputError."""
    reader, is_a_file = _CourseReader(), is_players_file(players)
    if not is_a_file and (os.path.isdir(players) or ARCHIVE.search(players)):
        raise InputError(
            f"{quoted(players, 200)} is neither a players.toml nor a program. If it holds "
            "submissions, give it to `bj-tourney intake`, and grade the players.toml that it writes"
        )
    tables = read_rubric_file(rubric) if rubric else {}
    try:
        settings = settings_for(
            [players], BENCH.name, seed=seed, game=game, also=reader.read, over=tables
        )
        settings, course = reader.course_for(settings)
    except InputError as error:
        if tables:
            names = listed([f"[{name}]" for name in tables], "and")
            error.add_note(f"The keys of {visible(names)} come from {rubric}.")
        raise
    if rubric and "seed" in tables.get("tournament", {}):
        refuse_readable_seed(rubric, settings.entrants[0].program.limits)
    return reusing(reuse, settings, seed is not None), course


def read_rubric_file(file: Path) -> dict[str, Any]:
    """Return the tables of a file with `[grading]`, without any entrants. Raises InputError."""
    if not os.path.lexists(file):
        raise InputError(f"there is no {file}. Name a file that has a [grading] table")
    document = read_players_file(file)[1]
    document.pop("player", None)
    if "grading" not in document:
        raise InputError(
            f"{file} has no [grading] table, which says what earns points. For its keys, run "
            "`bj-tourney manual grading`"
        )
    return document


def course_from(document: Mapping[str, Any], file: Path, folder: Path) -> tuple[Settings, Course]:
    """Check a parsed players.toml, whose paths are relative to `folder`. Raises InputError."""
    reader = _CourseReader()
    return reader.course_for(settings_from(document, BENCH.name, file, folder, also=reader.read))
