"""Strategies in C and in Python: what they are given, what they may do, and how they fail."""

import shutil
import subprocess
from itertools import combinations_with_replacement
from pathlib import Path

import anyio
import pytest

from blackjack.builds.build import build_entrants
from blackjack.config.settings import Entrant
from blackjack.config.strategies import strategy_entrant
from blackjack.dealer.timeouts import Timeouts
from blackjack.execution.jobs import Job
from blackjack.execution.match import Match
from blackjack.game.callbacks import Corrections
from blackjack.game.cards import DECK, is_natural, parse_cards, suit_of, total, value_of
from blackjack.game.moves import DOUBLE, HIT, NO, STAND, SURRENDER, Move
from blackjack.game.rules import Game
from blackjack.lab.strategy_files import SHIPPED
from blackjack.odds.positions import RANKS, position_of
from blackjack.odds.values import best_values
from blackjack.process.program import Program
from blackjack.tournament.matches import Pairing
from tests.lab.strategies import in_c, in_python, play
from tests.odds.games import score
from tests.stacked import StackedShoe
from tests.support import LAB_GAME, require

OLD_STYLE = Path(__file__).with_name("old_style.c")
SUIT_IN_C = {3: 0, 0: 1, 1: 2, 2: 3}  # spades, hearts, diamonds, clubs


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_an_old_file_plays_unchanged_whatever_it_prints_reads_or_defines(tmp_path, compiler):
    source = Path(shutil.copy(OLD_STYLE, tmp_path))
    played = play(source, env={"CC": require(compiler)}, rounds=200)
    plain = play(
        in_c(tmp_path, bet="return 2;", move="return sum_cards(mine, n) < 17;"), rounds=200
    )
    assert played.fault is None
    assert played.table.log.answers == plain.table.log.answers
    assert played.name == b"Sevenxx"
    assert played.printed.count("stdin gives -1") == 200
    assert "main was called" not in played.printed
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old_style.c", "player4.c"]


def test_the_projects_card_h_is_taken_before_one_beside_the_file_but_other_headers_are_found(
    tmp_path,
):
    (tmp_path / "card.h").write_text("#error the course's own\n")
    (tmp_path / "mine.h").write_text('#include "card.h"\n#define BET (Ndeck + 1)\n')
    played = play(in_c(tmp_path, '#include "mine.h"', bet="return BET;"), decks=6, rounds=1)
    assert played.table.log.answers[0] == 7


REPORTERS = {
    in_c: {
        "card": 'printf("card %d %d %d %d\\n", cd.suit, cd.value, card_point_soft(cd), '
        "card_point_hard(cd));",
        "move": 'printf("hand %d %d %d %d %d %d\\n", n, m, sum_cards(mine, n), with_ace(mine, n), '
        "is_blackjack(mine, n), dealer[0].value); return sum_cards(mine, n) < 19;",
        "shuffle": 'printf("shuffle %d\\n", Ndeck);',
    },
    in_python: {
        "card": 'print("card", cd.suit, cd.value, card_point_soft(cd), card_point_hard(cd))',
        "move": 'print("hand", len(mine), len(dealer), sum_cards(mine), int(with_ace(mine)), '
        "int(is_blackjack(mine)), dealer[0].value); return sum_cards(mine) < 19",
        "shuffle": 'print("shuffle", Ndeck)',
    },
}


def test_both_languages_are_shown_the_same_and_it_is_what_was_dealt(tmp_path):
    c, python = (
        play(make(tmp_path, **parts), decks=2, rounds=300) for make, parts in REPORTERS.items()
    )
    assert c.printed == python.printed
    lines = c.printed.splitlines()
    piles = c.table.shoe.piles
    assert lines[0] == "shuffle 2"
    assert lines.count("shuffle 2") == len(piles)

    def as_printed(card):
        points = min(value_of(card) + 1, 10)
        hard = 11 if points == 1 else points
        return f"card {SUIT_IN_C[suit_of(card)]} {value_of(card)} {points} {hard}"

    dealt = b"".join(pile.dealt for pile in piles)
    assert set(dealt) == set(DECK)
    assert sorted(line for line in lines if line.startswith("card")) == sorted(
        map(as_printed, dealt)
    )
    totals = [int(line.split()[3]) for line in lines if line.startswith("hand")]
    assert max(totals) == 20  # it is never asked at 21


@pytest.mark.parametrize("hand", ["AS KD", "AS AD", "AS 5D 5C", "AS 6D 9C", "TS 5D 6C", "KS QD 5C"])
def test_the_helpers_for_hands_agree_with_the_table(tmp_path, hand):
    cards = parse_cards(hand)
    listed = ", ".join(f"{{SPADE, {value_of(card)}}}" for card in cards)
    calls = ", ".join(f"{f}(h, {len(cards)})" for f in ("sum_cards", "with_ace", "is_blackjack"))
    source = in_c(
        tmp_path, f"struct CARD h[] = {{{listed}}};", shuffle=f'printf("%d %d %d", {calls});'
    )
    assert play(source, rounds=1).printed == f"{total(cards)} {'A' in hand:d} {is_natural(cards):d}"


