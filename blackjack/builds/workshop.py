"""Turns an entrant's `strategy`, a file of four callbacks in C or Python, into a program.

C is compiled in a workshop of its own, so that nothing is written beside the source. The source is
linked into it, since a compiler would take any card.h that lies beside a file before the project's.
"""

import atexit
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from blackjack.config.settings import Entrant
from blackjack.config.strategies import ADAPTERS, BINARY, start_of
from blackjack.config.text_file import without_mark
from blackjack.errors import HostError
from blackjack.game.callbacks import SIGNATURES
from blackjack.process.limits import MIB

# Unoptimised, a beginner's undefined behaviour does what it did in class. Hidden, a global named
# `malloc` or `optind` is not taken for the C library's.
# What C89 allowed stays a warning. lenient.h has those that older compilers have no flag for.
# As GNU ld, lld and Apple's linker put it.
_UNDEFINED = re.compile(r'undefined (?:reference to .|symbol: )(\w+)|"_(\w+)", referenced from')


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
            headers | {"card.h": ADAPTERS / "card.h", source.name: source}
        ).items():
            _bring_in(target, workshop / name)
    except OSError as error:
        raise HostError(f"cannot write in {workshop}: {error.strerror}") from None
    # With no word of the workshop in it, the same source gives the same program, as --reuse needs.
    words = (*entrant.build.words, f"-fdebug-prefix-map={workshop}={source.parent}")
    access = replace(program.access, own=(*program.access.own, str(workshop)))
    program = replace(program, argv=(str(workshop / BINARY),), dir=str(workshop), access=access)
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


def _bring_in(source: Path, place: Path) -> None:
    """A link, or a copy in UTF-8 of what a compiler could not read."""
    # A link may lead to what a confined build must not see.
    start = b"" if source.is_symlink() else start_of(source)
    if len(start) < MIB and (plain := without_mark(start)) != start:
        place.write_bytes(plain)
    else:
        place.symlink_to(source)
