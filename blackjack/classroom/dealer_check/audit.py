"""Holds one session's diaries against the rules. Each function returns the first thing wrong."""

import re
import signal
from collections.abc import Callable, Iterator, Sequence

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check import probe
from blackjack.classroom.dealer_check.diary import Diary, Hand
from blackjack.classroom.dealer_check.session import Session
from blackjack.game.cards import CARD_TEXT
from blackjack.game.hands import is_natural, is_soft, total
from blackjack.game.table import BUST, LOSS, TIE, WIN, Result
from blackjack.text import counted, quoted, visible
from blackjack.transport.diagnosis import describe_exit

_REPORT_LINE = re.compile(r"player\D*(\d+)\D*?(?:(broke)|(-?\d[\d,]*))", re.IGNORECASE)


def finding(
    session: Session,
    check: str,
    diagnosis: str,
    message: str,
    cause: str = "",
    lines: Sequence[str] = (),
) -> Finding:
    command = " ".join(["$ DEALER", *session.plan.arguments()])
    return Finding(check, diagnosis, message, cause, (command, *lines), session.stderr)


def how_it_ended(session: Session) -> str:
    return "hung" if session.status is None else describe_exit(session.status)


def starts(session: Session) -> Finding | None:
    started, seats = len(session.diaries), len(session.plan.seats)
    if started == seats:
        return None
    message = f"{how_it_ended(session)}, and had {started} of its {seats} players running"
    return finding(session, "starts", "not-started", message)


def arguments(session: Session) -> Finding | None:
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


def protocol(session: Session, diaries: Sequence[Diary]) -> Finding | None:
    for diary in sorted(diaries, key=lambda diary: len(diary.hands)):
        if (line := diary.bad_line) is not None:
            message = f"sent {quoted(line)} {_moment(diary)}"
            return finding(session, "protocol", "wrong-line", message, "", diary.last_lines)
    for diary in diaries:
        for hand, first in zip(diary.hands, diaries[0].hands, strict=False):
            if hand.dealer[0] != hand.up or len(hand.dealer) < 2:
                what = f"that does not start with its up card, {CARD_TEXT[hand.up]}, and go on"
            elif hand.dealer != first.dealer:
                what = f"that is not the {_text(first.dealer)} which player {diaries[0].seat} saw"
            else:
                continue
            message = f"showed player {diary.seat} a hand in round {hand.round} {what}"
            return finding(session, "protocol", "wrong-hand", message, "", hand.lines)
    return None


def rounds(session: Session, diaries: Sequence[Diary]) -> Finding | None:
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


def was_killed_in_last_round(session: Session, diary: Diary) -> bool:
    """A dealer may kill a player whose game is over, before it has read its last lines."""
    is_last = len(diary.hands) == session.plan.rounds - 1
    return is_last and session.status == 0 and probe.LEFT not in diary.notes


def _broken_off(session: Session, diary: Diary) -> Finding:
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


def ends(session: Session) -> Finding | None:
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
    return finding(
        session, "ends", "hang" if session.status is None else "bad-exit", message, cause
    )


def results(session: Session) -> Finding | None:
    for diary, hand in _hands(session):
        if hand.result is not (due := _due_result(hand)):
            message = (
                f"told player {diary.seat} {hand.result} in round {hand.round}, where "
                f"{_described(hand.cards)} against {_described(hand.dealer)} is {due}"
            )
            return finding(session, "results", "wrong-result", message, _rule(hand), hand.lines)
    return None


def dealer_draws(session: Session) -> Finding | None:
    for _, hand in _hands(session):
        cards = hand.dealer
        stands = next((n for n in range(2, len(cards)) if total(cards[:n]) >= 17), None)
        if stands is None and total(cards) >= 17:
            continue
        held = cards[:stands]
        points = f"{'soft ' * is_soft(held)}{total(held)}"
        did, diagnosis = ("drew to", "draws-too-long") if stands else ("stood on", "stands-early")
        message = f"{did} {_text(held)} in round {hand.round}, which is {points}"
        return finding(session, "dealer-draws", diagnosis, message, "", hand.lines)
    return None


