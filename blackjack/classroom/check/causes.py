"""Explains what a player did wrong in one game. A cause is named only if the game shows it."""

import re
import signal
from collections.abc import Callable
from functools import partial

from blackjack.classroom.check import prompted_causes
from blackjack.classroom.check.observed_game import UNDECIDED, Explanation, ObservedGame, Round
from blackjack.classroom.checklist import Finding
from blackjack.faults import FaultKind
from blackjack.game.cards import is_soft, natural_payout, total
from blackjack.game.moves import DOUBLE, SURRENDER, RuleSet
from blackjack.game.place import BUST, LOSS, TIE
from blackjack.game.protocol import (
    NUMBER_LIKE,
    ends_of_a_turn,
    expected_move,
    parse_bet,
    parse_move,
)
from blackjack.game.rules import Game, Protocol
from blackjack.process import procfs
from blackjack.process.diagnosis import describe_exit
from blackjack.text import counted, quoted

MISCOUNT = "miscount"
"""Stands for a check's id when the player has counted its chips wrongly."""

_MOST_ANSWERS_AHEAD = 10  # no correct player writes more before it has seen its cards
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_FLUSH = (
    "Flush after every line: fflush(stdout) in C, std::endl in C++, flush=True in Python's print"
)
_READS_ARGUMENTS = "Read nothing before the first bet: the four numbers are arguments, not input"
_SCANF_WAITS = 'Do not end a scanf format with a space or "\\n": scanf then waits for the next line'
_ACE_IS_11 = "An ace counts 11 unless that takes the hand over 21"
_FIND_THE_LINE = (
    "To find the line in C, compile again with -g -fsanitize=address, and then check again. With "
    'a Makefile: make -B CFLAGS="-g -fsanitize=address"'
)
_AFTER_THE_MOVE: dict[int, str] = {
    DOUBLE: "After DOUBLE, read one card, the result and the dealer's hand. Make no other move",
    SURRENDER: "After SURRENDER no card comes. Read LOSS and the dealer's hand, and make no move",
}
_CRASHES: dict[int | None, str] = {
    -signal.SIGSEGV: f"It used a bad pointer or index, or had endless recursion. {_FIND_THE_LINE}",
    -signal.SIGFPE: f"It divided a whole number by zero. {_FIND_THE_LINE}",
}

# The diagnosis and the cause for each check, when a control game has shown what triggers a fault.
_SHOWN_BY_CONTROL = {
    "ordinary-hands": (
        "skips-dealers-hand",
        "It seems not to read the dealer's hand: it played correctly when that line was left out. "
        "Read that line after every result, also after BUST, or it looks like your next cards",
    ),
    "lines-together": (
        "loses-lines",
        "It seems to lose lines: it played correctly when each line came alone. One read can "
        "bring several lines. Read with a function such as fgets, and always use the same buffer",
    ),
    "long-hand": (
        "short-buffer",
        "Its buffer seems too small: it played correctly when the dealer's hand was short. Here "
        "that hand was a line of 36 bytes. Allow at least 128 bytes for a line",
    ),
    "lines-in-pieces": (
        "partial-read",
        "Here the lines came a byte at a time. It played correctly when each line came whole. "
        "One read may bring only part of a line, so keep reading until the newline",
    ),
    "signal": (
        "upset-by-signal",
        "It played correctly in a game with no shuffle, and so without the signal. A signal can "
        "make a read fail with EINTR: use sigaction with SA_RESTART, and only set a flag in the "
        "handler. If it counts cards, it must reset its count before its next bet",
    ),
}

# The new diagnosis and the cause for a diagnosis, when only games with aces have that fault.
_ONLY_WITH_ACES = {
    "hits-on-21": (
        "ace-stays-1",
        f"It seems to count this ace as 1: with no ace, it stands on 21 correctly. {_ACE_IS_11}",
    ),
    "move-after-bust": (
        "ace-drops-twice",
        "It made a move over 21, but only in a game with aces. It seems to subtract 10 too often. "
        "Each ace can drop from 11 to 1 only once, and only in the hand that holds it",
    ),
}


def explain_fault(game: ObservedGame) -> Finding:
    """Return the finding for a game's fault. Its check may be UNDECIDED or MISCOUNT."""
    fault = game.fault
    assert fault is not None
    special = prompted_causes.explain(game) if game.protocol == "prompted" else None
    check, diagnosis, cause = special or _EXPLAINERS[fault.kind](game)
    if check == UNDECIDED and not game.first_bet_accepted:
        check = "first-bet"
    if fault.limit:  # the message names the limit, which is a likelier cause of a crash than a bug
        cause = "" if diagnosis == "crash" else cause
        return game.finding(check, diagnosis, fault.message, cause)._replace(limit=fault.limit)
    # A cause found here rests on more observations than the dealer's hints, so it replaces them.
    return game.finding(check, diagnosis, game.event if cause else fault.message, cause)


