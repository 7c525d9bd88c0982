"""Holds one session's diaries against the rules. Each function returns the first thing wrong."""

import signal
from collections.abc import Iterator, Sequence

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check import probe
from blackjack.classroom.dealer_check.diary import Diary, SeenHand
from blackjack.classroom.dealer_check.session import DealerGame
from blackjack.game.cards import CARD_TEXT
from blackjack.game.hands import is_natural, is_soft, total
from blackjack.game.table import BUST, LOSS, TIE, WIN, Result
from blackjack.process.diagnosis import describe_exit
from blackjack.text import counted, quoted


def finding(
    session: DealerGame,
    check: str,
    diagnosis: str,
    message: str,
    cause: str = "",
    lines: Sequence[str] = (),
) -> Finding:
    command = " ".join(["$ DEALER", *session.plan.arguments()])
    return Finding(check, diagnosis, message, cause, (command, *lines), session.stderr)


def how_it_ended(session: DealerGame) -> str:
    return "hung" if session.status is None else describe_exit(session.status)


def starts(session: DealerGame) -> Finding | None:
    started, seats = len(session.diaries), len(session.plan.seats)
    if started == seats:
        return None
    message = f"{how_it_ended(session)}, and had {started} of its {seats} players running"
    return finding(session, "starts", "not-started", message)


def arguments(session: DealerGame) -> Finding | None:
    plan = session.plan
    due = [str(number) for number in (len(plan.seats), plan.rounds, plan.decks, plan.chips)]
    for diary in session.diaries:
        if diary.arguments != due:
            given, cause = " ".join(diary.arguments), ""
            if diary.arguments == due[1:]:
                cause = "The first is missing. exec takes the program's name before the arguments"
            elif sorted(diary.arguments) == sorted(due):
                cause = "The numbers are right, and their order is not"
            message = f"gave player {diary.seat} {quoted(given)} for {quoted(' '.join(due))}"
            return finding(session, "arguments", "wrong-arguments", message, cause)
    return None


def protocol(session: DealerGame, diaries: Sequence[Diary]) -> Finding | None:
    for diary in sorted(diaries, key=lambda diary: len(diary.hands)):
        if (line := diary.bad_line) is not None:
            message = f"sent {quoted(line)} {_moment(diary)}"
            return finding(session, "protocol", "wrong-line", message, "", diary.last_lines)
    for diary in diaries:
        for hand, first in zip(diary.hands, diaries[0].hands, strict=False):
            if hand.up not in hand.dealer or len(hand.dealer) < 2:
                what = f"that does not hold its up card, {CARD_TEXT[hand.up]}, and a hidden card"
            elif sorted(hand.dealer) != sorted(first.dealer):
                what = f"that is not the {_text(first.dealer)} which player {diaries[0].seat} saw"
            else:
                continue
            message = f"showed player {diary.seat} a hand in round {hand.round} {what}"
            return finding(session, "protocol", "wrong-hand", message, "", hand.lines)
    return None


def card_order(session: DealerGame) -> Finding | None:
    """Find a final line that is not in the order of drawing, with the up card first."""
    draws_rightly = not dealer_draws(session)
    for diary, hand in _hands(session):
        if hand.dealer[0] != hand.up:
            what = f"that does not start with its up card, {CARD_TEXT[hand.up]}"
        elif draws_rightly and _drew_to(hand.dealer, 17):
            what = "whose cards are not in the order in which they were drawn"
        else:
            continue
        message = f"showed player {diary.seat} a hand in round {hand.round} {what}"
        found = finding(session, "protocol", "wrong-hand", message, "", hand.lines)
        return found._replace(strict_only=True)
    return None


def rounds(session: DealerGame, diaries: Sequence[Diary]) -> Finding | None:
    """For seats that had no reason to leave."""
    due = session.plan.rounds
    # The seat that has got least far is the one that the others were waiting for.
    for diary in sorted(diaries, key=lambda diary: (len(diary.hands), -len(diary.unfinished))):
        played = len(diary.hands)
        if played == due or was_killed_in_last_round(session, diary):
            continue
        between_rounds = played > due or diary.wanted == "its cards"
        same_for_all = all(len(other.hands) == played for other in diaries)
        if probe.NOT_ASKED in diary.notes:
            message = f"did not wait for a move at 21, and broke off {_moment(diary)}"
            cause = "A player answers at 21 too. Its STAND was left unread, and taken for a bet"
            return finding(session, "protocol", "no-move-at-21", message, cause, diary.last_lines)
        if played > due or (played and between_rounds and same_for_all and session.status == 0):
            message = f"played only {played:,} of {counted(due, 'round')}"
            if played > due:
                message = f"played on after round {due:,}, the last"
            return finding(session, "rounds", "wrong-rounds", message, "", diary.last_lines)
        return _broken_off(session, diary)
    return None


def was_killed_in_last_round(session: DealerGame, diary: Diary) -> bool:
    """A dealer may kill a player whose game is over, before it has read its last lines."""
    is_last = len(diary.hands) == session.plan.rounds - 1
    return is_last and session.ended_itself and probe.LEFT not in diary.notes


def _broken_off(session: DealerGame, diary: Diary) -> Finding:
    message = f"{how_it_ended(session)} {_moment(diary)}"
    diagnosis, cause = "broken-off", ""
    last_note = diary.notes[-1] if diary.notes else ""
    if session.status == 0:
        message = f"sent end of file {_moment(diary)}"
    elif session.status is None and last_note.startswith(probe.PARTIAL):
        diagnosis, cause = "no-newline", f"It sent a line with {last_note}"
    elif session.status is None and session.was_idle:
        diagnosis = "deadlock"
        cause = "Dealer and players were all waiting. A line that is not flushed does that"
    elif session.status == -signal.SIGPIPE:
        diagnosis = "sigpipe"
        cause = "It wrote to a player that was gone. Ignore SIGPIPE, and test each write"
    return finding(session, "protocol", diagnosis, message, cause, diary.last_lines)


