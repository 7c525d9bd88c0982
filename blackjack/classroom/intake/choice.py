"""Chooses what is graded: which of a student's programs, and from which attempt."""

import filecmp
import re
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from blackjack.classroom.intake.candidates import Candidate, candidates
from blackjack.classroom.intake.dealer_choice import is_clearly_a_dealer
from blackjack.classroom.intake.source_code import (
    C_OR_CPP,
    GENERIC_NAMES,
    MAIN,
    MAKEFILE,
    Code,
    files_in,
    files_to_link,
    is_code,
    is_old_version,
    is_source,
    is_support,
    is_test,
    paths_loaded,
)
from blackjack.text import first_few, quoted

_ASSIGNED_NAMES = ("bjplayer", "player4")


class Unplaced(Exception):
    """The reason why no player was found. The text follows the words "the submission"."""


def choose_player(folder: Path) -> Candidate:
    """Return the most likely player. Raises Unplaced if there is none, or if two are equal."""
    names = [file.name for file in files_in(folder)]
    found = sorted(candidates(folder), key=partial(_rank, folder))
    if not found:
        only = f", only {first_few(names)}" if names else ""
        raise Unplaced(f"has no source code in C, C++, Python, JavaScript or Java{only}")

    def name(program: Candidate) -> str:
        return quoted(str(program.entry.relative_to(folder)), 100)

    if not (players := _without_the_dealer(folder, found)):
        raise Unplaced(f"has a dealer, {name(found[0])}, but no player")
    best, *others = players
    if others and _rank(folder, others[0]) == _rank(folder, best):
        raise Unplaced(
            f"has several programs that could be the player: {name(best)}, {name(others[0])}"
        )
    guesses = []
    rivals = (e for e in found if e is not best and not is_clearly_a_dealer(folder, e))
    if rival := next((each for each in rivals if _is_rival(folder, each, best)), None):
        guesses.append(f"chose {name(best)} as the player, and not {name(rival)}")
    elif is_support(best.entry.name):
        guesses.append(f"chose {name(best)} as the player, though it is not named like one")
    if best.is_c and not best.uses_make and any(map(MAKEFILE.fullmatch, names)):
        guesses.append("found no player in the Makefile, and built one without the Makefile")
    return replace(best, guesses=guesses + best.guesses)


def _without_the_dealer(top: Path, ranked: list[Candidate]) -> list[Candidate]:
    """Return `ranked`. If the dealer would come first, return only the other whole programs."""
    named = [each for each in ranked if is_clearly_a_dealer(top, each)]
    dealers = named or [each for each in ranked if each.deals and "player" not in _stem(each, top)]
    if not any(_rank(top, each) == _rank(top, ranked[0]) for each in dealers):
        return ranked
    sources = {each.source for each in dealers}
    rest = [each for each in ranked if each.source not in sources and not each.is_incomplete]
    rest = [each for each in rest if not is_test(each.entry.name)]
    return rest if rest or named else ranked


def _rank(top: Path, program: Candidate) -> tuple[int, ...]:
    """Rank a program, lowest for the most likely. A student's Makefile beats our own build."""
    path, stem = program.entry.relative_to(top), _stem(program, top)
    return (
        program.is_incomplete and "player" not in stem,
        is_support(path.name),
        program.is_incomplete or program.is_imported,
        any(map(is_support, path.parent.parts)),
        is_old_version(path),
        not (program.uses_make and stem == "bjplayer"),
        "strategy" not in program.keys,
        not program.uses_make,
        stem not in _ASSIGNED_NAMES,
        "player" not in stem,
        len(path.parts),
        path.stem.lower() not in (*GENERIC_NAMES, "bot", "strategy"),
    )


def _stem(program: Candidate, top: Path) -> str:
    """Return a program's name in lower case. For `player/main.c`, it is the folder's name."""
    stem, folder = program.entry.stem.lower(), program.entry.parent
    is_generic = stem in GENERIC_NAMES and folder != top
    return folder.name.lower() if is_generic and "player" in folder.name.lower() else stem


def _is_rival(top: Path, other: Candidate, best: Candidate) -> bool:
    """Return whether the student may have meant `other` to be graded instead of `best`."""
    other_name, best_name = _stem(other, top), _stem(best, top)
    if any(map(is_support, set(other.entry.parts) - set(best.entry.parent.parts))):
        return False
    if best.uses_make and not other.uses_make:
        is_its_source = other.is_c or not best.is_c
        is_better_named = "player" in other_name and "player" not in best_name
        if is_its_source and not is_better_named and other.entry.is_relative_to(best.folder):
            return False
    if "strategy" in best.keys:  # the other programs are the lab's own dealer and players
        return "strategy" in other.keys or other_name == "bjplayer"
    is_assigned = best_name == "bjplayer" and best.entry.parent in other.entry.parents
    if other.is_incomplete > best.is_incomplete or (is_assigned and "strategy" not in other.keys):
        return "player" in other_name
    return True


