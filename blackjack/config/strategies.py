"""TODO"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from blackjack.config.commands import PACKAGE_PARENT
from blackjack.config.settings import Build, Entrant
from blackjack.config.text_file import without_mark
from blackjack.process.executable import c_compiler
from blackjack.process.limits import MIB
from blackjack.process.program import CannotStart, Failure, Program
from blackjack.text import quoted

ADAPTERS = Path(PACKAGE_PARENT, "blackjack", "bots", "adapters")

BINARY = "strategy"

_FLAGS = ("-std=gnu11", "-fgnu89-inline", "-O0", "-g", "-fno-common", "-fvisibility=hidden")

_LENIENT = (
    "implicit-function-declaration", "implicit-int", "incompatible-pointer-types",
    "int-conversion", "return-type",
)  # fmt: skip

_EVERYDAY_BUILTINS = ("abs", "ceil", "exit", "exp", "floor", "free", "index", "log", "pow", "round")


def strategy_entrant(file: str, folder: Path, env: dict[str, str], decks: int) -> Entrant:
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
        *("-I.", "-iquote", str(source.parent), "-include", str(ADAPTERS / "lenient.h")),
        *("-o", BINARY, "-x", "c", re.sub(r"^(?=[-@])", "./", source.name)),
        *(str(ADAPTERS / "adapter.c"), "-lm"),
    )
    unbuilt = Program((str(source),), str(folder), env, failure=Failure("it has not been built"))
    return Entrant(source.stem, unbuilt, build=Build(words, (f"./{BINARY}",)), strategy=str(source))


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


def start_of(source: Path) -> bytes:
    """Nothing if it cannot be read. The compiler will say why."""
    with suppress(OSError):
        if source.is_file():
            with source.open("rb") as file:
                return file.read(MIB)
    return b""


def _builtins_not_called(source: Path) -> list[str]:
    """clang refuses `int round;` unless it forgets `round()`, which others call undeclared."""
    text = without_mark(start_of(source)).decode("latin-1")
    called = set(re.findall(r"\b(\w+)\s*\(", text))
    return [name for name in _EVERYDAY_BUILTINS if name in text and name not in called]
