"""A connection that is not admitted affects nobody else, with or without TLS."""

import asyncio
import gc
import socket
import ssl
import tracemalloc
from asyncio.sslproto import SSLProtocol

import pytest

from blackjack.net import client as client_side
from blackjack.net import server, sockets
from blackjack.remote import hosting
from tests.field import faults_in
from tests.network import BAD_BYTES, LOOPBACK, SHAPES, Client, certificate, trickle, until_closed
from tests.remote.hosting import hosted, played_cleanly, player, token_of, write_places


async def test_a_connection_without_a_token_is_closed_and_takes_no_place(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        for sent in [*(data for data, _ in BAD_BYTES.values()), *SHAPES]:
            unknown = await Client.connect(host.port)
            await unknown.hear()
            unknown.send(sent)
            assert await until_closed(unknown) == ["name"]
        for token in ("", token_of("a")[:-1], token_of("a") + "x", "é" * 1000):
            wrong = await (await host.enter("a", name={"token": token}))
            assert wrong.heard == [("name", None), ("refused", "no place has this token")]
        (await Client.connect(host.port)).reset()
        assert host.lobby.arrived == [] and host.lobby.wrong_tokens == 4
        await played_cleanly(host)


async def test_silent_and_trickling_connections_block_nobody(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        silent, trickling = await Client.connect(host.port), await Client.connect(host.port)
        await trickling.hear()
        trickling.send(b"{")
        await played_cleanly(host)
        assert await until_closed(silent) == await until_closed(trickling) == ["name"]


async def test_a_client_warns_of_a_server_that_says_nothing_and_waits_on(monkeypatch):
    monkeypatch.setattr(client_side, "_FIRST_REQUEST_SECONDS", 0.01)
    warnings = asyncio.Queue()
    with socket.create_server((LOOPBACK, 0)) as silent:
        stream = await sockets.connect(sockets.Address.of(silent))
        answering = client_side.answer_requests(stream, player("a"), warnings.put_nowait)
        waiting = asyncio.create_task(answering)
        assert "has sent nothing" in await warnings.get() and not waiting.done()
    await waiting


async def test_a_trickle_does_not_extend_the_time_to_show_a_token(tmp_path, monkeypatch):
    monkeypatch.setattr(hosting, "GREETING_SECONDS", 0.2)
    async with hosted(write_places(tmp_path, "ab")) as host:
        silent, trickling = await Client.connect(host.port), await Client.connect(host.port)
        await trickling.hear()
        await asyncio.gather(trickle(trickling), until_closed(trickling), until_closed(silent))
        assert not host.results.done()


async def test_a_crowd_is_bounded_and_keeps_nobody_out(tmp_path, monkeypatch):
    monkeypatch.setattr(server, "MAX_PENDING", 20)
    monkeypatch.setattr(hosting, "GREETING_SECONDS", 1000)
    async with hosted(write_places(tmp_path, "ab")) as host:
        early = await host.enter("a")
        await host.until(lambda lobby: lobby.arrived == ["a"])
        crowd = [await Client.connect(host.port) for _ in range(100)]
        for pushed_out in crowd[:80]:
            await until_closed(pushed_out)
        late = await host.enter("b")
        assert faults_in(await host.results) == {}
        await asyncio.gather(early, late, *map(until_closed, crowd[80:]))


async def test_a_place_may_be_taken_again_in_the_lobby(tmp_path):
    async with hosted(write_places(tmp_path, "ab")) as host:
        first = await host.enter("a")
        await host.until(lambda lobby: lobby.arrived == ["a"])
        second = await host.enter("a")
        assert [request for request, _ in (await first).heard] == ["name", "welcome"]
        third = await host.enter("b")
        assert faults_in(await host.results) == {}
        assert (await second).all_of("bet") and (await third).all_of("bet")


async def over_tls(host, folder):
    trust = ssl.create_default_context(cafile=folder / "host.pem")
    reader, writer = await asyncio.open_connection(LOOPBACK, host.port, ssl=trust)
    return Client(reader, writer), writer.get_extra_info("socket")


def hosted_with_tls(folder, names):
    certificate(folder, "host")
    files = {"tls_cert": folder / "host.pem", "tls_key": folder / "host.key"}
    return hosted(write_places(folder, names), **files)


async def test_failed_handshakes_do_not_pile_up_in_memory(tmp_path):
    async with hosted_with_tls(tmp_path, "ab") as host:
        gc.disable()
        tracemalloc.start()
        try:
            for _ in range(100):
                unknown = await Client.connect(host.port)
                unknown.send(b"GET / HTTP/1.1\r\n\r\n")
                assert await unknown.hear() is None
            assert tracemalloc.get_traced_memory()[0] < 5_000_000
        finally:
            tracemalloc.stop()
            gc.enable()


async def test_unfinished_handshakes_take_little_memory(tmp_path):
    async with hosted_with_tls(tmp_path, "ab") as host:
        tracemalloc.start()
        try:
            silent = [await Client.connect(host.port) for _ in range(100)]
            last, _ = await over_tls(host, tmp_path)  # so the others have been accepted
            assert tracemalloc.get_traced_memory()[0] < 5_000_000
        finally:
            tracemalloc.stop()
        for client in (*silent, last):
            client.close()


async def test_hosting_with_tls_leaves_asyncios_own_buffers_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(SSLProtocol, "max_size", 100_000)
    async with hosted_with_tls(tmp_path, "ab") as host:
        client, _ = await over_tls(host, tmp_path)
        assert SSLProtocol.max_size == 100_000
        client.close()


@pytest.mark.parametrize(("limit", "value"), [("_TLS_SECONDS", 0.1), ("MAX_PENDING", 1)])
async def test_a_stalled_handshake_is_closed_when_late_or_replaced(
    tmp_path, monkeypatch, limit, value
):
    monkeypatch.setattr(server, "_TLS_SECONDS", 1000)
    monkeypatch.setattr(server, limit, value)
    async with hosted_with_tls(tmp_path, "ab") as host:
        first, second = await Client.connect(host.port), await Client.connect(host.port)
        assert await until_closed(first) == []
        second.close()


async def test_a_broken_tls_record_affects_only_its_sender(tmp_path):
    async with hosted_with_tls(tmp_path, "ab") as host:
        (good, _), (bad, raw) = [await over_tls(host, tmp_path) for _ in range(2)]

        def send_garbage(client):
            with raw.dup() as beneath:
                beneath.send(b"\x17\x03\x03\x00\x20" + bytes(32))

        long_bet = b" " * 40_000 + b'{"bet": 1}'  # it spans records
        playing = good.play(player("a"), bet=long_bet), bad.play(player("b"), bet=send_garbage)
        await asyncio.gather(*playing, return_exceptions=True)
        faults = faults_in(await host.results)
    assert list(faults) == ["b"] and "lost its connection in round 1" in faults["b"][0]["message"]
    assert good.heard[-1][0] == "end-tournament"