def explain_ending(game: ObservedGame, check: str, when: str) -> Finding | None:
    """Return a finding if the player did not exit normally after its game."""
    ending = game.ending
    assert ending is not None
    if sum(map(game.is_answer, ending.lines)) > _MOST_ANSWERS_AHEAD:
        cause = "It treats a failed read as a line. Test each read, and exit when one fails"
        return game.finding(check, "plays-on", f"kept writing bets and moves after {when}", cause)
    if ending.status is None:
        message = f"was still running {ending.seconds:g} s after {when}"
        cause = "It does not exit when its game is over, so the dealer has to kill it"
        return game.finding(check, "lingers", message, cause)
    if not ending.status:
        return None
    cause = ""
    if "EOFError" in game.stderr:
        cause = "Python's input() raises EOFError at end of file. Catch it, and exit"
    found = game.finding(check, "bad-exit", f"{describe_exit(ending.status)} after {when}", cause)
    if suspect := ending.suspect:
        return found._replace(message=suspect.explain(found.message), limit=suspect.name)
    return found


def bets_when_broke(game: ObservedGame, check: str, cause: str = "") -> Finding:
    left = f"only {counted(game.chips, 'chip')}" if game.chips else "no chips"
    message = f"made a bet of {game.bet_when_broke:,} when it had {left}"
    return game.finding(check, "bets-when-broke", message, cause)


def shown_by_control(found: Finding, check: str, protocol: Protocol = "classic") -> Finding:
    """Move a fault to `check`, because a control game without that situation had no fault."""
    of_prompts = prompted_causes.SHOWN_BY_CONTROL if protocol == "prompted" else {}
    diagnosis, cause = (_SHOWN_BY_CONTROL | of_prompts)[check]
    return found._replace(check=check, diagnosis=diagnosis, cause=cause)


def blamed_on_aces(found: Finding) -> Finding:
    """Move a fault on 21 or on a bust to `aces`, because a game without aces had no fault."""
    diagnosis, cause = _ONLY_WITH_ACES.get(found.diagnosis, (found.diagnosis, found.cause))
    return found._replace(check="aces", diagnosis=diagnosis, cause=cause)


def blamed_on_payout(found: Finding, check: str, played: Round, game: Game) -> Finding:
    """Move a wrong count of chips to `check`, and say what the round `played` really paid."""
    bet = f"on a bet of {played.bet:,}"
    if played.move is DOUBLE:
        rule = f"DOUBLE {bet}, with {counted(played.chips, 'chip')}, stakes {played.stake:,}"
    elif played.move is SURRENDER:
        rule = (
            f"SURRENDER gives back half of the bet, rounded down, so {bet} it costs "
            f"{played.bet - played.bet // 2:,}"
        )
        if game.surrender == "late":
            rule += ". But if the dealer has a natural, it costs the whole bet"
    elif played.result is TIE:
        rule = f"A tie {bet} does not change its chips"
    elif played.result in (LOSS, BUST):
        rule = f"{played.result} {bet} costs {played.bet:,}"
    elif played.is_natural:
        wins = natural_payout(played.bet, game.rule_set.natural_odds)
        rule = f"A natural pays {game.natural_pays}, rounded down, so {bet} it wins {wins:,}"
        if game.natural_pays != RuleSet().natural_pays:
            rule += ". The environment variable BJ_NATURAL_PAYS gives these odds"
    else:
        rule = f"A win {bet} pays {played.bet:,}"
        if total(played.cards) == 21:
            rule += ". A 21 with three cards or more is not a natural"
    wrong = "fewer" if found.diagnosis in ("left-early", "bet-too-small") else "more"
    cause = (
        f"It seems to think that it has {wrong} chips than it really has. It counts ordinary "
        f"losses correctly, so it probably gets this rule wrong: {rule}"
    )
    return found._replace(check=check, diagnosis="miscount", cause=cause)


