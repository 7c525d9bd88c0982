"""An auditor of one player's game, written from docs/protocol.md. It uses none of our code."""

from collections import Counter


def total(cards):
    points = sum({"A": 11, **dict.fromkeys("TJQK", 10)}.get(c[0]) or int(c[0]) for c in cards)
    for _ in (card for card in cards if card[0] == "A"):
        points -= 10 * (points > 21)
    return points


def result_of(mine, dealers, last_move):
    natural, dealers_natural = (len(hand) == 2 and total(hand) == 21 for hand in (mine, dealers))
    if total(mine) > 21:
        return "BUST"
    if last_move == "SURRENDER":
        return "LOSS"
    if natural or dealers_natural:
        return "TIE" if natural and dealers_natural else "WIN" if natural else "LOSS"
    if total(dealers) > 21 or total(mine) > total(dealers):
        return "WIN"
    return "TIE" if total(mine) == total(dealers) else "LOSS"


def rounds_in(lines):
    """Yield each whole round as its bet, moves, own cards, up card, result, dealer and signals."""
    said, heard, signals = [], [], 0
    for line in lines:
        if line == "SIGUSR1":
            assert heard and not {"WIN", "LOSS", "TIE", "BUST"} & set(heard), "a stray signal"
            signals += 1
            continue
        (said if line[0] == ">" else heard).append(line[2:])
        if len(heard) > 2 and heard[-2] in ("WIN", "LOSS", "TIE", "BUST"):
            deal, *drawn, result, dealers = heard
            mine, up = deal.split("|")
            cards = mine.split(",") + drawn
            yield int(said[0]), said[1:], cards, up, result, dealers.split(","), signals
            said, heard, signals = [], [], 0
    assert not signals, "a signal with no result after it"


def audit(arguments, lines, *, lab=False, signalled=True):
    """Assert that a real table could have sent these lines, and return how often it shuffled.

    A line is `> answer`, `< line` or `SIGUSR1`.
    """
    _, rounds, decks, chips = map(int, arguments)
    whole = Counter({rank + suit: decks for rank in "23456789TJQKA" for suit in "CDHS"})
    shoe, shuffles = whole.copy(), 0
    for number, played in enumerate(rounds_in(lines), 1):
        bet, moves, mine, up, result, dealers, signals = played
        assert chips > 0 and number <= rounds, played
        assert len(mine) == 2 + sum(move in ("HIT", "DOUBLE") for move in moves), played
        assert dealers[0] == up and total(dealers) >= 17, played
        assert all(total(dealers[:size]) < 17 for size in range(2, len(dealers))), played
        assert result == result_of(mine, dealers, moves[-1]), played

        stake = min(2 * bet, chips) if moves[-1] == "DOUBLE" else bet
        if result == "WIN":
            chips += stake * 3 // 2 if len(mine) == 2 and total(mine) == 21 else stake
        elif result != "TIE":
            chips -= stake - stake // 2 * (moves[-1] == "SURRENDER")

        shoe.subtract(mine + dealers)
        assert all(shoe[card] >= 0 for card in mine + dealers), f"not in the shoe: {played}"
        is_due = shoe.total() < (20 if lab else 52)
        assert signals == (is_due and signalled and chips > 0 and number < rounds), played
        if is_due:
            shoe, shuffles = whole.copy(), shuffles + 1
    return shuffles
