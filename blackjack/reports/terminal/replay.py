"""A stored match, hand by hand. Cards are written as the protocol writes them."""

import shlex
from collections.abc import Iterator, Sequence

from blackjack.faults import TRANSCRIPT_TITLE, Fault
from blackjack.game.cards import CARD_TEXT, is_red
from blackjack.game.rules import RuleSet
from blackjack.game.table import DOUBLE, HIT, STAND, SURRENDER, Move, Result
from blackjack.odds.figures import percent
from blackjack.odds.states import HANDS, RANK_OF, state_of
from blackjack.odds.values import best_values
from blackjack.process.program import Program
from blackjack.runs.replay import Feed, PlayedHand, PlayedRound, StoredMatch
from blackjack.terminal.cards import hand_value
from blackjack.terminal.lines import (
    BAD,
    CAUTION,
    FAINT,
    GOOD,
    STRONG,
    Line,
    heading,
    shortened,
    width_of,
)
from blackjack.terminal.look import Look
from blackjack.text import counted

_NAME_WIDTH = 24
_PLAY_WIDTH = 38
_OUTCOME_WIDTH = 34  # the total, the result, the chips, and every gap in the line
_SIGNALS_SHOWN = 100
_STYLES = {Result.WIN: GOOD, Result.LOSS: BAD, Result.BUST: BAD, Result.TIE: ""}


def replay_lines(match: StoredMatch, only_round: int | None, look: Look) -> Iterator[Line]:
    pairing, game = match.job.pairing, match.job.game
    names = [shortened(look.text(name), _NAME_WIDTH) for name in pairing.players]
    note = f"{'game' if match.job.is_solo else 'stage'} {pairing.stage}"
    yield heading(f"Match {pairing.id}: {' against '.join(names)}", look.width, note)
    rounds, chips = counted(game.rounds, "round"), counted(game.chips, "chip")
    yield from _fitted(Line(f"{rounds}, {game.decks} decks, {chips} to start with", FAINT), look)
    for played in match.rounds():
        if only_round in (None, played.number):
            yield Line()
            for line in _round(played, names, game.rules, look.width):
                yield from _fitted(line, look)
        if only_round == played.number:
            break
    for name, fault in zip(names, match.record.outcome.faults, strict=True):
        if fault and only_round in (None, fault.round):
            yield from _fault(name, fault, look)
    if only_round is None:
        yield Line()
        for line in _ending(match, names, look):
            yield from _fitted(line, look)


def _fitted(line: Line, look: Look) -> list[Line]:
    """Only a narrow terminal breaks a line: in a file, a hand stays whole for grep."""
    is_whole = line.width <= look.width or look.width >= Look().width
    return [line] if is_whole else line.wrap(look.width, indent=6)


def _round(played: PlayedRound, names: Sequence[str], rules: RuleSet, room: int) -> Iterator[Line]:
    width = max(map(width_of, (*names, "dealer")))
    restart = Line("  a new process, with fresh chips" if played.restarted else "", CAUTION)
    yield Line(f"Round {played.number}", STRONG) + restart
    bets = [f"bets {hand.bet:,}" if hand.bet else "no bet" for hand in played.hands]
    bet_width = max([len("bets 100"), *map(len, bets)])
    play_width = min(_PLAY_WIDTH, room - width - bet_width - _OUTCOME_WIDTH)
    for hand, bet in zip(played.hands, bets, strict=True):
        line = Line("  ") + Line(names[hand.seat]).fit(width) + f"  {bet:<{bet_width}}  "
        yield line + _hand(hand, played.dealer[0], rules, play_width) if hand.cards else line
    if played.dealer:
        cards = _cards(played.dealer[:2]) + (" ??" if len(played.dealer) == 1 else "")
        for card in played.dealer[2:]:
            cards += Line("  draws ", FAINT) + _cards(bytes([card]))
        value = hand_value(played.dealer) if len(played.dealer) > 1 else ""
        name = Line(f"  {'dealer':<{width + bet_width + 4}}", FAINT)
        yield name + _padded(cards, play_width) + value
    if played.reshuffled:
        yield Line("  The shoe is shuffled.", FAINT)