def ends(session: DealerGame) -> Finding | None:
    if session.status == 0:
        return None
    waiting = [diary for diary in session.diaries if probe.LEFT not in diary.notes and diary.wanted]
    cause = ""
    if session.status is None and waiting:
        cause = f"Player {waiting[0].seat} never got end of file. Close its input before you wait"
        if any(probe.OTHERS_PIPES in diary.notes for diary in session.diaries):
            cause += ". Players hold pipes beyond their own three: close those before exec"
    elif session.status == -signal.SIGPIPE:
        cause = "It wrote to a player that was gone. Ignore SIGPIPE, and test each write"
    message = f"{how_it_ended(session)} after the last round"
    diagnosis = "hang" if session.status is None else "bad-exit"
    found = finding(session, "ends", diagnosis, message, cause)
    return found._replace(strict_only=session.ended_itself)


def results(session: DealerGame) -> Finding | None:
    for diary, hand in _hands(session):
        if hand.result is not (due := _due_result(hand)):
            message = (
                f"told player {diary.seat} {hand.result} in round {hand.round}, where "
                f"{_described(hand.cards)} against {_described(hand.dealer)} is {due}"
            )
            return finding(session, "results", "wrong-result", message, _rule(hand), hand.lines)
    return None


def dealer_draws(session: DealerGame) -> Finding | None:
    """Find a hand that was not drawn to 17 and no further. Its cards may be in any order.

    A hit on soft 17 seldom shows without the order. So lines are read forwards or backwards, if
    the whole game then has no draw to 18 or more, which a mixed order would soon show.
    """
    hands = [hand for _, hand in _hands(session)]
    steps = (s for s in (1, -1) if not any(_drew_to(hand.dealer[::s], 18) for hand in hands))
    step = next(steps, None)
    for hand in hands:
        cards, when = hand.dealer, f"in round {hand.round}"
        diagnosis = "draws-too-long"
        if step and (held := _drew_to(cards[::step], 17)):
            message = f"drew to {_text(held)} {when}, which is {_points(held)}"
        elif not _has_an_order(bytes([hand.up]), cards.replace(bytes([hand.up]), b"", 1)):
            message = f"drew to 17 or more {when}, in whichever order it got {_text(cards)}"
        elif total(cards) < 17:
            diagnosis = "stands-early"
            message = f"stood on {_text(cards)} {when}, which is {_points(cards)}"
        else:
            continue
        return finding(session, "dealer-draws", diagnosis, message, "", hand.lines)
    return None


def _drew_to(cards: bytes, points: int) -> bytes:
    """Return the first cards that made `points` or more and were still followed by another."""
    return next((cards[:n] for n in range(2, len(cards)) if total(cards[:n]) >= points), b"")


def _has_an_order(held: bytes, rest: bytes) -> bool:
    """Tell whether all of `rest` can be drawn, in some order, with no draw to 17 or more."""
    if not rest or total(held) >= 17:
        return not rest
    by_points = {total(rest[n : n + 1]): n for n in range(len(rest))}
    return any(
        _has_an_order(held + rest[n : n + 1], rest[:n] + rest[n + 1 :]) for n in by_points.values()
    )


def _points(cards: bytes) -> str:
    return f"{'soft ' * is_soft(cards)}{total(cards)}"


def unwaited(session: DealerGame) -> Finding | None:
    """Find a process that the dealer started and did not wait for."""
    if session.running:
        message = f"exited while player {session.running[0]} still ran"
    elif session.zombies:
        message = f"exited without waiting for player {session.zombies[0]}, and left a zombie"
    elif session.other_leftovers:
        message = "exited while a process that it had started still ran"
        return finding(session, "leftovers", "process-left", message)
    else:
        return None
    cause = "Call wait() for every child before you exit, also for one that died or was killed"
    return finding(session, "leftovers", "player-left", message, cause)


def _hands(session: DealerGame) -> Iterator[tuple[Diary, SeenHand]]:
    hands = ((diary, hand) for diary in session.diaries for hand in diary.hands)
    return iter(sorted(hands, key=lambda pair: pair[1].round))


def _due_result(hand: SeenHand) -> Result:
    def strength(cards: bytes) -> int:
        return 0 if total(cards) > 21 else total(cards) + is_natural(cards)

    own, dealers = strength(hand.cards), strength(hand.dealer)
    return BUST if not own else WIN if own > dealers else TIE if own == dealers else LOSS


def _rule(hand: SeenHand) -> str:
    if total(hand.cards) > 21:
        return "A hand over 21 is BUST, whatever the dealer holds"
    if total(hand.cards) == total(hand.dealer) == 21:
        return "A natural beats a drawn 21, and ties only with a natural"
    return ""


def _described(cards: bytes) -> str:
    return f"{_text(cards)} ({'a natural' if is_natural(cards) else total(cards)})"


def _text(cards: bytes) -> str:
    return ",".join(CARD_TEXT[card] for card in cards)


def _moment(diary: Diary) -> str:
    waiting = f", when player {diary.seat} was waiting for {diary.wanted}" if diary.wanted else ""
    return f"in round {len(diary.hands) + 1:,}{waiting}"
