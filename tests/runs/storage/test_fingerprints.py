"""`--reuse` must find the matches that an earlier release stored, and only those that are alike."""

import pytest
from msgspec import Struct
from msgspec.structs import replace

from blackjack.config.settings import Build, Entrant, Remote
from blackjack.dealer.timeouts import Timeouts
from blackjack.execution.jobs import Job
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.process.program import Failure, Limits, Program
from blackjack.runs.storage.fingerprints import fingerprint
from blackjack.tournament.matches import Pairing

PROGRAM = Program(
    ("/class/ada/bot", "-q"),
    "/class/ada",
    {"B": "2", "A": "1"},
    Limits(confine=True, memory=512, file_size=8, processes=16, read=("/data",)),
    failure=Failure("its build failed", "no rule"),
)
ADA = Entrant("ada", PROGRAM, True, Build(("make",), "./bot"), None, Remote("/class/tokens"))
JOB = Job(
    Pairing(3, 2, ("ada", "Filler 1"), 2**70),
    (ADA, None),
    Game(rounds=200, decks=2, chips=500, hit_on_21=False, rules="classic"),
    Timeouts(start=5.0, move=0.5, game=60.0),
    "chips",
    Method.BEST_CHART,
)
HASHES = {"ada": {"/class/ada/bot": "abc"}}

LEFT_OUT = {
    "Pairing.id": "a late entry moves a match in the schedule",
    "Access.players_log": "only a dealer has one",
    "Pairing.stage": "likewise",
    "Failure.exit_status": "the reason, which is hashed, names it too",
    "Timeouts.host": "it can only stop a run",
    "Timeouts.network": "a match over the network is never reused",
    "Entrant.compiler": "what it made is hashed",
    "Limits.build_time": "the build is over",
    "Access.own": "it holds a run's workshop, and the files in it are hashed",
    "Access.hidden": "it holds the run's folder",
    "Access.building": "the build is over",
}


def variants(value, field=""):
    """For each field at any depth, its name, and `value` with only that field changed."""
    if isinstance(value, Struct):
        for name in value.__struct_fields__:
            for inner, other in variants(getattr(value, name), f"{type(value).__name__}.{name}"):
                yield inner, replace(value, **{name: other})
    elif isinstance(value, tuple) and value:
        yield from ((inner, (other, *value[1:])) for inner, other in variants(value[0], field))
    else:
        yield field, "lab" if field == "Game.rules" else "something else"


VARIANTS = dict(variants(JOB))


def test_a_digest_is_the_same_in_every_release():
    """Never change this value. Hash a new field only where it differs from how it was before."""
    assert fingerprint(JOB, HASHES).hex() == "3de431dc516b10302f85aad64bf11cc8"


@pytest.mark.parametrize(("field", "job"), VARIANTS.items(), ids=list(VARIANTS))
def test_a_field_is_hashed_or_knowingly_left_out(field, job):
    hashes = HASHES | {"something else": HASHES["ada"]}
    assert (fingerprint(job, hashes) == fingerprint(JOB, hashes)) == (field in LEFT_OUT)


def test_all_that_is_left_out_is_a_field():
    assert set(LEFT_OUT) < set(VARIANTS)
