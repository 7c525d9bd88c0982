"""The checks of a player and of a dealer, and the report of their results.

Rubrics, `--only` and the JSON use the ids of the checks, so an id never changes.
"""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

import anyio
from msgspec import Struct
from msgspec.structs import replace

from blackjack.config.game_keys import as_options
from blackjack.game.moves import DOUBLE, SPLIT, SURRENDER
from blackjack.game.protocol import expected_move
from blackjack.game.rules import Game, Protocol

OUT_OF_TIME = "time"
"""The value of `blocked_by` when a time limit ended the checks."""

CONFINED = "confined"
"""The topic of the warning that confinement may have made a player fail."""


class Check(NamedTuple):
    title: str
    expected: str
    strictly: str = ""
    """What `--strict` also expects."""


_THEN_BET = "and then makes its next bet"
_HAND_AND_BET = f"and the dealer's hand, {_THEN_BET}"
_LEGAL_BETS = "each bet is from {least} to {most}, and it plays until it has {too_few}"
_NEXT_BET = "and then answers the next bet line"
_ONLY_IF_ALLOWED = "only where the rules allow it"

# The checks of both protocols, in order. Those that both have are worded for the classic one.
_PLAYER_CHECKS = {
    "starts": Check("The program starts", "the program builds and can be run"),
    "first-bet": Check(
        "It makes a legal first bet without being asked",
        "before it reads anything, it prints a whole number from {least} to {most}, and flushes it",
    ),
    "format": Check(
        "Each answer has the right form",
        "a bet is in digits, and a move is {moves} in capitals. Each ends with a newline",
    ),
    "stray-output": Check("Only answers go to stdout", "it prints only bets and moves on stdout"),
    "flush": Check("It flushes each later answer", "it sends each answer before it reads again"),
    "reads-input": Check("It reads what the dealer sends", "it reads every line from the dealer"),
    "other-lines": Check(
        "It answers only questions",
        "it answers bet, insure and move lines. It reads every other line, and writes nothing",
    ),
    "ordinary-hands": Check(
        "It plays ordinary hands, one after another",
        "in each round it bets, and then answers {moves} until the hand is over",
    ),
    "lines-together": Check(
        "It handles lines that arrive together", "it loses no line when one read brings several"
    ),
    "result-win": Check("It plays on after WIN", f"it reads WIN {_HAND_AND_BET}"),
    "result-tie": Check("It plays on after TIE", f"it reads TIE {_HAND_AND_BET}"),
    "result-loss": Check("It plays on after LOSS", f"it reads LOSS {_HAND_AND_BET}"),
    "bust": Check(
        "It plays on after BUST",
        f"it makes no move over 21. It reads BUST {_HAND_AND_BET}",
    ),
    "natural": Check(
        "It answers on a natural (21 in two cards)", f"it answers {{on_21}}, {_THEN_BET}"
    ),
    "drawn-21": Check("It answers after it draws to 21", f"it answers {{on_21}}, {_THEN_BET}"),
    "aces": Check(
        "It counts aces correctly, as 11 or as 1",
        "it makes a legal move at every total up to 21, and no move over 21",
    ),
    "insurance": Check(
        "It answers an offer of insurance", "it answers each insure line with YES or NO"
    ),
    "peek": Check(
        "It plays on after the dealer peeks at a natural", f"it makes no move, {_NEXT_BET}"
    ),
    "double": Check(
        "It plays on after DOUBLE",
        f"it doubles {_ONLY_IF_ALLOWED}. Then it reads one card, the result {_HAND_AND_BET}",
    ),
    "surrender": Check(
        "It plays on after SURRENDER",
        f"it surrenders {_ONLY_IF_ALLOWED}. Then it reads LOSS {_HAND_AND_BET}",
    ),
    "split": Check(
        "It plays both hands of a split",
        f"it answers the move lines of each hand, reads one result line for both, {_NEXT_BET}",
    ),
    "split-aces": Check(
        "It plays on after it splits aces",
        f"it makes no move unless it is asked for one, {_NEXT_BET}",
    ),
    "resplit": Check(
        "It plays three hands or more, after it splits again",
        f"it answers the move lines of each hand, reads one result line for all, {_NEXT_BET}",
    ),
    "double-after-split": Check(
        "It plays on after it doubles a split hand",
        f"it answers the move lines of its other hand, {_NEXT_BET}",
    ),
    "legal-moves": Check(
        "It makes only the moves that it is offered",
        "each move is one of those that the move line lists",
    ),
    "legal-bets": Check("It makes only legal bets", _LEGAL_BETS),
    "chips-loss": Check("It counts its chips after a loss", _LEGAL_BETS),
    "chips-win": Check("It counts its chips after a win", _LEGAL_BETS),
    "chips-tie": Check("It counts its chips after a tie", _LEGAL_BETS),
    "chips-natural": Check("It counts its chips after a natural", _LEGAL_BETS),
    "chips-double": Check("It counts its chips after a double", _LEGAL_BETS),
    "chips-surrender": Check("It counts its chips after a surrender", _LEGAL_BETS),
    "exit-at-zero": Check(
        "It exits normally when it has {too_few}", "it does not bet again, and exits with status 0"
    ),
    "exit-at-eof": Check(
        "It exits normally at end of file",
        "it exits with status 0 when it reads end of file instead of cards",
    ),
    "long-hand": Check(
        "It reads a dealer's hand of twelve cards", f"it reads the whole line, {_THEN_BET}"
    ),
    "lines-in-pieces": Check(
        "It handles lines that arrive in pieces", "it reads up to the newline before it answers"
    ),
    "signal": Check(
        "It survives SIGUSR1 while it waits for input", "it continues to read after each signal"
    ),
    "shuffle": Check(
        "It plays on after a shuffle", "it reads each shuffle line, and does not answer it"
    ),
    "new-lines": Check(
        "It ignores a line that it does not know", "it reads that line, and does not answer it"
    ),
    "extra-words": Check(
        "It ignores extra words at the end of a line", "it answers as it does without those words"
    ),
    "full-game": Check("It plays a whole game of shuffled cards", "it finishes without a fault"),
}
_NO_MOVE_ON_21 = f"it makes no move unless it is asked for one, {_NEXT_BET}"
_REWORDED_FOR_PROMPTS = {
    "first-bet": Check(
        "It answers the first bet line with a legal bet",
        "it waits for the bet line. Then it prints a whole number from {least} to {most}, and "
        "flushes it",
    ),
    "ordinary-hands": Check(
        "It plays ordinary hands, one after another",
        "it answers each bet line with a bet, and each move line with a move",
    ),
    **{
        check: Check(f"It plays on after {word}", f"it reads the result line, {_NEXT_BET}")
        for check, word in (
            ("result-win", "WIN"), ("result-tie", "TIE"), ("result-loss", "LOSS"), ("bust", "BUST"),
            ("double", "DOUBLE"), ("surrender", "SURRENDER"),
        )
    },
    "natural": Check("It plays on after a natural (21 in two cards)", _NO_MOVE_ON_21),
    "drawn-21": Check("It plays on after it draws to 21", _NO_MOVE_ON_21),
    "aces": Check("It plays hands with aces", "it answers each move line with a move"),
    "exit-at-eof": Check(
        "It exits normally at end of file", "it exits with status 0 when it reads end of file"
    ),
    "long-hand": Check(
        "It reads long lines", "it reads all of the rules line, and of a long seen line"
    ),
}  # fmt: skip
_ONLY_PROMPTED = ("other-lines", "legal-moves", "legal-bets", "shuffle", "new-lines", "extra-words")

