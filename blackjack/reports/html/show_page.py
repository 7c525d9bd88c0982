"""The show: a finished tournament as scenes for a projector. show.html has a macro for each kind.

A scene is given only what may be known at its time, so it cannot give a result away.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace as changed
from functools import partial
from itertools import groupby
from pathlib import Path
from shlex import quote
from typing import Any, NamedTuple

from msgspec.structs import replace

from blackjack.errors import InputError
from blackjack.reports.anonymous import anonymous_copy, redacted
from blackjack.reports.bracket_layout import BracketPlace, bracket_columns, stage_name
from blackjack.reports.html.match_race import Race, race_of
from blackjack.reports.html.page import environment
from blackjack.reports.html.standings_race import standings_frames
from blackjack.reports.report import podium
from blackjack.runs.replay import stored_match
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.formats import Layout
from blackjack.tournament.matches import Verdict

_MOST_DRAWN = 16  # places in a column of the bracket. Larger stages are told in brief
_MOST_RACED = 8  # places in a stage whose matches are races
_COLUMNS = 3


class Scene(NamedTuple):
    kind: str
    facts: dict[str, Any]


def html_show(folder: Path, anonymous: bool = False) -> bytes:
    """Return the show of the run in `folder`. Raises InputError if it is no finished tournament."""
    with closing(Store(folder)) as store:
        state = real = _finished_tournament(folder, store)
        shown_as: Mapping[str, str] = {}
        if anonymous:
            state = anonymous_copy(real, folder, store)
            shown_as = state.pseudonym_of
        if state.settings.format.layout is Layout.BRACKET:
            scenes = list(_bracket_scenes(state, partial(_race, store, real, shown_as)))
        else:
            scenes = [Scene("standings", {"frames": standings_frames(state, anonymous)})]
    steps = [list(rows) for _, rows in groupby(podium(state.schedule), lambda row: row.rank)]
    scenes = [Scene("opening", {}), *scenes, Scene("podium", {"steps": steps})]
    settings = state.settings
    seeded = settings.entrants if settings.is_seeded and not anonymous else ()
    seeds = {entrant.name: number for number, entrant in enumerate(seeded, start=1)}
    page = environment().get_template("show.html")
    return page.render(
        scenes=scenes, settings=settings, seeds=seeds, stage_name=stage_name
    ).encode()


def _finished_tournament(folder: Path, store: Store) -> RunState:
    if not store.settings.format.has_matches:
        raise InputError(
            f"{folder} holds a bench or a grading, which has no matches between entrants. To "
            f"let the best meet, use: bj-tourney elimination --from {quote(str(folder))} --top 8"
        )
    return RunState.restore_finished(store, folder)


def _race(store: Store, real: RunState, shown_as: Mapping[str, str], shown: Verdict) -> Race:
    """Make the race of a match, without anything that its players wrote."""

    def names(verdict: Verdict) -> list[str]:
        return [shown_as.get(name, name) for name in verdict.players if name]

    verdict = next(v for v in real.schedule.verdicts() if set(names(v)) == set(shown.players))
    match = stored_match(store, real, verdict)
    outcome = match.record.outcome
    outcome = replace(outcome, faults=tuple(map(redacted, outcome.faults)))
    return race_of(changed(match, record=replace(match.record, outcome=outcome)), names(verdict))


def _bracket_scenes(state: RunState, race: Callable[[Verdict], Race]) -> Iterator[Scene]:
    columns, fillers = bracket_columns(state), state.schedule.fillers
    closing_from = next(n for n, places in enumerate(columns) if len(places) <= _MOST_RACED)

    def drawn(stage: int, told: int, following: Verdict | None = None) -> Scene:
        first = min(stage, closing_from)
        facts = {"columns": _as_known(columns, told)[:-1][first : first + _COLUMNS]}
        return Scene("bracket", facts | {"size": len(columns[stage]), "next": following})

    for stage, places in enumerate(columns[:-1]):
        matches = [place.match for place in places[::2] if place.match]
        if len(places) > _MOST_DRAWN:
            present = [place for place in places if place.name]
            entrants = [place for place in present if place.name not in fillers]
            yield Scene("brief", {"stage": stage + 1, "places": present, "entrants": entrants})
        elif len(places) > _MOST_RACED:
            yield from (drawn(stage, told) for told in (matches[0].id - 1, matches[-1].id))
        else:
            for index, match in enumerate(matches):
                yield drawn(stage, match.id - 1, match)
                if match.outcome:
                    pair = places[2 * index : 2 * index + 2]
                    facts = {"verdict": match, "race": race(match), "size": len(places)}
                    yield Scene("race", facts | {"figures": {p.name: p.figure for p in pair}})
                elif len(matches) == 1 and match.winner:
                    yield drawn(stage, match.id)


def _as_known(columns: Sequence[Sequence[BracketPlace]], told: int) -> list[list[BracketPlace]]:
    """Return the bracket as it stood after the match of number `told`."""
    known: list[list[BracketPlace]] = []
    for places in columns:
        known.append([])
        for index, place in enumerate(places):
            match = place.match
            if match and match.id > told:
                match = Verdict(match.id, match.stage, (), None, None)
                place = BracketPlace(place.name, match)
            if len(known) > 1 and (fed_by := known[-2][2 * index].match) and not fed_by.decided_by:
                place = BracketPlace(None, match, pending=True)
            known[-1].append(place)
    return known
