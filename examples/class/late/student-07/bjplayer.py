"""Always stands, and has no handler for the shuffle's signal."""

import sys

chips = int(sys.argv[-1])
print(1, flush=True)
for _cards in sys.stdin:
    print("STAND", flush=True)
    outcome = next(sys.stdin).strip()
    next(sys.stdin)
    chips += (outcome == "WIN") - (outcome == "LOSS")
    if chips == 0:
        break
    print(1, flush=True)
