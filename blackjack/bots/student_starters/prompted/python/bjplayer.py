#!/usr/bin/env python3
"""A blackjack player. It needs none of the four arguments that the dealer gives it.

For the lines that you read and write, run: bj-tourney manual prompted
Do the TODOs in order. Replace each call of todo() with your code, and then run `make check`.
Only answers may go to stdout. Print everything else with file=sys.stderr.
"""

import sys


def todo(step: str) -> None:
    """Stop at a step that is not written yet. The report of `make check` shows the message."""
    sys.exit(f"TODO {step}")


def main() -> None:
    for line in sys.stdin:
        words = line.split()
        if words[0] == "bet":
            # The line looks like: bet 1000. Make sure that your answer does not wait in a buffer.
            # If your course sets table limits, read them from the first line, which is `rules`.
            todo("1: print a bet, from 1 to your chips")
        elif words[0] == "move":
            # The line looks like: move 8D,8S|AH STAND,HIT,DOUBLE,SPLIT
            todo("2: print one of the legal moves")
        elif words[0] == "insure":
            todo("3: print YES or NO")
        # Every other line needs no answer.

    # TODO 4: when every check passes, improve your moves. `make bench` measures them, and
    # `bj-lab chart` shows the best ones, if you give it the rules of GAME in the Makefile.
    # Bet even numbers: half a chip is never paid, and a bet of 1 cannot be insured.
    # TODO 5: count cards. A line such as `seen 8D,8S,AH` lists cards that have left the shoe,
    # `shuffle` means that all are back, and the first line, `rules`, has the number of decks.
    # Bet more when the count is good. The bet gain of `make bench` shows whether it works.
    # If GAME has no table limits, add some: make bench OPTIONS="--min-bet 2 --max-bet 24"


if __name__ == "__main__":
    main()
