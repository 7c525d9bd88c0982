import json

from tests.support import run
from tests.test_players import ACTIVATED

BRISK = "[timeouts]\nstart = 3\nmove = 0.5\n"


def write_players(folder, players, settings=BRISK):
    """`players` maps each name to its command, or to its command and further lines."""
    entries = []
    for name, player in players.items():
        command, *lines = player if isinstance(player, tuple) else [player]
        entries += ["[[player]]", f"name = {json.dumps(name)}"]
        entries += [f"command = {json.dumps(command, default=str)}", *lines]
    path = folder / "players.toml"
    path.write_text("\n".join([settings, *entries]))
    return path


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
