"""A client with a plain socket, which shares no code with the product and can misbehave."""

import asyncio
import json
import socket
import struct
import subprocess
from contextlib import suppress

from tests.support import require

LOOPBACK = "127.0.0.1"

BAD_BYTES = {
    "too long": (b'{"bet": "' + b"x" * 2 * 65_536, "more than 65,536 bytes"),
    "too deep": (b"[" * 10_000, "nested more than 16 deep"),
    "not UTF-8": (b'{"bet": "\xff\xfe"}\n', "not UTF-8"),
    "not JSON": (b"5 chips\n", "5"),
}
SHAPES = [
    *(None, True, 5, 1.5, "okay", [], [5], {}, {"bet": 1, "move": "HIT"}, {"move": "HIT"}),
    *({"bet": value} for value in (True, 1.0, "1", None, [1], {"bet": 1})),
    *({"token": value} for value in (True, 5, None, ["x"])),
    *({"fault": value} for value in (None, "x", {"kind": "cheating", "message": "x"})),
]


class Client:
    """A client. `heard` holds every request, as its name and its content."""

    def __init__(self, reader, writer):
        self._reader, self._writer = reader, writer
        self.heard = []

    @classmethod
    async def connect(cls, port):
        return cls(*await asyncio.open_connection(LOOPBACK, port))

    async def hear(self):
        """Return the next request, or None once the server has closed."""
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
        """Send a value as JSON, or bytes as they are."""
        self._writer.write(
            reply if isinstance(reply, bytes) else json.dumps(reply).encode() + b"\n"
        )

    async def flood(self, data, most):
        """Send `data` again and again. Return True if `most` bytes got through."""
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


async def until_closed(client):
    while await client.hear():
        pass
    return [request for request, _ in client.heard]


async def trickle(client):
    """Send one byte at a time, each well within any limit, and never the last."""
    client.send(b'"')
    while not client.is_closed:
        await asyncio.sleep(0.02)
        client.send(b"x")


def certificate(folder, name):
    options = f"-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name}"
    files = f"-keyout {name}.key -out {name}.pem -addext subjectAltName=IP:{LOOPBACK}"
    argv = [require("openssl"), "req", *options.split(), *files.split()]
    subprocess.run(argv, cwd=folder, check=True, capture_output=True)
