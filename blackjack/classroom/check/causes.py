"""Reads a game's evidence. A cause is named only where the evidence shows it."""

import re
import signal
from functools import partial

from blackjack.classroom.check.evidence import Evidence, Round
from blackjack.classroom.checklist import Finding
from blackjack.faults import FaultKind
from blackjack.game.hands import is_natural, is_soft, natural_payout, total
from blackjack.game.protocol import (
    NUMBER_LIKE,
    ends_of_a_turn,
    expected_move,
    parse_bet,
    parse_move,
)
from blackjack.game.table import BUST, LOSS, TIE
from blackjack.process import procfs
from blackjack.process.diagnosis import describe_exit
from blackjack.text import counted, quoted

UNPLACED = ""
"""In place of a check: the fault itself does not say which one it belongs to."""

MISCOUNT = "miscount"
"""In place of a check: the player's idea of its chips is wrong."""

_ANSWERS_AHEAD = 10  # more than a player writes before it has seen its cards
_FLUSH = (
    "Flush after every line: fflush(stdout) in C, std::endl in C++, flush=True in Python's print"
)
_READS_ARGUMENTS = "Read nothing first: the four numbers are arguments, and never come on stdin"
_SCANF_READS_ON = 'End no scanf format with a space or "\\n", which waits for the line after'
_FIND_THE_LINE = "In C, compile with -g -fsanitize=address, and check again to see the line"
_CRASHES: dict[int | None, str] = {
    -signal.SIGSEGV: f"It used a bad pointer or index, or recursed without end. {_FIND_THE_LINE}",
    -signal.SIGFPE: f"It divided a whole number by zero. {_FIND_THE_LINE}",
}
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")

_EXPERIMENTS = {
    "ordinary-hands": (
        "skips-dealers-hand",
        "It played the same game well when the dealer's hand was left out. That line follows "
        "every result, BUST too: read it, or it is taken for your next cards",
    ),
    "lines-together": (
        "loses-lines",
        "It played the same hands well when each line came alone. One read can bring several "
        "lines: read with fgets or the like, and keep one buffer throughout",
    ),
    "long-hand": (
        "short-buffer",
        "It played well when that hand was short. The line has 36 bytes: allow a line 128 or more",
    ),
    "lines-in-pieces": (
        "partial-read",
        "It played the same hands well when each line came whole; here they came a byte at a "
        "time. One read need not bring a whole line: read until the newline",
    ),
    "signal": (
        "upset-by-signal",
        "It played well from a larger shoe, with no shuffle and so without the signal. A signal "
        "can make a blocked read fail with EINTR: use sigaction with SA_RESTART, and only set a "
        "flag in the handler. If it counts cards, it must start again before its next bet",
    ),
}

_ACE_EXPERIMENTS = {
    "hits-on-21": (
        "ace-stays-1",
        "It stands on a 21 that has no ace, so it seems to think that this hand is worth less. "
        "An ace counts 11 whenever that does not bust the hand",
    ),
    "move-after-bust": (
        "ace-drops-twice",
        "It moved on a bust hand, and never did so in a game without aces. It seems to take off 10 "
        "too often: an ace can drop from 11 to 1 only once, and only in its own hand",
    ),
}

_Reading = tuple[str, str, str]  # check, diagnosis, cause


def read_fault(game: Evidence) -> Finding:
    assert game.fault is not None
    check, diagnosis, cause = _READERS[game.fault.kind](game)
    if check == UNPLACED and not game.first_bet_stood:
        check = "first-bet"
    # The table's own guess at a cause follows the first sentence. Here there is better evidence.
    message = game.fault.message
    if limit := game.fault.limit:  # its message opens with that, and no guess may outweigh it
        cause = "" if diagnosis == "crash" else cause
        return finding(game, check, diagnosis, message, cause)._replace(limit=limit)
    if game.fault.kind is not FaultKind.NO_START and cause:
        message = re.sub(r"(was due[^.:]*(\.\d+ s)?)[.:] .*", r"\1", message)
    return finding(game, check, diagnosis, message, cause)


def finding(game: Evidence, check: str, diagnosis: str, message: str, cause: str = "") -> Finding:
    return Finding(check, diagnosis, message, cause, game.last_lines, game.stderr)


def shown_by_experiment(found: Finding, check: str) -> Finding:
    """For a fault that comes and goes with the one thing that `check` is about."""
    diagnosis, cause = _EXPERIMENTS[check]
    return found._replace(check=check, diagnosis=diagnosis, cause=cause)


def blamed_on_aces(found: Finding) -> Finding:
    """Refile a fault on 21 or on a bust, which a control game without aces did not bring."""
    diagnosis, cause = _ACE_EXPERIMENTS[found.diagnosis]
    return found._replace(check="aces", diagnosis=diagnosis, cause=cause)


