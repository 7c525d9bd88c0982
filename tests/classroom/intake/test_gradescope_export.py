"""Gradescope's metadata gives each submission its students."""

import base64

from tests.classroom.intake.support import (
    zipped,
)

METADATA = f"""---
submission_11:
  :submitters: &1
  - :name: Student One
    :sid: 0012
    :email: one@example.edu
  :created_at: 2026-03-01 10:00:00.123456000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    output: !binary |-
      /w==
  :history:
  - :submitters: *1
    :created_at: !ruby/object:ActiveSupport::TimeWithZone
      utc: 2026-02-01 10:00:00.000000000 Z
submission_12:
  :submitters:
  - :name: !binary |-
      {base64.b64encode("Élève Two".encode()).decode()}
    :sid: '007'
  - :name: Student Three
    :sid:
    :email: three@example.edu
submission_13:
  :submitters:
  - :name: Student One
    :sid: '1e3'
"""


def test_gradescope(course):
    files = {f"submission_{number}/a.py": "" for number in (11, 12, 14)}
    files["submission_metadata.yml"] = METADATA
    players = course.take(zipped({f"assignment_1_export/{k}": v for k, v in files.items()}))
    assert {name: (player["id"], "unplaced" in player) for name, player in players.items()} == {
        "Student One": ("0012", False),
        "Student One (1e3)": ("1e3", True),
        "Élève Two & Student Three": (["007", "three@example.edu"], False),
        "submission_14": ("submission_14", False),
    }
    assert len(course.settings().entrants) == 4


def test_gradescope_accounts_that_share_a_sid_are_not_taken_for_one_student(course):
    people = {1: ("A", "N/A"), 2: ("B", "N/A"), 3: ("C", "5"), 4: ("C", "5")}
    files = {f"submission_{number}/a.py": "" for number in people}
    files["submission_metadata.yml"] = "".join(
        f"submission_{number}:\n  :submitters:\n"
        f"  - {{':name': {name}, ':sid': {sid}, ':email': {name}@example.edu}}\n"
        for number, (name, sid) in people.items()
    )
    ids = {name: player["id"] for name, player in course.take(zipped(files)).items()}
    assert (ids["A"], ids["B"], ids["C"]) == ("A@example.edu", "B@example.edu", "5")
