"""Copies one submission, finds its player and its dealer, and gives the keys that describe it."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from blackjack.classroom.intake.archives import Unreadable
from blackjack.classroom.intake.candidates import Candidate
from blackjack.classroom.intake.choice import Unplaced, choose_player, combine_attempts
from blackjack.classroom.intake.dealer_choice import SeveralDealers, choose_dealer
from blackjack.classroom.intake.submission import SUPERSEDED, Submission
from blackjack.classroom.intake.unpack import BAD_NAME, Unpacker
from blackjack.errors import HostError

COPIES = "entrants"

_MAX_GUESSES = 10
_DEALERS_KEY = {"command": "dealer", "build": "dealer_build", "env": "dealer_env"}


@dataclass
class Entry:
    """A copied submission, with its `player`, or else the `problem` that left it without one."""

    submission: Submission
    folder: Path
    player: Candidate | None = None
    problem: str = ""
    dealer: Candidate | None = None
    dealer_guesses: list[str] = field(default_factory=list)

    @property
    def is_strategy(self) -> bool:
        return self.player is not None and "strategy" in self.player.keys

    @property
    def guesses(self) -> list[str]:
        return list(dict.fromkeys(self.submission.guesses))[:_MAX_GUESSES]

    def keys(self, place: str) -> dict[str, Any]:
        """Return its `[[player]]` table, for a copy that is the folder `place` in entrants/."""

        def folder_of(program: Candidate | None) -> str:
            inner = program.folder.relative_to(self.folder) if program else ""
            return str(Path(COPIES, place, inner))

        submission, player, dealer = self.submission, self.player, self.dealer
        keys = {
            "name": submission.name,
            "id": submission.ids if submission.ids[1:] else submission.ids[0],
            "late": submission.late,
            "dir": folder_of(player),
            **(player.keys if player else {"unplaced": f"the submission {self.problem}"}),
            "guessed": self.guesses,
        }
        if dealer:
            keys["dealer_dir"] = "" if folder_of(dealer) == keys["dir"] else folder_of(dealer)
            keys |= {_DEALERS_KEY[key]: value for key, value in dealer.keys.items()}
        keys["dealer_guessed"] = self.dealer_guesses[:_MAX_GUESSES]
        return {key: value for key, value in keys.items() if value}


def copy_submission(submission: Submission, folder: Path, unpacker: Unpacker) -> Entry:
    """Copy one submission into `folder`, and find its player and its dealer."""
    entry = Entry(submission, folder)
    try:
        _find_player(entry, _unpack_attempts(submission, folder, unpacker))
        _find_dealer(entry)  # second, because preparing the player may move files
    except OSError as error:
        if error.errno not in BAD_NAME:
            raise HostError(f"cannot write in {folder}: {error.strerror}") from None
        if entry.player:
            entry.dealer_guesses.append(f"chose no dealer, as names conflict: {error.strerror}")
        else:
            entry.problem = f"has files whose names conflict: {error.strerror}"
    return entry


def _find_player(entry: Entry, damage: str) -> None:
    try:
        player = choose_player(entry.folder)
    except Unplaced as reason:
        entry.problem = damage or str(reason)
        return
    if player.prepare:
        entry.submission.notes.append(player.prepare())
    entry.player = player
    if damage:
        entry.submission.guesses.append(f"the latest attempt {damage}")
    entry.submission.guesses += player.guesses


def _find_dealer(entry: Entry) -> None:
    """Find the dealer in the latest attempt that has one: the two may be handed in separately."""
    for when, copy in _attempts(entry.submission, entry.folder):
        try:
            dealer = choose_dealer(copy, entry.player)
        except SeveralDealers as reason:
            entry.dealer_guesses.append(str(reason))
            return
        if dealer and (copy == entry.folder or dealer.deals):
            if dealer.prepare:
                entry.submission.notes.append(dealer.prepare())
            if copy != entry.folder:
                entry.dealer_guesses.append(f"used the dealer of {when}: no later attempt has one")
            entry.dealer = dealer
            entry.dealer_guesses += dealer.guesses
            return


def _attempts(submission: Submission, folder: Path) -> list[tuple[str, Path]]:
    """Return the time and the folder of each attempt, with the latest first."""
    count = len(submission.attempts)
    return [
        (when, folder / SUPERSEDED / f"attempt-{count - age}" if age else folder)
        for age, when in enumerate(submission.attempts)
    ]


def _unpack_attempts(submission: Submission, folder: Path, unpacker: Unpacker) -> str:
    """Unpack every attempt. Return why the latest cannot be read, or "" if it can."""
    damage, copies = "", _attempts(submission, folder)
    for age, (when, copy) in enumerate(copies):
        try:
            notes, guesses = unpacker.unpack(submission.attempts[when], copy)
        except Unreadable as reason:
            notes, guesses, damage = [], [], damage if age else str(reason)
            shutil.rmtree(copy)
            copy.mkdir()
        if not age:
            submission.notes += notes
            submission.guesses += guesses
    submission.guesses += combine_attempts(copies)
    return damage