def read_ending(game: Evidence, check: str, when: str) -> Finding | None:
    """What was abnormal in the way that it left, if anything."""
    ending = game.ending
    assert ending is not None
    if sum(is_answer(game, line) for line in ending.lines) > _ANSWERS_AHEAD:
        cause = "It takes a failed read for a line. Test what each read returns, and exit"
        return finding(game, check, "plays-on", f"went on betting and moving after {when}", cause)
    if ending.status is None:
        message = f"was still running {ending.seconds:g} s after {when}"
        cause = "It does not exit when its game is over, so the dealer has to kill it"
        return finding(game, check, "lingers", message, cause)
    if ending.status:
        cause = ""
        if "EOFError" in game.stderr:
            cause = "Python's input() raises EOFError at end of file. Catch it, and exit"
        message = f"{describe_exit(ending.status)} at {when}"
        found = finding(game, check, "bad-exit", message, cause)
        if suspect := ending.suspect:
            return found._replace(message=suspect.explain(message), limit=suspect.name)
        return found
    return None


def is_answer(game: Evidence, line: bytes) -> bool:
    return _is_move(game, line) or _is_bet(line)


def bet_at_zero(game: Evidence) -> int | None:
    """The bet that it made after losing its last chip, if it made one."""
    if game.chips or game.ending is None:
        return None
    return next((bet for line in game.ending.lines if (bet := parse_bet(line)) is not None), None)


def payout_rule(played: Round) -> str:
    stake = f"on a bet of {played.bet:,}"
    if played.result is TIE:
        return f"A tie {stake} leaves the chips as they were"
    if played.result in (LOSS, BUST):
        return f"{played.result} {stake} costs {played.bet:,}"
    if is_natural(played.cards):
        return f"A natural {stake} wins {natural_payout(played.bet):,}: 3:2, rounded down"
    what = (
        "A 21 of three cards or more is no natural, and" if total(played.cards) == 21 else "A win"
    )
    return f"{what} {stake} pays {played.bet:,}"


def _no_start(_: Evidence) -> _Reading:
    return "starts", "no-start", ""


def _exited(game: Evidence) -> _Reading:
    if game.closed:
        cause = f"It was still running, so its own code closed its standard {game.closed}"
        return UNPLACED, f"closed-{game.closed}", cause
    if game.status == -signal.SIGUSR1 and game.signals == 1:
        cause = (
            "SIGUSR1 announces a shuffle, and kills a process that neither handles nor ignores it. "
            "If a shell script starts your program, it must do so with exec"
        )
        return "signal", "no-signal-handler", cause
    if game.status == -signal.SIGUSR1 and game.signals:
        cause = (
            "It survived the first signal and not a later one, so its handler was reset. "
            "signal() does that under -std=c99: use sigaction with SA_RESTART"
        )
        return "signal", "handler-reset", cause
    if game.ended_at_signal and game.status is not None and game.status >= 0:
        cause = (
            "It ended at the signal, before anything more was sent. A signal makes a blocked read "
            "fail with EINTR, which is no end of file: use sigaction with SA_RESTART, or retry"
        )
        return "signal", "interrupted-read", cause
    if game.unfinished:
        return _no_newline(game)
    if game.status != 0:
        return UNPLACED, "crash", _CRASHES.get(game.status, "")
    if game.hand is None and game.rounds:
        return MISCOUNT, "left-early", ""
    return UNPLACED, "left-early", ""


def _no_newline(game: Evidence) -> _Reading:
    text = game.unfinished.strip()
    if is_answer(game, text):
        return (
            "format",
            "no-newline",
            f"{quoted(text)} came without a newline. End each line with one",
        )
    cause = f"It wrote {quoted(text)}, with no newline. Prompts and messages belong on stderr"
    return "stray-output", "stray-output", cause


def _timeout(game: Evidence) -> _Reading:
    if game.out_of_game_time:
        return UNPLACED, "too-slow", ""
    if game.computing:
        cause = "It was computing all that time, as in an endless loop"
        return UNPLACED, "busy", cause
    if game.silence is None:
        return _no_newline(game) if game.unfinished else ("reads-input", "never-reads", "")
    if game.silence.answered_late:
        return UNPLACED, "slow", "Its answer did come, but late. Look for a sleep"
    if not game.silence.was_reading:
        doing = "neither computing nor" if procfs.AVAILABLE else "not"
        cause = f"It was {doing} reading its input. Look for a sleep, a lock or a wait"
        return UNPLACED, "asleep" if game.first_bet_stood else "silent", cause
    return _waiting_for_input(game, game.silence.after_more_input, game.silence.after_end_of_file)


