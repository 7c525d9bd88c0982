"""Strategies as they are named on a command line: found, built, and copied as starters."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from blackjack.builds import workshop
from blackjack.builds.build import build_entrants
from blackjack.config.players_file import settings_from
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import InputError
from blackjack.process.limits import MIB
from blackjack.text import did_you_mean, quoted

SHIPPED = Path(__file__).with_name("strategies")
EXAMPLES = ("plain", "chart", "hilo")

_STARTER_NAMES = {"c": "player4.c", "py": "strategy.py", "python": "strategy.py"}


def lab_settings(
    files: Sequence[str], kind: str, *, seed: str | None = None, rounds: int | None = None
) -> Settings:
    """Lab rules for these strategies. An example may be named in place of a file."""
    document = {"game": {"rules": "lab"}, "player": [_player(file) for file in files]}
    return settings_from(document, kind, None, Path(), seed=seed, rounds=rounds)


def _player(file: str) -> dict[str, str]:
    is_example = file in EXAMPLES and not os.path.isfile(f"{file}.c")
    return {"strategy": str(SHIPPED / f"{file}.c") if is_example else _with_suffix(file)}


def _with_suffix(file: str) -> str:
    """`player4` means player4.c, even beside a program that was built from it."""
    return f"{file}.c" if not Path(file).suffix and os.path.isfile(f"{file}.c") else file


def built(entrant: Entrant) -> tuple[Entrant, str]:
    """The entrant, ready to play, and its compiler's warnings. Raises InputError at an error."""
    if not entrant.build:
        return entrant, ""
    logs = workshop.temporary_workshops()
    (entrant,) = build_entrants([entrant], logs)
    (log,) = logs.glob("*.log")
    _command, *said, _ending = log.read_text(encoding="utf-8").splitlines()
    if failure := entrant.program.failure:
        path = Path(entrant.strategy or "")
        file = quoted(path.name, 200)
        if not failure.output:
            raise InputError(f"{file} could not be built: {failure.reason}")
        if failure.exit_status is None:  # its own words are not the whole story
            said.append(failure.reason)
        if _lacks_card_h(path):
            said.append('It lacks `#include "card.h"`. Add that line at its top')
        raise InputError("\n".join([f"{file} does not compile:", *said]))
    return entrant, "\n".join(said)


def _lacks_card_h(source: Path) -> bool:
    """A header of its own may include it."""
    with suppress(OSError), source.open("rb") as file:
        text = file.read(MIB)
        return b"struct CARD" in text and not re.search(rb'include\s*("|<card\.h)', text)
    return False


def write_starter(target: str | None, example: str) -> Path:
    """`target` is a file's name, or `c` or `python` for the usual name in that language."""
    if example not in EXAMPLES:
        mend = did_you_mean(example, EXAMPLES)
        raise InputError(f"--example must be one of {', '.join(EXAMPLES)}.{mend}")
    path = Path(_STARTER_NAMES.get((target or "c").lower(), target or ""))
    if path.suffix not in (".c", ".py"):
        raise InputError(f"name a .c or a .py file, as player4.c, and not {quoted(str(path), 200)}")
    source = SHIPPED / f"{example}{path.suffix}"
    if not source.exists():
        raise InputError(f"the example {example} is in C. Name a .c file")
    try:
        with path.open("xb") as file:
            file.write(source.read_bytes())
    except FileExistsError:
        raise InputError(
            f"{path} exists already, so nothing was written. Name another: bj-lab new FILE"
        ) from None
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return path
