"""Receives what the logging players report, and keeps it where the dealer cannot reach it.

The players are the dealer's children, so the dealer may write wherever they may. They therefore
write to a named pipe, which a confined dealer cannot read, and what has been sent cannot be taken
back. Each player marks its lines with a secret token, so the dealer cannot add to a player's log.
"""

import fcntl
import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from blackjack.classroom.dealer_check import logging_player as player
from blackjack.game.cards import is_natural, natural_payout, parse_cards
from blackjack.game.place import TIE, WIN, Result
from blackjack.process import procfs

_PIPE_SIZE = 1 << 15
_MOST_BYTES = 1 << 23  # many times what the longest game gives
_CARD = "[2-9TJQKA][CDHS]"
_CARDS = f"{_CARD}(?:,{_CARD}){{0,70}}"
_HAND = re.compile(rf"(\d{{1,999}}) ({_CARDS}) ({_CARD}) (WIN|LOSS|TIE|BUST) ({_CARDS})")
_STARTED = re.compile(rf"{player.STARTED} ([1-8]) (\d{{1,7}})(?:\t|$)")
_RESULTS = {result.value: result for result in Result}
_cards = lru_cache(maxsize=4096)(parse_cards)


class SeenHand(NamedTuple):
    round: int
    bet: int
    cards: bytes
    up: int
    result: Result
    dealer: bytes
    lines: tuple[str, ...]

    @property
    def gain(self) -> int:
        """The chips won by the result that the dealer announced. Negative for a loss."""
        if self.result is WIN:
            return natural_payout(self.bet) if is_natural(self.cards) else self.bet
        return 0 if self.result is TIE else -self.bet


@dataclass
class PlayerLog:
    """The events that one logging player reported."""

    seat: int
    arguments: list[str] = field(default_factory=list)
    hands: list[SeenHand] = field(default_factory=list)
    signals: list[int] = field(default_factory=list)
    """The number of deals that the player had read before each SIGUSR1."""
    notes: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    """The lines since its last whole hand."""
    waiting_for: str = ""
    """The kind of line that the player was waiting for at the end, if it never came."""
    partial_line: str = ""
    """The text that it had of that line, without a newline."""
    bad_line: str | None = None
    """The line that made the player exit because it broke the protocol, if there was one."""
    pid: int = 0
    deals: int = 0

    @property
    def exited(self) -> bool:
        return player.EXITED in self.notes

    @property
    def last_lines(self) -> tuple[str, ...]:
        return (*(self.hands[-1].lines if self.hands else ()), *self.unfinished)

    @property
    def gain(self) -> int:
        return sum(hand.gain for hand in self.hands)

    def add(self, events: Iterable[str]) -> None:
        for event in events:
            mark, content = event[:1], event[2:]
            if mark == player.WAITING_FOR:
                self.waiting_for = content
            elif mark == player.HEARD:
                self.unfinished.append(event)
                self.deals += self.waiting_for == player.DEAL
                self.waiting_for = self.partial_line = ""
            elif mark == player.SAID:
                self.unfinished.append(event)
            elif mark == player.HAND and (hand := _HAND.fullmatch(content)):
                self._add_hand(*hand.groups())
            elif mark == player.SIGNAL:
                self.signals.append(self.deals)
            elif mark == player.BAD_LINE:
                self.unfinished.append(f"{player.HEARD} {content}")
                self.bad_line = content
            elif mark == player.ARGUMENT:
                self.arguments.append(content)
            elif mark == player.PARTIAL_LINE:
                self.partial_line = content
            elif mark == player.NOTE:
                self.notes.append(content)
                self.partial_line = ""
                if content in (player.END_OF_FILE, player.DIES):
                    self.unfinished.append(f"  ({content})")

    def _add_hand(self, bet: str, own: str, up: str, result: str, dealer: str) -> None:
        cards = _cards(own), _cards(up)[0], _RESULTS[result], _cards(dealer)
        self.hands.append(SeenHand(len(self.hands) + 1, int(bet), *cards, (*self.unfinished,)))
        self.unfinished = []


class LogPipe:
    """The named pipe of one game. `is_forged` is set if something other than a player wrote."""

    def __init__(self, path: Path, seats: int) -> None:
        os.mkfifo(path)
        self._path, self._seats = path, seats
        self._fd = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        self._size = _PIPE_SIZE
        if sys.platform == "linux":
            self._size = fcntl.fcntl(self._fd, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
        self._unread = ""
        self._received = 0
        self._by_token: dict[str, PlayerLog] = {}
        self._unconfirmed: dict[str, int] = {}  # the bytes from each writer that we have not seen
        self.has_writers = False
        self.is_forged = False

    @property
    def logs(self) -> list[PlayerLog]:
        return sorted(self._by_token.values(), key=lambda log: (log.seat, log.pid))

    def read(self) -> bool:
        """Take in what has arrived, and return whether there was anything."""
        try:
            data = os.read(self._fd, self._size)
        except BlockingIOError:
            self.has_writers = True
            return False
        self.has_writers = bool(data)
        self._received += len(data)
        if self._received > _MOST_BYTES:
            return False
        *lines, self._unread = (self._unread + data.decode("ascii", "replace")).split("\n")
        for line in lines:
            self._take(line)
        return bool(data)

    def close(self) -> None:
        os.close(self._fd)

    def _take(self, line: str) -> None:
        token, _, events = line.partition("\t")
        if token not in self._by_token:
            started = _STARTED.match(events)
            if not started or int(started[1]) > self._seats:
                self.is_forged = True
                return
            log = self._by_token[token] = PlayerLog(int(started[1]), pid=int(started[2]))
            if procfs.AVAILABLE and str(self._path) not in procfs.command_line(log.pid):
                self._unconfirmed[token] = 0
        if token in self._unconfirmed:
            # A player that had ended before we looked cannot have sent more than two pipes hold.
            self._unconfirmed[token] += len(line)
            self.is_forged |= self._unconfirmed[token] > 2 * self._size
        self._by_token[token].add(events.split("\t"))
