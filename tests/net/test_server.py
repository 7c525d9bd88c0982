"""Whatever comes through the door affects only its sender."""

import asyncio
import json
import socket
import tracemalloc

import pytest

from blackjack.net import client as client_side
from blackjack.net import server, sockets
from blackjack.net.json_stream import MAX_MESSAGE
from blackjack.net.peer import OKAY, Due
from blackjack.remote import lobby
from tests.field import faults_in
from tests.network import LOOPBACK, Client, stay_silent
from tests.remote.hosting import PATIENT, hosted, player, token_of, write_places

BAD_BYTES = {
    "too long": (b'{"bet": "' + b"x" * 2 * MAX_MESSAGE, "more than 65,536 bytes"),
    "too deep": (b"[" * 10_000, "nested more than 16 deep"),
    "not UTF-8": (b'{"bet": "\xff\xfe"}\n', "not UTF-8"),
    "not JSON": (b"5 chips\n", "5"),
}
SHAPES = [
    *(None, True, 5, 1.5, "okay", [], [5], {}, {"bet": 1, "move": "HIT"}, {"move": "HIT"}),
    *({"bet": value} for value in (True, 1.0, "1", None, [1], {"bet": 1})),
    *({"token": value} for value in (True, 5, None, ["x"])),
    *({"fault": value} for value in (None, "x", {"kind": "cheating", "message": "x"})),
]


async def played_cleanly(host):
    entered = [await host.enter(name) for name in host.lobby.names]
    assert faults_in(await host.results) == {}
    return await asyncio.gather(*entered)


async def until_closed(client):
    while await client.hear():
        pass
    return [request for request, _ in client.heard]


async def one_misbehaves(tmp_path, settings=PATIENT, **instead):
    """The faults of `bad` and its client. The others' match and wins must be untouched."""
    async with hosted(write_places(tmp_path, ["ada", "bob", "bad"], settings=settings)) as host:
        entered = [await host.enter(name) for name in ("ada", "bob")]
        bad = await host.enter("bad", **instead)
        results = await host.results
    assert list(faults_in(results)) == ["bad"]
    assert sum(row["wins"] for row in results["standings"] if row["name"] != "bad") == 3
    for client in await asyncio.gather(*entered):
        assert client.heard[-1][0] == "end-tournament"
    return faults_in(results)["bad"], await bad


async def test_strangers_are_turned_away_and_take_no_place(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        for sent in [*(data for data, _ in BAD_BYTES.values()), *SHAPES]:
            stranger = await Client.connect(host.port)
            await stranger.hear()
            stranger.send(sent)
            assert await until_closed(stranger) == ["name"]
        for token in ("", token_of("a")[:-1], token_of("a") + "x", "é" * 1000):
            wrong = await (await host.enter("a", name={"token": token}))
            assert wrong.heard == [("name", None), ("refused", "no place has this token")]
        (await Client.connect(host.port)).reset()
        assert host.lobby.arrived == [] and host.lobby.wrong_tokens == 4
        await played_cleanly(host)


async def test_silent_and_trickling_strangers_hold_nobody_up(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        silent, trickling = await Client.connect(host.port), await Client.connect(host.port)
        await trickling.hear()
        trickling.send(b"{")
        await played_cleanly(host)
        assert await until_closed(silent) == await until_closed(trickling) == ["name"]


async def test_a_client_warns_of_a_server_that_says_nothing_and_waits_on(monkeypatch):
    monkeypatch.setattr(client_side, "_FIRST_WORD_SECONDS", 0.01)
    warnings = asyncio.Queue()
    with socket.create_server((LOOPBACK, 0)) as silent:
        stream = await sockets.connect(sockets.Address.of(silent))
        answering = client_side.answer_requests(stream, player("a"), warnings.put_nowait)
        waiting = asyncio.create_task(answering)
        assert "has said nothing" in await warnings.get() and not waiting.done()
    await waiting


async def trickle(client):
    """One byte at a time, each well within any limit, and never the last."""
    client.send(b'"')
    while not client.is_closed:
        await asyncio.sleep(0.02)
        client.send(b"x")


async def test_a_trickle_does_not_extend_a_strangers_time(tmp_path, monkeypatch):
    monkeypatch.setattr(lobby, "GREETING_SECONDS", 0.2)
    async with hosted(write_places(tmp_path, "ab")) as host:
        silent, trickling = await Client.connect(host.port), await Client.connect(host.port)
        await trickling.hear()
        await asyncio.gather(trickle(trickling), until_closed(trickling), until_closed(silent))
        assert not host.results.done()


async def test_a_crowd_is_bounded_and_keeps_nobody_out(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "MAX_STRANGERS", 20)
    monkeypatch.setattr(lobby, "GREETING_SECONDS", 1000)
    async with hosted(write_places(tmp_path, "ab")) as host:
        early = await host.enter("a")
        await host.until(lambda lobby: lobby.arrived == ["a"])
        crowd = [await Client.connect(host.port) for _ in range(100)]
        for pushed_out in crowd[:80]:
            await until_closed(pushed_out)
        late = await host.enter("b")
        assert faults_in(await host.results) == {}
        await asyncio.gather(early, late, *map(until_closed, crowd[80:]))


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


async def at_the_door(greet):
    """What `greet` makes of one connection, given the peer and the client's own socket."""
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
                return peer.trouble.kind
        return None

    assert await at_the_door(greet) == "out_of_turn"


async def test_a_bug_of_ours_is_raised_and_not_blamed_on_the_player():
    peers = []

    async def greet(peer, client):
        peers.append(peer)
        peer.ask("name", Due("anything", lambda _: 1 / 0), lambda _: None)
        client.send(b'"okay"')
        await asyncio.Event().wait()

    with pytest.raises(ZeroDivisionError):
        await at_the_door(greet)
    assert peers[0].trouble is None


async def test_a_place_may_be_taken_again_in_the_lobby(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        first = await host.enter("a")
        await host.until(lambda lobby: lobby.arrived == ["a"])
        second = await host.enter("a")
        assert [request for request, _ in (await first).heard] == ["name", "welcome"]
        third = await host.enter("b")
        assert faults_in(await host.results) == {}
        assert (await second).all_of("bet") and (await third).all_of("bet")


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
    assert ("had got as far as" in fault["message"]) == trickles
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
    assert faults["a"][0]["message"].startswith('sent `"hello"` unasked before this game')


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
