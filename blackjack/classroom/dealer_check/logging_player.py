"""The player that a dealer is checked with. It reports each event, and judges nothing.

Its arguments are LOG SEAT ROUNDS CHIPS STAND_ON QUIRK, followed by the dealer's four. QUIRK names a
way to misbehave. It counts its chips by the results that the dealer announces, even wrong ones, so
that one mistake of the dealer does not look like several.

LOG is a named pipe. Each line there is this process's secret token and some events, with tabs
between them. An event starts with a mark. It imports nothing of this package, which another
user may be unable to read. logging_player.c does the same, and is used where it can be compiled.
"""

import os
import signal
import stat
import sys
import time
from contextlib import suppress
from select import select

STARTED, ARGUMENT, HEARD, SAID, HAND, SIGNAL = "PA<>=S"
WAITING_FOR, PARTIAL_LINE, BAD_LINE, NOTE = "?~!#"
END_OF_FILE, DIES, NOT_ASKED, INHERITED_PIPES, EARLY_SIGNAL, EXITED = (
    "end of file", "dies", "not asked", "inherited pipes", "early signal", "exited",
)  # fmt: skip
DEAL, CARD, RESULT, DEALERS_HAND = "its cards", "a card", "the result", "the dealer's hand"
QUIRK_ROUND = 3
AND_DIES = "-and-dies"
"""A suffix for a quirk that gives a bad answer. The player then dies right after that answer."""

_POINTS = {
    rank + suit: min(points, 10)
    for points, rank in enumerate("A23456789TJQK", start=1)
    for suit in "CDHS"
}
_BETS = (1, 2, 3, 5, 7, 10, 1)
GREATEST_GAIN = max(_BETS) * 3 // 2
_SECONDS_TO_START = 0.07
_SECONDS_TO_STAY = {"slow-to-leave": 1.0, "stays": 3600.0}  # an exiting JVM lingers for 0.3 s


def bet_in(round_number: int) -> int:
    return _BETS[round_number % len(_BETS)]


def _total(hand: str) -> int:
    hard = sum(map(_POINTS.__getitem__, hand.split(",")))
    return hard + 10 if "A" in hand and hard <= 11 else hard


def _fits(line: str, expected: str) -> bool:
    if expected == RESULT:
        return line in ("WIN", "LOSS", "TIE", "BUST")
    if expected == DEAL:
        return line[2:6:3] == ",|" and all(map(_POINTS.get, (line[:2], line[3:5], line[6:])))
    return all(map(_POINTS.get, [line] if expected == CARD else line.split(",")))


class _GameOver(Exception):
    pass


