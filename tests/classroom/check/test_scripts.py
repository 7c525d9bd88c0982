"""Every game of `check` is one that a real shoe could have dealt, with its signals."""

import inspect
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from blackjack.classroom.check import scripts
from blackjack.classroom.check.scripts import PlannedHand, ScriptedShoe
from blackjack.game.cards import POINTS
from blackjack.game.moves import DOUBLE, HIT, STAND, SURRENDER
from blackjack.game.protocol import move_prompt, player_arguments, result_lines
from blackjack.game.rules import Game
from blackjack.game.table import BET, MOVE, SETTLED
from tests.classroom.check.audit import audit
from tests.classroom.check.checking import check_all, failures, not_reached
from tests.field import python, variant
from tests.support import linux_only

HERE = Path(__file__).parent
RULES = {"classic": Game(), "lab": Game(rules="lab"), "hit-on-21": Game(hit_on_21=True)}
SCRIPTS = [
    script
    for name, script in inspect.getmembers(scripts, inspect.isfunction)
    if not name.startswith("_")
    and script.__module__ == scripts.__name__
    and name not in ("fixed", "joined", "in_least_bets", "seldom_shuffled", "two_small_shoes")
]

# Each gives the moves that it would like, best first. It stands if none of them is legal.
MOVERS = {
    **{
        f"below-{limit}": lambda total, up, _, limit=limit: [HIT] * (total < limit)
        for limit in (0, 10, 12, 15, 17, 19, 20, 21, 22)
    },
    "chart": lambda total, up, _: [HIT] * (total < (13 if 2 <= up <= 6 else 17)),
    "doubles": lambda total, up, _: [DOUBLE] * (9 <= total <= 11) + [HIT] * (total < 17),
    "surrenders": lambda total, up, _: [SURRENDER] * (total in (15, 16)) + [HIT] * (total < 17),
    "random": lambda total, up, chance: chance.sample([HIT, HIT, STAND, DOUBLE, SURRENDER], 5),
}
BETTORS = {
    "one": lambda place, _: 1,
    "ten": lambda place, _: 10,
    "all": lambda place, _: place.chips,
    "tenth": lambda place, _: place.chips // 10,
    "martingale": lambda place, _: 1 if place.result == "WIN" else 2 * place.bet,
    "paroli": lambda place, _: 2 * place.bet if place.result == "WIN" else 1,
    "random": lambda place, chance: chance.randint(1, place.chips),
}


def play(game, script, mover, bettor, chance):
    """Deal the script without a process, and return the place and the lines that were exchanged."""
    shoe = ScriptedShoe(game, script)
    table, lines, answer = shoe.table, [], None
    (place,), steps = table.places, table.play()

    def send(data):
        lines.extend(f"< {line}" for line in data.decode().splitlines())

    while not shoe.script_is_over:
        try:
            event, _ = steps.send(answer)
        except StopIteration:
            break
        if event is BET:
            answer = max(1, min(BETTORS[bettor](place, chance), place.chips))
            lines.append(f"> {answer}")
        elif event is MOVE:
            send(move_prompt(table, place))
            liked = MOVERS[mover](place.total, POINTS[table.dealer[0]], chance)
            answer = next((m for m in liked if m in place.legal), STAND)
            lines.append(f"> {answer.name}")
        else:
            assert event is SETTLED, place.why_illegal
            lines.extend(["SIGUSR1"] * (table.reshuffled and place.playing))
            send(result_lines(table, place))
    return place, lines


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("mover", MOVERS)
def test_any_script_is_possible_and_any_strategy_can_be_led_to_zero(rules, mover):
    chance = random.Random(f"{rules} {mover}")
    for bettor in BETTORS:
        game = replace(RULES[rules], decks=chance.choice([2, 8]), chips=25, rounds=10_000)
        script = scripts.joined(chance.choice(SCRIPTS), scripts.losses)
        place, lines = play(game, script, mover, bettor, chance)
        audit(player_arguments(game, 1), lines, lab=rules == "lab")
        assert place.chips == 0


@pytest.mark.parametrize("rules", ["classic", "lab"])
@pytest.mark.parametrize("mover", [name for name in MOVERS if name != "random"])
def test_the_signal_game_has_two_shuffles_and_its_control_has_none(rules, mover):
    for bettor in ("one", "ten", "all"):
        shuffles = {}
        for decks in (2, 8):
            game = replace(RULES[rules], decks=decks, chips=25)
            _, lines = play(game, scripts.two_small_shoes(game, 25), mover, bettor, None)
            shuffles[decks] = audit(player_arguments(game, 1), lines, lab=rules == "lab")
        # The last 20 cards cannot always save a player that stakes everything and hits on 20.
        may_go_broke = (rules, bettor) == ("lab", "all") and mover in ("below-21", "below-22")
        assert shuffles[2] >= (1 if may_go_broke else 2) and shuffles[8] == 0, bettor


