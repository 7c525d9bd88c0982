"""Hosting and joining as their users do."""

import json
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import blackjack
from blackjack.config.players_file import settings_for
from blackjack.errors import InputError
from blackjack.net.sockets import Address
from blackjack.remote.hosting import Hosting
from tests.field import faults_in, faulty, honest, script, started, stored_matches
from tests.network import LOOPBACK, certificate
from tests.pseudo_terminal import Terminal
from tests.remote.hosting import ending_of, hosted, hosting_command, token_of, write_places
from tests.support import BIN, ROOT, run, wait_until

CLIENT = ROOT / "examples" / "remote_client.py"


def example_client(address, token):
    argv = [sys.executable, "-S", CLIENT, *address.split(":")]
    return subprocess.Popen(argv, env={"BJ_TOKEN": token}, stdout=subprocess.PIPE, text=True)


def test_made_up_tokens_the_bridge_and_the_example_client(tmp_path):
    write_places(tmp_path, ["ada", "bob", "cy"], {"local": honest()}, tokens=False)
    with hosting_command(tmp_path, "round-robin", "players.toml", "--out", "run") as (
        host,
        address,
    ):
        tokens = {}
        while len(tokens) < 3:
            tokens |= re.findall(r"^  (\w+) +([0-9a-f]{32})$", host.stderr.readline())
        (tmp_path / "token").write_text(f"{tokens['ada']}\r\n")
        with (
            started(tmp_path, "join", address, "--token-file", "token", "--", "bjplayer") as ada,
            started(
                tmp_path, "join", address, "--token", tokens["bob"], "--", *faulty("crashes")
            ) as bob,
            example_client(address, tokens["cy"]) as cy,
        ):
            out, log = ending_of(host)
            told = {"ada": ending_of(ada)[0], "bob": ending_of(bob)[0], "cy": cy.stdout.read()}
    results = json.loads(out)
    assert all(f"{name} joined" in log for name in told) and "Everyone has joined." in log
    ranks = {row["name"]: row["rank"] for row in results["standings"]}
    assert f"Rank {ranks['ada']}," in told["ada"] and "against local" in told["ada"]
    assert re.search(r"Match (\d): playing 20 rounds\nMatch \1: (won|lost)", told["ada"])
    assert told["cy"].endswith(f"Rank {ranks['cy']}\n")
    assert list(faults_in(results)) == ["bob"]
    assert faults_in(results)["bob"][0]["message"] in told["bob"] and "Disqualified" in told["bob"]
    stored = b"".join(path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file())
    assert not any(token in out or token.encode() in stored for token in tokens.values())


def test_casino_rules_with_the_command_and_the_example_client(tmp_path):
    write_places(tmp_path, "ab", settings='[game]\nrules = "casino"\nrounds = 60\nmin_bet = 10')
    with hosting_command(tmp_path, "round-robin", "players.toml", "--seed=3") as (host, address):
        join = ("bj-tourney", "join", address, "--token", token_of("a"))
        refused = run(*join, "--protocol", "classic", "bjplayer", cwd=tmp_path)
        assert refused.returncode == 2 and "Use the prompted protocol" in refused.stderr
        with example_client(address, token_of("b")) as client:
            joined = run(*join, "-v", "bjplayer", cwd=tmp_path)
            assert "Rank" in client.stdout.read()
        assert faults_in(json.loads(ending_of(host)[0])) == {}
    assert "The host plays casino rules, 6 decks." in joined.stdout and "< insure" in joined.stderr


def test_a_crowd_that_takes_every_descriptor_keeps_nobody_out(tmp_path):
    write_places(tmp_path, "ab")
    limited = ("-c", 'ulimit -n 80; exec "$0" round-robin players.toml --json', BIN / "bj-tourney")
    with started(tmp_path, *limited, command="/bin/sh") as host, ExitStack() as stack:
        address = re.search(r"127\.0\.0\.1:\d+", host.stderr.readline())[0]
        for _ in range(100):
            stack.enter_context(socket.create_connection(Address.parse(address)))
        for name in "ab":
            stack.enter_context(example_client(address, token_of(name)))
        assert faults_in(json.loads(ending_of(host)[0])) == {}


