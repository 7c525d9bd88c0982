import json

from tests.field import write_field
from tests.support import ACTIVATED, run

BRISK = "[timeouts]\nstart = 3\nmove = 0.5\n"


def write_players(folder, players, settings=BRISK):
    return write_field(folder, players, settings)


def check_all(folder, players, settings=BRISK):
    """Each player's report, by name."""
    path = write_players(folder, players, settings)
    done = run("bj-tourney", "check", path, "--json", env=ACTIVATED, timeout=170)
    document = json.loads(done.stdout)
    assert done.returncode == (0 if document["passed"] else 1)
    return {report["name"]: report for report in document["programs"]}


def failures(report):
    return [(c["id"], c["diagnosis"]) for c in report["checks"] if c["state"] == "failed"]


def not_reached(report):
    return {c["id"]: c["blocked_by"] for c in report["checks"] if c["state"] == "not_reached"}


def told(report):
    """All that its failures say."""
    failed = (check for check in report["checks"] if check["state"] == "failed")
    return "\n".join(f"{c['message']}. {c['cause']}\n{c['stderr']}" for c in failed)
