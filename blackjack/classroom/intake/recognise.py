"""Chooses the player among the programs in one submission's folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from blackjack.classroom.intake.candidates import Placement, candidates
from blackjack.classroom.intake.file_kinds import MAKEFILE, files_in, is_support, words_in
from blackjack.text import first_few, quoted

_ASSIGNED_NAMES = ("bjplayer", "player4")
_NOT_THE_WORK = frozenset({"old", "backup", "bak", "draft", "starter", "skeleton"})


class Unplaced(Exception):
    """Why no player was found. The text reads on from "the submission"."""


def programs_in(folder: Path) -> list[Placement]:
    """List what could be the player, the likeliest first."""
    return sorted(candidates(folder, files_in(folder)), key=partial(_doubt, folder))


def recognise(folder: Path) -> Placement:
    """Return the likeliest player. Raises Unplaced if there is none, or two are as likely."""
    files, found = files_in(folder), programs_in(folder)
    if not found:
        held = first_few([file.name for file in files])
        raise Unplaced(
            "has no source code in C, C++, Python, JavaScript or Java"
            + (f", only {held}" if files else "")
        )

    def name(placement: Placement) -> str:
        return quoted(str(placement.entry.relative_to(folder)), 100)

    best, *others = found
    if others and _doubt(folder, others[0]) == _doubt(folder, best):
        raise Unplaced(
            f"has several programs that could be the player: {name(best)}, {name(others[0])}"
        )
    guesses = []
    if rival := next((each for each in others if _is_rival(folder, each, best)), None):
        guesses.append(f"took {name(best)} for the player, and not {name(rival)}")
    elif is_support(best.entry.name):
        guesses.append(f"took {name(best)} for the player, though it is not named like one")
    if best.kind in ("C", "C++") and any(MAKEFILE.fullmatch(file.name) for file in files):
        guesses.append("found no player in its Makefile, and built it without the Makefile")
    return replace(best, guesses=guesses + best.guesses)


def _doubt(top: Path, placement: Placement) -> tuple[int, ...]:
    """Rank a program: less is likelier. A student's own Makefile beats our guess at a build."""
    path = placement.entry.relative_to(top)
    stem = _stem(placement, top)
    by_make, is_strategy = "Makefile" in placement.kind, "strategy" in placement.keys
    return (
        placement.is_part and "player" not in stem,
        is_support(path.name),
        placement.is_part or placement.is_imported,
        any(map(is_support, path.parent.parts)),
        not _NOT_THE_WORK.isdisjoint(words_in(str(path))),
        not (by_make and stem == "bjplayer"),
        not is_strategy,
        not by_make,
        stem not in _ASSIGNED_NAMES,
        "player" not in stem,
        len(path.parts),
        path.stem.lower() not in ("main", "__main__", "index", "bot", "strategy"),
    )


def _stem(placement: Placement, top: Path) -> str:
    """Return a program's name. That of `player/main.c` is its folder's."""
    entry = placement.entry
    says_nothing = entry.stem.lower() in ("main", "__main__", "index") and entry.parent != top
    is_named = says_nothing and "player" in entry.parent.name.lower()
    return (entry.parent.name if is_named else entry.stem).lower()


def _is_rival(top: Path, other: Placement, best: Placement) -> bool:
    """Tell whether the student may well have meant `other` to be graded."""
    own_path = set(other.entry.parts) - set(best.entry.parent.parts)
    if any(map(is_support, own_path)):
        return False
    if "Makefile" in best.kind and "Makefile" not in other.kind:
        is_its_source = other.kind in ("C", "C++") or best.kind == "a Makefile"
        is_better_named = "player" in _stem(other, top) and "player" not in _stem(best, top)
        if is_its_source and not is_better_named and other.entry.is_relative_to(best.folder):
            return False
    if "strategy" in best.keys:  # the rest is the lab's own dealer and players
        return "strategy" in other.keys or _stem(other, top) == "bjplayer"
    is_the_assigned = _stem(best, top) == "bjplayer" and best.entry.parent in other.entry.parents
    if other.is_part > best.is_part or (is_the_assigned and "strategy" not in other.keys):
        return "player" in _stem(other, top)
    return True
