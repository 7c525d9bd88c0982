"""`--update` takes new versions, and never loses the instructor's edits or undoes one silently."""

import os
import signal

import pytest
import yaml

from blackjack.classroom.intake import take_in
from blackjack.errors import InputError
from tests.classroom.intake.support import DEALER, JAVA, MAIN, PLAYER, made, snapshot

OLD, NEW, FIXED = "input(1)", "input(2)", "input(3)"
CLASS = {"ada/p.py": OLD, "bob/p.py": OLD}
POPEN = "Popen(stdin=PIPE)"


def update(course, files):
    """Update, and check that doing it again touches nothing."""
    players = course.take(files, update=True)
    said, before = course.said, stamps(course.home)
    course.take(files, update=True)
    assert stamps(course.home) == before and course.said.endswith("Nothing to add.\n")
    course.said = said
    return players


def stamps(folder):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def edit(course, old, new):
    file = course.home / "players.toml"
    assert old.encode() in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode(), 1))
    return file


def test_a_new_version_takes_the_place_of_the_old_which_is_kept(course):
    first = update(course, CLASS | {"ada/gone.txt": "", "cy/p.py": OLD})
    bob = stamps(course.home / "entrants/bob")
    players = update(course, CLASS | {"di/p.py": OLD})
    assert course.files(players["ada"]) == {"p.py": OLD.encode()}
    assert "kept as they were:\n  cy\n" in course.said and "unchanged: 1." in course.said
    assert update(course, CLASS | {"ada/p.py": NEW}) == first | {"di": players["di"]}
    kept = course.home / "entrants/.earlier/ada"
    assert (kept / "1/gone.txt").exists() and (kept / "2/p.py").read_text() == OLD
    assert stamps(course.home / "entrants/bob") == bob


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_changed_lines_of_the_file_change(course, newline):
    course.take(CLASS)
    edit(
        course, 'name = "ada"', "# mine\nname  = '''\n[[player]]'''  # why\nshuffle_signal = false"
    )
    file = edit(course, '"p.py"]\n', '"p.py"]\n\n# Rubric\n[grading]\nbands = [\n [1],\n]\n')
    before = (file.read_text() + "# end").replace("\n", newline).encode()
    file.write_bytes(before)
    file.chmod(0o600)
    update(course, {"ada/q.py": NEW, "bob/p.py": OLD})
    assert file.read_bytes() == before.replace(b"p.py", b"q.py", 1)
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "text"), [("p.py", FIXED), ("chart.csv", ""), ("p.py", None)])
def test_an_edited_copy_stays_until_the_student_changes_too(course, name, text):
    course.take(CLASS)
    file = course.home / "entrants/ada" / name
    file.unlink() if text is None else file.write_text(text)
    before = snapshot(course.home)
    for options in ({"add": True}, {"update": True}):
        course.take(CLASS, **options)
        assert "ada" not in course.said and snapshot(course.home) == before
    (guess,) = update(course, CLASS | {"ada/p.py": NEW})["ada"]["guessed"]
    assert f'your edit of "{name}", which is kept in entrants/.earlier/ada/1' in guess
    kept = course.home / "entrants/.earlier/ada/1" / name
    assert guess in course.said and (kept.read_text() if kept.exists() else None) == text
    assert update(course, CLASS)["ada"]["guessed"] == [guess]  # until the instructor has looked


def test_neither_what_a_build_makes_nor_a_fix_that_the_student_adopts_is_an_edit(course):
    files = CLASS | {"ada/Makefile": "bjplayer:\n\tcp p.py $@\n\techo > table.h"}
    course.take(files)
    for name, data in {"bjplayer": b"#!", "table.h": b"", "a.o": b"", "x": b"\x7fELF"}.items():
        (course.home / "entrants/ada" / name).write_bytes(data)
    (course.home / "entrants/ada/p.py").write_text(NEW)
    assert "guessed" not in update(course, files | {"ada/p.py": NEW})["ada"]


COMMAND = 'command = ["python3", "p.py"]'
TWO = {"a.py": OLD, "b.py": OLD}


