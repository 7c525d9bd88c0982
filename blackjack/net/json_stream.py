"""Cuts a stream of bytes into JSON values, in bounded memory and without I/O."""

import re
from typing import Any, Final

import msgspec

MAX_MESSAGE = 64 * 1024
"""The most bytes in one value, including the white space before it."""

MAX_DEPTH = 16

INCOMPLETE: Final = object()

_SPACE = b" \t\r\n"
_CLOSERS = {ord("["): ord("]"), ord("{"): ord("}")}
_QUOTE, _BACKSLASH = b'"\\'
_WORD = re.compile(rb"[ \t\r\n]*([^ \t\r\n]*)")
_MARK_IN_STRING = re.compile(rb'["\\\x00-\x1f]')
_MARK_OUTSIDE = re.compile(rb"[^ \t\r\n,:0-9.+\-Eaeflnrstu]")  # the letters of true, false, null
_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode


class BadMessage(Exception):
    """An unreadable message. The text follows "it sent", as in `a message that is not JSON`."""


def encode(value: object) -> bytes:
    return _encode(value) + b"\n"


class JsonStream:
    """A buffer of JSON values, which may come in pieces, span lines or lack their newline.

    Each byte is scanned once. Nothing marks the end of a bare number or word, so it is taken as
    far as it has arrived. That is safe, since no valid message is a bare number or word.
    """

    def __init__(self) -> None:
        self.unread = bytearray()
        self.taken = b""  # the text of the latest value, or of what was refused
        self._scanned = 0
        self._closers: list[int] = []  # the closing brackets and quote that are still expected

    def feed(self, data: bytes) -> None:
        self.unread += data

    @property
    def is_blank(self) -> bool:
        return not self.unread.strip(_SPACE)

    def discard(self) -> None:
        self._cut(len(self.unread))

    def take(self) -> Any:
        """Return the next value, or INCOMPLETE. On bad input, empty the buffer and raise."""
        try:
            end = self._find_end()
            if (end or len(self.unread)) > MAX_MESSAGE:
                raise BadMessage(f"a message of more than {MAX_MESSAGE:,} bytes")
            if not end:
                return INCOMPLETE
            value = _parse(self.unread[:end])
        except BadMessage:
            self.discard()
            raise
        self._cut(end)
        return value

    def _cut(self, end: int) -> None:
        self.taken = bytes(self.unread[:end].strip(_SPACE))
        del self.unread[:end]
        self._scanned = 0
        self._closers.clear()

    def _find_end(self) -> int:
        """Return where the first value ends, or 0 if it is incomplete."""
        text, closers, at = self.unread, self._closers, self._scanned
        if not closers:
            word = _WORD.match(text, at)
            assert word is not None
            if word[1] and word[1][0] not in b'"[{':
                return word.end()
        while True:
            in_string = bool(closers) and closers[-1] == _QUOTE
            mark = (_MARK_IN_STRING if in_string else _MARK_OUTSIDE).search(text, at)
            if mark is None:
                self._scanned = max(at, len(text))
                return 0
            at = mark.end()
            byte = text[at - 1]
            if closers and byte == closers[-1]:
                closers.pop()
                if not closers:
                    return at
            elif in_string and byte == _BACKSLASH:
                at += 1
            elif byte == _QUOTE:
                closers.append(_QUOTE)
            elif byte not in _CLOSERS:
                raise BadMessage("a message that is not JSON")
            elif len(closers) == MAX_DEPTH:
                raise BadMessage(f"a message nested more than {MAX_DEPTH} deep")
            else:
                closers.append(_CLOSERS[byte])


def _parse(text: bytearray) -> Any:
    try:
        return _decode(text.decode())
    except UnicodeDecodeError:
        raise BadMessage("a message that is not UTF-8") from None
    except msgspec.ValidationError:
        raise BadMessage("a number too large to read") from None
    except msgspec.DecodeError:
        raise BadMessage("a message that is not JSON") from None
