"""Finds and builds the strategy files that a command line names, and writes starter files."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from blackjack.builds.build import build_entrants, temporary_folder
from blackjack.config.game_keys import GameKeys
from blackjack.config.players_file import settings_from
from blackjack.config.settings import Entrant, Settings
from blackjack.config.text_file import read_source
from blackjack.errors import InputError
from blackjack.lab import USUAL_RULES
from blackjack.text import did_you_mean, quoted

SHIPPED = Path(__file__).with_name("strategies")
EXAMPLES = ("plain", "chart", "hilo")

_STARTER_NAMES = {"c": "player4.c", "py": "strategy.py", "python": "strategy.py"}


def lab_settings(
    files: Sequence[str],
    kind: str,
    *,
    seed: str | None = None,
    game: GameKeys | None = None,
) -> Settings:
    """Return settings for these strategies, by default under lab rules. One may be an example."""
    document = {"game": {"rules": USUAL_RULES}, "player": [_player(file) for file in files]}
    return settings_from(document, kind, None, Path(), seed=seed, game=game)


def _player(file: str) -> dict[str, str]:
    """Take `player4` to mean player4.c, even beside a program that was built from it."""
    if not Path(file).suffix and os.path.isfile(f"{file}.c"):
        return {"strategy": f"{file}.c"}
    return {"strategy": str(SHIPPED / f"{file}.c") if file in EXAMPLES else file}


def build_strategy(entrant: Entrant) -> tuple[Entrant, str]:
    """Return the built entrant and its compiler's warnings. Raise InputError if the build fails."""
    if not entrant.build:
        return entrant, ""
    logs = temporary_folder()
    (entrant,) = build_entrants([entrant], logs)
    (log,) = logs.glob("*.log")
    _command, *output, _ending = log.read_text(encoding="utf-8").splitlines()
    if failure := entrant.program.failure:
        path = Path(entrant.strategy or "")
        file = quoted(path.name, 200)
        if not failure.output:
            raise InputError(f"{file} could not be built: {failure.reason}")
        if failure.exit_status is None:  # the compiler was stopped, and its output does not say why
            output.append(failure.reason)
        raise InputError("\n".join([f"{file} does not compile:", *output, *_hints(path)]))
    return entrant, "\n".join(output)


def _hints(source: Path) -> Iterator[str]:
    """Yield the likely reasons, beyond the compiler's own, why this file does not compile."""
    text = read_source(source)
    if b"struct CARD" in text and not re.search(rb'include\s*("|<card\.h)', text):
        yield 'The file does not have `#include "card.h"`. Add that line at its top'
    if b"play4_" not in text and re.search(rb"\bmain\s*\(", text):
        yield "It has a main(), so it seems to be a player. Compile it, and use `bj-tourney bench`"


def write_starter(target: str | None, example: str) -> Path:
    """Copy an example to the file `target`. `c` or `python` means that language's usual name."""
    if example not in EXAMPLES:
        suggestion = did_you_mean(example, EXAMPLES)
        raise InputError(f"--example must be one of {', '.join(EXAMPLES)}.{suggestion}")
    path = Path(_STARTER_NAMES.get((target or "c").lower(), target or ""))
    if path.suffix not in (".c", ".py"):
        raise InputError(f"{quoted(str(path), 200)} is not a .c or .py file. Try player4.c")
    source = SHIPPED / f"{example}{path.suffix}"
    if not source.exists():
        raise InputError(f"the example {example} exists only in C. Name a .c file")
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
