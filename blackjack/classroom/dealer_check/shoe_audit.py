"""Counts a session's cards. Between them the seats see every card, whatever the deal's order."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check.audit import finding
from blackjack.classroom.dealer_check.diary import Diary
from blackjack.classroom.dealer_check.session import DealerGame
from blackjack.game.cards import CARD_TEXT, DECK
from blackjack.game.rules import Game
from blackjack.text import counted

_SHUFFLE_BELOW = Game().reshuffle_below


def shoe_and_signals(session: DealerGame) -> Finding | None:
    """If the cards fit the shuffles that the rules call for, the signals are held against those.

    If they fit only the shuffles that were signalled, those came at the wrong time.
    """
    count = _Count(session)
    due = count.shuffles_due()
    if (excess := count.excess(due)) is None:
        signals = (_wrong_signal(session, diary, due, count) for diary in session.diaries)
        return count.repeated_order(due) or next(filter(None, signals), None)
    signalled = sorted({after for after in session.diaries[0].signals if 0 < after < count.rounds})
    if signalled == due or count.excess(signalled):
        return excess
    after = min(set(due) ^ set(signalled))
    left = count.left(max((shuffle for shuffle in due if shuffle < after), default=0), after)
    did = "shuffled" if after in signalled else "did not shuffle"
    message = f"{did} after round {after:,}, with {counted(left, 'card')} left"
    return finding(session, "shuffle-point", "wrong-shuffle-point", message)


class _Count:
    """A shuffle is named by the round that it follows."""

    def __init__(self, session: DealerGame) -> None:
        self._session = session
        self._size = len(DECK) * session.plan.decks
        self._cards = [
            b"".join([*(hand.cards for hand in hands), hands[0].dealer])
            for hands in zip(*(diary.hands for diary in session.diaries), strict=False)
        ]
        self.rounds = len(self._cards)

    def left(self, shuffle: int, after: int) -> int:
        return self._size - sum(map(len, self._cards[shuffle:after]))

    def shuffles_due(self) -> list[int]:
        shuffles = [0]
        for after in range(1, self.rounds):
            if self.left(shuffles[-1], after) < _SHUFFLE_BELOW:
                shuffles.append(after)
        return shuffles[1:]

    def excess(self, shuffles: Sequence[int]) -> Finding | None:
        decks = self._session.plan.decks
        for start, end in pairwise([0, *shuffles, self.rounds]):
            for card, times in Counter(b"".join(self._cards[start:end])).most_common(1):
                if times > decks:
                    message = (
                        f"dealt {CARD_TEXT[card]} {times} times in rounds {start + 1:,} to "
                        f"{end:,}, from {decks} decks and with no shuffle due"
                    )
                    return finding(self._session, "shoe", "too-many-copies", message)
        return None

    def repeated_order(self, shuffles: Sequence[int]) -> Finding | None:
        first_with: dict[bytes, int] = {}
        for shuffle in (0, *shuffles):
            if (first := first_with.setdefault(self._cards[shuffle], shuffle)) != shuffle:
                message = f"dealt the same cards in rounds {first + 1:,} and {shuffle + 1:,}"
                cause = "Each began a shoe, so a shuffle does not give a new order"
                return finding(self._session, "shoe", "same-order", message, cause)
        return None


def _wrong_signal(
    session: DealerGame, diary: Diary, due: Sequence[int], count: _Count
) -> Finding | None:
    """A signal may come from the start of a shoe's last round to the end of the next one's first.

    One more is allowed as the game begins, once players can take it, and one as it ends.
    """
    spare = list(diary.signals)
    for shuffle in due:
        near = [seen for seen in spare if abs(seen - shuffle) <= 1]
        if not near:
            sent = f"{counted(len(diary.signals), 'signal')} for {counted(len(due), 'shuffle')}"
            message = (
                f"sent player {diary.seat} no SIGUSR1 for the shuffle after round {shuffle:,}, "
                f"and in all {sent}"
            )
            return finding(session, "shuffle-signal", "missing-signal", message)
        spare.remove(near[0])
    if extra := [seen for seen in spare if 1 < seen < count.rounds - 1]:
        message = f"sent player {diary.seat} SIGUSR1 about round {extra[0]:,}, for no shuffle"
        return finding(session, "shuffle-signal", "extra-signal", message)
    return None
