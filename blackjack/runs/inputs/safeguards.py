"""Whether this host and this seed can keep what `[limits]` promises."""

from collections.abc import Sequence

from blackjack.errors import HostError, InputError
from blackjack.runs.settings import Entrant, Settings
from blackjack.tournament.seeds import GUESSABLE_SEEDS
from blackjack.transport import confine, warden


def warnings_about(settings: Settings) -> list[str]:
    limits = {entrant.program.limits for entrant in settings.entrants}
    found = [warden.shortage(each) for each in limits]
    if settings.seed < GUESSABLE_SEEDS and any(each.confine for each in limits):
        found.append(
            "the seed is so small that a player could find it from the cards, by trying each in "
            "turn, and then know every card to come. Leave it out, or give one of 30 random digits"
        )
    return list(filter(None, found))


def check_host(entrants: Sequence[Entrant]) -> None:
    """Raises InputError if entrants are to be confined, and this host cannot do that."""
    try:
        for builds_too in {bool(each.build) for each in entrants if each.program.limits.confine}:
            confine.require(for_builds=builds_too)
    except HostError as refusal:
        raise InputError(str(refusal)) from None
