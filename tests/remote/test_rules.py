"""Remote play under any rules and both protocols, and with clients of release 0.1."""

import asyncio
import re
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import pytest

from blackjack.dealer.dealer import deal
from blackjack.errors import InputError
from blackjack.game.moves import NO
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from blackjack.process.orphans import MARK_VARIABLE
from blackjack.remote.messages import BetRequest, version_needed
from blackjack.remote.relay import _RepeatingChannel
from blackjack.remote.remote_match import RemoteSeat
from tests.field import faults_in, honest, script
from tests.remote.hosting import both_ways, hosted, join, token_of, write_places

CASINO = 'rules = "casino"\n'

# Its first argument is its bet. The second is Python that may give another answer to a question.
RECORDER = f"""
signal.signal(signal.SIGUSR1, signal.SIG_IGN)
log = open(f"{{os.getpid()}}.log", "w", 1)
del os.environ[{MARK_VARIABLE!r}]
print(sys.argv, sorted(os.environ.items()), file=log)

def read():
    log.write(line := sys.stdin.readline())
    return line.split()

while "BJ_PROTOCOL" not in os.environ:
    print(sys.argv[1], flush=True)
    deal = read() or sys.exit()
    print("STAND" if "A" in deal[0][:5] else "DOUBLE", flush=True)
    for _ in range(2 if "A" in deal[0][:5] else 3):
        read()
while words := read():
    kind, last = words[0], words[-1].split(",")[-1]
    if kind in ("bet", "insure", "move"):
        hands = 1 if kind == "bet" else hands + (last == "SPLIT")
        usual = {{"bet": sys.argv[1].replace("all", last), "insure": "YES", "move": last}}[kind]
        print(eval(sys.argv[2]) or usual, flush=True)
"""


def recorder(folder, bet, instead="None"):
    return [*script(folder, "recorder", RECORDER), str(bet), instead]


def same_logs(folder, games, local_bet=None):
    """Check that each game's log was written once for each way to play. Return those of `join`."""
    logs = Counter(path.read_text() for path in folder.glob("*.log"))
    assert list(logs.values()) == [2] * games
    return "".join(log for log in logs if f"'{local_bet}', 'None'" not in log)


async def test_a_joined_program_gets_what_a_local_one_gets_under_casino_rules(tmp_path):
    game = CASINO + 'reshuffle_below = 0\nmin_bet = 2\nnatural_pays = "6:5"'
    remote = {"far": recorder(tmp_path, 4), "broke": recorder(tmp_path, "all")}
    local = {"near": recorder(tmp_path, 2)}
    run, reports = await both_ways(tmp_path, local, remote, game=game, rounds=200)
    assert not run.state.schedule.offences
    logs = same_logs(tmp_path, 6, local_bet=2)
    for corner in (
        r"\('BJ_MIN_BET', '2'\), \('BJ_NATURAL_PAYS', '6:5'\), \('BJ_PROTOCOL', 'prompted'\)",
        r"result (?!(\w+)(,\1)+ )\w+,\w+,\w+ ",  # three hands, with different results
        r"insure .*\nseen T.\nresult",  # the peek finds a natural
        r"insure .*\nmove",
        r"seen .*\nshuffle\nseen .*\nmove",  # the shoe runs dry
        r"seen .*\nshuffle\nseen .*\nresult .*\nshuffle\nbet",
        r"result \w+ [01]\n(\[|\Z)",  # it is broke
        r"result \w+ \d{3,}\n(\[|\Z)",  # the last round
    ):
        assert re.search(corner, logs), corner
    assert reports["far"].count(f"The host plays {run.state.settings.game.rules_and_decks}. ") == 1


async def test_and_with_either_protocol_under_rules_that_allow_both(tmp_path):
    remote = {
        "classic": recorder(tmp_path, 3),
        "prompted": {"command": recorder(tmp_path, 4), "protocol": "prompted"},
        "broke": {"command": recorder(tmp_path, "all"), "protocol": "prompted"},
    }
    game = 'rules = "lab"\nreshuffle_below = 104\nmax_bet = 1000000'
    run, reports = await both_ways(tmp_path, {}, remote, game=game)
    assert not run.state.schedule.offences
    logs = same_logs(tmp_path, 6)
    assert re.search(r"result \w+ 0\nshuffle\n(\[|\Z)", logs) and "\nBUST\n" in logs
    assert re.search(r"bet \d+\nseen .*\nresult", logs), "a natural, on which nothing is asked"
    for name in ("classic", "prompted"):
        assert f"Your program must use the {name} protocol." in reports[name]


async def test_wrong_answers_get_the_messages_that_they_get_locally(tmp_path):
    wrong = {
        "It could not afford another bet of 1,000": ("all", "kind == 'move' and 'DOUBLE'"),
        "the only legal answers are HIT and STAND": (2, "hands > 1 and last == 'HIT' and 'DOUBLE'"),
        "Moves are written in upper case": (2, "kind == 'insure' and 'no'"),
        "and answer no other line": (2, "kind == 'insure' and 'STAND'"),
        "That move is not part of these rules": (2, "kind == 'move' and 'SURRENDER'"),
    }
    remote = {f"p{n}": recorder(tmp_path, *each) for n, each in enumerate(wrong.values())}
    remote["honest"] = recorder(tmp_path, 2)
    run, _ = await both_ways(tmp_path, {}, remote, game=CASINO + "double_after_split = false")
    messages = {offence.name: offence.fault.message for offence in run.state.schedule.offences}
    assert len(messages) == len(wrong)
    for number, ending in enumerate(wrong):
        assert messages[f"p{number}"].rstrip(".").endswith(ending)


