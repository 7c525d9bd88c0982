"""Remote messages, from both ends. The server and the client are real, on the loopback."""

import asyncio
import json
import re
import socket
from contextlib import suppress
from random import Random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from blackjack.dealer.pipe_seat import Listeners
from blackjack.errors import HostError, InputError
from blackjack.game.moves import HIT, NO, STAND, YES
from blackjack.game.rules import Game
from blackjack.net.client import UnknownRequest
from blackjack.net.server import open_server
from blackjack.net.sockets import Address, connect
from blackjack.process.program import Program
from blackjack.remote.bridge import Bridge
from blackjack.remote.hosting import Hosting, Lobby
from blackjack.remote.messages import BET_REPLY, INSURE_REPLY, ReportedFault, move_reply
from blackjack.side_games.backgammon import notation, rules
from blackjack.side_games.backgammon.game import RandomPlayer
from tests.fuzz.inputs import altered, costly, damaged, made_of
from tests.network import LOOPBACK, Client

FAULT = {"fault": {"kind": "exited", "message": "left", "transcript": ["> 5"], "stderr": "oh"}}


@given(altered({"bet": 5}) | altered({"move": "HIT"}) | altered({"insure": "NO"}) | altered(FAULT))
@example({"insure": "YES"})
@example({"move": "YES"})
def test_a_reply_is_a_bet_a_move_or_a_fault_that_is_safe_to_show(reply):
    bet, move = BET_REPLY.read(reply), move_reply(Game()).read(reply)
    insure = INSURE_REPLY.read(reply)
    if isinstance(bet, ReportedFault):
        fault = bet.as_fault(1, str)
        assert move == insure == bet and list(reply) == ["fault"]
        assert not set("\0\x1b\u202e") & {*fault.message, *fault.stderr, *"".join(fault.transcript)}
        return
    text = json.dumps(reply)
    number = text.removeprefix('{"bet": ').removesuffix("}")
    assert bet == (int(number) if number != text and number.lstrip("-").isdigit() else None)
    assert move == {'{"move": "HIT"}': HIT, '{"move": "STAND"}': STAND}.get(text)
    assert insure == {'{"insure": "YES"}': YES, '{"insure": "NO"}': NO}.get(text)


async def is_welcomed(hello):
    with socket.create_server((LOOPBACK, 0)) as listening:
        lobby = Lobby({"ada": "sesame"}, Address.of(listening), Hosting(), (), Game())
        async with open_server(listening, lobby.greet):
            reader, writer = await asyncio.open_connection(*listening.getsockname())
            await reader.readline()
            writer.write(hello)
            writer.write_eof()
            heard = b""
            with suppress(ConnectionError):
                heard = await reader.readline()
            writer.close()
    return b"welcome" in heard


@given(damaged(b' {"token": "sesame", "x": [1]}\n', made_of(*b'" \\ { ] , 1 \xff'.split(), b" ")))
@example(b'{"token": "\\u0073esame"}')
@example(b'{"token": "\\ud800"}')
@example(b'{"token": ["sesame"]}')
def test_only_the_token_opens_the_lobby(hello):
    try:
        shown = json.loads(hello.decode())["token"]
    except (ValueError, KeyError, TypeError):
        shown = None
    assert asyncio.run(is_welcomed(hello)) == (shown == "sesame")


HAND = {"cards": ["TC", "9D"], "dealer": ["6H", "AS"], "result": "WIN", "chips": 11}
OPENING = {
    "match": 1,
    "players": 2,
    "game": {"rounds": 2, "decks": 2, "chips": 10, "hit_on_21": False, "rules": "classic"},
    "timeouts": {"start": 60, "move": 60, "game": None, "host": 120, "network": 5},
    "limits": {"memory": 1024, "file_size": 64, "processes": 64},
}
CLOSING = {"rounds": 2, "chips": 11, "opponent": "bob", "opponent_chips": 9, "decided_by": "chips"}
REQUESTS = [  # as a host of release 0.1 sends them
    "name",
    {"welcome": {"name": "ada"}},
    {"start-game": OPENING},
    {"bet": {"round": 1, "chips": 10, "last": None}},
    {"move": {"cards": ["TC", "9D"], "total": 19, "up": "6H"}},
    {"bet": {"round": 2, "chips": 11, "last": HAND | {"shuffled": False}}},
    {"end-game": [CLOSING | {"last": HAND | {"shuffled": True}}, True]},
    {"end-tournament": {"rank": 1, "wins": 1, "losses": 0, "winners": ["ada"]}},
]
CASINO = {"rules": "casino", "rounds": 2, "chips": 10, "split_hands": 2, "natural_pays": "6:5"}
PAIR = {"cards": ["8C", "8D"], "total": 16, "up": "AH"}
SPLIT = HAND | {"shuffled": True, "results": ["TIE", "WIN"], "seen": ["6D", "shuffle"]}
CASINO_REQUESTS = [
    {"welcome": {"name": "ada", "game": CASINO}},
    {"start-game": OPENING | {"game": CASINO}},
    REQUESTS[3],
    {"insure": PAIR | {"legal": ["YES", "NO"], "seen": ["8C", "8D", "AH"]}},
    {"move": PAIR | {"legal": ["STAND", "HIT", "SPLIT"], "seen": ["2C", "shuffle", "5H"]}},
    {"bet": {"round": 2, "chips": 11, "last": SPLIT}},
    {"end-game": [CLOSING | {"last": SPLIT}, True]},
    REQUESTS[-1],
]
ANSWERS = {"classic": r"1\nSTAND\n1\n", "casino": r"2\nYES\nSPLIT\n1\n"}


