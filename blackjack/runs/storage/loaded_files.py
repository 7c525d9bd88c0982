"""The files that a player may load as it plays, though its command does not name them."""

import os
import re
from collections.abc import Iterable, Iterator

from blackjack.runs.inputs.textfile import without_mark
from blackjack.transport.program import Program

CODE_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".class", ".sh", ".rb", ".pl", ".php", ".lua")
_LOADING_LINE = re.compile(rb"""(?m)^.*(?:\b(?:import|require\w*|source|exec)\b|from\s*['"]).*$""")
_NAME = re.compile(rb"[\w$\x80-\xff][\w$\x80-\xff-]{0,100}")
_MOST_READ = 1 << 20


def loaded_files(program: Program, named: Iterable[str]) -> set[str]:
    """Confined, a player writes none of what it reads, so all of that counts.

    Unconfined, its folder may hold its logs and its rivals, so only the code that it loads does.
    """
    if program.limits.confine:
        shared = filter(os.path.isfile, program.limits.read)
        return {*shared, *(file for own in program.access.own for file in files_below(own))}
    found: set[str] = set()
    unread = list(named)
    while unread:
        new = set(_loaded_by(unread.pop(), program.dir)) - found
        found |= new
        unread += new
    return found


def _loaded_by(file: str, folder: str) -> Iterator[str]:
    """The modules, packages and programs that lie beside it or in `folder`, and that it names."""
    for name in _names_in(file):
        for root in {os.path.dirname(file), folder}:
            stem = os.path.join(root, name)
            yield from filter(os.path.isfile, (stem + suffix for suffix in CODE_SUFFIXES))
            if os.path.isdir(stem):
                yield from (path for path in files_below(stem) if path.endswith(CODE_SUFFIXES))
            elif os.access(stem, os.X_OK):
                yield stem


def _names_in(file: str) -> set[str]:
    if not os.path.isfile(file):  # a pipe would block
        return set()
    try:
        with open(file, "rb") as source:
            start = source.read(2)
            if start != b"#!" and not file.lower().endswith(CODE_SUFFIXES):
                return set()
            text = start + source.read(_MOST_READ)
    except OSError:
        return set()
    if not file.endswith(".class"):
        text = b"\n".join(_LOADING_LINE.findall(without_mark(text)))
    return {os.fsdecode(name) for name in _NAME.findall(text)}


def files_below(top: str) -> Iterator[str]:
    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        paths = (os.path.join(folder, name) for name in files if name[0] != ".")
        yield from (path for path in paths if not os.path.islink(path))