def test_each_return_value_is_its_move(tmp_path):
    shoe = StackedShoe(4, parse_cards("2C 3C TD 7D 4S   5C 6C TH 7H 9S   TS 6S TC 7C"))
    source = in_c(tmp_path, "int asked;", bet="return 5;", move='return "1023"[asked++] - 48;')
    table = play(source, shoe=shoe, rounds=3).table
    assert table.log.answers == [5, HIT, STAND, 5, DOUBLE, 5, SURRENDER]
    assert table.places[0].chips == 5000 - 5 + 10 - 3


@pytest.mark.parametrize("make", [in_c, in_python])
def test_a_strategy_declines_insurance_and_its_illegal_moves_are_corrected(tmp_path, make):
    """It surrenders where nobody may: on a pair of eights, and then on 18."""
    shoe = StackedShoe(4, parse_cards("8C 8D AD 6S 2C"))
    source = make(tmp_path, move="return 3;", bet="return 4;")
    keys = {"peek": True, "insurance": True, "split_hands": 4, "surrender": "never"}
    played = play(source, shoe=shoe, rounds=1, **keys)
    assert (played.fault, played.table.log.answers) == (None, [4, NO, HIT, STAND])
    assert played.corrections == Corrections(illegal_moves=2)


def test_a_strategy_stands_on_21_unasked_even_with_hit_on_21(tmp_path):
    shoe = StackedShoe(4, parse_cards("AS KS 9H 9D"))
    played = play(in_python(tmp_path, move="return 1"), shoe=shoe, rounds=1, hit_on_21=True)
    assert played.table.log.answers == [1, STAND]


def test_a_strategy_that_release_0_1_built_gets_only_its_lines_and_answers_in_numbers():
    """Its adapter, which a stored run keeps, takes each line that it does not know for a move."""
    cases = "seen|shuffle) ;; bet) echo 2;; *) echo $move; move=3;;"
    adapter = f"while read word rest; do case $word in {cases} esac; done"
    program = Program(("/bin/sh", "-c", f"move=2; {adapter}"), "/")
    pairing, game = Pairing(1, 1, ("old",), 1), Game(rules="lab", rounds=2)
    job = Job(pairing, (Entrant("old", program, strategy="old.c"),), game, Timeouts(move=30))
    assert anyio.run(Match(job).play).answers() == [2, DOUBLE, 2, SURRENDER]


def test_more_chips_than_an_int_holds_are_shown_as_its_largest(tmp_path):
    played = play(in_c(tmp_path, bet="return credit;"), chips=10**12, rounds=1)
    assert played.table.log.answers[0] == 2**31 - 1


def test_a_python_strategy_may_take_cs_four_parameters_and_import_its_neighbours(tmp_path):
    (tmp_path / "limit.py").write_text("LIMIT = 17\n")
    source = in_python(tmp_path, "from limit import LIMIT\nplay4_name = 'Zoë'")
    four = "def play4_hit_or_stand(a, n, b, m):\n    return sum_cards(a, n) < LIMIT and m == 1\n"
    source.write_text(source.read_text() + four)
    played = play(source)
    assert (played.fault, played.name.decode()) == (None, "Zoë")
    assert HIT in played.table.log.answers
    assert not (tmp_path / "__pycache__").exists()


