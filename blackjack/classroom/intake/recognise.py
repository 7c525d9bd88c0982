"""Finds the player in one submission's folder, and how to build and start it."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from blackjack.classroom.intake.linking import leftovers
from blackjack.classroom.intake.makefile import programs_of
from blackjack.text import quoted

MAKEFILE = re.compile(r"(?i)(gnu)?makefile(\.txt)?")

_NAMES_THAT_MAKE_FINDS = ("GNUmakefile", "makefile", "Makefile")  # in its order
_C, _CPP, _JAVASCRIPT = (".c",), (".cc", ".cpp", ".cxx"), (".js", ".mjs", ".cjs")
_MOST_READ = 1 << 18
_C_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|//[^\n]*", re.DOTALL)
_MAIN = re.compile(r"\bmain\s*\(")
_C_CALLBACK = re.compile(r"\bplay4_(?:hit_or_stand|bet_init)\s*\([^(){};]*\)\s*\{")
_PYTHON_CALLBACK = re.compile(r"^def play4_(?:hit_or_stand|bet_init)\b", re.MULTILINE)
_NOT_THE_PLAYER = re.compile(r"(?i)dealer|^test|tests?$|^setup$|^conftest$|^__init__$")


class Unplaced(Exception):
    """Why no player was found. The text reads on from "the submission"."""


@dataclass(frozen=True)
class Placement:
    """`keys` go under `[[player]]`. `entry` is the file or program that it was known by."""

    kind: str
    folder: Path
    entry: str
    keys: dict[str, str | list[str]]
    notes: list[str] = field(default_factory=list)


def is_source(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*_C, *_CPP, *_JAVASCRIPT, ".py", ".java")


def files_in(folder: Path) -> list[Path]:
    """But for hidden ones, and other people's packages."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(p[0] == "." or p == "node_modules" for p in path.relative_to(folder).parts)
    )


def recognise(folder: Path) -> Placement:
    """The likeliest player. Raises Unplaced if there is none, or two are as likely."""
    files = files_in(folder)
    by_folder: dict[Path, list[Path]] = {}
    for file in files:
        by_folder.setdefault(file.parent, []).append(file)
    found = [each for group in by_folder.values() for each in _candidates(group, files)]
    if not found:
        held = ", ".join(quoted(file.name) for file in files[:3]) + ", ..." * (len(files) > 3)
        raise Unplaced(
            "has no source code in C, C++, Python, JavaScript or Java"
            + (f", only {held}" if files else "")
        )
    found.sort(key=_doubt)
    best = found[0]
    names = [quoted(str((each.folder / each.entry).relative_to(folder)), 100) for each in found]
    if found[1:] and _doubt(found[1]) == _doubt(best):
        raise Unplaced(f"has several programs that could be the player: {names[0]}, {names[1]}")
    rivals = [
        name
        for each, name in zip(found[1:], names[1:], strict=True)
        if not _NOT_THE_PLAYER.search(PurePath(each.entry).stem)
        and not ("Makefile" in best.kind and each.kind in ("C", "C++"))
    ]
    if rivals:
        best.notes.append(f"took {names[0]} for the player, and not {rivals[0]}")
    if best.kind in ("C", "C++") and any(MAKEFILE.fullmatch(file.name) for file in files):
        best.notes.append("found no player among its Makefile's targets, so it is built without")
    return best


def _doubt(placement: Placement) -> tuple[int, ...]:
    """Less is likelier. A student's own Makefile beats our guess at a build."""
    stem = PurePath(placement.entry).stem.lower()
    by_make, is_strategy = "Makefile" in placement.kind, "strategy" in placement.keys
    return (
        bool(_NOT_THE_PLAYER.search(stem)),
        not (by_make and stem == "bjplayer"),
        not is_strategy,
        not by_make,
        stem not in ("bjplayer", "player4"),
        "player" not in stem,
        len(placement.folder.parts),
        stem not in ("main", "__main__", "index", "bot", "strategy"),
    )


def _candidates(files: Sequence[Path], everything: Sequence[Path]) -> Iterator[Placement]:
    """Those of one folder, whose files these are."""
    folder = files[0].parent
    below = [file for file in everything if file.is_relative_to(folder)]
    if any(is_source(file.name) for file in below):
        yield from _made(folder, files, below)
    yield from _compiled(folder, _texts(files, _C + _CPP), _texts(files, (".h",)))
    yield from _java(folder, _texts(files, (".java",)))
    yield from _python(folder, _texts(files, (".py",)))
    for name in _unused(_texts(files, _JAVASCRIPT), r"""['"]\./{}(?:\.[mc]?js)?['"]"""):
        yield Placement("JavaScript", folder, name, {"command": ["node", _argument(name)]})
    for file in [] if any(is_source(file.name) for file in below) else files:
        if "player" in file.name.lower() and _read(file).startswith("#!"):
            yield Placement("a script", folder, file.name, {"command": [f"./{file.name}"]})


