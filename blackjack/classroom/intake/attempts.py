"""Makes one folder of a student's attempts. The latest counts, if it is a whole program."""

import filecmp
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from blackjack.classroom.intake.candidates import MAIN, linked_with
from blackjack.classroom.intake.file_kinds import CPP, C, files_in, is_code, is_source, is_support
from blackjack.classroom.intake.imports import Code, paths_loaded
from blackjack.classroom.intake.recognise import programs_in
from blackjack.text import first_few


def combine(folder: Path, when: str, earlier: Sequence[tuple[str, Path]]) -> list[str]:
    """Add to the latest attempt, in `folder`, what it lacks. Return what was decided.

    `earlier` has the time and folder of each other attempt, the latest first.
    """
    decided = []
    has_other_code = False
    for then, old in earlier:
        now = {file.name: file for file in files_in(folder)}
        code = [file for file in files_in(old) if is_code(file.name)]
        if all(f.name in now and filecmp.cmp(f, now[f.name], shallow=False) for f in code):
            continue
        has_other_code = True
        if not _has_player(folder, old):
            fixes = _lay_over(old, folder)
            decided.append(
                f"took the attempt of {then}, since no later one holds a whole player"
                + (f", with the later {first_few(fixes)}" if fixes else "")
            )
        elif added := _add_needed(old, folder):
            decided.append(
                f"took the attempt of {when}, with {first_few(added)} from that of {then}"
            )
    return decided or [f"took the attempt of {when}, and not an earlier one"] * has_other_code


def _has_player(folder: Path, old: Path) -> bool:
    """Tell whether `folder` holds a player, and not only a dealer or a piece of the earlier one."""
    before = Code(files_in(old))
    entries = {each.entry.name for each in programs_in(old) if not each.is_part}
    pieces = {file.name for files in before.loads.values() for file in files} - entries
    sources = [file for file in files_in(folder) if is_source(file.name)]
    return any(not is_support(file.name) for file in sources) and any(
        not is_support(each.entry.name)
        and each.entry.name not in pieces
        and (not each.is_part or each.entry.name in entries)
        for each in programs_in(folder)
    )


def _lay_over(old: Path, folder: Path) -> list[str]:
    """Copy `old` into `folder`, whose files replace those of the same names. Return these names."""
    later = {file.name: file for file in files_in(folder) if is_code(file.name)}
    contents = {name: file.read_bytes() for name, file in later.items()}
    for file in later.values():
        file.unlink()
    places = {file.name: folder / file.relative_to(old) for file in files_in(old)}
    home = next((place.parent for name, place in places.items() if is_source(name)), folder)
    for file in files_in(old):
        _copy(file, folder / file.relative_to(old))
    for name, content in contents.items():
        places.get(name, home / name).write_bytes(content)
    return list(later)


def _add_needed(old: Path, folder: Path) -> list[str]:
    """Copy the files of `old` that the code in `folder` uses and lacks. Return their names."""
    added: list[str] = []
    while needed := _needed(old, folder):
        for file, place in needed.items():
            _copy(file, place)
        added += (file.name for file in needed)
    return added


def _needed(old: Path, folder: Path) -> dict[Path, Path]:
    """Return each file of `old` that is needed, and its place in `folder`."""
    files = files_in(folder)
    names = {file.name for file in files}
    spare = [file for file in files_in(old) if file.name not in names]
    code = Code([*files, *spare])
    units = [f for f in code.with_suffix(*C, *CPP) if f in spare and not MAIN.search(code.texts[f])]
    places = {}
    for user in (file for file in files if file in code.texts):
        text = code.texts[user]
        tails = paths_loaded(user.name, text)
        tails |= {Path(word).parts for word in re.findall(r"\w[\w/-]*\.\w+", text)}
        tails |= {(f"{stem}{end}",) for stem in re.findall(r"(\w+)\.o\b", text) for end in C + CPP}
        if user.suffix.lower() in C + CPP and MAIN.search(code.whole_text(user)):
            # They are tried as if they lay beside it.
            beside = {user.with_name(file.name): file for file in units}
            code.texts |= {twin: code.texts[file] for twin, file in beside.items()}
            code.loads |= {twin: code.loads[file] for twin, file in beside.items()}
            tails |= {(file.name,) for file in linked_with(user, list(beside), code)}
        for file in spare:
            if fitting := [tail for tail in tails if file.parts[-len(tail) :] == tail]:
                places[file] = user.parent.joinpath(*max(fitting, key=len))
    return {file: place for file, place in places.items() if not place.exists()}


def _copy(file: Path, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, place)