def _hand(hand: PlayedHand, up_card: int, rules: RuleSet, play_width: int) -> Line:
    play, mistakes = _cards(hand.cards[:2]), []
    for held, move in _moves(hand):
        play += f"  {move.name}"
        if move in (HIT, DOUBLE):
            play += Line(" ") + _cards(hand.cards[held : held + 1])
        state = state_of(hand.cards[:held])
        best = best_values(rules).best_move(state, RANK_OF[up_card])
        if move is not best:
            mistakes.append(f"{best.name} on {HANDS[state]}")
    line = _padded(play, play_width) + f"{hand_value(hand.cards):<11}"
    if hand.result:
        change = f"{hand.chips - hand.chips_before:+,}".replace("+0", "0")
        line += Line(f"{hand.result:<4} {change:>4}", _STYLES[hand.result]) + f" = {hand.chips:,}"
        line += Line("" if hand.chips else "  broke", BAD)
    return line + Line(f"  (chart: {', '.join(mistakes)})" if mistakes else "", CAUTION)


def _moves(hand: PlayedHand) -> list[tuple[int, Move]]:
    """Each move, with how many cards the hand held when it was made."""
    size = len(hand.cards)
    moves = [(held, HIT) for held in range(2, size)]
    if hand.last_move is DOUBLE:
        moves[-1] = (size - 1, DOUBLE)
    elif hand.last_move is STAND or hand.last_move is SURRENDER:
        moves.append((size, hand.last_move))
    return moves


def _cards(cards: bytes) -> Line:
    return Line(" ").join(Line(CARD_TEXT[c], f"{STRONG} {BAD * is_red(c)}") for c in cards)


def _padded(play: Line, width: int) -> Line:
    return play.fit(max(width, play.width + 2))


def _fault(name: str, fault: Fault, look: Look) -> Iterator[Line]:
    yield Line()
    kind = Line(f"Fault ({fault.kind}): ", f"{STRONG} {BAD}")
    yield from _fitted(kind + f"{name} {look.text(fault.message)}", look)
    for title, lines in (
        (f"{TRANSCRIPT_TITLE}:", fault.transcript),
        ("Its stderr:", fault.stderr.splitlines()),
    ):
        if lines:
            yield Line(f"  {title}", FAINT)
            yield from (Line(f"    {look.text(line.expandtabs())}") for line in lines)


def _ending(match: StoredMatch, names: Sequence[str], look: Look) -> Iterator[Line]:
    record, verdict = match.record, match.verdict
    for name, chips, seat in zip(names, record.outcome.scores or (), record.seats, strict=True):
        edge = seat.skill.mean_edge
        played = "" if edge is None else f", at an edge of {percent(edge)}"
        hands = counted(seat.skill.hands, "hand")
        yield Line(f"{name} ends with {counted(chips, 'chip')} after {hands}{played}.")
        for note in seat.corrections.notes():
            yield from Line(f"  {note}").wrap(look.width, indent=4)
    if record.restarts:
        yield Line(f"It went broke and was started again {counted(record.restarts, 'time')}.")
    if verdict.winner and verdict.decided_by:
        yield Line(f"{look.text(verdict.winner)} wins {verdict.decided_by.phrase}.", STRONG)
    elif not match.job.is_solo:
        yield Line("Nobody wins: each faulted, or was disqualified later.", STRONG)


def feed_advice(feed: Feed, program: Program, replay_command: str, restarts: int) -> str:
    """How to give a player these lines, and what a pipe cannot give it."""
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
        "A pipe carries no signals, so a player that heeds them may now answer differently.",
    ]
    return "\n".join(lines)
