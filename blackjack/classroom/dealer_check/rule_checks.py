"""Compares the players' logs of one game with the rules.

Each public function returns a finding for the first mistake of its kind, or None.
"""

import signal
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check import logging_player
from blackjack.classroom.dealer_check.dealer_game import DealerGame
from blackjack.classroom.dealer_check.player_logs import PlayerLog, SeenHand
from blackjack.game.cards import CARD_TEXT, DECK, is_natural, is_soft, total
from blackjack.game.place import BUST, LOSS, TIE, WIN, Result
from blackjack.game.rules import Game
from blackjack.process.diagnosis import describe_exit
from blackjack.text import counted, quoted

FORGED = "forged-log"
TOO_EARLY = (
    "It sends SIGUSR1 before the players can set a handler, and that kills a player. Do not "
    "announce the first shuffle"
)

_SHUFFLE_BELOW = Game().reshuffle_below
_SIGPIPE = "It wrote to a player that had exited. Ignore SIGPIPE, and test the result of each write"


def how_it_ended(game: DealerGame) -> str:
    if game.status is None:
        return "was too slow" if game.suspect else "hung"
    return describe_exit(game.status)


def starts(game: DealerGame) -> Finding | None:
    started, seats = len(game.logs), len(game.plan.seats)
    if game.is_forged:
        cause = "Talk to a player only through its stdin and stdout, and with SIGUSR1"
        return game.finding("starts", FORGED, "wrote to the log that its players keep", cause)
    if started == seats:
        return None
    message = f"{how_it_ended(game)}, with {counted(started, 'player')} running instead of {seats}"
    return game.finding("starts", "not-started", message)


def early_signal(game: DealerGame) -> Finding | None:
    for log in game.logs:
        if logging_player.EARLY_SIGNAL in log.notes:
            message = f"sent SIGUSR1 to player {log.seat} while that player was still starting"
            return game.finding("shuffle-signal", "early-signal", message, TOO_EARLY)
    return None


def arguments(game: DealerGame) -> Finding | None:
    plan = game.plan
    expected = [str(number) for number in (len(plan.seats), plan.rounds, plan.decks, plan.chips)]
    for log in game.logs:
        if log.arguments != expected:
            given, cause = " ".join(log.arguments), ""
            if log.arguments == expected[1:]:
                cause = "The first one is missing. Give exec the program's name before the numbers"
            elif sorted(log.arguments) == sorted(expected):
                cause = "The numbers are right, but they are in the wrong order"
            right = quoted(" ".join(expected))
            message = f"gave player {log.seat} the arguments {quoted(given)} instead of {right}"
            return game.finding("arguments", "wrong-arguments", message, cause)
    return None


def protocol(game: DealerGame, logs: Sequence[PlayerLog]) -> Finding | None:
    for log in sorted(logs, key=lambda log: len(log.hands)):
        if (line := log.bad_line) is not None:
            message = f"sent {quoted(line)} {_moment(log)}"
            return game.finding("protocol", "wrong-line", message, "", log.last_lines)
    for log in logs:
        for hand, first in zip(log.hands, logs[0].hands, strict=False):
            if hand.up not in hand.dealer or len(hand.dealer) < 2:
                what = f"does not have both its up card, {CARD_TEXT[hand.up]}, and a hidden card"
            elif sorted(hand.dealer) != sorted(first.dealer):
                what = f"differs from the {_text(first.dealer)} that player {logs[0].seat} saw"
            else:
                continue
            return _wrong_hand(game, log, hand, what)
    return None


def card_order(game: DealerGame, draws_rightly: bool) -> Finding | None:
    """Find a dealer's hand that is not sent in the order of drawing, with the up card first."""
    for log, hand in _hands(game):
        if hand.dealer[0] != hand.up:
            what = f"does not start with its up card, {CARD_TEXT[hand.up]}"
        elif draws_rightly and _drew_to(hand.dealer, 17):
            what = "is not in the order in which its cards were drawn"
        else:
            continue
        return _wrong_hand(game, log, hand, what)._replace(strict_only=True)
    return None


