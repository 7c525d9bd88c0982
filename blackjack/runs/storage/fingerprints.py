"""A match's fingerprint, by which `--reuse` finds the same match in an earlier run."""

import hashlib
from collections.abc import Mapping

import msgspec
from msgspec.structs import asdict, replace

from blackjack.config.settings import Build, Entrant, Remote
from blackjack.dealer.timeouts import Timeouts
from blackjack.execution.jobs import Job
from blackjack.game.rules import Game
from blackjack.odds.decisions import Decisions
from blackjack.odds.estimates import Method
from blackjack.process.program import Failure, Limits, Program
from blackjack.tournament.matches import Pairing

# Fingerprints are stored, and `--reuse` compares them across releases. So the fields are named
# here. A new field may be hashed only when its value makes a match play differently than before.
_HASHED: dict[type, tuple[str, ...]] = {
    Job: ("pairing", "entrants", "game", "timeouts", "decide_by"),
    Pairing: ("players", "seed"),
    Game: ("rounds", "decks", "chips", "hit_on_21", "rules"),
    Timeouts: ("start", "move", "game"),
    Entrant: ("name", "program", "shuffle_signal", "build", "strategy", "remote"),
    Program: ("argv", "dir", "env", "limits", "failure"),
    Limits: ("confine", "memory", "file_size", "processes", "read"),
    Build: ("words", "command"),
    Remote: ("file",),
    Failure: ("reason", "output"),
}
# These are hashed unless they have this value, and a game's other keys unless its preset's.
_HASHED_UNLESS: dict[type, dict[str, object]] = {
    Job: {"method": Method.BEST_CHART, "learnt": Decisions()},
    Entrant: {"protocol": None},
    Limits: {"user": ""},
}


def fingerprint(job: Job, hashes: Mapping[str, Mapping[str, str]]) -> bytes:
    """Hash all that decides how a match is played. Its place in the schedule is left out."""
    files: list[object] = [hashes.get(name) for name in job.pairing.players]
    entrants = list(job.entrants)
    for seat, entrant in enumerate(job.entrants):
        if entrant and entrant.strategy:  # one in C is built in its run's folder
            files[seat] = sorted(hashes[entrant.name].values())
            program = replace(entrant.program, argv=())
            entrants[seat] = replace(entrant, program=program, protocol=None)
    content = [_hashed_part(replace(job, entrants=tuple(entrants))), files]
    return hashlib.sha256(msgspec.json.encode(content, order="deterministic")).digest()[:16]


def _hashed_part(value: object) -> object:
    if type(value) is tuple:
        return [_hashed_part(item) for item in value]
    if names := _HASHED.get(type(value)):
        later = _HASHED_UNLESS.get(type(value), {})
        if isinstance(value, Game):
            later = asdict(Game(rules=value.rules))
        names += tuple(name for name, usual in later.items() if getattr(value, name) != usual)
        return {name: _hashed_part(getattr(value, name)) for name in names}
    return value