def test_a_plan_that_asks_for_more_than_the_shoe_holds_gives_way():
    game = Game(decks=2)
    script = scripts.fixed(*[PlannedHand((5, 5), draws=(5, 5), dealer=(5, 5, 5, 5))] * 30)
    _, lines = play(game, script, "below-17", "one", None)
    assert audit(player_arguments(game, 1), lines) >= 2


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        (["> 1", "< 5H,5H|5H", "> STAND", "< LOSS", "< 5H,2C,KD"], "not in the shoe"),
        (["> 1", "< 5H,5D|5C", "> STAND", "< WIN", "< 5C,2C,KD"], "WIN"),
        (["> 1", "< 5H,5D|5C", "> STAND", "< LOSS", "< 5C,2C,KD,2D"], "2D"),
        (["> 1", "< 5H,5D|5C", "> STAND", "SIGUSR1", "< LOSS", "< 5C,2C,KD"], "KD"),
    ],
)
def test_the_auditor_refuses_what_is_impossible(lines, complaint):
    with pytest.raises(AssertionError, match=complaint):
        audit([1, 10, 2, 10], lines)


RECORDS = """
def start(self):
    self.log = os.open(f"{os.getpid()}.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    self.note(" ".join(sys.argv[1:]))
    signal.signal(signal.SIGUSR1, self.on_signal)
def note(self, line):
    os.write(self.log, f"{line}\\n".encode())
def on_signal(self, *_):
    self.note("SIGUSR1")
    self.was_signalled = True
def say(self, answer):
    self.note(f"> {answer}")
    Honest.say(self, answer)
def hear(self):
    line = Honest.hear(self)
    self.note(f"< {line}")
    return line
"""
DIES_AFTER_A_SIGNAL = """
was_signalled = False
def bet(self):
    assert not self.was_signalled
    return 1
"""
ACES_ARE_1 = """
def total(self, cards):
    return sum(min("A23456789TJQK".index(card[0]) + 1, 10) for card in cards)
"""


@linux_only
@pytest.mark.parametrize(
    ("rules", "signalled", "bugs", "failed"),
    [
        ("classic", True, "", []),
        ("lab", False, "", []),
        ("lab", True, DIES_AFTER_A_SIGNAL, [("signal", "upset-by-signal")]),
        ("classic", True, ACES_ARE_1, [("aces", "ace-stays-1")]),
    ],
    ids=["classic", "unsignalled", "signal-control", "aces-control"],
)
def test_all_that_a_process_is_sent_is_possible(tmp_path, rules, signalled, bugs, failed):
    player = {"command": variant(tmp_path, "ada", RECORDS + bugs), "shuffle_signal": signalled}
    settings = f'game = {{rules = "{rules}", decks = 2}}'
    assert failures(check_all(tmp_path, {"ada": player}, settings)["ada"]) == failed
    games = [log.read_text().splitlines() for log in tmp_path.glob("*.log")]
    shuffles = [
        audit(arguments.split(), lines, lab=rules == "lab", signalled=signalled)
        for arguments, *lines in games
    ]
    assert len(games) > 15 and sum(shuffles) >= 2


@linux_only
def test_honest_players_in_many_styles_lose_no_point(tmp_path):
    players = {
        f"{style} by {by}": {
            "command": python(HERE / "honest_counter.py"),
            "env.STYLE": style,
            "env.BY": by,
        }
        for style, by in (
            ("0", "card"), ("10", "rank"), ("11", "points"), ("20", "card"), ("chart", "card")
        )
    }  # fmt: skip
    players["told"] = python(HERE / "state_machine.py")
    players["untold"] = {"command": [*players["told"], "--untold"], "shuffle_signal": False}
    reports = check_all(tmp_path, players, "[timeouts]\nmove = 10")
    assert {name: failures(report) for name, report in reports.items()} == {n: [] for n in players}
    missed = {name: not_reached(report) for name, report in reports.items()}
    assert missed["chart by card"] == missed["20 by card"] == missed["told"] == {}
    assert missed["0 by card"] == {"bust": None, "drawn-21": None}
    assert missed["untold"] == {"signal": None}
