"""Warnings about settings that are allowed, but would make a verdict mean little."""

from collections.abc import Iterator
from math import ceil, sqrt

from blackjack.config.settings import Settings
from blackjack.odds.best_possible import best_bet_gain
from blackjack.odds.estimates import Method, percent

_LARGEST_BETS_IN_HAND = 40  # with so many, a counter seldom goes broke in 1,000 rounds
_POOR_EDGE, _BAD_LUCK = 0.06, 3  # a loss in each round; and standard deviations on top of it


def settings_warnings(settings: Settings) -> Iterator[str]:
    game, plan = settings.game, settings.bench
    if settings.method is Method.BEST_CHART:
        yield (
            "this run measures edges as release 0.1 did, because the earlier run that it builds on "
            "does. For edges that are ten times more precise, start once without --reuse and "
            "--baseline"
        )
    if plan and plan.min_bet_gain is not None:
        yield from bet_gain_warnings(settings, "--min-bet-gain", [plan.min_bet_gain])
    enough = game.min_bet * ceil(_POOR_EDGE * game.rounds + _BAD_LUCK * sqrt(game.rounds))
    if not plan and settings.decide_by == "edge" and game.min_bet > 1 and game.chips < enough:
        yield (
            "a player that goes broke loses its match, whatever its edge. With this min_bet, bad "
            f"luck alone can do that. Set chips to {enough:,} or more under [game]"
        )


def bet_gain_warnings(settings: Settings, what: str, gains: list[float]) -> Iterator[str]:
    """Warn of gains that are asked for, by bands or by a gate, but would not test a count."""
    assert settings.bench
    if not gains:
        return
    enough = _LARGEST_BETS_IN_HAND * (settings.game.max_bet or 0)
    if settings.game.chips < enough:
        yield (
            "with so few chips a card counter often goes broke, which costs it its count and "
            f"lowers its bet gain. Set chips to {enough:,} or more under [game]"
        )
    best = best_bet_gain(settings.game)
    for gain in gains:
        asked = f"{what} {percent(gain)}"
        if gain > 0 and settings.game.shuffles_every_round:
            yield (
                f"{asked} is out of reach, because the shoe is shuffled after every round. "
                "Set a lower reshuffle_below under [game]"
            )
        elif best is not None and gain > best:
            yield f"{asked} is out of reach. With these limits, the most is {percent(best)}"
        elif 0 < gain < 2 * settings.bench.precision:
            yield f"{asked} can be reached by chance. Set the precision to {gain / 2:g} or less"