def _wrong_hand(game: DealerGame, log: PlayerLog, hand: SeenHand, what: str) -> Finding:
    message = f"showed player {log.seat}, in round {hand.round}, a dealer's hand that {what}"
    return game.finding("protocol", "wrong-hand", message, "", hand.lines)


def rounds(game: DealerGame, logs: Sequence[PlayerLog]) -> Finding | None:
    """Find a wrong number of rounds. Give only the logs of players with no reason to leave."""
    expected = game.plan.rounds
    # Start with the seat that is furthest behind, because the others were waiting for it.
    for log in sorted(logs, key=lambda log: (len(log.hands), -len(log.unfinished))):
        played = len(log.hands)
        if played == expected or game.killed_in_last_round(log):
            continue
        between_rounds = played > expected or log.waiting_for == logging_player.DEAL
        same_for_all = all(len(other.hands) == played for other in logs)
        if logging_player.NOT_ASKED in log.notes:
            message = f"did not wait for a move at 21, and the game stopped {_moment(log)}"
            cause = "Read a move at 21 too. Otherwise that STAND is read as the next bet"
            return game.finding("protocol", "no-move-at-21", message, cause, log.last_lines)
        if played > expected or (played and between_rounds and same_for_all and game.status == 0):
            message = f"played only {played:,} of {counted(expected, 'round')}"
            if played > expected:
                message = f"played on after the last round, {expected:,}"
            return game.finding("rounds", "wrong-rounds", message, "", log.last_lines)
        return _broken_off(game, log)
    return None


def _broken_off(game: DealerGame, log: PlayerLog) -> Finding:
    message = f"{how_it_ended(game)} {_moment(log)}"
    diagnosis, cause = "broken-off", ""
    if game.status == 0:
        message = f"sent end of file {_moment(log)}"
    elif game.status is None and log.partial_line:
        diagnosis, cause = "no-newline", f"It sent a line with no newline: {log.partial_line}"
    elif game.status is None and game.was_idle:
        diagnosis = "deadlock"
        cause = "The dealer and the players were all waiting. Flush after every line that you send"
        if any(logging_player.DIES in other.notes for other in game.logs):
            cause = (
                "It seems to wait for a player that has died. After fork, close the child's ends "
                "of the pipes in the parent, or a read never gives end of file"
            )
    elif game.status == -signal.SIGPIPE:
        diagnosis, cause = "sigpipe", _SIGPIPE
    return game.finding("protocol", diagnosis, message, cause, log.last_lines)


def ends(game: DealerGame) -> Finding | None:
    if game.status == 0:
        return None
    waiting = [log for log in game.logs if not log.exited and log.waiting_for]
    cause = ""
    if game.status is None and waiting:
        cause = f"Player {waiting[0].seat} never got end of file. Close its input before you wait"
        if any(logging_player.INHERITED_PIPES in log.notes for log in game.logs):
            cause += ". The players inherited pipes that are not theirs. Close those before exec"
    elif game.status == -signal.SIGPIPE:
        cause = _SIGPIPE
    message = f"{how_it_ended(game)} after the last round"
    diagnosis = "hang" if game.status is None else "bad-exit"
    found = game.finding("ends", diagnosis, message, cause)
    return found._replace(strict_only=game.exited_by_itself)


def results(game: DealerGame) -> Finding | None:
    for log, hand in _hands(game):
        if hand.result is not (expected := _right_result(hand)):
            message = (
                f"told player {log.seat} {hand.result} in round {hand.round}, but the result of "
                f"{_described(hand.cards)} against {_described(hand.dealer)} is {expected}"
            )
            return game.finding("results", "wrong-result", message, _rule_for(hand), hand.lines)
    return None


