"""What a player writes on its pipe, checked against a second statement of the protocol's rules."""

import asyncio
import os
from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.dealer.timeouts import Timeouts
from blackjack.game.moves import INSURANCE
from blackjack.game.protocol import MAX_LINE, hint_for_malformed, parse_bet, parse_move
from blackjack.game.rules import Game
from blackjack.process.child import Child
from blackjack.process.link import Link, NoAnswer
from blackjack.process.program import Program
from blackjack.text import quoted
from tests.fuzz.inputs import costly, made_of
from tests.support import LAB_GAME, require

PADDING = made_of(b" ", b"\t", b"\r", b" ", b"\t", b"\r", b"\v", b"\f", b"\0", b"\xa0", most=2)
WORDS = made_of(*"0 7 42 - + _ . e ٥ ² HIT STAND DOUBLE SURRENDER hit".encode().split(), most=3)
lines = st.tuples(PADDING, WORDS | st.binary(), PADDING).map(b"".join)


@given(lines, st.sampled_from([Game(), LAB_GAME]))
@example(b"9" * MAX_LINE, Game())
def test_a_line_is_a_bet_a_move_or_a_mistake_that_can_be_shown(line, game):
    word = line.decode("latin-1").strip(" \t\r")
    digits = word.removeprefix("-")
    assert parse_bet(line) == (int(word) if digits and set(digits) <= set("0123456789") else None)
    known = ["HIT", "STAND"] + ["DOUBLE", "SURRENDER"] * (game is LAB_GAME)
    assert getattr(parse_move(line, game.rule_set.moves), "name", None) == (
        word if word in known else None
    )
    for legal in ((), game.rule_set.moves, INSURANCE):
        assert all(hint_for_malformed(line, legal, game, each) for each in ("classic", "prompted"))
    assert not set(quoted(line)) & set(map(chr, [*range(32), *range(127, 160)]))


async def lines_taken(pieces):
    """The link reads each piece by itself, from a pipe that takes the place of the child's."""
    child = await Child.start(Program((require("cat"),), "/"), [])
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    os.dup2(reading, child.stdout)
    os.close(reading)
    late, taken = asyncio.Queue(), []
    allowance = Timeouts(start=60, move=60, game=60).allowance(Game())
    link = Link(child, allowance, MAX_LINE, late.put_nowait, lambda: None, late.put_nowait)

    async def write():
        with open(writing, "wb", buffering=0) as pipe:
            for piece in pieces:
                pipe.write(piece)
                await asyncio.sleep(0)

    writer = asyncio.create_task(write())
    try:
        while (line := link.ask()) is not None or (line := await late.get()) is not None:
            taken.append(line)
            await asyncio.sleep(0)
        return taken, link.trouble
    finally:
        writer.cancel()
        await link.close()


@costly
@given(
    made_of(b"\n", b"5\n", b"HIT\r\n", b"\r", b"7", b"\0\xff", b"x" * 127, b"y" * (MAX_LINE - 1)),
    st.sets(st.integers(1, 3000)) | st.just(range(1, 3000)),
)
@example(b"y" * MAX_LINE + b"\n5\n" + b"y" * (MAX_LINE + 1) + b"\n", range(1, 3000))
def test_lines_are_the_same_however_their_bytes_arrive(data, cuts):
    ends = sorted({0, len(data), *(cut for cut in cuts if cut < len(data))})
    written = data.split(b"\n")
    too_long = [number for number, line in enumerate(written) if len(line) > MAX_LINE]
    expected = (
        (written[: too_long[0]], NoAnswer.LONG_LINE) if too_long else (written[:-1], NoAnswer.ENDED)
    )
    assert asyncio.run(lines_taken([data[start:end] for start, end in pairwise(ends)])) == expected
