"""Each rule as the lines that one seat exchanges: `>` is the player, `<` the dealer."""

from functools import partial

import pytest

from blackjack.game.cards import parse_cards
from blackjack.game.protocol import move_prompt, parse_bet, parse_move, result_lines
from blackjack.game.rules import Game
from blackjack.game.table import BET, MOVE, SETTLED, Table
from tests.stacked import StackedShoe


def play(cards, transcript, **settings):
    """Deal `cards` (two to the seat, two to the dealer, then draws), and compare the lines with
    `transcript`, where slashes separate them. Return the seat's place."""
    expected = transcript.split(" / ")
    answers = iter(line[2:] for line in expected if line.startswith(">"))
    game = Game(**{"rounds": 1, "chips": 100, "decks": 8} | settings)
    table = Table(game, 1, StackedShoe(game.decks, parse_cards(cards)))
    place, lines, answer = table.places[0], [], None
    steps = table.play()
    while True:
        try:
            event, _ = steps.send(answer)
        except StopIteration:
            break
        if event in (MOVE, SETTLED):
            sent = (move_prompt if event is MOVE else result_lines)(table, place).decode()
            assert sent.endswith("\n")
            lines += [f"< {line}" for line in sent[:-1].split("\n")]
        if event in (BET, MOVE):
            said = next(answers)
            lines.append(f"> {said}")
            read = parse_bet if event is BET else partial(parse_move, moves=table.rules.moves)
            answer = read(said.encode())
    assert lines == expected
    return place


# fmt: off
CLASSIC = {
    "a hit and a loss": ("9D 3C TH 4D 7S 6C", 96,
        "> 4 / < 9D,3C|TH / > HIT / < 7S / > STAND / < LOSS / < TH,4D,6C"),
    "the higher total wins even money": ("KD QC JH 9D", 110,
        "> 10 / < KD,QC|JH / > STAND / < WIN / < JH,9D"),
    "equal totals tie": ("TD 8C 9H 9D", 100,
        "> 10 / < TD,8C|9H / > STAND / < TIE / < 9H,9D"),
    "any total beats a dealer's bust": ("2D 2C TH 6D 6S", 110,
        "> 10 / < 2D,2C|TH / > STAND / < WIN / < TH,6D,6S"),
    "no answer is expected after a bust": ("TD 6C TH 8D 6S", 90,
        "> 10 / < TD,6C|TH / > HIT / < 6S / < BUST / < TH,8D"),
    "a bust loses though the dealer plays on and busts": ("TD 6C TH 6D KS QS", 90,
        "> 10 / < TD,6C|TH / > HIT / < KS / < BUST / < TH,6D,QS"),
    "the dealer stands on hard 17": ("TD 8C TH 7D", 110,
        "> 10 / < TD,8C|TH / > STAND / < WIN / < TH,7D"),
    "the dealer stands on soft 17": ("TD 8C AH 6D 4S", 110,
        "> 10 / < TD,8C|AH / > STAND / < WIN / < AH,6D"),
    "the dealer draws on soft 16, and its ace drops": ("TD 8C AH 5D TS 3S", 90,
        "> 10 / < TD,8C|AH / > STAND / < LOSS / < AH,5D,TS,3S"),
    "a dealer's hand of twelve cards": ("TD 7C AH AH AH AH AH AH 6S AS AS AS AS AS", 100,
        "> 10 / < TD,7C|AH / > STAND / < TIE / < AH,AH,AH,AH,AH,AH,6S,AS,AS,AS,AS,AS"),
    "aces drop one at a time": ("AD AC TH 9D TS 8S", 110,
        "> 10 / < AD,AC|TH / > HIT / < TS / > HIT / < 8S / > STAND / < WIN / < TH,9D"),
    "a natural is asked too, and pays 3:2": ("AD KC TH 9D", 115,
        "> 10 / < AD,KC|TH / > STAND / < WIN / < TH,9D"),
    "a natural pays 3:2 over a dealer's bust": ("KC AD TH 6D TS", 115,
        "> 10 / < KC,AD|TH / > STAND / < WIN / < TH,6D,TS"),
    "a natural beats a drawn 21": ("AD KC TH 6D 5S", 115,
        "> 10 / < AD,KC|TH / > STAND / < WIN / < TH,6D,5S"),
    "naturals tie": ("AD KC TH AS", 100,
        "> 10 / < AD,KC|TH / > STAND / < TIE / < TH,AS"),
    "the dealer does not peek, and its natural beats a drawn 21": ("5D 6C AH KD TS", 90,
        "> 10 / < 5D,6C|AH / > HIT / < TS / > STAND / < LOSS / < AH,KD"),
    "a drawn 21 pays even money": ("5D 6C TH KD TS", 110,
        "> 10 / < 5D,6C|TH / > HIT / < TS / > STAND / < WIN / < TH,KD"),
    "drawn 21s tie": ("5D 6C TH 4D TS 7S", 100,
        "> 10 / < 5D,6C|TH / > HIT / < TS / > STAND / < TIE / < TH,4D,7S"),
    "every chip may be staked": ("TD TC TH 9D", 200,
        "> 100 / < TD,TC|TH / > STAND / < WIN / < TH,9D"),
    "padding is ignored": ("TD TC TH 9D", 107,
        ">  007\r / < TD,TC|TH / > \tSTAND \r / < WIN / < TH,9D"),
}

