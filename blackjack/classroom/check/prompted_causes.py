"""Explains the mistakes that are particular to the prompted protocol."""

from blackjack.classroom.check.observed_game import UNDECIDED, Explanation, ObservedGame
from blackjack.classroom.checklist import Finding, check_command
from blackjack.config.game_keys import as_options
from blackjack.faults import FaultKind
from blackjack.game.cards import total
from blackjack.game.moves import DOUBLE, INSURANCE, SURRENDER
from blackjack.game.protocol import MAX_LINE, parse_bet, parse_move
from blackjack.game.rules import Game
from blackjack.text import listed

_ONLY_QUESTIONS = "Answer only the lines whose first word is bet, insure or move"
_ONE_LOOP = "Read all lines in one loop, and let the first word of each decide what to do"
_ROOM = f"Allow at least {MAX_LINE:,} bytes for a line"

SHOWN_BY_CONTROL = {
    "long-hand": (
        "short-buffer",
        f"Its buffer seems too small: it played correctly when this line was short. {_ROOM}",
    ),
    "split": (
        "misreads-results",
        "It played correctly when the result line had only one result. After a split, that line "
        "has a result for each hand, with commas between them, as in `result WIN,TIE 1020`",
    ),
    "shuffle": (
        "upset-by-shuffle",
        "It played correctly in a game with fewer shuffles. A shuffle line can come at any time, "
        "and needs no answer. If it counts cards, it must reset its count there",
    ),
    "new-lines": (
        "upset-by-new-line",
        "It played correctly without the lines `table 3 is open` and `pause`. A later release may "
        f"add new lines, so skip each line that you do not know. {_ONLY_QUESTIONS}",
    ),
    "extra-words": (
        "upset-by-extra-words",
        "It played correctly without `extra words` at the end of each line. A later release may "
        "add words there. Split the line at spaces, and count the words from its start",
    ),
}
"""The diagnosis and the cause for each check, when a control game has shown a fault's trigger."""


def explain(game: ObservedGame) -> Explanation | None:
    """Explain a game's fault. Return None if it has the same explanation in both protocols."""
    assert game.fault
    kind, silence = game.fault.kind, game.silence
    if kind is FaultKind.EXITED and game.status == 0 and not game.unfinished:
        return UNDECIDED, "left-early", "Exit only at end of file"
    if silence and silence.was_reading and not silence.answered_late:
        return _unanswered(game, silence.after_more_input, silence.after_end_of_file)
    if kind in (FaultKind.MALFORMED, FaultKind.ILLEGAL) and game.answer is not None:
        return _wrong_answer(game, game.answer)
    return None


def _unanswered(game: ObservedGame, later: list[bytes], at_end: list[bytes]) -> Explanation | None:
    """Explain a wait for input. The player wrote `later` on more input, and `at_end` at its end."""
    if not later and at_end and _is_of_right_kind(game, at_end[0]):
        return None  # it did not flush
    if later and _is_of_right_kind(game, later[0]):
        cause = (
            "It answered only after it got one more line. Answer each question before you read "
            'again. Do not end a scanf format with a space or "\\n": scanf then waits for more'
        )
        return UNDECIDED, "reads-ahead", cause
    if game.legal == INSURANCE:
        cause = "It did not answer the insure line. If it never wants insurance, answer NO"
        return "insurance", "ignores-insure", cause
    cause = f"It did not answer the {'move' if game.hand else 'bet'} line, and waited for more"
    return UNDECIDED, "ignores-question", f"{cause}. {_no_move_was_due(game)}{_ONE_LOOP}"


def _is_of_right_kind(game: ObservedGame, line: bytes) -> bool:
    return (parse_move(line, game.legal) if game.hand else parse_bet(line)) is not None