def dealer_draws(game: DealerGame) -> Finding | None:
    """Find a hand that was not drawn to 17 and no further. Its cards may be in any order.

    A hit on soft 17 is hard to see without the order of drawing. So we try to read the lines
    forwards, then backwards. A direction is trusted if no hand of the game then draws on 18 or
    more, which would soon happen if the order were mixed.
    """
    first_with: dict[tuple[int, bytes], SeenHand] = {}
    for _, hand in _hands(game):
        first_with.setdefault((hand.up, hand.dealer), hand)
    hands = first_with.values()
    steps = (s for s in (1, -1) if not any(_drew_to(hand.dealer[::s], 18) for hand in hands))
    step = next(steps, None)
    for hand in hands:
        cards, when = hand.dealer, f"in round {hand.round}"
        diagnosis = "draws-too-long"
        if step and (held := _drew_to(cards[::step], 17)):
            message = f"drew a card {when} when it held {_text(held)} ({_worth(held)})"
        elif not _has_legal_order(bytes([hand.up]), cards.replace(bytes([hand.up]), b"", 1)):
            message = f"drew on 17 or more {when}, whatever the order of its cards {_text(cards)}"
        elif total(cards) < 17:
            diagnosis = "stands-early"
            message = f"stood on {_text(cards)} ({_worth(cards)}) {when}"
        else:
            continue
        return game.finding("dealer-draws", diagnosis, message, "", hand.lines)
    return None


def _drew_to(cards: bytes, least: int) -> bytes:
    """Return the first cards that total `least` or more, if another card follows them."""
    return next((cards[:n] for n in range(2, len(cards)) if total(cards[:n]) >= least), b"")


def _has_legal_order(held: bytes, rest: bytes) -> bool:
    """Return whether all of `rest` can be drawn, in some order, with no draw on 17 or more."""
    if not rest or total(held) >= 17:
        return not rest
    by_points = {total(rest[n : n + 1]): n for n in range(len(rest))}
    return any(
        _has_legal_order(held + rest[n : n + 1], rest[:n] + rest[n + 1 :])
        for n in by_points.values()
    )


def leftovers(game: DealerGame) -> Finding | None:
    """Find a process that the dealer started and did not wait for."""
    if game.running:
        message = f"exited while player {game.running[0]} was still running"
    elif game.zombies:
        message = f"exited without waiting for player {game.zombies[0]}, and left a zombie"
    elif game.other_leftovers:
        message = "exited while a process that it had started was still running"
        return game.finding("leftovers", "process-left", message)
    else:
        return None
    cause = "Call wait() for every child before you exit, also for one that died or was killed"
    return game.finding("leftovers", "player-left", message, cause)


def shoe_and_signals(game: DealerGame) -> Finding | None:
    """Find a mistake in the shoe, in the time of a shuffle, or in a shuffle's signal.

    If the cards fit the shuffles that the rules expect, the signals must match those shuffles. If
    the cards fit only the shuffles that were signalled, the dealer shuffled at the wrong time.
    """
    count = _CardCount(game)
    expected = count.expected_shuffles()
    if (too_many_copies := count.too_many_copies(expected)) is None:
        signals = (_wrong_signal(game, log, expected, count) for log in game.logs)
        return count.repeated_order(expected) or next(filter(None, signals), None)
    signalled = sorted({after for after in game.logs[0].signals if 0 < after < count.rounds})
    if signalled == expected or count.too_many_copies(signalled):
        return too_many_copies
    after = min(set(expected) ^ set(signalled))
    left = count.left(max((shuffle for shuffle in expected if shuffle < after), default=0), after)
    did = "shuffled" if after in signalled else "did not shuffle"
    message = f"{did} after round {after:,}, with {counted(left, 'card')} left"
    return game.finding("shuffle-point", "wrong-shuffle-point", message)