@pytest.mark.parametrize(
    ("old", "change", "new", "expected", "guess"),
    [
        ({}, (COMMAND, 'command = "pypy p.py"'), {}, {"command": "pypy p.py"}, "kept your `comm"),
        ({}, (COMMAND, 'command = "pypy p.py"'), {"p.c": MAIN}, {"command": "./bjplayer"}, "repl"),
        (
            {"p.py": OLD, "cfg": ""},
            (COMMAND, 'command = "python3 p.py cfg"'),
            {},
            {"command": ["python3", "p.py"]},
            "replaced your `command`",
        ),
        ({}, (COMMAND, f'{COMMAND}\n[player.env]\nA = "1"'), {}, {"env": {"A": "1"}}, "kept"),
        ({}, (COMMAND, f'{COMMAND}\n[player.env]\nA = "1"'), {"s/p.py": NEW}, {"env": None}, "rep"),
        (
            TWO,
            ("unplaced =", 'command = "python3 b.py"\n#'),
            TWO | {"a.py": NEW},
            {"command": "python3 b.py", "unplaced": None},
            "kept your `command` and `unplaced`",
        ),
        (TWO, ("unplaced =", 'command = "python3 b.py"\n#'), {}, {"unplaced": None}, "replaced"),
        ({}, ('"entrants/ada"', '"."'), {}, {"dir": "entrants/ada"}, "replaced your `dir`"),
        ({}, ('id = "ada"', 'id = ["a1", "a2"]'), {}, {"id": ["a1", "a2"]}, ""),
        (
            {"p.py": OLD, "old/p.py": OLD},
            ("guessed =", "#"),
            {"p.py": NEW, "old/p.py": OLD},
            {},
            "",
        ),
        (
            {"p.py": OLD, "dealer.py": POPEN},
            (COMMAND, f"{COMMAND}\nlate = false"),
            {"s/p.py": NEW, "dealer.py": POPEN},
            {"dir": "entrants/ada/s", "dealer_dir": "entrants/ada", "late": False},
            "",
        ),
        ({}, ("id", "id"), {"hw.zip": "cut short"}, {"command": None}, "no player in the new"),
    ],
)
def test_edited_keys_are_kept_where_they_still_fit(course, old, change, new, expected, guess):
    def with_ada(files):
        return {f"ada/{name}": text for name, text in files.items()} | {"bob/p.py": OLD}

    course.take(with_ada(old or {"p.py": OLD}))
    file = edit(course, 'name = "ada"\nid', 'name = "Ada L"\nid')
    edit(course, *(f"\n{each}" if each == "id" else each for each in change))
    players = update(course, with_ada(new or {"p.py": NEW}))
    assert list(players) == ["Ada L", "bob"] and "took the new version" in course.said
    assert {key: players["Ada L"].get(key) for key in expected} == expected
    guessed = " ".join(players["Ada L"].get("guessed", ()))
    assert guess in guessed and bool(guess) == bool(guessed) and guessed in course.said
    assert change[1].rpartition("\n")[2] in file.read_text()


def test_late_follows_the_export_unless_the_instructor_has_set_it(course):
    def export(late, text):
        return {f"ada{late}_101_1_p.py": text, "bob_102_2_p.py": OLD}

    course.take(export("", OLD))
    copy = stamps(course.home / "entrants/ada")
    assert update(course, export("_LATE", OLD))["ada"]["late"] and "is now late" in course.said
    assert stamps(course.home / "entrants/ada") == copy
    edit(course, "late = true\n", "")
    assert update(course, export("_LATE", OLD))["ada"].keys().isdisjoint({"late", "guessed"})
    ada = update(course, export("_LATE", NEW))["ada"]
    assert "late" not in ada and "kept your `late`" in ada["guessed"][0]


def gradescope(*groups):
    people = [[{":name": each, ":sid": each} for each in group] for group in groups]
    metadata = {f"submission_{n}": {":submitters": each} for n, each in enumerate(people)}
    files = {f"submission_{n}/p.py": f"input('{group}')" for n, group in enumerate(groups)}
    return files | {"submission_metadata.yml": yaml.safe_dump(metadata)}


@pytest.mark.parametrize("groups", [("abd", "c"), ("a", "b", "c"), ("abc", "d"), ("ac", "b")])
def test_when_groups_change_each_student_is_graded_once_on_their_own_work(course, groups):
    course.take(gradescope("ab", "c"))
    players = update(course, gradescope(*groups)).values()
    graded = sorted((each, course.files(p)["p.py"].decode()) for p in players for each in p["id"])
    assert graded == sorted((each, f"input('{group}')") for group in groups for each in group)


