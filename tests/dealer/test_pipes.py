"""The protocol's corners that only a real process and real pipes can show."""

import pytest

from blackjack.dealer.dealer import deal
from blackjack.dealer.seat import BotSeat
from blackjack.game import protocol
from blackjack.game.rules import Game
from blackjack.game.shoe import Shoe
from blackjack.game.table import Table
from tests.dealer.playing import play
from tests.field import faulty, honest, script, variant

WINNING_ROUND = "TH 9H 7C TC"


def writes(folder, data, then="sys.stdin.read()"):
    return script(folder, "writer", f"os.write(1, {data!r})\n{then}")


async def test_a_player_gets_its_arguments_real_pipes_and_a_clean_environment(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    monkeypatch.setenv("DEPLOY_TOKEN", "secret")
    reporter = variant(tmp_path, "reporter", """
        def start(self):
            import stat
            pipes = [stat.S_ISFIFO(os.fstat(fd).st_mode) for fd in (0, 1)]
            leaks = {"PYTHONUNBUFFERED", "DEPLOY_TOKEN"} & set(os.environ)
            print(sys.argv[1:], pipes, leaks, "PATH" in os.environ, file=sys.stderr)
        """)  # fmt: skip
    _, faults, stderr = await play(tmp_path, reporter, honest(), rounds=3, decks=4, chips=50)
    assert faults == [None, None]
    assert stderr[0] == "['2', '3', '4', '50'] [True, True] set() True\n"


async def test_answers_written_ahead_are_taken_in_order_after_the_player_has_gone(tmp_path):
    player = writes(tmp_path, b"4\nSTAND\n", then="")
    table, faults, _ = await play(tmp_path, player, top=WINNING_ROUND, rounds=1)
    assert (faults, table.places[0].chips) == ([None], 104)


async def test_so_are_answers_written_ahead_by_one_that_had_gone_before_its_turn(tmp_path):
    slow = variant(tmp_path, "slow", """
        def bet(self):
            while not os.path.exists("gone"):
                time.sleep(0.005)
            time.sleep(0.1)
            return 1
        """)  # fmt: skip
    early = writes(tmp_path, b"4\nSTAND\n", then="os.close(1); open('gone', 'w')")
    table, faults, _ = await play(tmp_path, slow, early, rounds=1)
    assert (faults, table.hands_settled) == ([None, None], 2)


async def test_more_answers_ahead_than_the_dealer_reads_at_once(tmp_path):
    player = writes(tmp_path, b"1\nSTAND\n" * 2000, then="")
    table, faults, _ = await play(tmp_path, player, rounds=2000, chips=5000, signals=False)
    assert (faults, table.rounds_settled) == ([None], 2000)


async def test_an_answer_may_come_a_byte_at_a_time(tmp_path):
    player = variant(tmp_path, "stutters", """
        def say(self, answer):
            for byte in f" {answer}\\t\\r\\n":
                os.write(1, byte.encode())
                time.sleep(0.002)
        """)  # fmt: skip
    table, faults, _ = await play(tmp_path, player, rounds=3)
    assert (faults, table.rounds_settled) == ([None], 3)


@pytest.mark.parametrize(("length", "kind"), [(1024, None), (1025, "malformed")])
async def test_a_line_holds_1024_bytes(tmp_path, length, kind):
    player = writes(tmp_path, b"4".rjust(length) + b"\nSTAND\n")
    _, (fault,), _ = await play(tmp_path, player, rounds=1)
    assert (fault and fault.kind) == kind


async def test_text_without_a_newline_at_end_of_file_is_no_answer(tmp_path):
    _, (fault,), _ = await play(tmp_path, writes(tmp_path, b"4", then=""))
    assert fault.kind == "exited"
    assert 'It wrote "4" without a newline' in fault.message


async def test_a_player_that_busts_its_last_chip_and_exits_at_once_did_no_wrong(tmp_path):
    player = writes(tmp_path, b"100\nHIT\n", then="sys.exit(1)")
    table, faults, _ = await play(tmp_path, player, honest(), top="TH 9H TD 9D 7C TC 5S")
    assert faults == [None, None]
    assert (table.places[0].broke_in, table.rounds_settled) == (1, 10)


async def test_the_bet_after_the_last_round_is_read_away(tmp_path):
    player = variant(tmp_path, "late", """
        def leave(self):
            os.write(1, b"x" * 200_000)
            print("no SIGPIPE", file=sys.stderr)
            sys.exit(0)
        """)  # fmt: skip
    _, faults, stderr = await play(tmp_path, player, rounds=1)
    assert (faults, stderr) == ([None], ["no SIGPIPE\n"])


async def test_a_player_that_lingers_is_not_waited_for(tmp_path):
    player = writes(tmp_path, b"4\nSTAND\n", then="time.sleep(15); sys.exit('still here')")
    _, faults, stderr = await play(tmp_path, player, rounds=1)
    assert (faults, stderr) == ([None], [""])


NOTES_SIGNALS = """
    def start(self):
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        signal.signal(signal.SIGUSR1, lambda *_: None)
    def hear(self):
        line = super().hear()
        if signal.SIGUSR1 in signal.sigpending():
            signal.sigwait({signal.SIGUSR1})
            busting_card = len(line) == 2
            print(self.round, "card" if busting_card else "result" if line.isalpha() else line,
                  file=sys.stderr)
        return line
"""


async def test_each_reshuffle_is_signalled_before_that_rounds_result(tmp_path):
    table, faults, stderr = await play(
        tmp_path, variant(tmp_path, "notes", NOTES_SIGNALS), rounds=99
    )
    dealt, expected = 0, []
    for number, (dealer_cards, own_cards) in enumerate(
        zip(table.log.rounds[1::2], table.log.hands[3::7], strict=True), start=1
    ):
        dealt += dealer_cards + own_cards
        if 104 - dealt < 52 and number < 99:
            dealt = 0
            expected.append(number)
    heard = [line.split() for line in stderr[0].splitlines()]
    assert faults == [None]
    assert [int(number) for number, _ in heard] == expected != []
    assert {line for _, line in heard} <= {"card", "result"}


@pytest.mark.parametrize(("chips", "signalled"), [(14, False), (15, True)])
async def test_a_seat_that_goes_broke_before_a_reshuffle_is_not_told(tmp_path, chips, signalled):
    player = script(tmp_path, "loses", """
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})
        os.write(1, b"1\\nSTAND\\n" * 14)
        for _ in range(14 * 3):
            input()
        print(signal.SIGUSR1 in signal.sigpending(), file=sys.stderr)
        """)  # fmt: skip
    lost = [f"{low}{suit} {low}{suit} {ten}{suit} {ten}{suit}"
            for low, ten in ("2T", "3J", "4Q", "5K") for suit in "CDHS"]  # fmt: skip
    _, _, stderr = await play(tmp_path, player, top=" ".join(lost[:14]), chips=chips, rounds=15)
    assert stderr == [f"{signalled}\n"]


async def test_the_signal_goes_to_the_process_and_not_its_group(tmp_path):
    parent = variant(tmp_path, "parent", """
        def start(self):
            self.child = os.fork() or time.sleep(60)
            super().start()
        def leave(self):
            print(os.waitpid(self.child, os.WNOHANG), file=sys.stderr)
            sys.exit(0)
        """)  # fmt: skip
    _, faults, stderr = await play(tmp_path, parent, rounds=40)
    assert (faults, stderr) == ([None], ["(0, 0)\n"])


async def test_a_player_can_be_spared_the_signal(tmp_path):
    _, faults, _ = await play(tmp_path, faulty("no_signal_handler"), rounds=40, signals=False)
    assert faults == [None]


async def test_both_first_bets_are_taken_before_either_is_judged(tmp_path):
    (tmp_path / "notes").touch()
    table, faults, _ = await play(
        tmp_path, [str(tmp_path / "notes")], faulty("bets_zero"), match=True
    )
    assert [fault.kind for fault in faults] == ["no_start", "illegal"]
    assert [place.chips for place in table.places] == [100, 100]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#!/usr/bin/env python3\r\nprint(1)\r\n", "Windows line ending"),
        (b"\xef\xbb\xbf#!/usr/bin/env python3\n", "byte-order mark"),
        (b"#!/no/such/python\n", '"#!/no/such/python", is not installed'),
        (b"#!/usr/bin/env no-such-python\n", '"no-such-python", is not on PATH'),
        (b"print(1)\n", "nor a script with a #! line"),
    ],
)
async def test_a_program_that_cannot_run_is_told_why(tmp_path, content, cause):
    path = tmp_path / "player"
    path.write_bytes(content)
    path.chmod(0o755)
    _, (fault,), _ = await play(tmp_path, [str(path)])
    assert fault.kind == "no_start"
    assert cause in fault.message


@pytest.mark.parametrize(("line", "limit"), [("out of memory", "memory"), ("hello", "")])
async def test_only_the_players_own_words_can_name_a_limit(tmp_path, monkeypatch, line, limit):
    monkeypatch.setattr(protocol, "hint_for_malformed", lambda *_: "File too large")
    _, (fault,), _ = await play(tmp_path, writes(tmp_path, f"{line}\n".encode()))
    assert fault.limit.rpartition(" ")[2] == limit


async def test_a_bug_of_ours_is_raised_and_never_scored():
    class Buggy:
        def bet(self, table, place):
            raise LookupError("ours")

    with pytest.raises(LookupError, match="ours"):
        await deal(Table(Game(), 1, Shoe(6, 1)), [BotSeat(Buggy())])