def _exited(game: ObservedGame) -> Explanation:
    if game.closed:
        cause = f"It was still running, so its own code closed its standard {game.closed}"
        return UNDECIDED, f"closed-{game.closed}", cause
    if game.status == -signal.SIGUSR1 and game.shuffles == 1:
        cause = (
            "SIGUSR1 announces a shuffle. Handle or ignore this signal, or it kills your program. "
            "If a shell script starts your program, the script must use exec"
        )
        return "signal", "no-signal-handler", cause
    if game.status == -signal.SIGUSR1 and game.shuffles:
        cause = (
            "It survived the first signal but not a later one, so its handler was reset. With "
            "-std=c99, a handler from signal() works only once. Use sigaction with SA_RESTART"
        )
        return "signal", "handler-reset", cause
    if game.ended_at_signal and game.status is not None and game.status >= 0:
        cause = (
            "It exited as soon as the signal came. A signal makes a waiting read fail with EINTR, "
            "which is not end of file. Use sigaction with SA_RESTART, or try the read again"
        )
        return "signal", "interrupted-read", cause
    if game.unfinished:
        return _no_newline(game)
    if game.status != 0:
        return UNDECIDED, "crash", _CRASHES.get(game.status, "")
    return MISCOUNT if game.hand is None and game.rounds else UNDECIDED, "left-early", ""


def _no_newline(game: ObservedGame) -> Explanation:
    text = game.unfinished.strip()
    wrote = f"It wrote {quoted(text)} without a newline"
    if game.is_answer(text):
        return "format", "no-newline", f"{wrote}. End each answer with a newline"
    return "stray-output", "stray-output", f"{wrote}. Print prompts and messages to stderr"


def _timeout(game: ObservedGame) -> Explanation:
    if game.out_of_game_time:
        return UNDECIDED, "too-slow", ""
    if game.computing:
        return UNDECIDED, "busy", "It was computing all that time. Look for an endless loop"
    if game.silence is None:
        return _no_newline(game) if game.unfinished else ("reads-input", "never-reads", "")
    if game.silence.answered_late:
        return UNDECIDED, "slow", "Its answer came, but too late. Look for a call to sleep"
    if not game.silence.was_reading:
        doing = "neither computing nor" if procfs.AVAILABLE else "not"
        cause = f"It was {doing} reading its input. Look for a sleep, a lock or a wait"
        return UNDECIDED, "asleep" if game.first_bet_accepted else "silent", cause
    return _waiting_for_input(game, game.silence.after_more_input, game.silence.after_end_of_file)


def _waiting_for_input(game: ObservedGame, later: list[bytes], at_end: list[bytes]) -> Explanation:
    """Explain a wait for input. The player wrote `later` on more input, and `at_end` at its end."""
    answer, first = ("move" if game.hand else "bet"), not game.first_bet_accepted
    is_expected = partial(_is_move, game) if game.hand else _is_bet
    flush = "first-bet" if first else "flush"
    if not later and any(map(is_expected, at_end[:1] if game.hand else at_end)):
        cause = f"It printed its {answer}, but sent it only when the program ended. {_FLUSH}"
        if len(at_end) == 1:  # more lines would show that it had been playing, without flushing
            cause += ". Or perhaps it reads all of its input before it answers"
        return flush, "no-flush", cause
    if later and is_expected(later[0]) and (game.hand or len(later) > 1):
        cause = (
            f"Its {answer} only appeared after more input, together with a later answer. Either it "
            f"was not flushed, or the program reads before it answers. {_FLUSH}. "
            f"{_READS_ARGUMENTS if first else _SCANF_WAITS}"
        )
        return flush, "late-flush", cause
    if later and is_expected(later[0]):
        if first:
            cause = "It bet only after it got a line. The dealer never asks for a bet, so bet first"
            return "first-bet", "waits-to-be-asked", cause
        cause = (
            "It bet only after it got an extra line, so it reads too many lines. A round ends with "
            "just two lines: the result and the dealer's hand"
        )
        return UNDECIDED, "waits-for-more", _after_its_last_move(game) or cause
    if game.hand and later and _is_bet(later[0]):
        return _ended_turn_early(game, "It waited for a result instead of making a move")
    if game.hand and (game.hand.has_dropped_ace or total(game.hand.cards) == 21):
        return _ended_turn_early(game, "It waited for input instead of making a move")
    return UNDECIDED, "waits-for-input", "It waited for input while the dealer waited for an answer"


def _ended_turn_early(game: ObservedGame, symptom: str) -> Explanation:
    assert game.hand is not None
    hand, worth = game.hand, total(game.hand.cards)
    if hand.has_dropped_ace:
        cause = (
            f"{symptom}, so it seems to think that it is bust. The hand is worth {worth}: "
            "an ace counts 1 when 11 would take the hand over 21"
        )
        return "aces", "ace-stays-11", cause
    cause = (
        f"{symptom}, so it seems to think that its turn is over at {worth}. "
        f"Only {ends_of_a_turn(game.rules)} ends a turn"
    )
    if worth == 21:
        return _check_of_21(hand), "silent-on-21", cause
    return UNDECIDED, "skips-move", f"{cause}. Check how it adds up these cards"


