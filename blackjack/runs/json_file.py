"""How every JSON document that we print or leave in a folder is laid out."""

import msgspec


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
