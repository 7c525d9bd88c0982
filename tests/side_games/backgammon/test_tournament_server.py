"""Whole tournaments over loopback, which also test net/contest.py for both games."""

import asyncio
import json
import socket
import subprocess
from contextlib import suppress
from functools import partial

import pytest

from blackjack.side_games.backgammon import tournament_server
from blackjack.side_games.backgammon.game import RandomPlayer
from blackjack.side_games.backgammon.notation import read_board, read_turn
from blackjack.side_games.backgammon.rules import why_illegal
from blackjack.side_games.backgammon.tournament_server import FORMATS, hold_tournament
from blackjack.tournament.elimination import Bracket
from blackjack.tournament.round_robin import RoundRobin
from tests.network import LOOPBACK, Client, stay_silent
from tests.support import BIN, run


@pytest.fixture(autouse=True)
def reply_within(monkeypatch):
    """Give a function that sets the time for each reply, which is generous by default."""
    set_seconds = partial(monkeypatch.setattr, tournament_server, "REPLY_SECONDS")
    set_seconds(60)
    return set_seconds


def result_of(schedule):
    return dict(FORMATS.values())[type(schedule)](schedule)


async def tournament(kind, *entrants, seed=1, idle=0):
    """An entrant is a name, or a name and what it does instead of playing honestly."""
    listening = socket.create_server((LOOPBACK, 0))
    port = listening.getsockname()[1]
    held = asyncio.create_task(hold_tournament(listening, kind, len(entrants), seed, 0, print))
    silent = [await Client.connect(port) for _ in range(idle)]
    playing = []
    for number, entrant in enumerate(entrants):
        name, instead = (entrant, {}) if isinstance(entrant, str) else entrant
        client = await Client.connect(port)
        playing.append(
            asyncio.create_task(client.play(RandomPlayer(name, number).answer, **instead))
        )
        while not client.heard:
            await asyncio.sleep(0)
    for unknown in silent:
        assert [await unknown.hear(), await unknown.hear()] == [("name", None), None]
    return await held, await asyncio.gather(*playing)


def told(client):
    return [won for _, won in client.all_of("end-game")]


def faults(schedule):
    return {offence.name: offence.fault for offence in schedule.offences}


async def test_a_round_robin_tells_everyone_each_result():
    schedule, clients = await tournament(RoundRobin, *"abcde")
    result = result_of(schedule)
    assert [wins for _, wins, _ in result] == sorted((sum(told(c)) for c in clients), reverse=True)
    for name, client in zip("abcde", clients, strict=True):
        assert [name, told(client).count(True), told(client).count(False)] in result
        assert {opponent for _, opponent in client.all_of("start-game")} == set("abcde") - {name}
        games = zip(client.all_of("start-game"), client.all_of("end-game"), strict=True)
        for (colour, _), (board, won) in games:
            assert (board[colour] == ["home"] * 15) == won


async def test_one_seed_gives_one_tournament():
    first, second, other = [(await tournament(RoundRobin, *"ab", seed=n))[1] for n in (1, 1, 2)]
    assert first[0].heard == second[0].heard != other[0].heard


async def test_one_entrant_is_enough():
    assert result_of((await tournament(RoundRobin, "a"))[0]) == [["a", 0, 0]]
    seen = set()
    for seed in range(6):
        schedule, (client,) = await tournament(Bracket, "Filler1", seed=seed)
        assert client.all_of("start-game")[0][1] == "Filler2"
        assert result_of(schedule) == ("Filler1" if told(client) == [True] else False)
        seen.add(result_of(schedule))
    assert seen == {"Filler1", False}


async def test_two_fillers_do_not_play():
    cheats = [(name, {"take_turn": {"turn": []}}) for name in "abcde"]
    schedule, _ = await tournament(Bracket, *cheats)
    between = [v for v in schedule.verdicts() if schedule.fillers.issuperset(v.players)]
    assert between and all(v.decided_by == "fillers" and v.outcome is None for v in between)
    assert result_of(schedule) is False


