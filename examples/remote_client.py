#!/usr/bin/env python3
"""A remote player with no bridge: BJ_TOKEN=... python3 remote_client.py HOST PORT"""

import json
import os
import socket
import sys


def answer(request):
    if request == "name":
        return {"token": os.environ["BJ_TOKEN"]}
    ((kind, content),) = request.items()
    if kind == "bet":
        return {"bet": max(1, content["chips"] // 200)}
    if kind == "move":
        stand_on = 13 if content["up"][0] in "23456" else 17
        return {"move": "STAND" if content["total"] >= stand_on else "HIT"}
    if kind == "end-game":
        print("Won" if content[1] else "Lost", "against", ascii(content[0]["opponent"]))
    if kind == "end-tournament":
        print("Rank", content["rank"])
    if kind == "refused":
        sys.exit(f"Refused: {content!a}")
    return "okay"  # also to "welcome" and "start-game"


def main(host, port):
    with socket.create_connection((host, int(port))) as connection:
        # For a host with TLS, import ssl and add:
        # connection = ssl.create_default_context().wrap_socket(connection, server_hostname=host)
        for line in connection.makefile("rb"):
            reply = answer(json.loads(line))
            connection.sendall(json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "BJ_TOKEN" not in os.environ:
        sys.exit(__doc__)
    main(*sys.argv[1:])
