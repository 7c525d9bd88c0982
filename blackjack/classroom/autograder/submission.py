"""Grades the submission in Gradescope's folder, with the steps of `intake` and `grade`."""

import json
import tempfile
from pathlib import Path
from typing import Any

from blackjack.classroom.autograder.archive import SETTINGS_FILE
from blackjack.classroom.grading.course import course_from
from blackjack.classroom.grading.gradebook import Grading
from blackjack.classroom.grading.gradescope import Autograder
from blackjack.classroom.grading.pipeline import grade_class
from blackjack.classroom.intake.take_in import take_in_one
from blackjack.config import fields
from blackjack.config.game_keys import expects_strategies
from blackjack.errors import HostError
from blackjack.execution.options import Execution
from blackjack.game.rules import EDGE_KEYS
from blackjack.process.sandbox import confine
from blackjack.runs.play import Frontend
from blackjack.runs.storage.folder import make_private

RESULTS = Path("results", "results.json")

_USER = "nobody"


def grade_submission(root: Path, results: Autograder, frontend: Frontend) -> Grading:
    """Grade `root`/submission by the settings in `root`/source."""
    file = root / "source" / SETTINGS_FILE
    make_private(root, file.parent, (root / RESULTS).parent)
    document = json.loads(file.read_bytes())
    with tempfile.TemporaryDirectory(prefix="bj-autograder-") as scratch:
        home = Path(scratch)
        home.chmod(0o711)
        document["player"] = [_under_these_rules(take_in_one(root / "submission", home), document)]
        limits = document.setdefault("limits", {})
        wants_to_confine = fields.flag(limits.get("confine", True))
        limits |= {"user": _USER, "confine": wants_to_confine and _can_confine(frontend)}
        settings, course = course_from(document, file, home)
        # Gradescope shows all of its host's cores, but grants only half of one.
        execution = Execution(tables=1)
        return grade_class(settings, course, home / "run", None, execution, frontend, results)


def _under_these_rules(player: dict[str, Any], document: dict[str, Any]) -> dict[str, Any]:
    """Let a strategy choose the lab's rules, as in `intake`, unless the rubric names others."""
    if "strategy" in player:
        game = document.setdefault("game", {})
        if not game.keys() & {"rules", "protocol", *EDGE_KEYS}:
            game["rules"] = "lab"
        if not expects_strategies(game):
            del player["strategy"]
            player["unplaced"] = "the submission is a lab strategy, and not a whole program"
    return player


def _can_confine(frontend: Frontend) -> bool:
    try:
        confine.require(for_builds=True)
    except HostError as reason:
        frontend.say(f"Programs run as the user {_USER}, but not confined: {reason}")
        return False
    return True