def _wrong_answer(game: ObservedGame, answer: bytes) -> Explanation | None:
    move, bet = game.move, parse_bet(answer)
    if game.legal == INSURANCE:
        if parse_move(answer.upper(), INSURANCE):
            return "insurance", "lower-case", "Write YES and NO in capitals"
        cause = "Answer YES or NO to an insure line, and nothing else"
        return "insurance", "not-yes-or-no", cause
    if move in INSURANCE:
        cause = "Answer YES or NO only to an insure line. It does not come with every dealer's ace"
        return UNDECIDED, "unasked-insurance", cause
    if move and game.hand:
        diagnosis, why = game.why_not_legal()
        return "legal-moves", diagnosis, f"{why}. Choose only from the list in the move line"
    if move and game.rounds and game.rounds[-1].extras == ("split",):
        cause = "It wrote a move too many in a round with a split. Answer each line with one move"
        return UNDECIDED, "move-for-bet", cause
    if move:
        return UNDECIDED, "move-for-bet", _no_move_was_due(game) + _ONLY_QUESTIONS
    if bet is not None and game.hand:
        is_stray = any(_is_of_right_kind(game, line) for line in game.following[:1])
        return None if is_stray else (UNDECIDED, "bet-for-move", _ONE_LOOP)
    return None if bet is None else ("legal-bets", *_why_illegal(bet, game.rules))


def _why_illegal(bet: int, rules: Game) -> tuple[str, str]:
    if rules.max_bet is not None and bet > rules.max_bet:
        return "bet-outside-limits", "This table has a largest bet: max_bet in the rules line"
    if bet < rules.min_bet > 1:
        return "bet-outside-limits", "This table has a least bet: min_bet in the rules line"
    if bet < 1:
        return "bet-too-small", "A player cannot skip a round. Bet 1 or more"
    return "bet-too-large", "The number in the bet line is its chips. Never bet more than that"


def _no_move_was_due(game: ObservedGame) -> str:
    """Return a sentence and a space, if the last round ended where a player may expect a move."""
    if game.hand or not game.rounds:
        return ""
    last = game.rounds[-1]
    reasons = {
        "when the dealer peeks and has a natural": "peek" in last.extras,
        "on a split ace": "split-aces" in last.extras,
        "after DOUBLE": last.move is DOUBLE,
        "after SURRENDER": last.move is SURRENDER,
        "on a hand over 21": total(last.cards) > 21,
        "on a hand of 21": total(last.cards) == 21 and not game.rules.hit_on_21,
    }
    return next((f"No move line comes {when}. " for when, is_so in reasons.items() if is_so), "")


def upset_by_news(found: Finding, game: ObservedGame, kinds: tuple[str, ...]) -> Finding:
    """Move a fault to `other-lines`, because a game without these kinds of lines had none."""
    seen = f"It played correctly when the {listed(kinds, 'and')} lines were left out"
    if game.wrote_an_extra_answer:
        diagnosis, fix = "answers-other-line", f"They are no questions. {_ONLY_QUESTIONS}"
    else:
        diagnosis, fix = "upset-by-other-line", "Look at how it reads them. It may also skip them"
    if "rules" in kinds:
        fix += ". Do not search the whole line, because the rules line has min_bet in it"
    return found._replace(check="other-lines", diagnosis=diagnosis, cause=f"{seen}. {fix}")


def bets_unasked(game: ObservedGame, rules: Game) -> Finding:
    """Return the finding for a player of the classic protocol in a game of the prompted one."""
    other = f"check it with `{check_command(rules, 'classic')}`"
    if rules.why_not("classic"):
        other = "these are not its rules. Check again with its rules, such as --rules classic"
    cause = (
        "It seems to be written for the classic protocol, but this game uses the prompted one. "
        f"{_ONLY_QUESTIONS}. If your assignment uses the classic protocol, {other}"
    )
    return game.finding("first-bet", "wrong-protocol", "made a bet before it was asked", cause)


def waits_for_prompts(found: Finding, rules: Game) -> Finding:
    """Explain the silence of a player of the prompted protocol in a game of the classic one."""
    command = check_command(rules, "prompted")
    cause = (
        "It seems to be written for the prompted protocol: it played correctly with those lines. "
        "This game uses the classic one, in which a player bets without being asked. If your "
        f"assignment uses the prompted protocol, check it with `{command}`"
    )
    if not as_options(rules):
        cause += ", or name the assignment's rules, as in --rules casino"
    return found._replace(diagnosis="wrong-protocol", cause=cause)