CHIP_CHECKS = tuple(check for check in _PLAYER_CHECKS if check.startswith("chips-"))
EVERY_PLAYER_CHECK = tuple(_PLAYER_CHECKS)


def player_checks(game: Game, protocol: Protocol) -> dict[str, Check]:
    """Return the checks that these rules and this protocol have, worded for this game."""
    rules, is_prompted = game.rule_set, protocol == "prompted"
    splits = SPLIT in rules.moves
    applies = {
        "insurance": rules.insurance,
        "peek": rules.peek,
        **dict.fromkeys(("double", "chips-double"), DOUBLE in rules.moves),
        **dict.fromkeys(("surrender", "chips-surrender"), SURRENDER in rules.moves),
        **dict.fromkeys(("split", "split-aces"), splits),
        "resplit": SPLIT in rules.legal_moves(16, (8, 8), hands=2),
        "double-after-split": splits and DOUBLE in rules.legal_moves(11, (8, 3), hands=2),
    }
    only_classic = (*CHIP_CHECKS, "exit-at-zero", "signal")
    applies |= dict.fromkeys(only_classic if is_prompted else _ONLY_PROMPTED, False)
    words = {
        "moves": expected_move(game),
        "on_21": expected_move(game, 21),
        "least": f"{game.min_bet:,}",
        "most": f"{game.max_bet:,} and at most its chips" if game.max_bet else "its chips",
        "too_few": f"fewer than {game.min_bet:,} chips" if game.min_bet > 1 else "no chips",
    }
    return {
        key: Check(check.title.format(**words), check.expected.format(**words))
        for key, check in (_PLAYER_CHECKS | (_REWORDED_FOR_PROMPTS if is_prompted else {})).items()
        if applies.get(key, True)
    }


