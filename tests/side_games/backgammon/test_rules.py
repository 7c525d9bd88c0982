"""The hard rules one by one, in the messages' terms, and the generator against brute force."""

import itertools
from random import Random

import pytest

from blackjack.side_games.backgammon.game import rolls
from blackjack.side_games.backgammon.notation import (
    COLOURS,
    opposite,
    read_board,
    read_turn,
    write_board,
    write_turn,
)
from blackjack.side_games.backgammon.rules import START, legal_turns, random_turn, why_illegal

BAR, HOME = "bar", "home"


def board(black=(), white=()):
    """Checkers that are not named are at home."""
    sides = {"black": black, "white": white}
    return {colour: [*side, *[HOME] * (15 - len(side))] for colour, side in sides.items()}


def turns(layout, colour, dice):
    found = legal_turns(read_board(layout, colour), dice)
    return {tuple(map(tuple, write_turn(turn, colour))) for turn in found}


def foul(layout, colour, dice, *pairs):
    turn = read_turn({"turn": [list(pair) for pair in pairs]}, colour)
    return why_illegal(read_board(layout, colour), dice, turn)


def after(layout, colour, *pairs):
    turn = read_turn({"turn": [list(pair) for pair in pairs]}, colour)
    return write_board(read_board(layout, colour).after(*turn), colour)


def test_the_starting_board():
    for mover in COLOURS:
        assert write_board(START, mover) == {
            "black": [6] * 5 + [8] * 3 + [13] * 5 + [24] * 2,
            "white": [1] * 2 + [12] * 5 + [17] * 3 + [19] * 5,
        }


def test_a_list_runs_from_the_bar_over_rising_points_to_home():
    written = write_board(read_board(board([9, BAR, 2], [20, 3, BAR]), "white"), "white")
    assert written == board([BAR, 2, 9], [BAR, 3, 20])


def test_each_colour_enters_at_its_own_end():
    layout = board([BAR, BAR], [BAR, BAR])
    assert ((BAR, 3), (BAR, 5)) in turns(layout, "white", (3, 5))
    assert ((BAR, 22), (BAR, 20)) in turns(layout, "black", (3, 5))


def test_the_bar_comes_first():
    layout = board([BAR, 13], [1])
    assert foul(layout, "black", (3, 5), (BAR, 22), (13, 8)) == ""
    assert "waiting on the bar" in foul(layout, "black", (3, 5), (13, 8), (BAR, 22))


def test_nothing_moves_while_a_checker_cannot_enter():
    assert turns(board([BAR, 13], [20, 20, 22, 22]), "black", (3, 5)) == {()}
    assert turns(board([BAR, BAR, 13], [20, 20]), "black", (3, 5)) == {((BAR, 22),)}


def test_two_checkers_block_and_one_is_hit():
    layout = board([13, 13], [8, 8, 10])
    assert "blocked" in foul(layout, "black", (3, 5), (13, 8), (13, 10))
    assert after(layout, "black", (13, 10), (10, 5)) == board([5, 13], [BAR, 8, 8])


def test_a_checker_cannot_jump_two_blocked_points():
    assert turns(board([13], [8, 8, 10, 10]), "black", (3, 5)) == {()}


def test_if_only_one_die_can_be_played_it_is_the_larger():
    layout = board([13], [5, 5])
    assert turns(layout, "black", (3, 5)) == turns(layout, "black", (5, 3)) == {((13, 8),)}
    assert "larger" in foul(layout, "black", (3, 5), (13, 10))


def test_the_smaller_die_is_played_if_the_larger_cannot_be():
    assert turns(board([13], [5, 5, 8, 8]), "black", (3, 5)) == {((13, 10),)}


def test_an_order_that_alone_uses_both_dice_is_forced():
    # The five can be played first, but then no three is left.
    layout = board([13, 24], [5, 5, 10, 10, 16, 16, 21, 21])
    assert turns(layout, "black", (3, 5)) == {((13, 8),), ((24, 19),)}
    layout = board([13, 24], [5, 5, 10, 10, 21, 21])
    assert turns(layout, "black", (3, 5)) == {((24, 19), (19, 16))}
    assert "2 of the dice" in foul(layout, "black", (3, 5), (13, 8))


def test_passing_is_illegal_when_a_move_exists():
    assert "must be" in foul(write_board(START, "black"), "black", (1, 2))


def test_bearing_off_needs_every_checker_in_the_home_board():
    layout = board([3, 8], [24])
    assert "before all" in foul(layout, "black", (3, 2), (3, HOME), (8, 6))
    assert foul(layout, "black", (3, 2), (8, 6), (3, HOME)) == ""


def test_a_larger_die_bears_off_only_from_the_farthest_point():
    assert turns(board([1], [21, 22, 23]), "white", (6, 5)) == {((21, HOME), (22, HOME))}
    assert "farther back" in foul(board([2, 6, 6], [24]), "black", (5, 4), (2, HOME), (6, 2))


def test_a_checker_that_is_hit_stops_the_bearing_off():
    assert turns(board([BAR, 1], [2]), "black", (1, 2)) == {
        ((BAR, 24), (24, 22)),
        ((BAR, 23), (23, 22)),
    }


def test_bearing_off_leaves_the_other_sides_bar_alone():
    assert after(board([2, 3], [BAR, BAR]), "black", (2, HOME)) == board([3], [BAR, BAR])


def test_a_game_is_won_with_the_last_checker_and_no_sooner():
    assert read_board(board([], [24]), "black").is_won
    assert not read_board(board([1], [24]), "black").is_won