def test_a_partner_whom_the_instructor_added_is_not_entered_twice(course):
    course.take(CLASS)
    edit(course, 'id = "ada"', 'id = ["ada", "cy"]')
    assert list(update(course, CLASS | {"cy/p.py": NEW})) == ["ada", "bob"]
    assert 'cy: its id is under "ada"' in course.said
    ada = update(course, {"cy/p.py": NEW, "bob/p.py": OLD})["ada"]
    assert ada["id"] == ["ada", "cy"] and course.files(ada) == {"p.py": NEW.encode()}


def test_a_class_without_a_record_is_updated_with_care(course):
    files = CLASS | {"ada/dealer.py": POPEN}
    files |= {f"cy/{name}": text for name, text in made(f"all:\n\t{DEALER}\n\t{PLAYER}").items()}
    first = course.take(files)
    for name in (".intake.json", "cy/intake-dealer.mk"):
        (course.home / "entrants" / name).unlink()
    file = course.home / "players.toml"
    file.write_text("".join(s for s in file.read_text().splitlines(True) if s[:6] != "dealer"))
    (course.home / "entrants/bob/p.py").write_text(FIXED)
    ada = stamps(course.home / "entrants/ada")
    players = update(course, files)
    assert "no record of who changed it" in players["bob"].pop("guessed")[0]
    assert players == first and "no record of what was taken for 3 students" in course.said
    assert (course.home / "entrants/.earlier/bob/1/p.py").read_text() == FIXED
    assert stamps(course.home / "entrants/ada") == ada
    assert "intake-dealer.mk" in course.files(players["cy"])


def test_keys_that_an_older_intake_wrote_are_not_taken_for_edits(course):
    files = CLASS | {"cy/Bot.java": JAVA}
    first = course.take(files)
    (course.home / "entrants/.intake.json").unlink()
    edit(course, COMMAND, 'unplaced = "the submission has several programs"')
    edit(course, "".join(f'"{word}", ' for word in first["cy"]["build"][1:4]), "")
    update(course, files)
    assert update(course, files | {"ada/README": "", "cy/README": ""}) == first


@pytest.mark.parametrize("step", range(5))
def test_a_failure_at_any_step_changes_nothing(course, monkeypatch, step):
    course.take(CLASS)
    (course.home / "entrants/ada/p.py").write_text(FIXED)
    before, rename, steps = snapshot(course.home), os.rename, iter(range(99))

    def failing(source, target):
        if next(steps) == step:
            raise KeyboardInterrupt
        rename(source, target)

    monkeypatch.setattr(os, "rename", failing)
    with pytest.raises(KeyboardInterrupt):
        course.take({"ada/p.py": NEW, "cy/p.py": NEW}, update=True)
    assert snapshot(course.home) == before


def test_ctrl_c_waits_until_everything_is_in_place(course, monkeypatch):
    course.take(CLASS)
    rename = os.rename
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "rename", lambda *at: (rename(*at), signal.raise_signal(signal.SIGINT)))
        course.take(CLASS | {"ada/q.txt": ""}, update=True)
    course.take(CLASS | {"ada/q.txt": ""}, update=True)
    assert "unchanged: 2." in course.said


def test_an_edit_that_is_saved_during_the_update_is_not_overwritten(course, monkeypatch):
    course.take(CLASS)
    monkeypatch.setattr(take_in, "_check_count", lambda *_: edit(course, "[limits]", "[limits] #"))
    with pytest.raises(InputError, match="was changed while intake ran"):
        course.take({"ada/q.py": NEW, "bob/p.py": OLD}, update=True)


@pytest.mark.parametrize("text", ["{", '{"..": {"files": {}, "keys": {}, "notes": []}}'])
def test_a_damaged_record_is_refused(course, text):
    course.take(CLASS)
    (course.home / "entrants/.intake.json").write_text(text)
    with pytest.raises(InputError, match="it is damaged"):
        course.take(CLASS, update=True)


def test_an_older_export_is_not_taken_for_newer_work_without_a_warning(course):
    update(course, CLASS)
    assert "guessed" not in update(course, CLASS | {"ada/p.py": NEW})["ada"]
    players = update(course, CLASS)
    (guess,) = players["ada"]["guessed"]
    assert "went back to the version in entrants/.earlier/ada/1" in guess and guess in course.said
    assert "guessed" not in players["bob"]