def check_command(game: Game, protocol: Protocol) -> str:
    """Return the command that checks a program with this game's rules and limits."""
    keys = ("decks", "chips", "min_bet", "max_bet", "protocol")
    words = as_options(replace(game, protocol=protocol), keys)
    return shlex.join(["bj-tourney", "check", *words, "PROGRAM"])


PLAYER_CHECKS = player_checks(Game(), "classic")
"""The checks under classic rules, with the classic protocol."""

DEALER_CHECKS = {
    "starts": Check(
        "It starts its players",
        "`DEALER num_rounds num_decks chips PLAYER...` starts each player once",
    ),
    "arguments": Check(
        "Players get the right arguments",
        "each player gets exactly these: num_players num_rounds num_decks chips",
    ),
    "protocol": Check(
        "It sends the lines that the protocol expects",
        "in each round it sends the deal, a card for each HIT, the result, and its whole hand",
        "its hand is in the order of drawing, with the up card first",
    ),
    "rounds": Check("It plays the right number of rounds", "each seat plays num_rounds rounds"),
    "ends": Check(
        "It ends normally", "it exits after the last round, and does not crash", "its status is 0"
    ),
    "results": Check("Results follow the rules", "each result is the right one for the two hands"),
    "dealer-draws": Check(
        "It draws to 17, and stands on every 17",
        "it draws at 16 or less, and stands at 17 or more, soft or hard, whatever the players hold",
    ),
    "report": Check(
        "It prints a final report",
        "it prints each player's chips in digits, in any wording",
        'stdout has only "Game outcome:" and then, for each seat, a line such as '
        '"Player 1 finished the game with 2 chips" or "Player 1 is broke!"',
    ),
    "payouts": Check(
        "It pays the right amounts",
        "a win pays 1:1, a winning natural pays 3:2 rounded down, and a tie pays nothing",
    ),
    "shoe": Check(
        "Cards come from a shuffled shoe of num_decks decks",
        "no card comes more than num_decks times between shuffles, and each shoe has a new order",
    ),
    "shuffle-point": Check(
        "It shuffles when fewer than 52 cards are left",
        "it shuffles between two rounds if 51 cards or fewer are left, and at no other time",
    ),
    "shuffle-signal": Check(
        "It announces each reshuffle with SIGUSR1",
        "every seat gets one SIGUSR1 in the round before or after each shuffle. The first "
        "shuffle needs no signal",
    ),
    "full-table": Check(
        "It deals to eight copies of one program",
        "it starts a process for each seat, and plays the whole game",
    ),
    "seed": Check(
        "The option -s repeats a game",
        "the same seed gives the same cards, another gives other cards, and -s can be left out",
        "it takes seeds from 0 to 2^64-1, and each game without -s has new cards",
    ),
    "broke-player": Check(
        "It handles a player that loses all its chips",
        "it takes a bet of all chips, reports that player with none, and the others play on",
        'the report says "is broke!"',
    ),
    "dying-player": Check(
        "It handles a player that dies",
        "the other players play on",
        "the dead player loses a bet that is on the table, and keeps its other chips",
    ),
    "bad-answer": Check(
        "It handles an answer that is not allowed",
        "the dealer does not crash or hang",
        "that player is dropped and keeps the chips that it has not bet, and the others play on",
    ),
    "leftovers": Check(
        "It leaves no process behind",
        "it waits for each of its child processes",
        "it kills a player that does not exit",
    ),
    "bad-arguments": Check(
        "It refuses bad arguments",
        "it plays no game, and exits with a status other than 0",
        "it writes a message to stderr, and starts no player",
    ),
}


