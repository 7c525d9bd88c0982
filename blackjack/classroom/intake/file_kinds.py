"""Tells from a file's name what it is."""

import re
from pathlib import Path, PurePath

from blackjack.classroom.intake.members import ARCHIVE

C, CPP, HEADERS = (".c",), (".cc", ".cpp", ".cxx"), (".h", ".hpp", ".hh")
JAVASCRIPT = (".js", ".mjs", ".cjs")
MAKEFILE = re.compile(r"(?i)(gnu)?makefile(\.txt)?")

_PACKAGES = ("node_modules", "site-packages")
_OTHER_ARCHIVE = re.compile(r"(?i)\.(rar|7z)$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_TEST = re.compile(r"(unit|py|conf|my|run|(bj)?player)?test(s|er|ing)?((bj)?player)?")


def is_source(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*C, *CPP, *JAVASCRIPT, ".py", ".java")


def is_code(name: str) -> bool:
    """Tell whether the file is source code, a header or a Makefile."""
    return is_source(name) or name.lower().endswith(HEADERS) or bool(MAKEFILE.fullmatch(name))


def is_handed_in(name: str) -> bool:
    """Tell whether the file could be a whole submission."""
    return bool(is_source(name) or ARCHIVE.search(name) or _OTHER_ARCHIVE.search(name))


def words_in(name: str) -> list[str]:
    """Split `myBot_v2` into my, bot, v and 2."""
    return [word.lower() for word in _WORD.findall(name)]


def is_support(name: str) -> bool:
    """Tell whether a file or folder is named as a dealer, a test or packaging, and so no player."""
    stem = PurePath(name).stem.lower()
    words = words_in(PurePath(name).stem)
    is_dealer = "player" not in stem and any(re.search(r"^dealer|dealer$", word) for word in words)
    return is_dealer or stem in ("setup", "__init__") or any(map(_TEST.fullmatch, words))


def files_in(folder: Path) -> list[Path]:
    """List the files below `folder`, but for hidden ones and other people's packages."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(p[0] == "." or p in _PACKAGES for p in path.relative_to(folder).parts)
    )