def combine_attempts(attempts: Sequence[tuple[str, Path]]) -> list[str]:
    """Add to the latest attempt what it lacks from earlier ones, and return the guesses made.

    `attempts` has the time and the folder of each, with the latest first.
    """
    (when, folder), *earlier = attempts
    guesses = []
    has_other_code = False
    for then, old in earlier:
        now = {file.name: file for file in files_in(folder)}
        code = [file for file in files_in(old) if is_code(file.name)]
        if all(f.name in now and filecmp.cmp(f, now[f.name], shallow=False) for f in code):
            continue
        has_other_code = True
        if not _has_player(folder, old):
            fixes = _copy_underneath(old, folder)
            guesses.append(
                f"used the attempt of {then}, since no later one holds a whole player"
                + (f", with the later {first_few(fixes)}" if fixes else "")
            )
        elif added := _add_needed(old, folder):
            guesses.append(
                f"used the attempt of {when}, with {first_few(added)} from the attempt of {then}"
            )
    return guesses or [f"used the attempt of {when}, and not an earlier one"] * has_other_code


def _has_player(folder: Path, old: Path) -> bool:
    """Return whether `folder` holds a player, and not only a dealer or a module of `old`."""
    entries = {each.entry.name for each in candidates(old) if not each.is_incomplete}
    modules = {f.name for files in Code(files_in(old)).loads.values() for f in files} - entries
    return any(is_source(f.name) and not is_support(f.name) for f in files_in(folder)) and any(
        not is_support(each.entry.name)
        and each.entry.name not in modules
        and (not each.is_incomplete or each.entry.name in entries)
        for each in candidates(folder)
    )


def _copy_underneath(old: Path, folder: Path) -> list[str]:
    """Copy `old` into `folder`, whose code replaces files of the same names. Return those names."""
    later = {file.name: file for file in files_in(folder) if is_code(file.name)}
    contents = {name: file.read_bytes() for name, file in later.items()}
    for file in later.values():
        file.unlink()
    copies = [(file, folder / file.relative_to(old)) for file in files_in(old)]
    _copy_files(copies)
    places = {place.name: place for _, place in copies}
    home = next((place.parent for name, place in places.items() if is_source(name)), folder)
    for name, content in contents.items():
        places.get(name, home / name).write_bytes(content)
    return list(contents)


def _add_needed(old: Path, folder: Path) -> list[str]:
    """Copy the files of `old` that the code in `folder` uses and lacks. Return their names."""
    added: list[str] = []
    while needed := _needed(old, folder):
        _copy_files(needed.items())
        added += (file.name for file in needed)
    return added


def _needed(old: Path, folder: Path) -> dict[Path, Path]:
    """Map each file of `old` that is needed to its place in `folder`."""
    files = files_in(folder)
    names = {file.name for file in files}
    spare = [file for file in files_in(old) if file.name not in names]
    code = Code([*files, *spare])
    libs = [f for f in code.with_suffix(*C_OR_CPP) if f in spare and not MAIN.search(code.texts[f])]
    places = {}
    for user in (file for file in files if file in code.texts):
        text = code.texts[user]
        tails = paths_loaded(user.name, text)
        tails |= {Path(word).parts for word in re.findall(r"\w[\w/-]*\.\w+", text)}
        tails |= {(stem + end,) for stem in re.findall(r"(\w+)\.o\b", text) for end in C_OR_CPP}
        if user.suffix.lower() in C_OR_CPP and MAIN.search(code.whole_text(user)):
            # Pretend that the old C files are in this file's folder, and see which get linked.
            beside = {user.with_name(file.name): file for file in libs}
            code.texts |= {twin: code.texts[file] for twin, file in beside.items()}
            code.loads |= {twin: code.loads[file] for twin, file in beside.items()}
            tails |= {(file.name,) for file in files_to_link(user, list(beside), code)}
        for file in spare:
            if fitting := [tail for tail in tails if file.parts[-len(tail) :] == tail]:
                places[file] = user.parent.joinpath(*max(fitting, key=len))
    return {file: place for file, place in places.items() if not place.exists()}


def _copy_files(copies: Iterable[tuple[Path, Path]]) -> None:
    for file, place in copies:
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, place)
