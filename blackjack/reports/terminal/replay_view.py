"""What `replay` prints: one stored match hand by hand, or the list of one entrant's matches.

Cards are written as the protocol writes them.
"""

import shlex
from collections.abc import Iterator, Sequence

from blackjack.execution.jobs import Record
from blackjack.faults import Fault
from blackjack.game.cards import CARD_TEXT, is_natural, is_red
from blackjack.game.moves import DOUBLE, HIT, SPLIT, RuleSet
from blackjack.game.place import Result
from blackjack.odds.decisions import COUNTER_NOTE, compare_with_chart
from blackjack.odds.estimates import edge_parts, percent
from blackjack.odds.positions import RANK_OF, position_of
from blackjack.process.program import Program
from blackjack.reports.terminal.fault_lines import fault_report
from blackjack.reports.wording import (
    MATCH_DIGITS,
    hands_behind_the_edge,
    limits_words,
    match_ending,
)
from blackjack.runs.history import History
from blackjack.runs.replay import Feed, PlayedRound, PlayedSeat, StoredMatch
from blackjack.terminal.cards import hand_value
from blackjack.terminal.grid import Column, grid
from blackjack.terminal.lines import BAD, CAUTION, FAINT, GOOD, STRONG, Line, heading, width_of
from blackjack.terminal.look import Look
from blackjack.text import counted
from blackjack.tournament.matches import DecidedBy, Verdict

_NAME_WIDTH = 24
_PLAY_WIDTH = 38
_OUTCOME_WIDTH = 34  # the total, the result, the chips, and every gap in the line
_SIGNALS_SHOWN = 100
_STYLES = {Result.WIN: GOOD, Result.LOSS: BAD, Result.BUST: BAD, Result.TIE: ""}


def replay_lines(match: StoredMatch, only_round: int | None, look: Look) -> Iterator[Line]:
    pairing, game = match.job.pairing, match.job.game
    names = [look.name(name, _NAME_WIDTH) for name in pairing.players]
    note = f"{'game' if match.job.is_solo else 'stage'} {pairing.stage}"
    yield heading(f"Match {pairing.id}: {' against '.join(names)}", look.width, note)
    rounds, chips = counted(game.rounds, "round"), counted(game.chips, "chip")
    facts = [
        game.rules_and_decks,
        rounds,
        f"{chips} to start with",
        *limits_words(game),
    ]
    yield from _fitted(Line(", ".join(facts), FAINT), look)
    for played in match.rounds():
        if only_round in (None, played.number):
            yield Line()
            for line in _round(played, names, game.rule_set, look.width):
                yield from _fitted(line, look)
        if only_round == played.number:
            break
    for name, fault in zip(names, match.record.outcome.faults, strict=True):
        if fault and only_round in (None, fault.round):
            yield from _fault(name, fault, look)
    if only_round is None:
        yield Line()
        yield from _ending(match, names, look)


def _fitted(line: Line, look: Look) -> list[Line]:
    """Wrap a line only for a narrow terminal. In a file, a hand stays on one line for grep."""
    is_whole = line.width <= look.width or look.width >= Look().width
    return [line] if is_whole else line.wrap(look.width, indent=6)


def _round(played: PlayedRound, names: Sequence[str], rules: RuleSet, room: int) -> Iterator[Line]:
    width = max(map(width_of, (*names, "dealer")))
    restart = Line("  a new process, with fresh chips" if played.restarted else "", CAUTION)
    yield Line(f"Round {played.number}", STRONG) + restart
    bets = [f"bets {seat.bet:,}" if seat.bet else "no bet" for seat in played.seats]
    bet_width = max([len("bets 100"), *map(len, bets)])
    play_width = min(_PLAY_WIDTH, room - width - bet_width - _OUTCOME_WIDTH)
    for seat, bet in zip(played.seats, bets, strict=True):
        margin = Line("  ") + Line(names[seat.seat]).fit(width) + f"  {bet:<{bet_width}}  "
        for line in _seat(seat, played.dealer, rules, play_width) or [Line()]:
            yield margin + line
            margin = Line(" " * margin.width)
    if played.dealer:
        cards = _cards(played.dealer[:2]) + (" ??" if len(played.dealer) == 1 else "")
        for card in played.dealer[2:]:
            cards += Line("  draws ", FAINT) + _cards(bytes([card]))
        value = hand_value(played.dealer) if len(played.dealer) > 1 else ""
        value += ", found by the peek" * played.ended_at_peek
        name = Line(f"  {'dealer':<{width + bet_width + 4}}", FAINT)
        yield name + _padded(cards, play_width) + value
    if played.reshuffled:
        yield Line("  The shoe is shuffled.", FAINT)