def test_bearing_off_is_not_forced():
    assert foul(board([6, 2, 2], [24]), "black", (2, 1), (6, 4), (4, 3)) == ""


def test_the_last_checker_too_must_use_both_dice_if_it_can():
    assert "even to bear off the last" in foul(board([3], [24]), "black", (6, 1), (3, HOME))
    assert foul(board([3], [24]), "black", (6, 4), (3, HOME)) == ""
    assert foul(board([3], [2, 2]), "black", (6, 1), (3, HOME)) == ""
    assert foul(board([3], [24]), "black", (6, 1), (3, 2), (2, HOME)) == ""


def test_a_double_is_played_four_times_or_as_often_as_it_can_be():
    assert turns(board([24], [1]), "black", (4,) * 4) == {((24, 20), (20, 16), (16, 12), (12, 8))}
    assert turns(board([24], [12, 12]), "black", (4,) * 4) == {((24, 20), (20, 16))}
    assert "4 of the dice" in foul(board([24], [1]), "black", (4,) * 4, (24, 20), (20, 16))


@pytest.mark.parametrize(
    ("pairs", "reason"),
    [
        ([(13, 5)], "move 1 fits no die"),
        ([(13, 10), (13, 10)], "move 2 fits no die"),
        ([(13, 16), (13, 8)], "does not go forward"),
        ([(13, BAR), (13, 8)], "does not go forward"),
        ([(12, 9), (13, 8)], "no checker"),
        ([(HOME, 22), (13, 8)], "no checker"),
        ([(13, 10), (13, 8), (8, 5)], "more moves"),
    ],
)
def test_a_foul_is_named(pairs, reason):
    assert reason in foul(write_board(START, "black"), "black", (3, 5), *pairs)


@pytest.mark.parametrize(
    "pairs",
    [[[True, 3]], [[1.0, 3]], [[0, 3]], [[25, 3]], [["1", 3]], [[1]], [[[1], 3]], [1, 3], {}],
)
def test_only_places_make_a_turn(pairs):
    assert read_turn({"turn": pairs}, "white") is None


def test_the_higher_die_starts_and_turns_alternate():
    for seed in range(50):
        (seat, dice), *later = itertools.islice(rolls(Random(seed)), 20)
        assert len(dice) == 2 and dice[seat] > dice[1 - seat]
        assert [each for each, _ in later] == [(seat + n) % 2 for n in range(1, 20)]
        assert all(len(dice) == (4 if dice[0] == dice[1] else 2) for _, dice in later)


def plain_move(layout, colour, start, die):
    """The pair and the board after it, or None. It shares nothing with the product's rules."""
    own, theirs = list(layout[colour]), list(layout[opposite(colour)])
    if start == HOME or (BAR in own and start != BAR):
        return None
    if colour == "white":
        end = (0 if start == BAR else start) + die
    else:
        end = (25 if start == BAR else start) - die
    if not 1 <= end <= 24:
        left = [place for place in own if place != HOME]
        if any(
            place not in (range(19, 25) if colour == "white" else range(1, 7)) for place in left
        ):
            return None
        if end not in (0, 25) and start != (min(left) if colour == "white" else max(left)):
            return None
        end = HOME
    elif theirs.count(end) > 1:
        return None
    elif end in theirs:
        theirs[theirs.index(end)] = BAR
    own[own.index(start)] = end
    return (start, end), {colour: own, opposite(colour): theirs}


def plain_plays(layout, colour, dice):
    """Every sequence of single moves, of any length, with the dice that it used."""
    yield (), ()
    for die in set(dice):
        rest = list(dice)
        rest.remove(die)
        for start in set(layout[colour]):
            if moved := plain_move(layout, colour, start, die):
                for pairs, used in plain_plays(moved[1], colour, rest):
                    yield (moved[0], *pairs), (die, *used)


def random_layout(random):
    """Crowded, bearing off or on the bar, far more often than in play."""
    sides = {}
    for colour, home_board in (("black", range(1, 7)), ("white", range(19, 25))):
        region = random.choice([home_board, range(1, 25), range(1, 25)])
        free = [point for point in region if point not in sides.get("black", ())] or [13]
        free = [point for point in free if point not in sides.get("black", ())] or [BAR]
        places = random.sample(free, random.randint(1, min(len(free), 7)))
        places += [BAR] * (random.random() < 0.25)
        sides[colour] = random.choices(places, k=random.choice([1, 2, 4, 15, 15, 15]))
    return board(**sides)


def test_the_generator_and_the_judge_agree_with_brute_force():
    random = Random(7)
    lengths = set()
    for _ in range(1000):
        layout, colour = random_layout(random), random.choice(COLOURS)
        dice = (random.randint(1, 6), random.randint(1, 6))
        dice *= 2 if dice[0] == dice[1] else 1
        plays = list(plain_plays(layout, colour, dice))
        best = max((len(used), sum(used)) for _, used in plays)
        expected = {pairs for pairs, used in plays if (len(used), sum(used)) == best}
        assert turns(layout, colour, dice) == expected, (layout, colour, dice)

        chosen = random_turn(read_board(layout, colour), dice, random)
        assert tuple(map(tuple, write_turn(chosen, colour))) in expected
        candidates = sorted({pairs for pairs, _ in plays}, key=repr)
        for pairs in random.sample(candidates, min(len(candidates), 6)):
            assert (not foul(layout, colour, dice, *pairs)) == (pairs in expected)
        lengths.add((len(dice), best[0]))
    assert lengths == {(2, 0), (2, 1), (2, 2), (4, 0), (4, 1), (4, 2), (4, 3), (4, 4)}