def splitter(name):
    """Return the replies, besides the usual ones, of a client that splits and insures."""

    def move(client):
        legal = client.heard[-1][1]["legal"]
        client.send({"move": "SPLIT" if "SPLIT" in legal else "STAND"})

    login = {"token": token_of(name), "version": 2}
    return {"name": login, "bet": {"bet": 2}, "insure": {"insure": "YES"}, "move": move}


async def test_a_client_sees_each_card_once_and_is_asked_only_real_questions(tmp_path):
    settings = f"[game]\n{CASINO}rounds = 100\ndecks = 1\nreshuffle_below = 0"
    async with hosted(write_places(tmp_path, "ab", settings=settings)) as host:
        entered = [await host.enter(name, **splitter(name)) for name in "ab"]
        assert faults_in(await host.results) == {}
    seen = []
    for client in await asyncio.gather(*entered):
        contents = [each[0] if type(each) is list else each for _, each in client.heard[3:-1]]
        parts = [content.get("last") or content for content in contents]
        seen.append([card for part in parts for card in part.get("seen", ())])
        assert {len(part["results"]) for part in parts if "results" in part} >= {1, 2}
        assert {tuple(offer["legal"]) for offer in client.all_of("insure")} == {("YES", "NO")}
        assert min(len(move["legal"]) for move in client.all_of("move")) > 1
        assert len(client.all_of("bet")) + len(client.all_of("move") + client.all_of("insure")) == (
            len(contents) - 1
        )
    assert seen[0] == seen[1]
    shoes = [shoe.split() for shoe in " ".join(seen[0]).split("shuffle")]
    assert max(map(len, shoes)) == 52 and all(len(shoe) == len(set(shoe)) for shoe in shoes)


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        ({"move": {"move": "SPLIT"}}, "illegal", "said SPLIT in round "),
        ({"move": {"move": "YES"}}, "malformed", '"DOUBLE" or "HIT" or "SPLIT" or "STAND"}'),
        ({"insure": {"move": "NO"}}, "malformed", '{"insure": "NO" or "YES"} was expected'),
        ({"insure": {"insure": "STAND"}}, "malformed", '{"insure": "NO" or "YES"} was expected'),
    ],
)
async def test_the_host_judges_each_reply_itself(tmp_path, reply, kind, words):
    file = write_places(tmp_path, "ab", settings=f"[game]\n{CASINO}rounds = 100")
    async with hosted(file) as host:
        entered = (
            await host.enter("a", **splitter("a") | reply),
            await host.enter("b", **splitter("b")),
        )
        ((name, (fault,)),) = faults_in(await host.results).items()
    await asyncio.gather(*entered)
    assert (name, fault["kind"]) == ("a", kind) and words in fault["message"]


async def test_a_client_of_release_0_1_is_still_asked_at_21(tmp_path):
    file = write_places(
        tmp_path, "ab", settings='[game]\nrules = "lab"\nprotocol = "prompted"\nrounds = 50'
    )
    async with hosted(file) as host:
        entered = [await host.enter(name) for name in "ab"]
        assert faults_in(await host.results) == {}
    client, _ = await asyncio.gather(*entered)
    assert {tuple(m["legal"]) for m in client.all_of("move") if m["total"] == 21} == {("STAND",)}
    requests = [request for request, _ in client.heard]
    assert ("bet", "bet") not in pairwise(requests)
    assert set(requests[3:-2]) == {"bet", "move"}


def test_only_rules_that_release_0_1_lacks_need_a_newer_client():
    released = Game(), Game(rules="lab", decks=2, chips=5), Game(hit_on_21=True)
    assert {version_needed(game) for game in released} == {1}
    others = Game(rules="casino"), Game(double="two-cards"), Game(max_bet=5)
    assert {version_needed(game) for game in others} == {2}


async def test_those_who_cannot_play_the_rules_are_told_so_and_may_come_back(tmp_path):
    file = write_places(tmp_path, ["ada", "old"], settings=f"[game]\n{CASINO}rounds = 5")
    async with hosted(file, wait=60) as host:
        for login in ({}, {"version": 1}, {"version": "2"}):
            old = await (await host.enter("old", name={"token": token_of("old")} | login))
            assert "too old for the rules" in old.all_of("refused")[0]
        with pytest.raises(InputError, match=re.escape(Game(rules="casino").why_not("classic"))):
            classic = {"command": honest(), "protocol": "classic"}
            await asyncio.wait_for(join(host, "ada", classic, tmp_path), 20)
        assert (host.lobby.arrived, host.lobby.wrong_tokens) == ([], 0)
        ada = asyncio.create_task(join(host, "ada", recorder(tmp_path, 2), tmp_path))
        await host.until(lambda lobby: lobby.arrived)
        host.lobby.full.set()
        ((name, (fault,)),) = faults_in(await host.results).items()
    assert (name, fault["kind"]) == ("old", "no_start") and "too old" in fault["message"]
    assert "\nRank 1," in await ada


async def test_the_relays_own_answers_are_legal():
    game = Game(rules="casino", min_bet=10, rounds=60)
    remote = SimpleNamespace(ask=lambda _, on_answer: on_answer(10))
    channel = _RepeatingChannel(remote, game)
    channel.ask(BetRequest(1, 999, None), lambda _: None)  # no request below is the same
    channel.rewind()
    table = Table(game, 1, Shoe(game.decks, 1))
    assert await deal(table, [RemoteSeat(channel)]) == [None]
    assert table.rounds_settled == 60 and NO in table.log.answers
