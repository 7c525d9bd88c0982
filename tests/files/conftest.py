import socket

import pytest


@pytest.fixture
def address():
    """A port of our own at which nobody listens, for a `join` that must stop before it connects."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
