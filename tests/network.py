"""A client with a plain socket, which shares no code with the product and can misbehave."""

import asyncio
import json
import socket
import struct
from contextlib import suppress

LOOPBACK = "127.0.0.1"


class Client:
    """`heard` holds every request, as its name and its content."""

    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer
        self.heard = []

    @classmethod
    async def connect(cls, port):
        return cls(*await asyncio.open_connection(LOOPBACK, port))

    async def hear(self):
        """The next request; None once the server has closed."""
        with suppress(ConnectionError):
            if line := await self._reader.readline():
                request = json.loads(line)
                self.heard.append(
                    (request, None) if isinstance(request, str) else request.popitem()
                )
                return self.heard[-1]
        self.close()
        return None

    def send(self, reply):
        """Bytes go as they are."""
        self._writer.write(
            reply if isinstance(reply, bytes) else json.dumps(reply).encode() + b"\n"
        )

    async def flood(self, data, most):
        """Whether `most` bytes got through."""
        with suppress(ConnectionError):
            for _ in range(most // len(data)):
                self._writer.write(data)
                await self._writer.drain()
                await asyncio.sleep(0)
            return True
        self.close()
        return False

    @property
    def is_closed(self):
        return self._writer.is_closing()

    def close(self):
        self._writer.close()

    def reset(self):
        raw = self._writer.get_extra_info("socket")
        raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self._writer.transport.abort()

    async def play(self, honest, **instead):
        """Answer until the server closes.

        `take_turn=...` replaces the replies to that request: with a value, or with a function of
        this client that does what it likes.
        """
        while request := await self.hear():
            reply = await honest(*request)
            reply = instead.get(request[0].replace("-", "_"), reply)
            if callable(reply):
                reply(self)
            else:
                self.send(reply)
        return self

    def all_of(self, name):
        return [content for request, content in self.heard if request == name]


def stay_silent(client):
    pass