def _seat(seat: PlayedSeat, dealer: bytes, rules: RuleSet, play_width: int) -> list[Line]:
    """Return a line for each hand. The last one has what the whole round did to the chips."""
    lines = []
    if seat.insured:
        stake, outcome = seat.bet // 2, ""
        if len(dealer) > 1:
            outcome = f", which wins {2 * stake:,}" if is_natural(dealer) else ", which loses"
        lines.append(Line(f"insures for {stake:,}{outcome}") + Line("  (chart: NO)", CAUTION))
    for hand in seat.hands:
        play, mistakes = _cards(hand.cards[:2]), []
        for made in hand.moves:
            play += f"  {made.move.name}"
            if made.move in (HIT, DOUBLE):
                play += Line(" ") + _cards(hand.cards[len(made.cards) :][:1])
            position = position_of(made.cards, made.legal, is_split=hand is not seat.hands[0])
            best = compare_with_chart(made.move, position, RANK_OF[dealer[0]], rules).best
            if made.move is not best:
                mistakes.append(f"{best.name} on {position}")
        is_open = len(hand.cards) < 2 or any(made.move is SPLIT for made in hand.moves)
        value = "" if is_open else hand_value(hand.cards, is_split=len(seat.hands) > 1)
        line = play if is_open else _padded(play, play_width) + f"{value:<11}"
        if hand.result and hand is not seat.hands[-1]:
            line += Line(hand.result, _STYLES[hand.result])
        elif hand.result:
            change = f"{seat.chips - seat.chips_before:+,}".replace("+0", "0")
            line += Line(f"{hand.result:<4} {change:>4}", _STYLES[hand.result])
            line += Line(f" = {seat.chips:,}") + Line("  broke" if seat.is_broke else "", BAD)
        lines.append(line + Line(f"  (chart: {', '.join(mistakes)})" if mistakes else "", CAUTION))
    return lines


def _cards(cards: bytes) -> Line:
    return Line(" ").join(Line(CARD_TEXT[c], f"{STRONG} {BAD * is_red(c)}") for c in cards)


def _padded(play: Line, width: int) -> Line:
    return play.fit(max(width, play.width + 2))


def _fault(name: str, fault: Fault, look: Look) -> Iterator[Line]:
    yield Line()
    kind = Line(f"Fault ({fault.kind}): ", f"{STRONG} {BAD}")
    yield from _fitted(kind + f"{name} {look.text(fault.message)}", look)
    for title, lines in fault.evidence():
        yield Line(f"  {title}:", FAINT)
        yield from (Line(f"    {look.text(line)}") for line in lines)


def _ending(match: StoredMatch, names: Sequence[str], look: Look) -> Iterator[Line]:
    texts = list(match_ending(match.record, match.verdict, names))
    for text in texts:
        line = Line(text, STRONG * (text is texts[-1] and not match.job.is_solo))
        yield from line.wrap(look.width, indent=4) if text.startswith(" ") else _fitted(line, look)


def feed_advice(feed: Feed, program: Program, replay_command: str, restarts: int) -> str:
    """Explain how to give a player its input again, and what a pipe cannot give it."""
    environment = [f"{name}={value}" for name, value in program.env.items()]
    words = [*(["env", *environment] if environment else []), *program.argv, *feed.arguments]
    lines = [
        "To give the player these lines again:",
        f"  {replay_command} | (cd {shlex.quote(program.dir)} && {shlex.join(words)})",
        "For a debugger, save them to a file, and make that its input (gdb: run < FILE).",
    ]
    if restarts:
        lines.append(
            f"It went broke and was started again, so it had {restarts + 1:,} processes. This is "
            f"number {feed.process:,}, from round {feed.first_round:,}; --round chooses another."
        )
    if not feed.signals:
        return "\n".join([*lines, "It was sent no shuffle signal."])
    shown = feed.signals[-_SIGNALS_SHOWN:]
    places = ", ".join(f"{before + 1} (round {round_})" for before, round_ in shown)
    which = "" if len(shown) == len(feed.signals) else f"the last {len(shown)} "
    lines += [
        f"It was sent SIGUSR1 {counted(len(feed.signals), 'time')}, {which}just before "
        f"{'line' if len(shown) == 1 else 'lines'} {places}.",
        "A pipe carries no signals, so a player that handles them may now answer differently.",
    ]
    return "\n".join(lines)


