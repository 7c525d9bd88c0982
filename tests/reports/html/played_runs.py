"""Stored runs that replay: played at each match's own table, by players that are functions."""

import base64
import json
import re
import zlib
from contextlib import closing

from benchmarks.simulation import by_chart, hits_below, play_out
from blackjack.config.settings import Entrant, Settings
from blackjack.execution.jobs import restart_if_broke
from blackjack.execution.match import Recorder, table_to_play
from blackjack.faults import Fault, FaultKind
from blackjack.game.moves import INSURANCE, SPLIT, STAND, YES
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.process.program import Program
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store

SECRET = "Lovelace"
"""A word that is in all that a faulty player writes."""


def crash(round_):
    return Fault(
        FaultKind.EXITED,
        round_,
        f'crashed in round {round_}. It wrote "<b>{SECRET}</b>" without a newline',
        ("> 10", f"< {SECRET}"),
        f"{SECRET}.py\n</pre></template></script><img src=x>\n",
    )


def wild(table, place):
    """Insures and splits whenever it may, and else makes any legal move."""
    for move in (YES, SPLIT):
        if move in place.legal:
            return move
    return place.legal[(table.round + len(place.cards)) % len(place.legal)]


def stands_from(limit):
    def move(table, place):
        if place.legal == INSURANCE:
            return place.legal[-1]
        wanted = hits_below(limit)(table, place)
        return wanted if wanted in place.legal else STAND

    return move


def played_run(folder, kind, names, game=Game(rounds=40, chips=500), crashes=None, **settings):  # noqa: B008
    """The first entrant plays by the chart, the second wildly, and the others hit below 12 to 18.

    `crashes` maps a name to the stage and the round in which it dies, as it should move. In
    round 0 it dies at its first bet.
    """
    entrants = tuple(Entrant(name, Program((f"/class/{name}",), "/class")) for name in names)
    settings = {"seed": 2**100 + 7, "method": Method.OWN_CHART, **settings}
    state = RunState(Settings(kind=kind, entrants=entrants, game=game, **settings))
    movers = [by_chart(game.rule_set), wild, *map(stands_from, (17, 15, 12, 16, 18, 14, 13))]
    style_of = {name: index % len(movers) for index, name in enumerate(names)}

    def mover(name, stage):
        crash_stage, crash_round = (crashes or {}).get(name, (0, 0))
        return lambda table, place: (
            None
            if stage == crash_stage and table.round >= crash_round
            else movers[style_of.get(name, 1)](table, place)
        )

    def bet(table, place):
        if (crashes or {}).get(pairing.players[place.seat]) == (pairing.stage, 0):
            return None
        return table.game.nearest_bet(2 + (7 * table.round + 5 * place.seat) % 23, place.chips)

    records = []
    while pairing := state.schedule.take_ready():
        job = state.job_for(pairing)
        table = table_to_play(job)
        recorder = Recorder(job, table)
        seated = [mover(name, pairing.stage) for name in pairing.players]
        while restart_if_broke(job, play_out(table, seated, bet)):
            recorder.restarts += 1
        faults = [place.dropped_in and crash(place.dropped_in) for place in table.places]
        records.append(state.add_stored(recorder.finish(faults)))
    folder.mkdir(parents=True)
    with closing(Store.create(folder, state.settings, {}, None)) as store:
        store.add([(b"", record) for record in records])
    return folder


def packed_in(html):
    """All the data that a page's script will read, decoded."""
    found = re.findall(r'data-packed="([^"]*)"', html if isinstance(html, str) else html.decode())
    return [json.loads(zlib.decompress(base64.b64decode(each))) for each in found]


def whole_text(html):
    """A page with its data, for a search for what must not be in it."""
    text = html if isinstance(html, str) else html.decode()
    bare = re.sub(r'data-packed="[^"]*"', "", text)
    return bare + json.dumps(packed_in(text), ensure_ascii=False)


def number(text):
    return float(re.sub(r"[,%±✓\s]", "", text.replace("−", "-")))
