"""Stored runs for reports to read, played at the real table but without any process."""

from contextlib import closing
from functools import cache

from msgspec.structs import replace

from benchmarks.simulation import by_chart, hits_below
from blackjack.config.settings import Entrant, Settings
from blackjack.execution.jobs import Record
from blackjack.execution.match import Recorder
from blackjack.faults import Fault, FaultKind
from blackjack.game.rules import Game
from blackjack.process.clock import TimeUsed
from blackjack.process.program import Program
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.tournament.matches import lost_by_fault
from tests.odds.games import counting, play

AWKWARD_NAMES = [
    "<script>window.ran = 1</script>",
    "=cmd|' /C calc'!A0",
    "a|b *c* [d](e) `f` @g :h: www.i.example \\",
    "\x1b[2J\0\u202enul",
    "\"'&amp; {a} $& {{ 7 * 7 }}",
    "Zoë_李_" + "w" * 90,
]
CRASH = Fault(
    FaultKind.EXITED,
    12,
    'crashed with SIGSEGV in round 12. It wrote "<b>Lovelace</b>" without a newline',
    ("> 10", "< Lovelace"),
    'File "/home/lovelace/bot.py"\n\n</pre></details><img src=x>\n# \x1b[31m\0',
)


def stored_run(folder, kind, names, *, faulty=(), matches=None, repeats=False, **settings):
    """Entrants hit below 12 to 18 by their place in `names`, but the first plays by the chart.

    Each of `faulty` makes CRASH in its second match. It stops after `matches`. With `repeats`, a
    few games stand in for all, which is quick enough for hundreds of entrants.
    """
    entrants = tuple(Entrant(name, Program((f"/class/{name}",), "/class")) for name in names)
    settings = {"seed": 2**100 + 7, "game": Game(rounds=150, chips=2000), **settings}
    state = RunState(Settings(kind=kind, entrants=entrants, **settings))
    rules = state.settings.game.rule_set
    movers = [by_chart(rules), *map(hits_below, (17, 15, 12, 16, 18, 14, 13))]
    style_of = {name: index % len(movers) for index, name in enumerate(names)}
    to_fault = dict.fromkeys(faulty, 2)

    @cache
    def game_of(styles, seed):
        table = play(job.game, [movers[style] for style in styles], bettor=counting, seed=seed)
        seats = len(styles)
        recorder = Recorder(job, table)
        recorder.spent = [TimeUsed(1, 0.02, 0.01)] * seats
        return recorder.finish([None] * seats)

    records: list[Record] = []
    while len(records) != matches and (pairing := state.schedule.take_ready()):
        job = state.job_for(pairing)
        styles = tuple(style_of.get(name, 3) for name in pairing.players)
        record = replace(game_of(styles, pairing.seed % (5 if repeats else 2**64)), pairing=pairing)
        for name in to_fault.keys() & pairing.players:
            to_fault[name] -= 1
        faults = [CRASH if to_fault.get(name) == 0 else None for name in pairing.players]
        if any(faults):
            record = replace(record, outcome=lost_by_fault(faults, 11, record.outcome.scores))
        state.add_stored(record)
        records.append(record)
    folder.mkdir(parents=True)
    with closing(Store.create(folder, state.settings, {}, None)) as store:
        store.add([(b"", record) for record in records])
    return folder