async def test_names_are_made_unique():
    schedule, _ = await tournament(RoundRobin, "ada", "ada", "ada-2", ("x", {"name": {"name": 5}}))
    assert sorted(schedule.names) == ["ada", "ada-2", "ada-3", "unnamed"]
    assert result_of(schedule)[-1] == ["unnamed", 0, 3]


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        ({"turn": []}, "illegal", "must be"),
        ({"turn": [[True, 2]]}, "malformed", 'when {"turn": [[from, to], ...]} was expected'),
        (b"pass\n", "malformed", "not JSON"),
        (b'{"turn": []}{"turn": []}', "out_of_turn", "after its reply"),
        (Client.close, "exited", "closed its connection"),
        (Client.reset, "exited", "its connection"),
    ],
)
async def test_a_game_stops_at_the_first_cheat_who_hears_no_more(reply, kind, words):
    schedule, (honest, cheat) = await tournament(RoundRobin, "a", ("b", {"take_turn": reply}))
    assert result_of(schedule) == [["a", 1, 0], ["b", 0, 1]]
    assert faults(schedule)["b"].kind == kind and words in faults(schedule)["b"].message
    assert [request for request, _ in cheat.heard] == ["name", "start-game", "take-turn"]
    assert len(honest.all_of("take-turn")) <= 1 and told(honest) == [True]


@pytest.mark.parametrize("seed", [1, 2, 3, 4])
async def test_an_illegal_turns_verdict_has_the_board_the_dice_and_a_legal_turn(seed):
    cheat = "b", {"take_turn": {"turn": [[7, 7]]}}
    schedule, (_, client) = await tournament(RoundRobin, "a", cheat, seed=seed)
    ((colour, _),), ((board, dice),) = client.all_of("start-game"), client.all_of("take-turn")
    verdict, _, legal = faults(schedule)["b"].message.partition(". One legal turn was ")
    assert f"as {colour} with dice {dice}" in verdict and verdict.endswith(json.dumps(board))
    turn = read_turn({"turn": json.loads(legal)}, colour)
    assert len(turn) == len(dice) and not why_illegal(read_board(board, colour), tuple(dice), turn)


async def test_silence_is_a_timeout_and_keeps_its_place(reply_within):
    reply_within(0.05)
    schedule, (client,) = await tournament(Bracket, ("a", {"name": stay_silent}))
    assert faults(schedule)["unnamed"].kind == "timeout"
    assert faults(schedule)["unnamed"].message.startswith("timed out before this game, when")
    assert client.heard == [("name", None)] and result_of(schedule) is False


async def test_silent_connections_do_not_keep_players_out():
    schedule, _ = await tournament(RoundRobin, "a", "b", idle=5)
    assert sorted(schedule.names) == ["a", "b"] and not schedule.offences


@pytest.mark.parametrize("reply", [stay_silent, b"GET / HTTP/1.1", b"\xff", True, Client.reset])
async def test_one_that_failed_name_gives_way_to_one_that_comes_later(reply, reply_within):
    listening = socket.create_server((LOOPBACK, 0))
    port = listening.getsockname()[1]
    reply_within(1 if reply is stay_silent else 60)
    held = asyncio.create_task(hold_tournament(listening, RoundRobin, 2, 1, 600, print))

    async def enter(name, /, **instead):
        return await (await Client.connect(port)).play(RandomPlayer(name, 1).answer, **instead)

    await asyncio.gather(*(enter("unknown", name=reply) for _ in range(3)))
    await asyncio.gather(enter("a"), enter("b"))
    assert sorted((await held).names) == ["a", "b"]


async def test_a_silent_connection_is_reported_while_the_lobby_still_waits(reply_within):
    reply_within(0.05)
    listening, news = socket.create_server((LOOPBACK, 0)), asyncio.Queue()
    held = asyncio.create_task(hold_tournament(listening, RoundRobin, 2, 1, 5, news.put_nowait))
    with socket.create_connection(listening.getsockname()):
        assert (await news.get()).startswith(
            'A connection timed out, when {"name": "..."} was expected'
        )
    held.cancel()
    await asyncio.wait([held])