def test_the_example_client_has_forty_lines_at_most():
    assert len(CLIENT.read_text().splitlines()) <= 40


async def test_the_absent_get_no_start_which_is_not_forgiven(tmp_path):
    settings = '[game]\nrounds = 5\n[tournament]\nforgive = ["no_start"]'
    file = write_places(tmp_path, ["away"], dict.fromkeys("ab", honest()), settings)
    async with hosted(file, wait=0.05) as host:
        results = await host.results
    (fault,) = faults_in(results)["away"]
    assert (fault["kind"], fault["message"]) == ("no_start", "did not join within 0.05 s")
    assert results["standings"][-1]["disqualified"]


async def test_reuse_takes_no_match_of_a_remote_player(tmp_path):
    file = write_places(tmp_path, ["far"], dict.fromkeys("ab", honest()))
    for out, earlier in (("first", None), ("second", tmp_path / "first")):
        async with hosted(file, out=out, reuse=earlier) as host:
            entered = await host.enter("far")
            await host.results
        assert len((await entered).all_of("start-game")) == 2
    assert host.run.progress.matches_reused == 1


def test_resume_opens_the_lobby_again(tmp_path):
    # In this schedule `far` meets `b` first and then `a`, who waits for the word to go.
    gate = "while not os.path.exists('go'): time.sleep(0.02)\n"
    waits = script(tmp_path, "waits", gate + f"os.execv(sys.executable, {honest()} + sys.argv[1:])")
    settings = "[game]\nrounds = 5\n[timeouts]\nstart = 99\nnetwork = 60"
    write_places(tmp_path, ["far"], {"a": waits, "b": honest()}, settings)
    with (
        hosting_command(tmp_path, "round-robin", "players.toml", "--out", "run") as (host, address),
        started(tmp_path, "join", address, "--token", token_of("far"), "--", *honest()) as client,
    ):
        wait_until(lambda: stored_matches(tmp_path / "run"))
        host.send_signal(signal.SIGINT)
        assert host.wait() == 130
        assert client.wait() == 3 and "join again" in client.stderr.read()
    (tmp_path / "go").touch()
    with (
        hosting_command(tmp_path, "resume", "run") as (host, address),
        example_client(address, token_of("far")) as client,
    ):
        results = json.loads(ending_of(host)[0])
        assert re.findall("against (.*)", client.stdout.read()) == ["'a'"]
    assert faults_in(results) == {} and all(match["rounds"] == 5 for match in results["matches"])


def test_the_lobby_on_a_terminal(tmp_path):
    write_places(tmp_path, ["ada", "[/bob]"])
    with Terminal(
        "bj-tourney", "round-robin", "players.toml", cwd=tmp_path, size=(60, 24)
    ) as terminal:
        terminal.wait_for("0 of 2 here", "begins when", "./bjplayer")
        address = re.search(r"127\.0\.0\.1:\d+", terminal.text)[0]
        with example_client(address, token_of("ada")):
            terminal.wait_for("● ada")
            assert "· [/bob]" in terminal.text and terminal.text.count(" of 2 here") == 1
            with example_client(address, token_of("[/bob]")) as second:
                assert terminal.finish() == 0
                second.stdout.read()
    assert b"Everyone has joined." in terminal.output and b"secret-of" not in terminal.output


def test_the_python_call_hosts_too(tmp_path):
    file = write_places(tmp_path, ["far"])
    with socket.create_server((LOOPBACK, 0)) as free:
        address = str(Address.of(free))
    with ThreadPoolExecutor() as threads:
        held = threads.submit(
            blackjack.elimination, file, out=tmp_path / "run", listen=address, wait=60
        )

        def has_played():
            argv = [sys.executable, "-S", CLIENT, *address.split(":")]
            done = subprocess.run(argv, env={"BJ_TOKEN": token_of("far")}, capture_output=True)
            return done.stdout or held.done()

        wait_until(has_played)
    assert faults_in(json.loads(held.result().to_json())) == {}
    with pytest.raises(InputError, match="needs a token"):
        blackjack.elimination(write_places(tmp_path, ["far"], tokens=False), out=tmp_path / "no")
    assert not (tmp_path / "no").exists()


