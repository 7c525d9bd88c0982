"""`bj-lab` under rules other than its own: the chart, the narration and the scorecard."""

import json
import re
from types import SimpleNamespace

import anyio
import pytest

from blackjack.game.moves import DOUBLE, HIT, SPLIT, STAND, YES
from blackjack.game.rules import Game
from blackjack.lab.chart import chart_lines
from blackjack.lab.narrator import YOU, Narrator, PacedSeat
from blackjack.lab.session import STUDENT, Session, _Opponent
from blackjack.terminal.look import Look
from tests.support import require, run


def chart(width=80, **keys):
    return [str(line) for line in chart_lines(Game(**{"rules": "casino"} | keys), Look(width))]


def squares(**keys):
    """Return the rows of the chart, by labels such as `Soft 18`."""
    rows = {}
    for block in "\n".join(chart(40, **keys)).split("\n\n")[:3]:
        part = re.search("Hard|Soft|Pairs", block)[0]
        for label, *cells in map(str.split, block.splitlines()):
            rows[f"{part} {label}"] = " ".join(cells)
    return rows


def test_the_chart_has_pairs_and_says_what_to_do_where_a_move_is_not_legal():
    rows = squares(surrender="late")
    assert rows["Hard 11"] == "Dh Dh Dh Dh Dh Dh Dh Dh Dh Dh"
    assert rows["Hard 17"] == "S S S S S S S S S Rs"
    assert rows["Soft 18"] == "Ds Ds Ds Ds Ds S S H H H"
    assert rows["Pairs 8,8"] == "Ps Ps Ps Ps Ps Ph Ph Pr Pr Rp"
    assert rows["Pairs A,A"] == "Ph Ph Ph Ph Ph Ph Ph Ph Ph Ph"
    assert rows["Pairs T,T"] == rows["Hard 18-21"] == "S S S S S S S S S S"


def test_the_chart_follows_each_rule():
    assert squares(hit_soft_17=False)["Hard 11"].endswith("Dh H")
    assert squares(peek=False)["Pairs 8,8"].endswith("Ph H H")
    assert squares(double_after_split=False)["Pairs 4,4"] == "H H H H H H H H H H"
    assert squares(double="10-11")["Soft 18"] == "S S S S S S S H H H"


@pytest.mark.parametrize("width", [80, 77, 37, 24])
def test_the_chart_loses_nothing_on_a_narrow_screen(width):
    lines = chart(width, surrender="late")
    assert max(map(len, lines)) <= width
    text = " ".join(" ".join(lines).split())
    assert len(re.findall(r"\bP[hsr]\b", text)) == 51
    for words in (
        'casino rules with surrender = "late"',
        "P split",
        "Ds means double if you can, and otherwise stand",
        "Do not take insurance: it loses 3.8%",
        "infinite deck",
        "an edge of -0.55%",
        "hits soft 17",
    ):
        assert words in text


def test_the_chart_takes_its_rules_from_a_players_file(tmp_path):
    (tmp_path / "players.toml").write_text('[game]\nrules = "casino"\ninsurance = false\n')
    text = run("bj-lab", "chart", "players.toml", "--set", "decks=1", cwd=tmp_path).stdout
    assert "casino rules with insurance = false" in text and "With 1 deck," in text
    assert "take insurance" not in text


def bold(place, _up_card):
    wanted = (YES, SPLIT, *[DOUBLE] * (place.total == 11), *[HIT] * (place.total < 15), STAND)
    return next(move for move in wanted if move in place.legal)


def narrated(seed, **keys):
    """Play a game in which "You" split and insure whenever you can. Return it, and its scenes."""
    session, scenes = Session(Game(**{"rules": "casino", "min_bet": 10} | keys), seed, YOU), []

    async def step(scene):
        scenes.append(scene)

    async def play():
        async with anyio.create_task_group() as tasks:
            stream = SimpleNamespace(encoding="utf-8", isatty=lambda: False)
            display = SimpleNamespace(stream=stream, step=step, tasks=tasks, is_over=False)
            narrator = Narrator(session, display)
            seats = [*session.opponents, _Opponent(bold)]
            await session.play([PacedSeat(seat, narrator) for seat in seats])
            await narrator.show_end_of_round()

    anyio.run(play)
    return session, scenes


