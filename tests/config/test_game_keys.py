"""The keys of `[game]`, in a file and as options."""

import pytest

from blackjack.config.game_keys import as_options, checked_options
from blackjack.config.players_file import settings_for
from blackjack.errors import InputError
from blackjack.game.rules import Game
from tests.field import write_field


def settings(folder, game, options=None, **player):
    file = write_field(folder, {"a": {"command": "bjplayer"} | player}, f"[game]\n{game}")
    return settings_for(file, "bench", game=options)


def test_a_key_overrides_its_preset_and_an_option_overrides_the_file(tmp_path):
    written = 'rules = "Lab"\nsurrender = "late"\npeek = true'
    options = {"rules": "casino", "set": ["Split-Hands = 2", 'natural_pays="6:5"', "peek=false"]}
    assert settings(tmp_path, written).game == Game(rules="lab", surrender="late", peek=True)
    assert settings(tmp_path, written, options).game == Game(
        rules="casino", surrender="late", peek=False, split_hands=2, natural_pays="6:5"
    )


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ('rules = "casino"\nprotocol = "classic"', "have a peek, insurance and splits, and the"),
        ('peek = true\nprotocol = "classic"', "these rules have a peek, and the classic protocol"),
        ("double_after_split = true", "split_hands is 1, so nobody can split"),
        ("split_hands = 2\ndouble_after_split = true", 'because double is "never"'),
        ('rules = "casino"\nsplit_hands = 2\nresplit_aces = true', "needs split_hands of 3 or 4"),
        ("insurance = true\nmax_bet = 1", "half of the largest bet is 0 chips"),
        ("split_hands = 5", "from 1 to 4"),
        ("decks = 0", "from 1 to 8"),
        ("double = true", "one of never, any-time, two-cards, 9-11, 10-11"),
        ("natural_pays = 1.5", "one of 3:2, 6:5, 1:1, 2:1"),
        ('rules = "vegas"', "one of classic, lab, casino"),
    ],
)
def test_rules_that_make_no_sense_are_refused_with_the_reason(tmp_path, game, reason):
    with pytest.raises(InputError, match=reason):
        settings(tmp_path, game)


@pytest.mark.parametrize("change", ["split_hands = 1", 'double = "never"', "max_bet = 1"])
def test_a_presets_key_may_lose_its_effect(tmp_path, change):
    assert settings(tmp_path, f'rules = "casino"\n{change}').game.protocol == "prompted"


def test_a_player_may_have_its_own_protocol_if_the_rules_allow_it(tmp_path):
    found = settings(tmp_path, "", protocol="prompted")
    assert (found.game.protocol, found.entrants[0].protocol_in(found.game)) == (
        "classic",
        "prompted",
    )
    with pytest.raises(InputError, match=r'\("a"\), protocol: these rules have a peek'):
        settings(tmp_path, 'rules = "casino"', protocol="classic")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"set": ["peek"]}, "--set takes KEY=VALUE"),
        ({"set": ["peak=true"]}, 'unknown key "peak". Did you mean "peek"'),
        ({"set": ["peek=maybe"]}, "--set peek must be true or false"),
        ({"set": ["rounds=5"], "rounds": 6}, "rounds is given twice"),
        ({"protocol": "new"}, "--protocol must be one of classic, prompted"),
    ],
)
def test_a_bad_option_is_named(options, reason):
    with pytest.raises(InputError, match=reason):
        checked_options(options)


def test_the_options_that_repeat_a_games_rules():
    assert as_options(Game(rounds=5)) == []
    assert as_options(Game(protocol="prompted"), ["protocol", "decks"]) == [
        "--protocol",
        "prompted",
    ]
    assert as_options(Game(rules="casino", peek=False)) == [
        "--rules",
        "casino",
        "--set",
        "peek=false",
    ]


@pytest.mark.parametrize(
    ("game", "protocol"),
    [
        ('rules = "lab"', "classic"),  # as released
        ('double = "9-11"', "prompted"),
        ('double = "9-11"\nprotocol = "classic"', "classic"),
    ],
)
def test_the_house_player_is_told_rules_that_are_no_presets(tmp_path, game, protocol):
    found = settings(tmp_path, game)
    assert found.entrants[0].protocol_in(found.game) == protocol
