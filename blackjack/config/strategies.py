"""Turns a lab strategy, a C or Python file of callbacks, into an entrant that an adapter runs."""

import os
import re
import sys
from pathlib import Path

from blackjack.config.commands import NOT_BUILT, PACKAGE_PARENT, require_utf8
from blackjack.config.settings import Build, Entrant
from blackjack.config.text_file import read_source
from blackjack.process.executable import c_compiler
from blackjack.process.program import CannotStart, Program
from blackjack.text import quoted

ADAPTERS = Path(PACKAGE_PARENT, "blackjack", "bots", "adapters")
BINARY = "strategy"

_FLAGS = ("-std=gnu11", "-fgnu89-inline", "-O0", "-g", "-fno-common", "-fvisibility=hidden")
# New compilers make errors of these warnings, and would refuse old-style C.
_LENIENT = (
    "implicit-function-declaration", "implicit-int", "incompatible-pointer-types",
    "int-conversion", "return-type",
)  # fmt: skip
_EVERYDAY_BUILTINS = ("abs", "ceil", "exit", "exp", "floor", "free", "index", "log", "pow", "round")


def strategy_entrant(file: str, folder: Path, env: dict[str, str], decks: int) -> Entrant:
    """Return a strategy's entrant, with a `build` if it is in C. Raises CannotStart."""
    folder = folder.absolute()
    source = _find(file, folder)
    if source.suffix.lower() == ".py":
        argv = (sys.executable, "-P", "-m", "blackjack.bots.adapters.adapter", str(source))
        search = os.pathsep.join(filter(None, [PACKAGE_PARENT, env.get("PYTHONPATH")]))
        # Sets must iterate in a fixed order, so that a seed repeats a game.
        env = {"PYTHONHASHSEED": "0"} | env | {"PYTHONPATH": search}
        return Entrant(source.stem, Program(argv, str(folder), env), strategy=str(source))
    words = (
        *c_compiler("a strategy in C", env),
        *_FLAGS,
        "-Wreturn-type",  # a missing return gives the dealer an arbitrary number, maybe a legal one
        *(f"-Wno-error={warning}" for warning in _LENIENT),
        *(f"-fno-builtin-{name}" for name in _builtins_not_called(source)),
        f"-DNdeck={decks}",
        *("-I.", "-iquote", str(source.parent), "-include", str(ADAPTERS / "lenient.h")),
        *("-o", BINARY, "-x", "c", re.sub(r"^(?=[-@])", "./", source.name)),
        *(str(ADAPTERS / "adapter.c"), "-lm"),
    )
    unbuilt = Program((str(source),), str(folder), env, failure=NOT_BUILT)
    return Entrant(source.stem, unbuilt, build=Build(words, (f"./{BINARY}",)), strategy=str(source))


def _find(file: str, folder: Path) -> Path:
    source = folder / file
    if os.path.isdir(source):
        raise CannotStart(f"{quoted(file, 200)} is a folder. Name the file inside it")
    if not os.path.isfile(source):
        where = "" if os.path.isabs(file) else f" in {quoted(str(folder), 200)}"
        raise CannotStart(f"there is no {quoted(file, 200)}{where}. `bj-lab new` writes a starter")
    if source.suffix.lower() not in (".c", ".py"):
        raise CannotStart(f"{quoted(file, 200)} is not a strategy. Name a .c or a .py file")
    require_utf8(source)
    return source


def _builtins_not_called(source: Path) -> list[str]:
    """List the builtins whose names may be variables here, since clang refuses `int round;`."""
    text = read_source(source).decode("latin-1")
    called = set(re.findall(r"\b(\w+)\s*\(", text))
    return [name for name in _EVERYDAY_BUILTINS if name in text and name not in called]