def _waiting_for_input(game: Evidence, prodded: list[bytes], at_end: list[bytes]) -> _Reading:
    due, first = ("move" if game.hand else "bet"), not game.first_bet_stood
    is_due = partial(_is_move, game) if game.hand else _is_bet
    flush = "first-bet" if first else "flush"
    if not prodded and any(map(is_due, at_end[:1] if game.hand else at_end)):
        cause = f"Your {due} only appeared when the program ended. {_FLUSH}"
        if len(at_end) == 1:  # so nothing shows that it was playing along unheard
            cause += ". Reading all the input before the first answer would look the same"
        return flush, "no-flush", cause
    if prodded and is_due(prodded[0]) and (game.hand or len(prodded) > 1):
        cause = (
            f"Your {due} only appeared after more input, together with a later answer. Either it "
            f"was not flushed, or the program reads before it answers. {_FLUSH}. "
            f"{_READS_ARGUMENTS if first else _SCANF_READS_ON}"
        )
        return flush, "late-flush", cause
    if prodded and is_due(prodded[0]):
        if first:
            cause = "It bet as soon as it was sent a line. Nobody asks for a bet: print it first"
            return "first-bet", "waits-to-be-asked", cause
        cause = (
            "It bet as soon as it was sent one more line, so it expects more than a round ends "
            "with: the result, and the dealer's hand"
        )
        return UNPLACED, "waits-for-more", cause
    if game.hand and prodded and _is_bet(prodded[0]):
        return _turn_taken_for_over(game, "When it was sent a result instead, it bet again")
    if game.hand and (game.hand.has_dropped_ace or total(game.hand.cards) == 21):
        return _turn_taken_for_over(game, "It was waiting for input")
    return UNPLACED, "waits-for-input", "It was waiting for input, while the dealer waited for it"


def _turn_taken_for_over(game: Evidence, sign: str) -> _Reading:
    assert game.hand is not None
    hand, points = game.hand, total(game.hand.cards)
    if hand.has_dropped_ace:
        cause = (
            f"{sign}, so it seems to think that it is bust. The hand is worth {points}: "
            "an ace counts 1 when 11 would take it over 21"
        )
        return "aces", "ace-stays-11", cause
    cause = (
        f"{sign}, so it took its turn to be over at {points}. "
        f"Only {ends_of_a_turn(game.rules)} ends a turn"
    )
    if points == 21:
        return _check_of_21(hand), "silent-on-21", cause
    return UNPLACED, "skips-move", f"{cause}. See that it adds these cards up rightly"


def _malformed(game: Evidence) -> _Reading:
    if game.answer is None:
        return "format", "endless-line", "End each answer with a newline"
    word, hand = game.answer.strip(), game.hand
    after = game.following[0].strip() if game.following else b""
    answer_follows = _is_move(game, after) if hand else _is_bet(after)
    if _NOT_TEXT.search(word):
        cause = "Those bytes are not text. Print a number as digits, and no string's closing NUL"
        return "format", "binary", cause
    if hand and _is_move(game, word.upper()):
        return "format", "lower-case", "Moves are written in capitals"
    if not hand and _is_move(game, word):
        if game.rounds and game.rounds[-1].result is BUST:
            return "bust", "move-after-bust", "It moved on a bust hand. Over 21, say nothing"
        return UNPLACED, "move-for-bet", ""
    if not hand and NUMBER_LIKE.fullmatch(word):
        return "format", "not-whole", "A bet is a whole number in plain digits. In Python, use //"
    if hand and _is_bet(word) and not answer_follows:
        if hand.has_dropped_ace or total(hand.cards) == 21:
            return _turn_taken_for_over(game, "It made a bet")
        return UNPLACED, "bet-for-move", ""
    if not word:
        return "stray-output", "empty-line", "Write one newline after each answer, and no more"
    if answer_follows:
        cause = "The real answer came on the next line. Print everything else to stderr"
        return "stray-output", "stray-output", cause
    if re.fullmatch(rb"[A-Za-z]+", word) and hand:
        return "format", "unknown-move", f"A move must be {expected_move(game.rules)}"
    return "stray-output", "stray-output", "Only bare answers go to stdout. Use stderr for the rest"


def _illegal(game: Evidence) -> _Reading:
    if game.hand:
        cause = f"A move is still due at 21, and it must be {expected_move(game.rules, 21)}"
        if is_soft(game.hand.cards):
            cause += ". An ace counts 11 whenever that does not bust the hand"
        return _check_of_21(game.hand), "hits-on-21", cause
    bet = parse_bet(game.answer or b"") or 0
    if not game.first_bet_stood:
        if bet < 1:
            return "first-bet", "bet-too-small", "A player cannot sit a round out: bet 1 or more"
        cause = f"Its chips are the fourth argument, here {game.chips}. Never bet more than that"
        return "first-bet", "bet-too-large", cause
    if bet < 1:
        cause = f"It had {counted(game.chips, 'chip')}, and must bet at least 1 while it has any"
        return MISCOUNT, "bet-too-small", cause
    return MISCOUNT, "bet-too-large", ""


def _check_of_21(hand: Round) -> str:
    return "natural" if is_natural(hand.cards) else "drawn-21"


def _is_move(game: Evidence, line: bytes) -> bool:
    return parse_move(line, game.rules) is not None


def _is_bet(line: bytes) -> bool:
    return parse_bet(line) is not None


_READERS = {
    FaultKind.NO_START: _no_start,
    FaultKind.EXITED: _exited,
    FaultKind.TIMEOUT: _timeout,
    FaultKind.MALFORMED: _malformed,
    FaultKind.ILLEGAL: _illegal,
}
