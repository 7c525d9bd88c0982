"""The entrants of a soak, and the fault that each of them is to have."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from blackjack.execution.jobs import table_for
from blackjack.game.protocol import move_prompt
from blackjack.game.rules import Game
from blackjack.game.table import BET
from blackjack.tournament.matches import pair
from blackjack.tournament.round_robin import RoundRobin

HERE = Path(__file__).resolve().parent
GAME = Game(rounds=20, decks=2)  # long enough for a shuffle, and too short to go broke
ON_PURPOSE = "on purpose"  # what player.c writes to stderr before a fault


class Habit(NamedTuple):
    kind: str
    words: str  # of the fault's message


HABITS = {
    "crash": Habit("exited", "SIGSEGV"),
    "desert": Habit("exited", "status 7"),
    "babble": Habit("malformed", "PERHAPS"),
    "overbet": Habit("illegal", "999"),
    "sleep": Habit("timeout", "sleeping"),
    "loop": Habit("timeout", "computing"),
    "absent": Habit("no_start", "could not be started"),
}


class Field(NamedTuple):
    """An entrant with a habit is named after it. Unless that is forgiven, it faults once, late."""

    seed: int
    matches: int  # that are dealt, at least
    forgive: tuple[str, ...]
    confine: bool

    def write(self, folder: Path) -> None:
        """Builds the players, and writes players.toml."""
        subprocess.run(["cc", "-O1", "-o", folder / "player", HERE / "player.c"], check=True)
        shutil.copy(HERE.parents[1] / "players" / "mimic_dealer.py", folder)
        (folder / "absent").write_text("#!/no/such/interpreter\n")
        (folder / "absent").chmod(0o755)
        lines = [
            f"[game]\nrounds = {GAME.rounds}\ndecks = {GAME.decks}",
            "[timeouts]\nmove = 0.2",
            f"[tournament]\nseed = '{self.seed}'\nforgive = {json.dumps(self.forgive)}",
            f"[limits]\nconfine = {json.dumps(self.confine)}",
            *(
                f"[[player]]\nname = '{name}'\ncommand = {json.dumps(self._command(name, number))}"
                for number, name in enumerate(self._names())
            ),
        ]
        (folder / "players.toml").write_text("\n".join(lines))

    def _names(self) -> list[str]:
        """As many honest ones as play enough matches by themselves and in half of the others'."""
        honest = math.ceil(math.sqrt(2 * self.matches + 9) - 2)
        kinds = ["python", "litter", *["honest"] * 8, "litter", *["honest"] * 29]
        return [*HABITS, *(f"{kinds[n % len(kinds)]}-{n}" for n in range(honest))]

    def _command(self, name: str, number: int) -> list[str]:
        habit = name.partition("-")[0]
        if habit == "python":
            return [sys.executable, "-S", "mimic_dealer.py"]
        if habit == "absent":
            return ["./absent"]
        if habit not in HABITS:
            return ["./player", str(12 + number % 7), habit, "never"]
        cue = "often" if HABITS[habit].kind in self.forgive else self._late_deal(name)
        return ["./player", "17", habit, cue]

    def _late_deal(self, name: str) -> str:
        """Its first deal against an honest entrant, some four fifths of the way through."""
        verdicts = RoundRobin(self._names(), self.seed).verdicts()
        meetings = [v for v in verdicts if set(v.players) & HABITS.keys() == {name}]
        late = meetings[len(meetings) * 4 // 5]
        pairing = pair(self.seed, RoundRobin.kind, late.id, late.stage, late.players)
        table = table_for(pairing, GAME)
        steps = table.play()
        event, _ = next(steps)
        while event is BET:
            event, _ = steps.send(2)
        return move_prompt(table, table.places[pairing.players.index(name)]).decode().strip()
