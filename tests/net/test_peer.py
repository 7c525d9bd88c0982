"""What an admitted player sends affects only that player."""

import asyncio
import errno
import json
import os
import socket
import tracemalloc

import pytest

from blackjack.errors import HostError
from blackjack.net import server
from blackjack.net.peer import OKAY, Expected, Peer
from tests.field import faults_in
from tests.network import (
    BAD_BYTES,
    LOOPBACK,
    SHAPES,
    Client,
    stay_silent,
    trickle,
    until_closed,
)
from tests.remote.hosting import PATIENT, hosted, played_cleanly, player, token_of, write_places


async def one_misbehaves(tmp_path, settings=PATIENT, **instead):
    """Return the faults of `bad`, and its client. The others' results must be unaffected."""
    async with hosted(write_places(tmp_path, ["ada", "bob", "bad"], settings=settings)) as host:
        entered = [await host.enter(name) for name in ("ada", "bob")]
        bad = await host.enter("bad", **instead)
        results = await host.results
    assert list(faults_in(results)) == ["bad"]
    assert sum(row["wins"] for row in results["standings"] if row["name"] != "bad") == 3
    for client in await asyncio.gather(*entered):
        assert client.heard[-1][0] == "end-tournament"
    return faults_in(results)["bad"], await bad


@pytest.mark.parametrize("forgive", ["[]", '["out_of_turn"]'])
@pytest.mark.parametrize("filling", [b" ", b"[]"])
async def test_a_flood_is_cut_off_in_bounded_memory(tmp_path, filling, forgive):
    file = write_places(tmp_path, "ab", settings=f"{PATIENT}[tournament]\nforgive = {forgive}")
    async with hosted(file) as host:
        flooding = await Client.connect(host.port)
        for _ in range(2):
            flooding.send(await player("a")(*await flooding.hear()))
        await host.until(lambda lobby: lobby.arrived == ["a"])
        tracemalloc.start()
        try:
            assert not await flooding.flood(filling * 16_384, most=200_000_000)
            assert tracemalloc.get_traced_memory()[1] < 5_000_000
        finally:
            tracemalloc.stop()
        await played_cleanly(host)


async def with_one_peer(greet):
    """Return what `greet` returns, given the peer and the client's socket of one connection."""
    listening = socket.create_server((LOOPBACK, 0))
    greeted = asyncio.get_running_loop().create_future()

    async def report(peer):
        greeted.set_result(await greet(peer, connection))
        return False

    with socket.create_connection(listening.getsockname()) as connection:
        async with server.open_server(listening, report):
            return await greeted


async def test_one_that_replies_without_reading_is_cut_off():
    async def greet(peer, client):
        for _ in range(10_000):
            reply = asyncio.get_running_loop().create_future()
            peer.ask("x" * 10_000, OKAY, reply.set_result)
            client.send(b'"okay"')
            if not await reply:
                return peer.pending_fault.kind
        return None

    assert await with_one_peer(greet) == "out_of_turn"


async def test_a_bug_of_ours_is_raised_and_not_blamed_on_the_player():
    peers = []

    async def greet(peer, client):
        peers.append(peer)
        peer.ask("name", Expected("anything", lambda _: 1 / 0), lambda _: None)
        client.send(b'"okay"')
        await asyncio.Event().wait()

    with pytest.raises(ZeroDivisionError):
        await with_one_peer(greet)
    assert peers[0].pending_fault is None


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        *((data, "malformed", words) for data, words in BAD_BYTES.values()),
        ({"bet": True}, "malformed", 'sent `{"bet": true}` in round 1, when {"bet": a whole'),
        ({"bet": 0}, "illegal", "bet 0 in round 1, but the least bet is 1"),
        ({"bet": 10**4000}, "illegal", "a number of 4001 digits"),
        (b'{"bet": 1}\n{"bet": 1}\n', "out_of_turn", "after its reply in round 1"),
        (Client.reset, "exited", "its connection in round 1"),
        (Client.close, "exited", "closed its connection in round 1"),
    ],
    ids=lambda each: repr(each)[:20] if not callable(each) else each.__name__,
)
async def test_a_bad_reply_disqualifies_its_sender_who_hears_no_more(tmp_path, reply, kind, words):
    (fault,), client = await one_misbehaves(tmp_path, bet=reply)
    assert fault["kind"] == kind and words in fault["message"]
    assert [request for request, _ in client.heard] == ["name", "welcome", "start-game", "bet"]