async def test_a_stream_of_nameless_connections_does_not_delay_the_start():
    listening = socket.create_server((LOOPBACK, 0))
    port = listening.getsockname()[1]
    held = asyncio.create_task(hold_tournament(listening, RoundRobin, 2, 1, 0.2, print))
    with suppress(ConnectionError):
        while not held.done():
            await (await Client.connect(port)).play(RandomPlayer("x", 1).answer, name=True)
    assert result_of(await held) == [["unnamed", 0, 1], ["unnamed-2", 0, 1]]


async def test_a_fault_at_the_start_stops_the_game_before_any_turn():
    schedule, (honest, _) = await tournament(RoundRobin, "a", ("b", {"start_game": "ok"}))
    assert [request for request, _ in honest.heard] == ["name", "start-game", "end-game"]
    assert list(faults(schedule)) == ["b"]


async def test_a_winner_that_fails_end_game_loses():
    winner = result_of((await tournament(Bracket, "a", "b"))[0])
    entrants = [(name, {"end_game": "yay"} if name == winner else {}) for name in "ab"]
    schedule, clients = await tournament(Bracket, *entrants)
    assert [told(client) for client in clients] == [[True], [True]]
    assert {result_of(schedule), winner} == {"a", "b"}


async def test_if_both_fail_end_game_nobody_wins():
    schedule, clients = await tournament(RoundRobin, *[(name, {"end_game": 1}) for name in "ab"])
    assert [told(client) for client in clients] == [[True], [True]]
    assert result_of(schedule) == [["a", 0, 1], ["b", 0, 1]]


async def test_a_fault_between_games_belongs_to_the_next_match():
    def leave_politely(client):
        client.send("okay")
        client.close()

    schedule, _ = await tournament(RoundRobin, "a", "b", ("c", {"end_game": leave_politely}))
    first, second = (v for v in schedule.verdicts() if "c" in v.players)
    assert not any(first.outcome.faults)
    assert [(offence.name, offence.match) for offence in schedule.offences] == [("c", second.id)]
    assert result_of(schedule)[-1] == ["c", 0, 2]


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([BIN / "bj-backgammon", *arguments], text=True, **pipes)


def test_the_commands_play_each_other_while_stdin_stays_open():
    processes = [start(), start("player"), start("player")]
    server, *players = processes
    try:
        server.stdin.write('{"players": 2,\n "port": 0, "type": "round robin"}')
        server.stdin.flush()
        assert server.stdout.readline() == '"started"\n'
        host, port = server.stderr.readline().split()[-1].split(":")
        assert host == LOOPBACK
        for player in players:
            player.stdin.write(json.dumps({"host": host, "port": int(port)}))
            player.stdin.flush()
        result = json.loads(server.stdout.read())
        assert server.stderr.read() == '"random" joined (1 of 2)\n"random" joined (2 of 2)\n'
        assert [process.wait(60) for process in processes] == [0, 0, 0]
    finally:
        for process in processes:
            process.kill()
            process.communicate()
    assert [row[1:] for row in result] == [[1, 0], [0, 1]]
    assert {row[0] for row in result} == {"random", "random-2"}


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ('{"players": 2', "ended before"),
        ("[1]", "not an object"),
        ('{"players": true, "type": "round-robin", "wait": -1}', "4 mistakes"),
        ('{"players": 2, "port": PORT, "type": "round robin"}', "the port is in use"),
    ],
)
def test_bad_settings_are_a_clear_error(given, words):
    with socket.create_server((LOOPBACK, 0)) as taken:
        done = run("bj-backgammon", input=given.replace("PORT", str(taken.getsockname()[1])))
    assert (done.returncode, done.stdout) == (2, "") and words in done.stderr