class _Player:
    def __init__(self, log: str, seat: str, stand_on: str, quirk: str, *given: str) -> None:
        self._stand_on, self._quirk = int(stand_on), quirk
        self._seconds_to_stay = _SECONDS_TO_STAY.get(quirk, 0)
        self._unread = b""
        self._looks_at_21 = 3  # each takes time, so only the first few 21s get one
        self._token = os.urandom(6).hex()
        self._events = [f"{STARTED} {seat} {os.getpid()}"]
        self._events += [f"{ARGUMENT} {_printable(os.fsencode(word)[:40])}" for word in given[:8]]
        if any(map(_is_pipe, range(3, 32))):
            self._note(NOTE, INHERITED_PIPES)
        self._log = os.open(log, os.O_WRONLY)

    def run(self, rounds: int, chips: int) -> None:
        if self._quirk == "slow-to-start":  # as a student's player is, before it has a handler
            self._flush()
            time.sleep(_SECONDS_TO_START)
            if signal.SIGUSR1 in signal.sigpending():
                self._note(NOTE, EARLY_SIGNAL)
        with suppress(_GameOver):
            for number in range(1, rounds + 2):
                chips += self._round(self._quirk if number == QUIRK_ROUND else "", number, chips)
                if not chips:
                    break
        self._flush()
        began = time.monotonic()
        while time.monotonic() - began < self._seconds_to_stay:
            time.sleep(0.01)
        self._note(NOTE, EXITED)
        self._flush()

    def _round(self, quirk: str, number: int, chips: int) -> int:
        """Play one round, and return the change in chips."""
        bet = chips if self._quirk == "all-in" else min(bet_in(number), chips)
        quirk, then_dies, _ = quirk.partition(AND_DIES)
        if quirk == "dies-before-bet":
            self._die_after("")
        if quirk == "dies-after-bet":
            os.close(0)  # so that the deal is sure to meet a broken pipe
            self._die_after(str(bet))
        answer = {"overbets": str(chips + 1), "bets-zero": "0"}.get(quirk, str(bet))
        if then_dies and quirk != "babbles":
            self._die_after(answer)
        own, up = self._hear(DEAL, after=answer).split("|")
        if quirk == "dies-in-hand":
            self._die_after("")
        while (total := _total(own)) < self._stand_on and quirk != "babbles":
            own += "," + self._hear(CARD, after="HIT")
        if total == 21:
            self._see_whether_dealer_waits()
        answer = "" if total > 21 else "MAYBE" if quirk == "babbles" else "STAND"
        if then_dies:
            self._die_after(answer)
        result = self._hear(RESULT, after=answer)
        dealer = self._hear(DEALERS_HAND)
        self._note(HAND, f"{bet} {own} {up} {result} {dealer}")
        prize = bet * 3 // 2 if total == 21 and own.count(",") == 1 else bet
        return {"WIN": prize, "TIE": 0}.get(result, -bet)

    def _see_whether_dealer_waits(self) -> None:
        """Note it if the dealer sends more at 21 without waiting for a move."""
        if self._looks_at_21:
            self._looks_at_21 -= 1
            if self._unread or select([0], [], [], 0.03)[0]:
                self._note(NOTE, NOT_ASKED)

    def _hear(self, expected: str, after: str = "") -> str:
        """Give the answer `after`, if there is one, and read a line. A wrong line ends the game."""
        if after:
            self._note(SAID, after)
        self._note(WAITING_FOR, expected)
        if after:
            self._say(after)
        while b"\n" not in self._unread and len(self._unread) < 1024:
            if self._unread:
                self._note(PARTIAL_LINE, _printable(self._unread[:200]))
            self._flush()
            if not (data := _read()):
                self._note_signal()
                self._note(NOTE, END_OF_FILE)
                raise _GameOver
            self._unread += data
        raw, _, self._unread = self._unread.partition(b"\n")
        line = _printable(raw[:200])
        self._note_signal()
        if not _fits(line, expected):
            self._note(BAD_LINE, line)
            raise _GameOver
        self._note(HEARD, line)
        return line

    def _say(self, answer: str) -> None:
        self._flush()  # first, since the dealer may kill this process as soon as it has the answer
        with suppress(OSError):
            os.write(1, f"{answer}\n".encode())

    def _note_signal(self) -> None:
        if signal.SIGUSR1 in signal.sigpending():
            signal.sigwait([signal.SIGUSR1])
            self._note(SIGNAL, "")

    def on_terminate(self, *_: object) -> None:
        """Handle SIGTERM: read the lines that have already been sent, and then exit."""
        if self._quirk == "slow-to-leave":
            self._seconds_to_stay = 0
        with suppress(OSError):
            os.set_blocking(0, False)

    def _die_after(self, answer: str) -> None:
        if answer:
            self._note(SAID, answer)
        self._note(NOTE, DIES)
        self._flush()
        if answer:
            self._say(answer)
        os.kill(os.getpid(), signal.SIGKILL)

    def _note(self, mark: str, text: str) -> None:
        self._events.append(f"{mark} {text}")

    def _flush(self) -> None:
        """Send the events in one write. A pipe does not mix a short write with another player's."""
        if self._events:
            os.write(self._log, "\t".join([self._token, *self._events]).encode() + b"\n")
            self._events.clear()


def _printable(text: bytes) -> str:
    return text.decode("latin-1").encode("unicode_escape").decode()


def _read() -> bytes:
    try:
        return os.read(0, 4096)
    except OSError:
        return b""


def _is_pipe(fd: int) -> bool:
    try:
        return stat.S_ISFIFO(os.fstat(fd).st_mode)
    except OSError:
        return False


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    signal.signal(signal.SIGUSR1, lambda *_: None)
    log, seat, rounds, chips, *others = sys.argv[1:]
    player = _Player(log, seat, *others)
    signal.signal(signal.SIGTERM, player.on_terminate)
    player.run(int(rounds), int(chips))


if __name__ == "__main__":
    main()
