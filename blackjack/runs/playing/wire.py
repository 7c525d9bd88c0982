"""What a worker tells the main process, one JSON value a line. It is sent `Job`s the same way."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, TypeAlias

import msgspec
from msgspec import Struct

from blackjack.runs.jobs import Record
from blackjack.runs.views import TableView

_LONGEST_LINE = 1 << 30  # a record grows with the rounds


class Finished(Struct, tag=True):
    record: Record


class Failed(Struct, tag=True):
    """The host or the engine failed in this match."""

    match: int
    reason: str


class Glance(Struct, tag=True):
    tables: list[TableView]


class Overloaded(Struct, tag=True):
    pass


Report: TypeAlias = Finished | Failed | Glance | Overloaded


class Wire:
    """One end. When the other is gone, sending does nothing and `messages` ends."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def over(cls, end: socket.socket) -> "Wire":
        return cls(*await asyncio.open_unix_connection(sock=end, limit=_LONGEST_LINE))

    @property
    def is_backed_up(self) -> bool:
        return self._writer.transport.get_write_buffer_size() > 0

    def send(self, message: Struct) -> None:
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(message) + b"\n")

    async def messages(self, kinds: Any) -> AsyncIterator[Any]:
        decoder = msgspec.json.Decoder(kinds)
        with suppress(ConnectionError):
            while (line := await self._reader.readline()).endswith(b"\n"):
                yield decoder.decode(line)

    def close(self) -> None:
        self._writer.transport.abort()