def history_lines(history: History, command: str, look: Look) -> Iterator[Line]:
    """List an entrant's matches, faults and habits. `command` and a number replay a match."""
    schedule, name = history.state.schedule, history.name
    (standing,) = (row for row in schedule.standings() if row.name == name)
    place = f"rank {standing.rank:,}{'' if schedule.finished else ' so far'}"
    title = look.name(name, look.width // 2)
    yield heading(title, look.width, "" if standing.disqualified else place)
    if not history.verdicts:
        yield Line("It has not finished a game yet.")
        return
    yield from grid(_columns(history, look), look.width)
    yield Line()
    yield from fault_report(standing.offences, look, history.state.settings.format)
    for line in _skill(history, look):
        yield from line.wrap(look.width, indent=4)
    yield from _fitted(
        Line(f"{history.state.settings.game.rules_and_decks.capitalize()}.", FAINT), look
    )
    yield Line(f"To see a match hand by hand: {look.text(command)} {_suggested_match(history)}")


def _columns(history: History, look: Look) -> list[Column]:
    name, verdicts = history.name, history.verdicts
    records = [history.records.get(verdict.id) for verdict in verdicts]
    numbers = Column("Match", [Line(str(verdict.id)) for verdict in verdicts])
    by_edge = history.state.settings.decide_by == "edge"  # the deciding figure is left out last
    figures = [
        Column("Chips", [_chips(name, record) for record in records], priority=3 if by_edge else 1),
        Column("Edge", [_edges(name, record) for record in records], priority=2),
    ]
    if not history.state.settings.format.has_matches:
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
    if verdict.winner == name:
        return Line("won", GOOD) + f" {verdict.decided_by.phrase}"
    is_broke = verdict.decided_by is DecidedBy.SURVIVAL
    return Line("lost", BAD) + f" {'by going broke' if is_broke else verdict.decided_by.phrase}"


def _chips(name: str, record: Record | None) -> Line:
    if record is None or not record.hands or record.outcome.scores is None:
        return Line()
    return _own_first([f"{chips:,}" for chips in record.outcome.scores], name, record)


def _edges(name: str, record: Record | None) -> Line:
    """Return a match's edges, or nothing after a fault: they then decided nothing."""
    if record is None or any(record.outcome.faults):
        return Line()
    edges = [seat.skill.mean_edge for seat in record.seats]
    return _own_first(["-" if e is None else percent(e, MATCH_DIGITS) for e in edges], name, record)


def _own_first(by_seat: Sequence[str], name: str, record: Record) -> Line:
    own, *other = by_seat if record.pairing.players[0] == name else by_seat[::-1]
    return Line(own) + Line(f" vs {other[0]}" if other else "", FAINT)


def _skill(history: History, look: Look) -> Iterator[Line]:
    yield from (Line(note, CAUTION) for note in history.profile.corrections.notes())
    skill = history.profile.skill
    if skill.edge is None:
        return
    value, half_width = edge_parts(skill.edge)
    edge, hands = f"{value} {look.plus_minus}{half_width}", hands_behind_the_edge(skill)
    yield from _fitted(Line(f"With luck taken out, its edge is {edge} over {hands}."), look)
    if skill.bet_gain:
        value, half_width = edge_parts(skill.bet_gain)
        yield Line(f"Its bet gain is {value} {look.plus_minus}{half_width}.")
    if habits := history.profile.habits():
        yield Line("Its costliest habits:")
        yield from (Line(f"  {habit}") for habit in habits)
        yield Line(COUNTER_NOTE, FAINT)
    yield Line()


def _suggested_match(history: History) -> int:
    """Return the match of the entrant's first fault, or else the first that it did not win."""
    name = history.name
    faults = [each.match for each in history.state.schedule.offences if each.name == name]
    lost = [each.id for each in history.verdicts if each.outcome and each.winner != name]
    return [*faults, *lost, history.verdicts[0].id][0]
