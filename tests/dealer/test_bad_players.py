"""Each way to fail gets the right fault, and costs only the player that failed."""

import os
import resource
import signal

import psutil
import pytest

from blackjack.dealer.timeouts import Timeouts
from tests.dealer.playing import play
from tests.field import (
    faults_in,
    faulty,
    honest,
    processes_in,
    results_of,
    script,
    started,
    variant,
    wait_until_nothing_runs_in,
    write_field,
)
from tests.support import linux_only, wait_until

BRISK = Timeouts(start=1, move=0.3)
FAULTS = {
    "silent": ("timeout", "in round 1, when a bet was expected within 1 s", "sleeping"),
    "no_flush": ("timeout", "waiting for input", "Flush the output"),
    "loops": ("timeout", "in round 3, when HIT or STAND was expected within 0.3 s", "computing"),
    "sleeps": ("timeout", "in round 3", "sleeping"),
    "never_reads": ("timeout", "stopped reading its input"),
    "crashes": ("exited", "crashed with SIGSEGV in round 3"),
    "closes_stdin": ("exited", "closed its standard input"),
    "closes_stdout": ("exited", "closed its standard output"),
    "no_signal_handler": ("exited", "killed by SIGUSR1", "announces a shuffle"),
    "leaves_grandchild": ("exited", "exited with status 0 in round 3"),
    "endless_line": ("malformed", "more than 1,024 bytes"),
    "binary": ("malformed", r"\xff\x00"),
    "babbles": ("malformed", '"DEBUG', "stderr"),
    "lower_case": ("malformed", "upper case"),
    "bets_zero": ("illegal", "bet 0 in round 1"),
    "overbets": ("illegal", "bet 9,001 in round 1, but had only 9,000 chips"),
    "hits_on_21": ("illegal", "said HIT", "21"),
    "lingers": None,
    "eof_crash": None,
}


@pytest.mark.parametrize("name", FAULTS)
async def test_the_fault_is_right_the_other_seat_plays_on_and_nothing_is_left(tmp_path, name):
    this = psutil.Process()
    descriptors, children = this.num_fds(), this.children()
    rounds = 4000 if name == "never_reads" else 60
    table, (fault, other), _ = await play(
        tmp_path, faulty(name), honest(), timeouts=BRISK, rounds=rounds, chips=9000
    )
    if FAULTS[name]:
        kind, *phrases = FAULTS[name]
        assert fault.kind == kind
        assert [phrase for phrase in phrases if phrase not in fault.message] == []
    else:
        assert fault is None
    assert (other, table.rounds_settled) == (None, rounds)
    assert this.num_fds() == descriptors
    assert set(this.children()) <= set(children)
    wait_until_nothing_runs_in(tmp_path)


async def test_a_fault_holds_the_last_lines_and_the_tail_of_stderr_as_plain_text(tmp_path):
    player = script(tmp_path, "noisy", """
        print(4, flush=True)
        input()
        sys.stderr.write("x" * 9000 + "\\x1b[2J last words\\n")
        sys.exit(7)
        """)  # fmt: skip
    table, (fault,), _ = await play(tmp_path, player, top="9D 3C TH 4D")
    assert fault.message == "exited with status 7 in round 1, when HIT or STAND was expected"
    assert (fault.round, fault.transcript) == (1, ("> 4", "< 9D,3C|TH"))
    assert fault.stderr.endswith("xx\\x1b[2J last words\n") and len(fault.stderr) < 2100
    assert table.places[0].chips == 96


def peak_memory_of_engine(folder, commands):
    """The most memory that the main process or a worker had at any time, and the results."""
    write_field(folder, commands, "[game]\nrounds = 50\n[timeouts]\nmove = 20")
    peak = 0
    with started(folder, "round-robin", "players.toml", "--json") as process:
        main = psutil.Process(process.pid)

        def sample():
            nonlocal peak
            try:
                for engine in [main, *main.children()]:
                    with open(f"/proc/{engine.pid}/status") as status:
                        peak = max([peak, *(int(x.split()[1]) for x in status if "VmHWM" in x)])
            except (psutil.Error, OSError):
                pass
            return process.poll() is not None

        wait_until(sample, timeout=120)
        return peak * 1024, process.stdout.read()


@linux_only
def test_floods_leave_the_engines_memory_flat(tmp_path):
    lingers = faulty("lingers")  # so that the peak is seen before the worker ends
    calm, _ = peak_memory_of_engine(tmp_path, {"a": lingers, "b": honest()})
    floods_stdout = variant(tmp_path, "floods_stdout", """
        def leave(self):
            while True:
                os.write(1, b"1\\n" * 50_000)
        """)  # fmt: skip
    flooded, results = peak_memory_of_engine(
        tmp_path, {"a": faulty("floods_stderr"), "b": floods_stdout}
    )
    assert flooded < calm + 10_000_000
    assert '"faults": [\n' not in results and '"rounds": 50' in results