def captions(seed):
    return [str(scene.caption) for scene in narrated(seed, rounds=1)[1]]


def test_a_peek_that_finds_a_natural_is_told():
    assert captions(137) == [
        "Hand 1. The dealer shows J♣",
        "The dealer looks at the hidden card",
        "The dealer turns A♠  blackjack",
        "The dealer has blackjack. You lose 10 chips.",
    ]
    assert captions(40)[3:] == [
        "Scholar declines insurance",
        "You take insurance",
        "The dealer looks at the hidden card",
        "The dealer turns J♥  blackjack",
        "The dealer has blackjack. Your insurance wins 10 chips. In all, you tie.",
    ]


def test_lost_insurance_and_each_split_hand_are_told():
    _, scenes = narrated(112, rounds=1)
    told = [str(scene.caption) for scene in scenes]
    assert told[4:7] == [
        "You take insurance",
        "The dealer looks at the hidden card: no blackjack",
        "Your insurance loses 5 chips",
    ]
    split = told.index("You split K♠ Q♥")
    assert [len(hand.cards) for hand in scenes[split].seats[STUDENT].hands] == [1, 1]
    assert "You play the second hand and draw A♠  21" in told and "You stand on 21" in told
    assert told[-1] == "Your insurance loses 5 chips. In all, you win 5 chips."


@pytest.mark.parametrize(
    "keys",
    [
        {"decks": 1, "reshuffle_below": 0, "resplit_aces": True, "surrender": "late"},
        {"peek": False, "double": "any-time", "surrender": "any-time", "chips": 150},
    ],
)
def test_everyone_plays_legally_and_what_is_told_adds_up_to_the_chips(keys):
    session, scenes = narrated(4, rounds=120, **keys)
    places = session.table.places
    assert not any(place.dropped_in for place in places)
    told = "\n".join(str(scene.caption) for scene in scenes)
    changes = re.findall(r"[Yy]ou (win|lose) (\d+) chip", told)
    change = sum(int(chips) * (1 if verb == "win" else -1) for verb, chips in changes)
    assert change == places[STUDENT].chips - session.game.chips
    assert told.count("The dealer shows") == session.table.rounds_settled
    assert "Scholar splits" in told and ("looks at" in told) == session.game.peek


def test_a_person_is_asked_about_insurance_with_its_own_keys_and_advice():
    arguments = "demo", "c", "--advice", "--rules", "casino", "T=0", "N=1", "--seed", 40
    text = run("bj-lab", *arguments, input="\nhy").stdout
    assert "Take insurance for 5 chips?" in text and "\ny yes   n no   q quit\n" in text
    assert f"yes {1.5 * 93 / 303 - 0.5:+.3f}    no +0.000 best" in text
    assert f"{210 / 303:.1%}" in text  # of a 9 or less. After the peek it would be 209 in 302
    assert "Your insurance wins 10 chips" in text


def test_the_scorecard_names_the_rules_and_its_habits_follow_them():
    require("cc")
    rules = "--rules", "casino", "--set", "split_hands=2"
    arguments = "bj-lab", "run", "chart", *rules, "N=1000", "T=0", "--seed", 1
    results = json.loads(run(*arguments, "--json").stdout)
    student = results["standings"][0]
    assert results["rules_name"] == "casino rules with split_hands = 2"
    assert student["corrections"]["illegal_moves"] > 0 and not student["faults"]
    text = run(*arguments).stdout
    for words in (
        "Rules            casino rules with split_hands = 2",
        "better to split",
        f"run: bj-lab chart {' '.join(rules)}\n",
        "A strategy cannot split",
        "a move that the rules did not allow",
    ):
        assert words in text
