"""The released names and their shapes. They may be added to, and never changed."""

import inspect
import re
from importlib import import_module
from typing import get_args, get_type_hints

import msgspec
import pytest

import blackjack
from blackjack.bots.kit import Seat
from tests.support import ROOT

ANYWHERE = "cluster=None tables=None workers=None"
GAME = "min_bet=None max_bet=None protocol=None rules=None decks=None set=None"
NEW = f"out=None reuse=None rounds=None seed=None {GAME}"
REMOTE = "listen=None tls_cert=None tls_key=None wait=None"
FINAL = "decide_by=None from_run=None top=None"
SHEETS = "roster=None column=None id_column=None adjust=None"
GATES = "baseline=None max_rounds=None min_edge=None min_bet_gain=None precision=None"
CONSTANTS = "DECK HEARTS DIAMONDS CLUBS SPADES ACE TEN KING VALUE_NAMES SUIT_NAMES"

# A function has its parameters in order, and after a star those that go by keyword, in any order.
PUBLIC = {
    "blackjack": {
        "round_robin": f"players=None * {ANYWHERE} {NEW} {REMOTE} {FINAL}",
        "elimination": f"players=None * {ANYWHERE} {NEW} {REMOTE} {FINAL}",
        "bench": f"players * {ANYWHERE} {NEW} {GATES}",
        "check": f"players * tables=None {GAME}",
        "grade": f"players * {ANYWHERE} {NEW} {SHEETS} rubric=None",
        "resume": f"folder * force=False {ANYWHERE} {REMOTE}",
        **dict.fromkeys(["Results", "BenchResults", "CheckResults", "GradeResults"]),
        **dict.fromkeys(["InputError", "HostError"]),
    },
    "blackjack.bots.kit": {"play": "bet hit=None * move=None insure=None", "Seat": None},
    "blackjack.game.cards": {
        "make_card": "value suit",
        **dict.fromkeys(["value_of", "suit_of", "is_red", "card_name"], "card"),
        "is_card": "number",
        "parse_cards": "text",
        **dict.fromkeys(CONSTANTS.split()),
    },
    "blackjack.side_games.poker": {
        "pairs_of": "hand",
        "pair_count": "pairs",
        "highest_pair": "pairs",
        "winner": "hands",
    },
}

EVERY_RESULT = {
    "game.": "rounds decks chips hit_on_21 rules min_bet max_bet reshuffle_below natural_pays "
    "hit_soft_17 double surrender peek insurance split_hands double_after_split resplit_aces "
    "protocol",
    "": "format kind seed finished game method winners standings",
    "standings.": "rank name filler disqualified hands edge chips_per_hand faults",
    "standings.edge.": "value low high",
    "standings.chips_per_hand.": "value low high",
    "standings.faults.": "match round kind message stderr transcript",
}
ATTRIBUTES = {
    "Results": {
        "": "decide_by matches is_seeded",
        "standings.": "wins losses",
        "matches.": "id stage players rounds chips winner decided_by",
    },
    "BenchResults": {
        "": "precision max_rounds min_edge min_bet_gain best_edge best_bet_gain passed",
        "standings.": "too_close_to_next games shoes restarts corrections stopped_by habits gate "
        "bet_gain",
        "standings.bet_gain.": "value low high",
        "standings.corrections.": "low_bets high_bets unknown_moves illegal_moves",
        "standings.habits.": "action times cost text",
        "standings.gate.": "passed reason",
    },
}


CLASSROOM_ATTRIBUTES = {
    "CheckResults": {
        "": "programs",
        "programs.": "name checks warnings skipped rules protocol",
        "programs.checks.": "id title state message expected diagnosis cause transcript stderr "
        "blocked_by limit",
        "programs.warnings.": "topic text",
    },
    "GradeResults": {
        "": "format kind students faults changes best_bet_gain rules",
        "students.": "id name points out_of check_points edge_points status late review edge hands "
        "failed fault match feedback checks dealer_points dealer_checks late_days late_penalty "
        "adjustment entrant bet_gain bet_gain_points",
        "students.bet_gain.": "value low high",
        "changes.": "id name before after reasons",
        "students.edge.": "value low high",
        "students.fault.": "match round kind message stderr transcript",
        "faults.": "check diagnosis title names",
    },
}


def parameters_of(function):
    in_order, by_keyword = [], set()
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.VAR_KEYWORD:
            (options,) = get_args(each.annotation)
            by_keyword |= {f"{name}=None" for name in get_type_hints(options)}
        elif each.kind is each.KEYWORD_ONLY:
            by_keyword.add(f"{each.name}={each.default}")
        else:
            in_order.append(str(each.replace(annotation=each.empty)))
    return in_order, by_keyword


def attributes_of(kind, path=""):
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        for field in msgspec.structs.fields(kind):
            yield path + field.name
            yield from attributes_of(field.type, f"{path}{field.name}.")
    for inner in get_args(kind):
        yield from attributes_of(inner, path)


@pytest.mark.parametrize("module", PUBLIC)
def test_names_and_signatures(module):
    for name, signature in PUBLIC[module].items():
        found = getattr(import_module(module), name)
        if signature:
            in_order, _, by_keyword = signature.partition("*")
            assert parameters_of(found) == (in_order.split(), set(by_keyword.split())), name


@pytest.mark.parametrize("module", ["blackjack", "blackjack.bots.kit"])
def test_nothing_else_is_exported(module):
    assert set(import_module(module).__all__) == set(PUBLIC[module])


@pytest.mark.parametrize("name", ATTRIBUTES | CLASSROOM_ATTRIBUTES)
def test_the_attributes_of_results(name):
    groups = CLASSROOM_ATTRIBUTES.get(name, {}).items() or [
        *EVERY_RESULT.items(),
        *ATTRIBUTES[name].items(),
    ]
    expected = {path + each for path, names in groups for each in names.split()}
    assert set(attributes_of(getattr(blackjack, name))) == expected
    assert parameters_of(getattr(blackjack, name).to_json) == (["self"], set())


def test_the_attributes_of_a_seat():
    names = "players rounds decks starting_chips round chips cards total soft up_card up bet result"
    public = {name for name in dir(Seat(1, 1, 2, 1)) if not name.startswith("_")}
    assert public == {*names.split(), "seen", "unseen", "min_bet", "max_bet", "legal", "rules"}


def test_the_manual_lists_exactly_these():
    section = (ROOT / "docs/api.md").read_text().partition("## What is public")[2]
    rows = (re.findall(r"`(.+?)`", line) for line in section.splitlines() if line.startswith("|"))
    listed = {row[0]: set(row[1:]) for row in rows if row}
    assert listed == {module: set(names) for module, names in PUBLIC.items()}
