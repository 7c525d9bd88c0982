"""Stores a list of numbers as zlib-compressed JSON, in pieces, since a game may have millions."""

import zlib
from collections.abc import Iterator

import msgspec

_PIECE = 1 << 14  # bytes


class Packer:
    """Packs a list that comes in parts. The result unpacks as if the list had come whole."""

    def __init__(self) -> None:
        self._compressor = zlib.compressobj(1)
        self._packed = bytearray(self._compressor.compress(b"["))
        self._separator = b""

    def add(self, numbers: list[int]) -> None:
        if numbers:
            text = self._separator + msgspec.json.encode(numbers)[1:-1]
            self._packed += self._compressor.compress(text)
            self._separator = b","

    def finish(self) -> bytes:
        return b"".join([self._packed, self._compressor.compress(b"]"), self._compressor.flush()])


def unpack_numbers(packed: bytes) -> Iterator[int]:
    """Yield the numbers in order. Raises ValueError at any damage, at the latest after the last."""
    text = b""  # an open bracket, and what is not yet read
    for piece in decompressed(packed):
        whole, comma, rest = (text + piece).rpartition(b",")
        if comma:
            yield from msgspec.json.decode(whole + b"]", type=list[int])
        text = b"[" + rest if comma else rest
    yield from msgspec.json.decode(text, type=list[int])


def decompressed(packed: bytes) -> Iterator[bytes]:
    """Yield the text in small pieces. Raises ValueError at the end if zlib's checksum differs."""
    decompressor = zlib.decompressobj()
    try:
        for start in range(0, len(packed), _PIECE):
            waiting = packed[start : start + _PIECE]
            while waiting and not decompressor.eof:
                yield decompressor.decompress(waiting, _PIECE)
                waiting = decompressor.unconsumed_tail
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not decompressor.eof:
        raise ValueError("the packed numbers are cut short")