def test_bad_players_change_no_match_between_honest_ones(tmp_path):
    good = {name: honest(name) for name in ("mimic_dealer", "never_bust", "basic_chart")}
    bad = {name: faulty(name) for name in ("loops", "sleeps", "crashes", "endless_line", "binary")}
    settings = "[game]\nrounds = 40\n[timeouts]\nmove = 0.3\n[tournament]\nseed = 5"

    def honest_matches(commands):
        results = results_of(tmp_path, "round-robin", write_field(tmp_path, commands, settings))
        assert set(faults_in(results)) == set(commands) - set(good)
        return sorted(
            (match["players"], match["chips"], match["winner"])
            for match in results["matches"]
            if set(match["players"]) <= set(good)
        )

    assert honest_matches(bad | good) == honest_matches(good)
    assert processes_in(tmp_path) == []


def test_a_player_that_the_host_kills_is_blamed_only_if_that_recurs(tmp_path):
    def killed(name, when):
        return variant(tmp_path, name, f"""
            def bet(self):
                if {when}:
                    open("{name}-was-killed", "w")
                    os.kill(os.getpid(), signal.SIGKILL)
                return 1
            """)  # fmt: skip

    once = killed("once", "not os.path.exists('once-was-killed')")
    write_field(tmp_path, {"once": once, "always": killed("always", True)}, "[game]\nrounds = 3")
    faults = faults_in(results_of(tmp_path, "round-robin", "players.toml"))
    assert list(faults) == ["always"] and (tmp_path / "once-was-killed").exists()
    assert "killed by SIGKILL" in faults["always"][0]["message"]


ESCAPES = """
    def start(self):
        super().start()
        if os.fork() == 0:
            os.setsid()
            if os.fork() == 0:
                time.sleep(600)
            os._exit(0)
        os.wait()
"""


@linux_only
def test_a_descendant_that_left_the_session_ends_with_its_game_and_not_before(tmp_path):
    keeps_a_helper = variant(tmp_path, "keeper", """
        def start(self):
            super().start()
            self.helper, alive = os.pipe()
            if os.fork() == 0:
                os.setsid()
                if os.fork() == 0:
                    time.sleep(600)
                os._exit(0)
            os.wait()
            os.close(alive)
        def bet(self):
            import select
            time.sleep(0.03)
            return "helper is dead" if select.select([self.helper], [], [], 0)[0] else 1
        """)  # fmt: skip
    commands = {"keeper": keeps_a_helper} | {
        f"p{n}": variant(tmp_path, "p", ESCAPES) for n in "123"
    }
    write_field(tmp_path, commands, "[game]\nrounds = 15")
    assert faults_in(results_of(tmp_path, "round-robin", "players.toml", "--workers", 1)) == {}
    assert processes_in(tmp_path) == []


def stubborn_field(folder):
    """Four players that spin for ever in their first round, deaf to SIGTERM and end of file."""
    spins = variant(folder, "spins", ESCAPES + """
    def bet(self):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        open(f"spinning-{os.getpid()}", "w").close()
        while True:
            time.sleep(0.01)
""")  # fmt: skip
    write_field(folder, dict.fromkeys("abcd", spins), "[timeouts]\nstart = 600")


@linux_only
@pytest.mark.parametrize("whole_group", [False, True])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_run_and_leaves_nothing(tmp_path, number, whole_group):
    stubborn_field(tmp_path)
    with started(tmp_path, "round-robin", "players.toml", "--out", "my run") as process:
        wait_until(lambda: len(list(tmp_path.glob("spinning-*"))) == 4)
        everyone = psutil.Process(process.pid).children(recursive=True)
        for _ in range(2):  # an impatient second one must not cut the clean-up short
            (os.killpg if whole_group else os.kill)(process.pid, number)
        stdout, stderr = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert stdout == "" and "bj-tourney resume 'my run'" in stderr and "Traceback" not in stderr
    assert [each for each in everyone if each.is_running()] == []


@linux_only
def test_nothing_outlives_kill_9_of_the_main_process(tmp_path):
    stubborn_field(tmp_path)
    with started(tmp_path, "round-robin", "players.toml") as process:
        wait_until(lambda: len(list(tmp_path.glob("spinning-*"))) == 4)
        process.kill()
    wait_until_nothing_runs_in(tmp_path)


@linux_only
def test_no_player_outlives_kill_9_of_the_main_process_and_the_workers_at_once(tmp_path):
    write_field(tmp_path, dict.fromkeys("ab", faulty("silent")), "[timeouts]\nstart = 600")
    with started(tmp_path, "round-robin", "players.toml") as process:
        main = psutil.Process(process.pid)
        wait_until(lambda: sum(p.status() == "sleeping" for p in main.children(True)) == 3)
        os.killpg(process.pid, signal.SIGKILL)
    wait_until_nothing_runs_in(tmp_path)


def test_more_tables_than_the_open_file_limit_allows_fail_nobody(tmp_path):
    write_field(tmp_path, {f"p{n}": honest() for n in range(32)}, "[game]\nrounds = 5")
    results = results_of(
        tmp_path,
        *("elimination", "players.toml", "--tables", 64, "--workers", 1),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)),
    )
    assert faults_in(results) == {}
    assert [match["rounds"] for match in results["matches"]] == [5] * 31