async def join(requests, rules="classic", protocol=None):
    async def host(reader, writer):
        with suppress(ConnectionError, asyncio.CancelledError):
            for request in requests:
                Client(reader, writer).send(request)
                await reader.readline()
        writer.close()

    program = Program(("/bin/sh", "-c", f"printf '{ANSWERS[rules]}'"), "/")
    async with await asyncio.start_server(host, LOOPBACK, 0) as server:
        stream = await connect(Address.of(server.sockets[0]), None)
        lines = []
        bridge = Bridge(program, "sesame", lines.append, False, Listeners(), protocol)
        await bridge.play(stream, print)
        return lines[-1]


def test_the_unaltered_requests_end_with_a_rank():
    assert asyncio.run(join(REQUESTS)).startswith("Rank 1, with 1 win and 0 losses.")
    assert asyncio.run(join(CASINO_REQUESTS, "casino")).startswith("Rank 1, with 1 win")


def test_a_host_of_release_0_1_cannot_serve_a_prompted_program():
    with pytest.raises(InputError, match="has only the classic protocol"):
        asyncio.run(join(REQUESTS[:2], protocol="prompted"))


@pytest.mark.parametrize(
    "requests",
    [
        [{"welcome": {"name": "ada", "game": {"split_hands": 5}}}],
        [{"start-game": OPENING | {"game": {"decks": 0}}}],
        [REQUESTS[2], REQUESTS[4]],  # a move before any bet
        [REQUESTS[2], REQUESTS[5]],  # a result before any bet
        [*REQUESTS[2:4], CASINO_REQUESTS[3]],  # insurance, which classic rules lack
        [*REQUESTS[2:4], {"move": PAIR | {"legal": ["HIT"]}}],
        [*REQUESTS[2:4], {"move": PAIR | {"seen": ["2C"] * 3000}}],
    ],
)
def test_join_blames_the_host_and_not_the_program_for_nonsense(requests):
    with pytest.raises(HostError, match="not a request of this game"):
        asyncio.run(join(requests))


@given(altered(REQUESTS).filter(lambda it: type(it) is list) | st.lists(st.sampled_from(REQUESTS)))
@example([{"start-game": OPENING | {"game": {"rounds": 10**400}}}])
def test_join_ends_with_a_rank_or_a_clear_error_whatever_the_host_sends(requests):
    with suppress(HostError, InputError):
        assert re.match(r"Rank -?\d+, |Disqualified ", asyncio.run(join(requests)))


@given(altered(CASINO_REQUESTS).filter(lambda it: type(it) is list))
def test_so_does_join_with_a_prompted_program(requests):
    with suppress(HostError, InputError):
        assert re.match(r"Rank -?\d+, |Disqualified ", asyncio.run(join(requests, "casino")))


colours = st.sampled_from(notation.COLOURS)
rolls = st.tuples(st.integers(1, 6), st.integers(1, 6)).map(lambda d: d * 2 if d[0] == d[1] else d)


def as_sent(value):
    return json.loads(json.dumps(value))


@costly
@given(st.lists(rolls, min_size=20, max_size=80), colours)
def test_boards_and_turns_are_read_back_all_through_a_game(dice, colour):
    position, random = rules.START, Random(0)
    for roll in dice:
        turn = rules.random_turn(position, roll, random)
        board, pairs = notation.write_board(position, colour), notation.write_turn(turn, colour)
        assert notation.read_board(as_sent(board), colour) == position
        assert notation.read_turn(as_sent({"turn": pairs}), colour) == turn
        position, colour = position.after(*turn).turned(), notation.opposite(colour)


@given(altered({"turn": [[13, 8], [8, 5]]}), colours)
def test_a_turn_is_read_exactly_and_judged_as_the_list_of_legal_ones_would(reply, colour):
    if (turn := notation.read_turn(reply, colour)) is not None:
        assert json.dumps({"turn": notation.write_turn(turn, colour)}) == json.dumps(reply)
        is_legal = turn in rules.legal_turns(rules.START, (5, 3))
        assert is_legal == (not rules.why_illegal(rules.START, (5, 3), turn))


@given(altered([notation.write_board(rules.START, "black"), [5, 3]]), altered(["black", "bob"]))
def test_the_backgammon_player_moves_legally_or_refuses_the_request(content, opening):
    async def answer():
        player = RandomPlayer("ada", seed=1)
        with suppress(UnknownRequest):
            await player.answer("start-game", opening)
        return await player.answer("take-turn", content)

    with suppress(UnknownRequest):
        turn = notation.read_turn(asyncio.run(answer()), "black")
        assert not rules.why_illegal(
            notation.read_board(content[0], "black"), tuple(content[1]), turn
        )
