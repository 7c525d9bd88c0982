#!/usr/bin/env python3
"""A remote player with no bridge: BJ_TOKEN=... python3 remote_client.py HOST PORT"""

import json
import os
import socket
import sys


def answer(kind, content, game):
    if kind == "name":
        return {"token": os.environ["BJ_TOKEN"], "version": 2}
    if kind == "bet":
        return {"bet": game["min_bet"]}
    if kind == "insure":
        return {"insure": "NO"}
    if kind == "move":
        is_low = content["total"] < (13 if content["up"][0] in "23456" else 17)
        return {"move": "HIT" if is_low and "HIT" in content["legal"] else "STAND"}
    if kind == "start-game":
        game.update(content["game"])
    if kind == "end-game":
        print("Won" if content[1] else "Lost", "against", ascii(content[0]["opponent"]))
    if kind == "end-tournament":
        print("Rank", content["rank"])
    if kind == "refused":
        sys.exit(f"Refused: {content!a}")
    return "okay"  # also to "welcome"


if len(sys.argv) != 3 or "BJ_TOKEN" not in os.environ:
    sys.exit(__doc__)
host, port, game = sys.argv[1], int(sys.argv[2]), {}
with socket.create_connection((host, port)) as connection:
    # For a host with TLS, import ssl and add:
    # connection = ssl.create_default_context().wrap_socket(connection, server_hostname=host)
    for request in map(json.loads, connection.makefile("rb")):
        kind, content = (request, None) if request == "name" else request.popitem()
        connection.sendall(json.dumps(answer(kind, content, game)).encode() + b"\n")
