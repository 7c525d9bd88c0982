"""Chooses which of a student's programs is the dealer."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from blackjack.classroom.intake.candidates import DEALER, Candidate, candidates
from blackjack.classroom.intake.source_code import (
    GENERIC_NAMES,
    MAKEFILE,
    files_in,
    is_dealer,
    is_old_version,
    is_test,
    read_sample,
    words_in,
)
from blackjack.text import quoted

_PLAIN_NAME = re.compile(r"(my)?(bj|blackjack)?dealer(main|final|new|old|v|\d)*")


class SeveralDealers(Exception):
    """Two programs are equally likely to be the dealer. The text is a guess that names them."""


def choose_dealer(top: Path, player: Candidate | None) -> Candidate | None:
    """Return the most likely dealer, or None if there is none. Raises SeveralDealers."""
    if player and "strategy" in player.keys:  # a dealer beside it is the lab's own
        return None
    possible = [each for each in candidates(top, DEALER) if _may_be_dealer(top, each, player)]
    if not possible:
        return None

    def name(program: Candidate) -> str:
        return quoted(str(program.entry.relative_to(top)), 100)

    best, *others = sorted(possible, key=partial(_rank, top))
    others = [each for each in others if each.source != best.source]
    if others and _rank(top, others[0]) == _rank(top, best):
        raise SeveralDealers(
            f"chose no dealer, because it could be {name(best)} or {name(others[0])}"
        )
    guesses = []
    if rival := next((each for each in others if _is_rival(top, each, best)), None):
        guesses.append(f"chose {name(best)} as the dealer, and not {name(rival)}")
    elif not is_named_dealer(top, best):
        guesses.append(f"chose {name(best)} as the dealer, because it starts programs on pipes")
    elif _is_old(top, best):
        guesses.append(f"chose {name(best)} as the dealer, though it is named like an old version")
    makefiles = [file for file in files_in(top) if MAKEFILE.fullmatch(file.name)]
    if best.is_c and not best.uses_make and any(f.parent in best.entry.parents for f in makefiles):
        guesses.append("found no dealer in the Makefile, and built one without the Makefile")
    return replace(best, guesses=guesses + best.guesses)


def is_named_dealer(top: Path, program: Candidate) -> bool:
    """Return whether the program, its source or a folder of it is named like a dealer."""
    names = [*program.entry.relative_to(top).parts, program.source.name]
    return any(map(is_dealer, names)) and not _is_named_player(program)


def is_clearly_a_dealer(top: Path, program: Candidate) -> bool:
    """Return whether both its name and its code say that the program is not a player."""
    if program.deals:
        return is_named_dealer(top, program)
    is_assigned = program.source.stem.lower() == DEALER.program and program.source.is_file()
    return is_assigned and "STAND" not in read_sample(program.source)


def _is_named_player(program: Candidate) -> bool:
    return any("player" in path.stem.lower() for path in (program.entry, program.source))


def _may_be_dealer(top: Path, program: Candidate, player: Candidate | None) -> bool:
    if any(map(is_test, program.entry.relative_to(top).parts)):
        return False
    if _is_named_player(program) and not is_dealer(program.entry.name):
        return False
    is_the_player = player is not None and program.source == player.source
    if player and program.uses_make and program.entry == player.entry and not is_the_player:
        return False  # the player's build would overwrite it
    if program.deals:
        return not program.is_incomplete or is_named_dealer(top, program)
    # What is left is half-written, or else a module or a player that has the word in its name.
    if is_the_player or program.is_imported:
        return False
    if program.is_incomplete:
        return _stem(top, program) == DEALER.program
    return bool(_PLAIN_NAME.fullmatch(_stem(top, program)))


def _stem(top: Path, program: Candidate) -> str:
    """Return the words of a program's name, joined. For `dealer/main.c`, it is the folder's."""
    path = program.entry.relative_to(top)
    names = [path.stem, program.source.stem]
    names += reversed(path.parent.parts) if path.stem.lower() in GENERIC_NAMES else ()
    return "".join(words_in(next(filter(is_dealer, names), path.stem)))


def _is_old(top: Path, program: Candidate) -> bool:
    return is_old_version(program.entry.relative_to(top))


def _rank(top: Path, program: Candidate) -> tuple[int, ...]:
    """Rank a program, lowest for the most likely. A student's Makefile beats our own build."""
    stem = _stem(top, program)
    return (
        program.is_incomplete,
        _is_old(top, program),
        not is_named_dealer(top, program),
        not program.uses_make,
        program.is_script,  # beside source code, it only starts that code
        not program.deals,
        stem != DEALER.program,
        program.is_imported,
        stem != "dealer",
        not _PLAIN_NAME.fullmatch(stem),
        len(program.entry.parts),
    )


def _is_rival(top: Path, other: Candidate, best: Candidate) -> bool:
    """Return whether the student may have meant `other` to be graded instead of `best`."""
    if other.is_incomplete or other.is_imported or _is_old(top, other):
        return False
    if best.uses_make and best.source == best.entry:  # `other` may be what it is made from
        return other.uses_make
    if other.is_script and not other.deals:
        return False
    is_settled = best.deals and is_named_dealer(top, best)
    return is_named_dealer(top, other) or not is_settled