SECOND = "static int calls; if (++calls == 2)"
C_FAULTS = [
    ({"bet": "return *(int *)0;"}, "exited", "crashed with SIGSEGV in play4_bet_init in round 1"),
    ({"top": "#include <signal.h>", "bet": "raise(SIGFPE);"}, "exited", "divided by zero"),
    ({"move": "exit(3);"}, "exited", "exited with status 3 in play4_hit_or_stand"),
    ({"shuffle": "abort();"}, "exited", "crashed with SIGABRT in play4_shuffle in round 1"),
    ({"card": "play4_deal_one_card(cd);"}, "exited", "SIGSEGV in play4_deal_one_card in round 1"),
    ({"card": "_exit(0);"}, "exited", "status 0 in play4_deal_one_card or play4_hit_or_stand"),
    ({"move": "for (;;);"}, "timeout", "timed out in play4_hit_or_stand in round 1"),
    ({"card": 'for (;;) puts("x");'}, "timeout", "timed out in play4_deal_one_card in round 1"),
    ({"shuffle": f"{SECOND} for (;;);"}, "timeout", "timed out in play4_shuffle in round 40"),
    ({"bet": f"{SECOND} sleep(99); return 1;"}, "timeout", "in play4_bet_init in round 2"),
]
PYTHON_FAULTS = [
    ({"bet": "pass"}, "malformed", "returned None from play4_bet_init in round 1"),
    ({"bet": "return credit / 100"}, "malformed", "returned 50.0 from play4_bet_init in round 1"),
    ({"card": "1 / 0"}, "exited", "ZeroDivisionError at line 10 in play4_deal_one_card in round 1"),
    ({"move": "input()"}, "exited", "raised EOFError at line 6 in play4_hit_or_stand"),
    ({"shuffle": "raise ValueError('é' * 5000)"}, "exited", "in play4_shuffle in round 1: éé"),
    ({"card": "while True: pass"}, "timeout", "timed out in play4_deal_one_card in round 1"),
    ({"move": "return 'hit'"}, "malformed", "It must return 0 (stand), 1 (hit), 2 (double) or 3"),
    ({"bet": "return 2.5"}, "malformed", "a whole number: use int(), or // for /"),
    ({"bet": "input()"}, "exited", "a strategy cannot read the keyboard"),
    ({"top": "count = 0", "card": "count += 1"}, "exited", "declare it `global` inside"),
    ({"card": "pass\ndef play4_shuffle(x): pass"}, "no_start", "Write def play4_shuffle()"),
    ({"card": "pass\ndef play4_bet_init(): pass"}, "no_start", "Write def play4_bet_init(credit)"),
    ({"top": "def ("}, "no_start", "raised SyntaxError at line 2"),
]


@pytest.mark.parametrize(
    ("make", "parts", "kind", "words"),
    [(in_c, *fault) for fault in C_FAULTS] + [(in_python, *fault) for fault in PYTHON_FAULTS],
)
def test_a_fault_names_its_cause_and_its_callback(tmp_path, make, parts, kind, words):
    timeout = 0.2 if kind == "timeout" else 30
    fault = play(make(tmp_path, **parts), move_timeout=timeout, rounds=100).fault
    assert (fault.kind, words in fault.message) == (kind, True), fault.message
    assert "flush" not in fault.message.lower()


def test_a_python_callback_may_have_defaults_and_starred_parameters(tmp_path):
    others = "def play4_bet_init(credit, bet=2): return bet\ndef play4_deal_one_card(*cards): pass"
    assert play(in_python(tmp_path, card=f"pass\n{others}")).fault is None


def test_what_it_printed_just_before_a_crash_is_kept(tmp_path):
    fault = play(in_c(tmp_path, move='printf("got here"); return *(int *)0;')).fault
    assert fault.stderr == "got here"


@pytest.mark.parametrize("make", [in_c, in_python])
def test_a_missing_callback_is_named(tmp_path, make):
    source = make(tmp_path)
    source.write_text(source.read_text().replace("play4_shuffle", "play4_shufle"))
    fault = play(source).fault
    assert fault.kind == "no_start"
    assert "it lacks play4_shuffle." in fault.message


@pytest.mark.parametrize("name", ["chart.c", "hilo.c"])
def test_the_shipped_strategies_play_the_computed_chart_on_any_two_or_three_cards(name):
    require("cc")
    (entrant,) = build_entrants([strategy_entrant(name, SHIPPED, {}, 4)])
    ranks = [f"{rank}S" for rank in "A23456789T"]
    hands = [",".join(h) for size in (2, 3) for h in combinations_with_replacement(ranks, size)]
    hands = [hand for hand in hands if total(parse_cards(hand)) < 21]
    asked = "".join(f"move {hand}|{up}\n" for hand in hands for up in ranks)
    answers = subprocess.run(entrant.program.argv, input=asked.encode(), capture_output=True).stdout
    values, legal = best_values(LAB_GAME.rule_set), LAB_GAME.rule_set.moves
    positions = (position_of(parse_cards(hand), legal) for hand in hands)
    best = [values.best_move(position, up) for position in positions for up in RANKS]
    assert [Move[line.decode()] for line in answers.splitlines()] == best


def test_the_counter_bets_more_on_hands_that_are_worth_more():
    require("cc")
    table = play(SHIPPED / "hilo.c", rounds=8000, chips=10**6).table
    (skill,) = score(table)
    bets = [answer for answer in table.log.answers if answer > 0]
    assert set(bets) == {10, 20, 40, 60, 80}
    assert skill.chips_per_hand.low > skill.edge.high * sum(bets) / len(bets)


def test_the_two_starters_play_alike():
    require("cc")
    c, python = (play(SHIPPED / f"plain.{suffix}", rounds=100) for suffix in ("c", "py"))
    assert c.table.log.answers == python.table.log.answers
    assert set(c.table.log.answers) == {3, HIT, STAND}