def _made(folder: Path, files: Sequence[Path], below: Sequence[Path]) -> Iterator[Placement]:
    names = [file.name for file in files if MAKEFILE.fullmatch(file.name)]
    if not names:
        return
    usual = [name for name in _NAMES_THAT_MAKE_FINDS if name in names]
    make = ["make"] if usual else ["make", "-f", names[0]]
    has_c = any(file.suffix.lower() in _C + _CPP for file in below)
    for program, is_target in programs_of(_read(folder / (usual or names)[0])).items():
        if has_c or PurePath(program).name == "bjplayer":
            build = " ".join([*make, *[program] * is_target])
            kind = "C with a Makefile" if has_c else "a Makefile"
            yield Placement(kind, folder, program, {"build": build, "command": f"./{program}"})


def _compiled(folder: Path, texts: dict[str, str], headers: dict[str, str]) -> Iterator[Placement]:
    texts = _without_comments(texts)
    units = _unused(texts, r'#\s*include\s*"{}\.c\w*"')
    mains = [name for name in units if _MAIN.search(texts[name])]
    strategies = [
        name
        for name in texts
        if name not in mains and (name.lower() == "player4.c" or _C_CALLBACK.search(texts[name]))
    ]
    for name in strategies:
        yield Placement("a lab strategy", folder, name, {"strategy": name})
    # Without a main it is built all the same: the compiler's message is the best feedback.
    for main in [] if strategies else mains or units[:1]:
        others = [name for name in units if name != main and name not in mains]
        is_cpp = any(name.lower().endswith(_CPP) for name in (main, *others))
        included = [*headers.values(), *(texts[name] for name in texts if name not in units)]
        spare = [] if is_cpp or not mains else leftovers(main, others, texts, included)
        sources = [_argument(name) for name in (main, *others) if name not in spare]
        build = ["c++" if is_cpp else "cc", "-O2", "-o", "bjplayer", *sources, "-lm"]
        keys: dict[str, str | list[str]] = {"build": build, "command": "./bjplayer"}
        notes = [f"builds without {quoted(name)}, which the player does not need" for name in spare]
        yield Placement("C++" if is_cpp else "C", folder, main, keys, notes)


def _java(folder: Path, texts: dict[str, str]) -> Iterator[Placement]:
    texts = _without_comments(texts)
    for name in [name for name, text in texts.items() if _MAIN.search(text)] or [*texts][:1]:
        package = re.search(r"^[ \t]*package\s+(\w[\w.]*)\s*;", texts[name], re.MULTILINE)
        packages = package[1].split(".") if package else []
        is_nested = packages and list(folder.parts[-len(packages) :]) == packages
        root = folder.parents[len(packages) - 1] if is_nested else folder
        # javac finds what a nested package needs. Loose files may not be where it would look.
        sources = [folder / name] if is_nested or not packages else [folder / n for n in texts]
        build = ["javac", "-encoding", "UTF-8", "-d", "classes", "-sourcepath", "."]
        build += [_argument(str(source.relative_to(root))) for source in sources]
        main = ".".join([*packages, PurePath(name).stem])
        command = ["java", "-XX:+UseSerialGC", "-cp", "classes", main]
        entry = str((folder / name).relative_to(root))
        yield Placement("Java", root, entry, {"build": build, "command": command})


def _python(folder: Path, texts: dict[str, str]) -> Iterator[Placement]:
    entries = _unused(texts, r"\b(?:import|from)[ \t]+{}\b")
    for name, text in texts.items():
        if _PYTHON_CALLBACK.search(text):
            yield Placement("a lab strategy", folder, name, {"strategy": name})
        elif name in entries or PurePath(name).stem == "bjplayer":
            # Only our own interpreter is sure to have the kit.
            python = sys.executable if "blackjack.bots" in text else "python3"
            yield Placement("Python", folder, name, {"command": [python, _argument(name)]})


def _without_comments(texts: dict[str, str]) -> dict[str, str]:
    return {name: _C_COMMENT.sub(" ", text) for name, text in texts.items()}


def _unused(texts: dict[str, str], use: str) -> list[str]:
    """The files that no other loads, tests apart. `use` is a pattern, with {} for a stem."""
    loaded = {
        stem
        for name, text in texts.items()
        if not _NOT_THE_PLAYER.search(PurePath(name).stem)
        for stem in re.findall(use.replace("{}", r"([\w-]+)"), text)
        if stem != PurePath(name).stem
    }
    return [name for name in texts if PurePath(name).stem not in loaded] or list(texts)


def _texts(files: Sequence[Path], suffixes: tuple[str, ...]) -> dict[str, str]:
    return {file.name: _read(file) for file in files if file.suffix.lower() in suffixes}


def _read(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(_MOST_READ)


def _argument(name: str) -> str:
    """So that no program takes a file for an option."""
    return f"./{name}" if name.startswith(("-", "@")) else name
