"""Turns an entrant's `strategy`, a file of four callbacks in C or Python, into a program.

C is compiled in a workshop of its own, so that nothing is written beside the source. The source is
linked into it, since a compiler would take any card.h that lies beside a file before the project's.
"""

import atexit
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from blackjack.errors import HostError
from blackjack.game.callbacks import SIGNATURES
from blackjack.runs.inputs.commands import PACKAGE_PARENT
from blackjack.runs.inputs.textfile import without_mark
from blackjack.runs.settings import Build, Entrant
from blackjack.text import quoted
from blackjack.transport.compiler import c_compiler
from blackjack.transport.limits import MIB
from blackjack.transport.program import CannotStart, Failure, Program

_ADAPTERS = Path(PACKAGE_PARENT, "blackjack", "bots", "adapters")
_BINARY = "strategy"
# Unoptimised, a beginner's undefined behaviour does what it did in class. Hidden, a global named
# `malloc` or `optind` is not taken for the C library's.
_FLAGS = ("-std=gnu11", "-fgnu89-inline", "-O0", "-g", "-fno-common", "-fvisibility=hidden")
# What C89 allowed stays a warning. lenient.h has those that older compilers have no flag for.
_LENIENT = (
    "implicit-function-declaration", "implicit-int", "incompatible-pointer-types",
    "int-conversion", "return-type",
)  # fmt: skip
_EVERYDAY_BUILTINS = ("abs", "ceil", "exit", "exp", "floor", "free", "index", "log", "pow", "round")
# As GNU ld, lld and Apple's linker put it.
_UNDEFINED = re.compile(r'undefined (?:reference to .|symbol: )(\w+)|"_(\w+)", referenced from')


def entrant_for(file: str, folder: Path, env: dict[str, str], decks: int) -> Entrant:
    """One in C is still to be built. Raises CannotStart if the file or a compiler is missing."""
    folder = folder.absolute()
    source = _find(file, folder)
    if source.suffix.lower() == ".py":
        argv = (sys.executable, "-P", "-m", "blackjack.bots.adapters.adapter", str(source))
        search = os.pathsep.join(filter(None, [PACKAGE_PARENT, env.get("PYTHONPATH")]))
        # A fixed order of sets, so that a seed repeats a game.
        env = {"PYTHONHASHSEED": "0"} | env | {"PYTHONPATH": search}
        return Entrant(source.stem, Program(argv, str(folder), env), strategy=str(source))
    words = (
        *c_compiler("a strategy in C", env),
        *_FLAGS,
        "-Wreturn-type",  # a way through without a return gives the dealer any number, maybe legal
        *(f"-Wno-error={warning}" for warning in _LENIENT),
        *(f"-fno-builtin-{name}" for name in _builtins_not_called(source)),
        f"-DNdeck={decks}",
        *("-I.", "-iquote", str(source.parent), "-include", str(_ADAPTERS / "lenient.h")),
        *("-o", _BINARY, "-x", "c", re.sub(r"^(?=[-@])", "./", source.name)),
        *(str(_ADAPTERS / "adapter.c"), "-lm"),
    )
    unbuilt = Program((str(source),), str(folder), env, failure=Failure("it has not been built"))
    return Entrant(
        source.stem, unbuilt, build=Build(words, (f"./{_BINARY}",)), strategy=str(source)
    )


def in_workshop(entrant: Entrant, workshop: Path) -> Entrant:
    """A C strategy as an entrant with an ordinary build, in the folder `workshop`."""
    assert entrant.build and entrant.strategy
    source, program = Path(entrant.strategy), entrant.program
    workshop = workshop.resolve()
    headers = {path.name: path for path in source.parent.glob("*.h")}
    try:
        shutil.rmtree(workshop, ignore_errors=True)  # left by a run that was stopped
        workshop.mkdir(parents=True)
        for name, target in (
            headers | {"card.h": _ADAPTERS / "card.h", source.name: source}
        ).items():
            _bring_in(target, workshop / name)
    except OSError as error:
        raise HostError(f"cannot write in {workshop}: {error.strerror}") from None
    # With no word of the workshop in it, the same source gives the same program, as --reuse needs.
    words = (*entrant.build.words, f"-fdebug-prefix-map={workshop}={source.parent}")
    access = replace(program.access, own=(*program.access.own, str(workshop)))
    program = replace(program, argv=(str(workshop / _BINARY),), dir=str(workshop), access=access)
    return replace(entrant, program=program, build=replace(entrant.build, words=words))


def temporary_workshops() -> Path:
    """For a build that belongs to no run. It lasts as long as this process."""
    folder = tempfile.mkdtemp(prefix="bj-strategies-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def missing_callbacks(build_lines: Sequence[str]) -> str:
    """What to say, if these lines show that a callback is not defined."""
    undefined = {a or b for line in build_lines for a, b in _UNDEFINED.findall(line)}
    missing = [name for name in SIGNATURES if name in undefined]
    if not missing:
        return ""
    mends = " and ".join(f"`{SIGNATURES[name]}`" for name in missing)
    return f"it lacks {', '.join(missing)}. Define {mends}, without static"


def _find(file: str, folder: Path) -> Path:
    source = folder / file
    if os.path.isdir(source):
        raise CannotStart(f"{quoted(file, 200)} is a folder. Name the file inside it")
    if not os.path.isfile(source):
        where = "" if os.path.isabs(file) else f" in {quoted(str(folder), 200)}"
        raise CannotStart(f"there is no {quoted(file, 200)}{where}. `bj-lab new` writes a starter")
    if source.suffix.lower() not in (".c", ".py"):
        raise CannotStart(f"{quoted(file, 200)} is neither a .c nor a .py file, as a strategy is")
    try:
        str(source).encode()
    except UnicodeEncodeError:
        raise CannotStart(f"the path {quoted(str(source), 200)} is not UTF-8") from None
    return source


def _start_of(source: Path) -> bytes:
    """Nothing if it cannot be read. The compiler will say why."""
    with suppress(OSError):
        if source.is_file():
            with source.open("rb") as file:
                return file.read(MIB)
    return b""


def _bring_in(source: Path, place: Path) -> None:
    """A link, or a copy in UTF-8 of what a compiler could not read."""
    # A link may lead to what a confined build must not see.
    start = b"" if source.is_symlink() else _start_of(source)
    if len(start) < MIB and (plain := without_mark(start)) != start:
        place.write_bytes(plain)
    else:
        place.symlink_to(source)


def _builtins_not_called(source: Path) -> list[str]:
    """clang refuses `int round;` unless it forgets `round()`, which others call undeclared."""
    text = without_mark(_start_of(source)).decode("latin-1")
    called = set(re.findall(r"\b(\w+)\s*\(", text))
    return [name for name in _EVERYDAY_BUILTINS if name in text and name not in called]