def reported_chips(session: Session) -> list[int] | None:
    """Each seat's chips, if they can be made out of stdout, however it is worded."""
    found = filter(None, (_REPORT_LINE.search(line[:200]) for line in session.stdout.splitlines()))
    chips = {int(m[1][:9]): 0 if m[2] else int(m[3].replace(",", "")[:30]) for m in found}
    return [chips[n] for n in sorted(chips)] if len(chips) == len(session.plan.seats) else None


def report(session: Session) -> Finding | None:
    chips = reported_chips(session)
    lines = session.stdout.splitlines(keepends=True)
    shown = ["stdout:", *(visible(line.removesuffix("\n")[:200]) for line in lines[-12:])]
    if chips is None:
        message = "printed no line for each of its players" if lines else "printed no report"
        return finding(session, "report", "no-report", message, "", shown)
    due = ["Game outcome:\n"] + [
        f"Player {n} finished the game with {left} chips\n" if left else f"Player {n} is broke!\n"
        for n, left in enumerate(chips, start=1)
    ]
    for line, wanted in zip([*lines, ""], [*due, ""], strict=False):
        if line != wanted:
            place = f"where {quoted(wanted)} belongs" if wanted else "after its report"
            message = f"printed {quoted(line)} {place}"
            return finding(session, "report", "wrong-report", message, "", shown)
    return None


def _is_won_natural(hand: Hand) -> bool:
    return hand.result is WIN and is_natural(hand.cards)


_MISPAYMENTS: dict[str, Callable[[Hand], int]] = {
    "a natural is paid 1:1": lambda h: h.bet if _is_won_natural(h) else h.gain,
    "a natural is paid 2:1": lambda h: 2 * h.bet if _is_won_natural(h) else h.gain,
    "a natural's 3:2 is rounded up": lambda h: h.gain + h.bet % 2 * _is_won_natural(h),
    "the bet is halved before it is tripled": lambda h: h.gain - h.bet % 2 * _is_won_natural(h),
    "any winning 21 is paid 3:2": lambda h: (
        h.bet * 3 // 2 if h.result is WIN and total(h.cards) == 21 else h.gain
    ),
    "a tie loses the bet": lambda h: -h.bet if h.result is TIE else h.gain,
    "a tie wins": lambda h: h.bet if h.result is TIE else h.gain,
    "a bust costs nothing": lambda h: 0 if h.result is BUST else h.gain,
    "a bust costs the bet twice": lambda h: h.gain - h.bet * (h.result is BUST),
    "a win pays the bet twice": lambda h: h.gain + h.bet * (h.result is WIN),
}


def payouts(session: Session, chips: Sequence[int]) -> Finding | None:
    def misfits(gain: Callable[[Hand], int]) -> list[tuple[Diary, int]]:
        return [
            (diary, reported)
            for diary, reported in zip(session.diaries, chips, strict=True)
            if abs(session.plan.chips + sum(map(gain, diary.hands)) - reported)
            > was_killed_in_last_round(session, diary) * probe.GREATEST_GAIN
        ]

    if not (wrong := misfits(lambda hand: hand.gain)):
        return None
    diary, reported = wrong[0]
    due = session.plan.chips + diary.gain
    message = f"left player {diary.seat} {reported:,} chips, where its results come to {due:,}"
    if sorted(chips) == sorted(session.plan.chips + each.gain for each in session.diaries):
        cause = "The sums are right, but stand beside the wrong players"
        return finding(session, "report", "wrong-order", message, cause)
    fitting = (why for why, gain in _MISPAYMENTS.items() if not misfits(gain))
    cause = next((f"Every seat's chips come out as reported if {why}" for why in fitting), "")
    return finding(session, "payouts", "wrong-chips", message, cause)


def _hands(session: Session) -> Iterator[tuple[Diary, Hand]]:
    hands = ((diary, hand) for diary in session.diaries for hand in diary.hands)
    return iter(sorted(hands, key=lambda pair: pair[1].round))


def _due_result(hand: Hand) -> Result:
    def strength(cards: bytes) -> int:
        return 0 if total(cards) > 21 else total(cards) + is_natural(cards)

    own, dealers = strength(hand.cards), strength(hand.dealer)
    return BUST if not own else WIN if own > dealers else TIE if own == dealers else LOSS


def _rule(hand: Hand) -> str:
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
