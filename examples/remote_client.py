#!/usr/bin/env python3
"""A remote player with no bridge: BJ_TOKEN=... python3 remote_client.py HOST PORT"""

import json
import os
import socket
import sys


def answer(request):
    match request:
        case "name":
            return {"token": os.environ["BJ_TOKEN"]}
        case {"bet": {"chips": chips}}:
            return {"bet": max(1, chips // 200)}
        case {"move": {"total": total, "up": up}}:
            stand_on = 13 if up[0] in "23456" else 17
            return {"move": "STAND" if total >= stand_on else "HIT"}
        case {"end-game": [state, won]}:
            print("Won" if won else "Lost", "against", ascii(state["opponent"]))
        case {"end-tournament": result}:
            print("Rank", result["rank"])
        case {"refused": reason}:
            sys.exit(f"Refused: {reason!a}")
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
