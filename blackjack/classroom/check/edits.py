"""Changes to the lines of the prompted protocol: those of a later release, and control games."""

import re
from collections.abc import Callable
from typing import TypeAlias

Edit: TypeAlias = Callable[[bytes], bytes]
"""Takes one line with its newline, and returns the lines to send in its place."""

NEWS = ("rules", "shuffle", "seen", "result")
"""The first words of the lines that are no questions."""


def unchanged(line: bytes) -> bytes:
    return line


def with_new_lines(line: bytes) -> bytes:
    """Add lines that no release has yet: one with several words, and one with a single word."""
    return line + {"shuffle": b"table 3 is open\n", "seen": b"pause\n"}.get(_kind(line), b"")


def with_extra_words(line: bytes) -> bytes:
    """Add words to the line. The rules line gets a key instead, because it must stay JSON."""
    if _kind(line) == "rules":
        return line.removesuffix(b"}\n") + b', "extra": "words"}\n'
    return line.removesuffix(b"\n") + b" extra words\n"


def without(*kinds: str) -> Edit:
    return lambda line: b"" if _kind(line) in kinds else line


def with_short_rules(line: bytes) -> bytes:
    """Keep only min_bet, in which a careless search also finds the word `bet`."""
    return re.sub(rb'^rules .*("min_bet": \d+).*', rb"rules {\1}", line)


def with_one_result(line: bytes) -> bytes:
    """Keep only the first hand's word in a result line."""
    return re.sub(rb",\w+", b"", line) if _kind(line) == "result" else line


def _kind(line: bytes) -> str:
    return line.split()[0].decode()