async def test_json_of_any_other_shape_is_malformed(tmp_path):
    shapes = {f"p{number}": shape for number, shape in enumerate(SHAPES)}
    async with hosted(write_places(tmp_path, shapes), "elimination") as host:
        entered = [await host.enter(name, bet=shape) for name, shape in shapes.items()]
        faults = faults_in(await host.results)
    await asyncio.gather(*entered)
    assert {name: own[0]["kind"] for name, own in faults.items()} == dict.fromkeys(
        shapes, "malformed"
    )


async def test_a_forgiven_player_hears_that_it_lost_and_plays_on(tmp_path):
    forgiving = f'{PATIENT}[tournament]\nforgive = ["malformed"]'
    faults, client = await one_misbehaves(tmp_path, forgiving, move={"move": "hit"})
    assert [fault["kind"] for fault in faults] == ["malformed"] * 2
    assert [won for _, won in client.all_of("end-game")] == [False, False]


async def test_a_reset_in_mid_game_is_never_forgiven(tmp_path):
    def reset_in_round_5(client):
        client.reset() if client.heard[-1][1]["round"] == 5 else client.send({"bet": 1})

    forgiving = f'{PATIENT}[tournament]\nforgive = ["exited"]'
    (fault,), _ = await one_misbehaves(tmp_path, forgiving, bet=reset_in_round_5)
    assert (fault["kind"], fault["round"]) == ("exited", 5)


@pytest.mark.parametrize("trickles", [False, True])
async def test_a_timeout_is_never_forgiven(tmp_path, trickles):
    # Against a Filler, so that no honest client has to keep to these limits.
    settings = '[timeouts]\nmove = 0.1\nnetwork = 1\n[tournament]\nforgive = ["timeout"]'
    tasks = []
    move = (lambda c: tasks.append(asyncio.create_task(trickle(c)))) if trickles else stay_silent
    async with hosted(write_places(tmp_path, ["a"], settings=settings), "elimination") as host:
        client = await (await host.enter("a", move=move))
        results = await host.results
    await asyncio.gather(*tasks)
    (fault,) = faults_in(results)["a"]
    assert fault["kind"] == "timeout" and "within 1.1 s" in fault["message"]
    assert ("Its unfinished reply was" in fault["message"]) == trickles
    assert results["standings"][-1]["disqualified"] and client.heard[-1][0] == "move"


async def test_speaking_between_games_belongs_to_the_next_match(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        chatty = await Client.connect(host.port)
        for _ in range(2):
            chatty.send(await player("a")(*await chatty.hear()))
        await host.until(lambda lobby: lobby.arrived == ["a"])
        chatty.send("hello")
        assert await until_closed(chatty) == ["name", "welcome"]
        host.lobby.full.set()  # as when the wait is over
        faults = faults_in(await host.results)
    assert faults["a"][0]["kind"] == "out_of_turn"
    assert faults["a"][0]["message"].startswith(
        'sent `"hello"` without being asked before this game'
    )


@pytest.mark.parametrize(
    "reply",
    [
        {"padding": "x" * 35, "token": token_of("bad")},
        {"fault": {"kind": "exited", "message": f"\x1b[2J{token_of('bad')}" + "x" * 9000}},
    ],
    ids=["quoted", "own fault"],
)
async def test_a_token_that_a_client_repeats_is_stored_nowhere(tmp_path, reply):
    (fault,), _ = await one_misbehaves(tmp_path, bet=reply)
    assert "\x1b" not in fault["message"] and len(fault["message"]) <= 2000
    assert "secret" not in json.dumps(fault)
    stored = [path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert len(stored) > 1 and not any(b"secret-of" in content for content in stored)


@pytest.mark.parametrize("number", [errno.ENOBUFS, errno.ENOMEM, errno.ENETDOWN])
async def test_a_socket_that_fails_at_our_end_is_no_lost_connection(number):
    peer = Peer()
    peer.connection_lost(OSError(number, os.strerror(number)))
    with pytest.raises(HostError, match=os.strerror(number)):
        await peer.wait_closed()
    assert peer.pending_fault is None
