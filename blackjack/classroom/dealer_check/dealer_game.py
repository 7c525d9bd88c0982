"""The plan for one game of a dealer, and all that was seen of that game."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from blackjack.classroom.checklist import Finding
from blackjack.classroom.dealer_check.player_logs import PlayerLog
from blackjack.process.suspected_limits import SuspectedLimit

PLAYER, PLAIN_FILE = "./player", "./plain-file"
"""Names in the dealer's arguments for the files that `run_dealer` makes."""


class PlayerPlan(NamedTuple):
    stand_on: int = 17
    quirk: str = "none"


class GamePlan(NamedTuple):
    seats: Sequence[PlayerPlan]
    rounds: int
    decks: int = 2
    chips: int = 30_000
    seed: int | None = 7
    one_path: bool = False
    """True if the first player's file is given for every seat."""
    ignores_sigusr1: bool = False
    """True if the dealer starts with SIGUSR1 ignored. Its players inherit that."""
    words: Sequence[str] | None = None
    """Arguments to give the dealer, instead of those that follow from the other fields."""

    def arguments(self) -> list[str]:
        if self.words is not None:
            return list(self.words)
        seed = [] if self.seed is None else ["-s", str(self.seed)]
        numbers = [1 if self.one_path else seat + 1 for seat in range(len(self.seats))]
        players = [f"{PLAYER}{number}" for number in numbers]
        return [*seed, str(self.rounds), str(self.decks), str(self.chips), *players]


@dataclass
class DealerGame:
    plan: GamePlan
    status: int | None
    """The dealer's exit status. Negative for a signal, and None if the dealer hung."""
    was_idle: bool
    stdout: str
    """The dealer's output. If it is long, only its start and its end are kept."""
    stderr: str
    logs: list[PlayerLog]
    running: Sequence[int] = ()
    """The seats whose players still ran when the dealer had ended."""
    zombies: Sequence[int] = ()
    """The seats whose players had ended, but the dealer had not waited for them."""
    other_leftovers: int = 0
    is_forged: bool = False
    """True if the dealer itself wrote to its players' log."""
    suspect: SuspectedLimit | None = None
    """The limit of ours, or the confinement, that may have ended the dealer."""

    @property
    def has_stack_trace(self) -> bool:
        return "Traceback (most recent" in self.stderr or "Exception in thread" in self.stderr

    @property
    def exited_by_itself(self) -> bool:
        """True if the dealer exited, with any status, and neither hung nor crashed."""
        return self.status == 0 or ((self.status or 0) > 0 and not self.has_stack_trace)

    def killed_in_last_round(self, log: PlayerLog) -> bool:
        """Return whether the dealer killed a player before it read its last result, as it may."""
        return len(log.hands) == self.plan.rounds - 1 and self.exited_by_itself and not log.exited

    def finding(
        self, check: str, diagnosis: str, message: str, cause: str = "", lines: Sequence[str] = ()
    ) -> Finding:
        command = " ".join(["$ DEALER", *self.plan.arguments()])
        found = Finding(check, diagnosis, message, cause, (command, *lines), self.stderr)
        if self.suspect:
            return found._replace(message=self.suspect.explain(message), limit=self.suspect.name)
        return found