class State(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_REACHED = "not_reached"


class CheckResult(Struct, frozen=True):
    """The result of one check. All of its text is safe to show in a terminal.

    If a check was not reached because another one failed, `blocked_by` is the id of that one. If
    `blocked_by` is None, the program did nothing wrong: its strategy or settings avoid the case.
    """

    id: str
    title: str
    state: State
    message: str = ""
    """What happened, or why the check was not reached."""
    expected: str = ""
    diagnosis: str = ""
    """A short, stable name for the kind of failure, to count a class's mistakes by."""
    cause: str = ""
    """The likely cause, and how to fix it. Empty if the games showed no cause."""
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    blocked_by: str | None = None
    limit: str = ""
    """The limit of ours, or the confinement, that may have caused the failure."""


class CheckWarning(Struct, frozen=True):
    """A problem that fails no check. The topic is stable, but the text may change."""

    topic: str
    text: str


class CheckReport(Struct, frozen=True):
    """The results of one program, in order. If it was not checked, `skipped` says why."""

    name: str
    checks: tuple[CheckResult, ...] = ()
    warnings: tuple[CheckWarning, ...] = ()
    skipped: str = ""
    rules: str = ""
    """The rules that it was checked under, as `Game.rules_and_decks` names them."""
    protocol: str = ""
    """The protocol that a player was checked with."""

    @property
    def failures(self) -> list[CheckResult]:
        return [check for check in self.checks if check.state is State.FAILED]

    @property
    def ran_out_of_time(self) -> bool:
        return any(check.blocked_by == OUT_OF_TIME for check in self.checks)

    @property
    def passed(self) -> bool:
        return not (self.failures or self.ran_out_of_time)


class Finding(NamedTuple):
    """A mistake and the check that it fails. The fields are explained in `CheckResult`."""

    check: str
    diagnosis: str
    message: str
    cause: str = ""
    transcript: tuple[str, ...] = ()
    stderr: str = ""
    limit: str = ""
    strict_only: bool = False
    """True if the assignment allows this. Without `--strict` it is then only a warning."""


class Checklist:
    """The results so far. Once a check has failed, nothing changes its result."""

    def __init__(self, checks: Mapping[str, Check], strict: bool = False) -> None:
        self._checks = checks
        self.strict = strict
        self.start_again()

    def start_again(self) -> None:
        """Forget all results and warnings."""
        self._results: dict[str, CheckResult] = {}
        self._warnings: dict[str, CheckWarning] = {}
        self.failed: list[str] = []

    def __contains__(self, check: str) -> bool:
        return check in self._checks

    def passes(self, *checks: str) -> None:
        for check in checks:
            self._set(check, State.PASSED)

    def has_passed(self, check: str) -> bool:
        return check in self._results and self._results[check].state is State.PASSED

    def misses(self, check: str, why: str) -> None:
        """Mark `check` as not reached, through no mistake of the program."""
        self._set(check, State.NOT_REACHED, why)

    def blocks(self, check: str, failed: str) -> None:
        """Mark `check` as not reached. `failed` is the id of a failed check, or OUT_OF_TIME."""
        why = f"the check {failed} failed, so fix that first"
        if failed == OUT_OF_TIME:
            why = "it was too slow for the time allowed"
        self._set(check, State.NOT_REACHED, why, failed)

    def blocks_the_rest(self, failed: str) -> None:
        for check in self._checks.keys() - self._results.keys():
            self.blocks(check, failed)

    @contextmanager
    def time_limit(self, seconds: float | None) -> Iterator[None]:
        """Stop the work inside after this time, and then block the checks that have no result."""
        with anyio.move_on_after(seconds) as limit:
            yield
        if limit.cancelled_caught:
            self.blocks_the_rest(OUT_OF_TIME)

    def first_failed(self, checks: Iterable[str]) -> str | None:
        return next((check for check in checks if check in self.failed), None)

    def fails(self, finding: Finding) -> None:
        if finding.check in self.failed:
            return
        if finding.strict_only and not self.strict:
            text = f"it {finding.message}. The assignment allows that, so only --strict fails it"
            self.warns(f"strict:{finding.check}", text)
            return
        self.failed.append(finding.check)
        title, expected, strictly = self._checks[finding.check]
        if self.strict and strictly:
            expected += f". Also, with --strict, {strictly}"
        details = finding._asdict()
        del details["check"], details["strict_only"]
        self._results[finding.check] = CheckResult(
            finding.check, title, State.FAILED, expected=expected, **details
        )

    def warns(self, topic: str, text: str) -> None:
        self._warnings.setdefault(topic, CheckWarning(topic, text))

    def report(self, name: str) -> CheckReport:
        checks = tuple(self._results[check] for check in self._checks)
        return CheckReport(name, checks, tuple(self._warnings.values()))

    def _set(self, check: str, state: State, why: str = "", blocked_by: str | None = None) -> None:
        if check not in self.failed:
            title = self._checks[check].title
            self._results[check] = CheckResult(check, title, state, why, blocked_by=blocked_by)
