from tests.mutants.bugs import listed_bugs, why_stale


def test_every_planted_bug_still_applies():
    """If this fails after a change to the source, bring the bug's line in bugs.toml up to date."""
    bugs = list(listed_bugs())
    assert bugs
    assert {f"{bug.file}: {bug.rule}": why for bug in bugs if (why := why_stale(bug))} == {}
