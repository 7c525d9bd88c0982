"""One entrant's matches, a line for each, with the faults and habits that explain them."""

from collections.abc import Iterator, Sequence

from blackjack.execution.jobs import Record
from blackjack.odds.decisions import COUNTER_NOTE
from blackjack.odds.figures import edge_parts, percent
from blackjack.reports.terminal.faults import fault_report
from blackjack.runs.history import History
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import BAD, CAUTION, FAINT, GOOD, Line, heading, shortened
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.matches import Verdict


def history_lines(history: History, command: str, look: Look) -> Iterator[Line]:
    """`command` shows a match, once its number is added."""
    schedule, name = history.state.schedule, history.name
    (standing,) = (row for row in schedule.standings() if row.name == name)
    place = f"rank {standing.rank:,}{'' if schedule.finished else ' so far'}"
    title = shortened(look.text(name), look.width // 2)
    yield heading(title, look.width, "" if standing.disqualified else place)
    if not history.verdicts:
        yield Line("It has not finished a game yet.")
        return
    yield from grid(_columns(history, look), look.width)
    yield Line()
    yield from fault_report(standing.offences, look, history.state.bench is not None)
    for line in _skill(history, look):
        yield from line.wrap(look.width, indent=4)
    yield Line(f"To see a match hand by hand: {look.text(command)} {_most_telling(history)}")


def _columns(history: History, look: Look) -> list[Column]:
    name, verdicts = history.name, history.verdicts
    records = [history.records.get(verdict.id) for verdict in verdicts]
    numbers = Column("Match", [Line(str(verdict.id)) for verdict in verdicts])
    by_edge = history.state.settings.decide_by == "edge"  # what decides is the last to be left out
    figures = [
        Column("Chips", [_chips(name, record) for record in records], spare=3 if by_edge else 1),
        Column("Edge", [_edges(name, record) for record in records], spare=2),
    ]
    if history.state.bench:
        hands = [Line(f"{record.hands:,}" if record else "") for record in records]
        return [numbers, Column("Hands", hands), *figures]
    opponents = [Line(look.text(_opponent(name, verdict))) for verdict in verdicts]
    results = [_result(name, verdict) for verdict in verdicts]
    return [
        numbers,
        Column("Against", opponents, names=True),
        Column("Result", results, right=False),
        *figures,
    ]


def _opponent(name: str, verdict: Verdict) -> str:
    empty = "(nobody)" if verdict.decided_by else "(not known yet)"
    return next((other for other in verdict.players if other and other != name), empty)


def _result(name: str, verdict: Verdict) -> Line:
    if verdict.decided_by is None:
        return Line("not played yet", FAINT)
    word = Line("won", GOOD) if verdict.winner == name else Line("lost", BAD)
    return word + f" {verdict.decided_by.phrase}"


def _chips(name: str, record: Record | None) -> Line:
    if record is None or not record.hands or record.outcome.scores is None:
        return Line()
    return _own_first([f"{chips:,}" for chips in record.outcome.scores], name, record)


def _edges(name: str, record: Record | None) -> Line:
    """Not of a game that a fault cut short, where they decided nothing and mean little."""
    if record is None or any(record.outcome.faults):
        return Line()
    edges = [seat.skill.mean_edge for seat in record.seats]
    return _own_first(["-" if edge is None else percent(edge) for edge in edges], name, record)


def _own_first(by_seat: Sequence[str], name: str, record: Record) -> Line:
    own, *other = by_seat if record.pairing.players[0] == name else by_seat[::-1]
    return Line(own) + Line(f" to {other[0]}" if other else "", FAINT)


def _skill(history: History, look: Look) -> Iterator[Line]:
    yield from (Line(note, CAUTION) for note in history.profile.corrections.notes())
    skill = history.profile.skill
    if skill.edge is None:
        return
    value, reach = edge_parts(skill.edge)
    hands = counted(skill.hands, "hand")
    yield Line(f"Its edge is {value} {look.plus_minus}{reach} over {hands}, luck taken out.")
    if habits := history.profile.habits():
        yield Line("Its costliest habits:")
        yield from (Line(f"  {habit}") for habit in habits)
        yield Line(COUNTER_NOTE, FAINT)
    yield Line()


def _most_telling(history: History) -> int:
    """The match of its first fault, or else the first that it did not win."""
    name = history.name
    faults = [each.match for each in history.state.schedule.offences if each.name == name]
    lost = [each.id for each in history.verdicts if each.outcome and each.winner != name]
    return [*faults, *lost, history.verdicts[0].id][0]