def _malformed(game: ObservedGame) -> Explanation:
    if game.answer is None:
        return "format", "endless-line", "End each answer with a newline"
    word, hand = game.answer.strip(), game.hand
    after = game.following[0].strip() if game.following else b""
    answer_follows = _is_move(game, after) if hand else _is_bet(after)
    if _NOT_TEXT.search(word):
        cause = "Those bytes are not text. Print numbers as digits, and strings without their \\0"
        return "format", "binary", cause
    if hand and _is_move(game, word.upper()):
        return "format", "lower-case", "Write moves in capitals"
    if not hand and _is_move(game, word):
        if game.rounds and game.rounds[-1].result is BUST:
            return "bust", "move-after-bust", "Its hand was bust. Over 21, do not write a move"
        return UNDECIDED, "move-for-bet", _after_its_last_move(game)
    if not hand and NUMBER_LIKE.fullmatch(word):
        cause = "A bet is a whole number, in digits only. In Python, divide with // instead of /"
        return "format", "not-whole", cause
    if hand and _is_bet(word) and not answer_follows:
        if hand.has_dropped_ace or total(hand.cards) == 21:
            return _ended_turn_early(game, "It made a bet instead of a move")
        return UNDECIDED, "bet-for-move", ""
    if not word:
        return "stray-output", "empty-line", "Write exactly one newline after each answer"
    if answer_follows:
        cause = "The real answer came on the next line. Print everything else to stderr"
        return "stray-output", "stray-output", cause
    if re.fullmatch(rb"[A-Za-z]+", word) and hand:
        return "format", "unknown-move", f"A move must be {expected_move(game.rules)}"
    if not hand and (labelled := re.fullmatch(rb"(?i)bet:? *(\d+)", word)):
        return "stray-output", "stray-output", f"Print only the number, here {labelled[1].decode()}"
    return "stray-output", "stray-output", "Print only the answer to stdout, and the rest to stderr"


def _illegal(game: ObservedGame) -> Explanation:
    if game.hand and game.move and total(game.hand.cards) < 21:
        return game.move.name.lower(), *game.why_not_legal()
    if game.hand:
        cause = f"At 21 the move must be {expected_move(game.rules, 21)}"
        if is_soft(game.hand.cards):
            cause += f". {_ACE_IS_11}"
        return _check_of_21(game.hand), "hits-on-21", cause
    bet, rules = parse_bet(game.answer or b"") or 0, game.rules
    is_too_large = rules.max_bet is not None and bet > rules.max_bet
    if is_too_large or (bet < rules.min_bet and rules.min_bet > 1):
        which, variable = ("largest", "BJ_MAX_BET") if is_too_large else ("least", "BJ_MIN_BET")
        cause = f"This table has a {which} bet. Read it from the environment variable {variable}"
        return "full-game" if game.first_bet_accepted else "first-bet", "bet-outside-limits", cause
    if not game.first_bet_accepted:
        if bet < 1:
            return "first-bet", "bet-too-small", "A player cannot skip a round. Bet 1 or more"
        cause = f"The fourth argument gives its chips, here {game.chips}. Never bet more than that"
        return "first-bet", "bet-too-large", cause
    if bet < 1:
        cause = f"It had {counted(game.chips, 'chip')}. While it has chips, it must bet at least 1"
        return MISCOUNT, "bet-too-small", cause
    return MISCOUNT, "bet-too-large", ""


def _after_its_last_move(game: ObservedGame) -> str:
    return _AFTER_THE_MOVE.get(game.rounds[-1].move, "") if game.rounds else ""


def _check_of_21(hand: Round) -> str:
    return "natural" if hand.is_natural else "drawn-21"


def _is_move(game: ObservedGame, line: bytes) -> bool:
    return parse_move(line, (*game.rules.rule_set.moves, *game.legal)) is not None


def _is_bet(line: bytes) -> bool:
    return parse_bet(line) is not None


_EXPLAINERS: dict[FaultKind, Callable[[ObservedGame], Explanation]] = {
    FaultKind.NO_START: lambda _: ("starts", "no-start", ""),
    FaultKind.EXITED: _exited,
    FaultKind.TIMEOUT: _timeout,
    FaultKind.MALFORMED: _malformed,
    FaultKind.ILLEGAL: _illegal,
}