class _CardCount:
    """The cards of each round, as all seats saw them. A shuffle is given as the round before it."""

    def __init__(self, game: DealerGame) -> None:
        self._game = game
        self._size = len(DECK) * game.plan.decks
        self._cards = [
            b"".join([*(hand.cards for hand in hands), hands[0].dealer])
            for hands in zip(*(log.hands for log in game.logs), strict=False)
        ]
        self.rounds = len(self._cards)

    def left(self, shuffle: int, after: int) -> int:
        return self._size - sum(map(len, self._cards[shuffle:after]))

    def expected_shuffles(self) -> list[int]:
        shuffles = [0]
        for after in range(1, self.rounds):
            if self.left(shuffles[-1], after) < _SHUFFLE_BELOW:
                shuffles.append(after)
        return shuffles[1:]

    def too_many_copies(self, shuffles: Sequence[int]) -> Finding | None:
        decks = self._game.plan.decks
        for start, end in pairwise([0, *shuffles, self.rounds]):
            for card, times in Counter(b"".join(self._cards[start:end])).most_common(1):
                if times > decks:
                    message = (
                        f"dealt {CARD_TEXT[card]} {times} times in rounds {start + 1:,} to "
                        f"{end:,}, but there are only {decks} decks, and no shuffle was expected"
                    )
                    return self._game.finding("shoe", "too-many-copies", message)
        return None

    def repeated_order(self, shuffles: Sequence[int]) -> Finding | None:
        first_with: dict[bytes, int] = {}
        for shuffle in (0, *shuffles):
            if (first := first_with.setdefault(self._cards[shuffle], shuffle)) != shuffle:
                message = f"dealt the same cards in rounds {first + 1:,} and {shuffle + 1:,}"
                cause = "Both rounds began a new shoe. Each shuffle must give a different order"
                return self._game.finding("shoe", "same-order", message, cause)
        return None


def _wrong_signal(
    game: DealerGame, log: PlayerLog, expected: Sequence[int], count: _CardCount
) -> Finding | None:
    """Find a missing or an extra signal.

    A signal may come at any time in the round before its shuffle, or in the round after. One more
    is allowed at the start of the game, once the players can handle it, and one at the end.
    """
    unmatched = list(log.signals)
    for shuffle in expected:
        near = [seen for seen in unmatched if abs(seen - shuffle) <= 1]
        if not near:
            sent = f"{counted(len(log.signals), 'signal')} for {counted(len(expected), 'shuffle')}"
            message = (
                f"sent player {log.seat} no SIGUSR1 for the shuffle after round {shuffle:,}. "
                f"In the whole game, that player got {sent}"
            )
            return game.finding("shuffle-signal", "missing-signal", message)
        unmatched.remove(near[0])
    if extra := [seen for seen in unmatched if 1 < seen < count.rounds - 1]:
        message = f"sent player {log.seat} SIGUSR1 near round {extra[0]:,}, without a shuffle"
        return game.finding("shuffle-signal", "extra-signal", message)
    return None


def _hands(game: DealerGame) -> list[tuple[PlayerLog, SeenHand]]:
    hands = ((log, hand) for log in game.logs for hand in log.hands)
    return sorted(hands, key=lambda pair: pair[1].round)


def _right_result(hand: SeenHand) -> Result:
    def strength(cards: bytes) -> int:
        return 0 if total(cards) > 21 else total(cards) + is_natural(cards)

    own, dealers = strength(hand.cards), strength(hand.dealer)
    return BUST if not own else WIN if own > dealers else TIE if own == dealers else LOSS


def _rule_for(hand: SeenHand) -> str:
    if total(hand.cards) > 21:
        return "A hand over 21 is BUST, whatever the dealer holds"
    if total(hand.cards) == total(hand.dealer) == 21:
        return "A natural beats a drawn 21, and ties only with a natural"
    return ""


def _described(cards: bytes) -> str:
    return f"{_text(cards)} ({'a natural' if is_natural(cards) else total(cards)})"


def _worth(cards: bytes) -> str:
    return f"{'soft ' * is_soft(cards)}{total(cards)}"


def _text(cards: bytes) -> str:
    return ",".join(CARD_TEXT[card] for card in cards)


def _moment(log: PlayerLog) -> str:
    when = f"in round {len(log.hands) + 1:,}"
    if log.waiting_for:
        when += f", when player {log.seat} was waiting for {log.waiting_for}"
    return when