LAB = {
    "a double takes one card and stands": ("5D 6C TH 9D 9S", 120,
        "> 10 / < 5D,6C|TH / > DOUBLE / < 9S / < WIN / < TH,9D"),
    "a double stands however low it is": ("2D 3C TH 9D 2S", 80,
        "> 10 / < 2D,3C|TH / > DOUBLE / < 2S / < LOSS / < TH,9D"),
    "a double can bust": ("TD 6C TH 6D 9S KS", 80,
        "> 10 / < TD,6C|TH / > DOUBLE / < 9S / < BUST / < TH,6D,KS"),
    "a double can tie": ("5D 6C TH 9D 8S", 100,
        "> 10 / < 5D,6C|TH / > DOUBLE / < 8S / < TIE / < TH,9D"),
    "a double on three cards": ("2D 3C TH 9D 6S TS", 120,
        "> 10 / < 2D,3C|TH / > HIT / < 6S / > DOUBLE / < TS / < WIN / < TH,9D"),
    "a double for less wins what was staked": ("5D 6C TH 9D 9S", 200,
        "> 70 / < 5D,6C|TH / > DOUBLE / < 9S / < WIN / < TH,9D"),
    "a double for less loses no more than there is": ("5D 6C TH 9D 2S", 0,
        "> 70 / < 5D,6C|TH / > DOUBLE / < 2S / < LOSS / < TH,9D"),
    "a surrender returns half, whatever the dealer does": ("TD 6C TH 6D KS", 95,
        "> 10 / < TD,6C|TH / > SURRENDER / < LOSS / < TH,6D,KS"),
    "the half that comes back is rounded down": ("TD 6C TH AD", 97,
        "> 5 / < TD,6C|TH / > SURRENDER / < LOSS / < TH,AD"),
    "a surrender on three cards": ("TD 2C TH 9D 4S", 95,
        "> 10 / < TD,2C|TH / > HIT / < 4S / > SURRENDER / < LOSS / < TH,9D"),
}

DROPS = {
    "a bet of 0": ("", "> 0", 100, "bet 0 in round 1, but the least bet is 1"),
    "a bet below 0": ("", "> -3", 100, "bet -3 in round 1, but the least bet is 1"),
    "a bet too large": ("", "> 101", 100, "bet 101 in round 1, but had only 100 chips"),
    "a vast bet": ("", "> " + "9" * 1024, 100,
        "bet a number of 1024 digits in round 1, but had only 100 chips"),
    "no number": ("", "> 5.0", 100, ""),
    "no move": ("TD 6C TH", "> 10 / < TD,6C|TH / > hit", 90, ""),
    "a lab move": ("TD 6C TH", "> 10 / < TD,6C|TH / > DOUBLE", 90, ""),
    "a hit on a natural": ("AD KC TH", "> 10 / < AD,KC|TH / > HIT", 90,
        "said HIT in round 1 with a total of 21, where the only legal answer is STAND"),
    "a hit on a drawn 21": ("5D 6C TH 9D TS", "> 10 / < 5D,6C|TH / > HIT / < TS / > HIT", 90,
        "said HIT in round 1 with a total of 21, where the only legal answer is STAND"),
}
# fmt: on


@pytest.mark.parametrize("rules", ["classic", "lab"])
@pytest.mark.parametrize("name", CLASSIC)
def test_rule(name, rules):
    cards, chips, transcript = CLASSIC[name]
    assert play(cards, transcript, rules=rules).chips == chips


@pytest.mark.parametrize("name", LAB)
def test_lab_rule(name):
    cards, chips, transcript = LAB[name]
    assert play(cards, transcript, rules="lab").chips == chips


@pytest.mark.parametrize("name", DROPS)
def test_a_dropped_seat_loses_its_stake_and_hears_no_more(name):
    cards, transcript, chips, why_illegal = DROPS[name]
    place = play(cards, transcript, rounds=5)
    assert (place.chips, place.dropped_in, place.why_illegal) == (chips, 1, why_illegal)


@pytest.mark.parametrize(("bet", "paid"), [(1, 1), (2, 3), (3, 4), (99, 148)])
def test_a_naturals_payout_is_rounded_down(bet, paid):
    place = play("AD KC TH 9D", f"> {bet} / < AD,KC|TH / > STAND / < WIN / < TH,9D")
    assert place.chips == 100 + paid


def test_hit_on_21_allows_it_and_the_hand_is_a_natural_no_longer():
    transcript = "> 10 / < AD,KC|TH / > HIT / < TS / > STAND / < WIN / < TH,9D"
    assert play("AD KC TH 9D TS", transcript, hit_on_21=True).chips == 110


@pytest.mark.parametrize("move", ["DOUBLE", "SURRENDER"])
def test_no_lab_move_is_legal_on_21(move):
    place = play("AD KC TH", f"> 10 / < AD,KC|TH / > {move}", rules="lab", hit_on_21=True)
    assert place.why_illegal.startswith(f"said {move} in round 1 with a total of 21")


def test_the_game_ends_when_the_seat_is_broke():
    place = play("TD 8C TH 9D", "> 100 / < TD,8C|TH / > STAND / < LOSS / < TH,9D", rounds=5)
    assert (place.chips, place.broke_in, place.dropped_in) == (0, 1, None)


def test_winnings_may_be_staked_in_the_next_round():
    first = "> 100 / < TD,TC|TH / > STAND / < WIN / < TH,9D"
    second = "> 200 / < 9S,9C|8H / > STAND / < WIN / < 8H,9H"
    assert play("TD TC TH 9D 9S 9C 8H 9H", f"{first} / {second}", rounds=2).chips == 400


def test_a_bad_bet_does_not_cost_the_stake_of_the_round_before():
    transcript = "> 10 / < TD,TC|TH / > STAND / < WIN / < TH,9D / > 111"
    place = play("TD TC TH 9D", transcript, rounds=2)
    assert (place.chips, place.dropped_in) == (110, 2)