def test_tls_and_its_refusals(tmp_path, monkeypatch):
    write_places(tmp_path, ["far"])
    for name in ("host", "other"):
        certificate(tmp_path, name)
    with pytest.raises(InputError, match="its private key"):
        Hosting(tls_cert=tmp_path / "host.pem", tls_key=tmp_path / "other.key").tls()
    monkeypatch.setenv("BJ_TOKEN", token_of("far"))
    tls = ("--tls-cert", "host.pem", "--tls-key", "host.key")
    with hosting_command(tmp_path, "elimination", "players.toml", *tls) as (host, address):

        def join(address, *options):
            return run("bj-tourney", "join", address, *options, "--", *honest(), cwd=tmp_path)

        with socket.create_connection(Address.parse(address)) as plain:
            plain.sendall(json.dumps({"token": token_of("far")}).encode())
            assert b"name" not in plain.recv(1000)
        for refused, words in (
            (join(address, "--tls"), "not trusted"),
            (join(address.replace(LOOPBACK, "localhost"), "--tls-ca", "host.pem"), "mismatch"),
            (join(address, "--tls-ca", "host.pem", "--token", "not-the-one"), "no place has"),
        ):
            assert refused.returncode == 2 and words in refused.stderr
        with socket.create_connection(Address.parse(address)):  # never begins its handshake
            assert "Rank" in join(address, "--tls-ca", "host.pem").stdout
        assert faults_in(json.loads(ending_of(host)[0])) == {}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("round-robin players.toml --listen 127.0.0.1:PORT", "the port is in use"),
        ("round-robin players.toml --tls-key players.toml", "Add --tls-cert"),
        ("round-robin players.toml --dry-run", "--dry-run cannot"),
        ("bench players.toml", "runs only local programs"),
        ("check players.toml", "runs only local programs"),
        ("join 127.0.0.1:PORT -- bjplayer", "BJ_TOKEN"),
        ("join 127.0.0.1:PORT --token 12345678 --protocol new bjplayer", "classic, prompted"),
    ],
)
def test_a_refusal_is_clear_and_leaves_no_run(tmp_path, arguments, words):
    write_places(tmp_path, "ab")
    with socket.create_server((LOOPBACK, 0)) as taken:
        arguments = arguments.replace("PORT", str(taken.getsockname()[1]))
        done = run("bj-tourney", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2 and words in done.stderr and not (tmp_path / "runs").exists()


def test_a_wait_given_as_text_is_read_as_seconds(tmp_path):
    file = write_places(tmp_path, ["far"])
    results = blackjack.elimination(file, out=tmp_path / "run", listen=f"{LOOPBACK}:0", wait="0.1")
    assert results.finished


def test_addresses():
    assert Address.parse("8106") == Address.parse(":8106") == (LOOPBACK, 8106)
    assert str(Address.parse("[::1]:80")) == "[::1]:80"
    for text in ("", "host", "host:", "host:65536", "::1:80", "http://host:80"):
        with pytest.raises(InputError, match="HOST:PORT"):
            Address.parse(text)


def test_mistakes_in_the_file_never_repeat_a_token(tmp_path):
    file = tmp_path / "players.toml"
    file.write_text(
        """player = [
        { remote = true, token = "hush-hush" },
        { name = "b", remote = true, token = "hush-hush", command = "bjplayer" },
        { name = "c", remote = true, token = "hush" },
        { name = "d", command = "bjplayer", token = "hush-hush-2" },
        ]"""
    )
    with pytest.raises(InputError, match="5 mistakes") as raised:
        settings_for(file, "round-robin")
    for words in ("has no name", "Tokens must differ", "not for a remote", "8 to", "remote = true"):
        assert words in str(raised.value)
    assert "hush" not in str(raised.value)
