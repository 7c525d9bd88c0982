"""The player that a dealer is checked with. It logs each event as a line that starts with a mark.

Its arguments are FOLDER SEAT STAND_ON QUIRK, followed by the dealer's four. QUIRK names a way to
misbehave. It counts its chips by the results that the dealer announces, even wrong ones, so that
one mistake of the dealer does not look like several.
"""

import fcntl
import os
import re
import signal
import stat
import sys
import time
from contextlib import suppress
from select import select

from blackjack.game.cards import is_natural, natural_payout, parse_cards, total

ARGUMENT, HEARD, SAID, HAND, SIGNAL, WAITING_FOR, PARTIAL_LINE, NOTE = "A<>=S?~#"
END_OF_FILE, DIES, NOT_ASKED, INHERITED_PIPES, EXITED = (
    "end of file", "dies", "not asked", "inherited pipes", "exited",
)  # fmt: skip
DEAL, CARD, RESULT, DEALERS_HAND = "its cards", "a card", "the result", "the dealer's hand"
STATUS_FILE, SETUP_FILE = "status", "setup"
LOG_SUFFIX = ".bj-events"  # not ".log", which a dealer might put beside a player's file
QUIRK_ROUND = 3
AND_DIES = "-and-dies"
"""A suffix for a quirk that gives a bad answer. The player then dies right after that answer."""

_CARD = "[2-9TJQKA][CDHS]"
_LINES = {
    DEAL: f"{_CARD},{_CARD}\\|{_CARD}",
    CARD: _CARD,
    RESULT: "WIN|LOSS|TIE|BUST",
    DEALERS_HAND: f"{_CARD}(,{_CARD})*",
}
_BETS = (1, 2, 3, 5, 7, 10, 1)
GREATEST_GAIN = natural_payout(max(_BETS))
_SECONDS_TO_STAY = {"slow-to-leave": 0.3, "stays": 3600.0}


def bet_in(round_number: int) -> int:
    return _BETS[round_number % len(_BETS)]


class _GameOver(Exception):
    pass


class _Player:
    def __init__(self, folder: str, seat: str, stand_on: str, quirk: str, *given: str) -> None:
        self._folder, self._stand_on, self._quirk = folder, int(stand_on), quirk
        self._unread = b""
        self._looks_at_21 = 3  # each takes time, so only the first few 21s get one
        path = f"{folder}/{seat}.{os.getpid()}{LOG_SUFFIX}"
        self._log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        fcntl.flock(self._log, fcntl.LOCK_EX)  # held for as long as this process lives
        for word in given:
            self._write(ARGUMENT, ascii(word)[1:-1])

    def run(self) -> None:
        if any(map(_is_pipe, range(3, 64))):
            self._write(NOTE, INHERITED_PIPES)
        with open(f"{self._folder}/{SETUP_FILE}") as setup:
            rounds, chips = map(int, setup.read().split())
        with suppress(_GameOver):
            for number in range(1, rounds + 2):
                chips += self._round(self._quirk if number == QUIRK_ROUND else "", number, chips)
                if not chips:
                    break
        self._stay(_SECONDS_TO_STAY.get(self._quirk, 0))
        self._write(NOTE, EXITED)

    def _round(self, quirk: str, number: int, chips: int) -> int:
        """Play one round, and return the change in chips."""
        bet = chips if self._quirk == "all-in" else min(bet_in(number), chips)
        quirk, then_dies, _ = quirk.partition(AND_DIES)
        if quirk == "dies-before-bet":
            self._die()
        if quirk == "dies-after-bet":
            os.close(0)  # so that the deal is sure to meet a broken pipe
            self._say(str(bet))
            self._die()
        self._say({"overbets": str(chips + 1), "bets-zero": "0"}.get(quirk, str(bet)))
        if then_dies and quirk != "babbles":
            self._die()
        own, up = self._hear(DEAL).split("|")
        if quirk == "dies-in-hand":
            self._die()
        cards = parse_cards(own)
        while total(cards) < self._stand_on and quirk != "babbles":
            self._say("HIT")
            own += "," + self._hear(CARD)
            cards = parse_cards(own)
        if total(cards) == 21:
            self._see_whether_dealer_waits()
        if total(cards) <= 21:
            self._say("MAYBE" if quirk == "babbles" else "STAND")
        if then_dies:
            self._die()
        result = self._hear(RESULT)
        dealer = self._hear(DEALERS_HAND)
        self._write(HAND, f"{bet} {own} {up} {result} {dealer}")
        prize = natural_payout(bet) if is_natural(cards) else bet
        return {"WIN": prize, "TIE": 0}.get(result, -bet)

    def _see_whether_dealer_waits(self) -> None:
        """Note it if the dealer sends more at 21 without waiting for a move."""
        if self._looks_at_21:
            self._looks_at_21 -= 1
            if self._unread or select([0], [], [], 0.03)[0]:
                self._write(NOTE, NOT_ASKED)

    def _say(self, answer: str) -> None:
        self._write(SAID, answer)
        with suppress(OSError):
            os.write(1, f"{answer}\n".encode())

    def _hear(self, waiting_for: str) -> str:
        self._write(WAITING_FOR, waiting_for)
        while b"\n" not in self._unread and len(self._unread) < 1024:
            if self._unread:
                self._write(PARTIAL_LINE, ascii(self._unread)[2:-1])
            data = b""
            with suppress(OSError):
                data = os.read(0, 4096)
            if not data:
                self._note_signal()
                self._write(NOTE, END_OF_FILE)
                raise _GameOver
            self._unread += data
        raw, _, self._unread = self._unread.partition(b"\n")
        line = ascii(raw[:200])[2:-1]
        self._note_signal()
        self._write(HEARD, line)
        if not re.fullmatch(_LINES[waiting_for], line):
            raise _GameOver
        self._write(WAITING_FOR, "")
        return line

    def _note_signal(self) -> None:
        if signal.SIGUSR1 in signal.sigpending():
            signal.sigwait([signal.SIGUSR1])
            self._write(SIGNAL, "")

    def _stay(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until and os.path.isdir(self._folder):
            if os.path.exists(f"{self._folder}/{STATUS_FILE}"):
                time.sleep(0.1)  # long enough to be seen running after the dealer
                return
            time.sleep(0.01)

    def on_terminate(self, *_: object) -> None:
        """Handle SIGTERM: read the lines that have already been sent, and then exit."""
        if self._quirk == "slow-to-leave":
            self._folder = ""  # this ends `_stay`
        with suppress(OSError):
            os.set_blocking(0, False)

    def _die(self) -> None:
        self._write(NOTE, DIES)
        os.kill(os.getpid(), signal.SIGKILL)

    def _write(self, mark: str, text: str) -> None:
        os.write(self._log, f"{mark} {text}\n".encode())


def _is_pipe(fd: int) -> bool:
    try:
        return stat.S_ISFIFO(os.fstat(fd).st_mode)
    except OSError:
        return False


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    signal.signal(signal.SIGUSR1, lambda *_: None)
    logging_player = _Player(*sys.argv[1:])
    signal.signal(signal.SIGTERM, logging_player.on_terminate)
    logging_player.run()


if __name__ == "__main__":
    main()
