"""Reads from C sources, without compiling them, which of them a program needs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"""^[ \t]*#(?:\\\n|.)*|"(?:\\.|[^"\n])*"?|'(?:\\.|[^'\n])*'?|\w+|\S""", re.M)
_PROTOTYPE = re.compile(r"^(?!return)\w[\w \t*]*\([^(){};]*\)\s*;", re.M)
_LIKE_A_DEFINITION = re.compile(
    r"\b(?!if\b|while\b|switch\b)(\w+)\s*\([^(){};]*\)\s*\{|^\w[\w \t*]*\b(\w+) ?[\[=;]", re.M
)
_FUNCTION = ["(", "{"]


class _Unit(NamedTuple):
    """`exports` are the names that it defines for other files, and `wants` all its other words."""

    exports: set[str]
    wants: set[str]


def leftovers(
    main: str, others: Sequence[str], texts: Mapping[str, str], included: Sequence[str]
) -> list[str]:
    """Those of `others` that define nothing which `main` lacks, such as a draft or an old copy.

    `texts` have no comments, and `included` are the headers'. A file that cannot be followed stays.
    """
    units = {name: _unit(texts[name]) for name in (main, *others)}
    # A header that the dealer shares declares its functions too, and that alone needs no file.
    wanted = {word for text in included for word in _WORD.findall(_PROTOTYPE.sub("", text))}
    defined: set[str] = set()
    rest = sorted(others, key=len)  # cards.c before cards_old.c
    taking = [main, *(name for name in rest if not units[name].exports)]
    while taking:
        for name in taking:
            wanted |= units[name].wants
            defined |= units[name].exports
        rest, lacking = [name for name in rest if name not in taking], wanted - defined
        taking = [name for name in rest if units[name].exports & lacking][:1]
    return sorted(rest)


def _unit(text: str) -> _Unit:
    exports: set[str] = set()
    words = set(_WORD.findall(text))
    own: set[str] = set()
    for tokens in _declarations(text):
        if tokens[0] == "{" or tokens[1:] == _FUNCTION:  # an old-style definition, or a macro's
            return _Unit(set(), words)
        is_definition = "extern" not in tokens or "=" in tokens or tokens[-2:] == _FUNCTION
        if is_definition and "typedef" not in tokens:
            (own if "static" in tokens else exports).update(_names(tokens))
    if text.count("{") != text.count("}"):  # half-written, or with #if around a brace
        return _Unit(exports | {a or b for a, b in _LIKE_A_DEFINITION.findall(text)}, words)
    return _Unit(exports, words - own - exports)


def _names(tokens: Sequence[str]) -> Iterator[str]:
    if tokens[-2:] == _FUNCTION:
        yield from tokens[-3:-2]
        return
    in_value = False
    for token, after in pairwise(tokens):
        in_value = token == "=" or (in_value and token != ",")
        if not in_value and token.isidentifier() and after in ("=", "[", ",", ";"):
            yield token


def _declarations(text: str) -> Iterator[list[str]]:
    """The tokens of each at file scope. Of anything in brackets only the opening one is left."""
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(text):
        if token in (")", "]", "}"):
            depth -= 1
        elif not depth and not token.lstrip().startswith("#"):
            tokens.append(token)
        depth += token in ("(", "[", "{")
        if not depth and (token == ";" or tokens[-2:] == _FUNCTION):
            yield tokens
            tokens = []
    if tokens:
        yield tokens
