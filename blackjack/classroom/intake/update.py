"""Decides what a new version of a submission does to its copy and table, which may be edited."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from blackjack.classroom.intake.candidates import MADE_FOR_THE_DEALER, QUICK_JAVAC
from blackjack.classroom.intake.entry import COPIES, Entry
from blackjack.classroom.intake.existing import Table, ids_in
from blackjack.classroom.intake.player_tables import Change, toml
from blackjack.classroom.intake.record import Taken, edited_files, hash_copy
from blackjack.classroom.intake.submission import SUPERSEDED
from blackjack.text import first_few, listed, quoted

EARLIER = f"{COPIES}/.earlier"

# The keys of one program only make sense together. The first names its folder.
_PLAYER_KEYS = ("dir", "command", "strategy", "unplaced", "build", "env")
_DEALER_KEYS = ("dealer_dir", "dealer", "dealer_build", "dealer_env")
_GUESS_KEYS = ("guessed", "dealer_guessed")

_Keys = Mapping[str, Any]


@dataclass
class Update:
    """What happens to one student who is already in players.toml."""

    table: Table
    entry: Entry
    taken: Taken
    keys: dict[str, Any]
    """The table as it will be."""
    kept_in: str = ""
    """Where the old copy goes, or "" if it stays."""
    news: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What happened to the instructor's edits. These also go under `guessed`."""
    replaced: list[str] = field(default_factory=list)

    @property
    def change(self) -> Change:
        old_notes = self.table.taken.notes if self.table.taken else self.taken.notes
        return Change(self.table.keys, self.keys, self.replaced, old_notes, self.taken.notes)


def has_changed(entry: Entry, table: Table, home: Path) -> bool:
    """Return whether the student's files differ from those that were taken."""
    if table.taken:
        # A dealer from an earlier attempt is not among the hashed files.
        folders = [keys.get("dealer_dir") for keys in (table.taken.keys, entry.keys(table.place))]
        has_other_dealer = folders[0] != folders[1] and SUPERSEDED in str(folders)
        return has_other_dealer or hash_copy(entry.folder) != table.taken.files
    if table.place:
        new, old = entry.folder, home / COPIES / table.place
    else:
        new, old = entry.player.folder if entry.player else entry.folder, home / table.dir
    files = hash_copy(new)
    if not table.place:  # the instructor's own folder may hold anything else
        return not files.keys().isdisjoint(edited_files(old, files))
    return any(MADE_FOR_THE_DEALER.isdisjoint(Path(n).parts) for n in edited_files(old, files))


def plan_update(entry: Entry, table: Table, home: Path) -> Update:
    """Compare what was taken, what is there now, and the student's `entry`. Change nothing."""
    new, files = entry.keys(table.place), hash_copy(entry.folder)
    update = Update(table, entry, Taken(files, new, entry.submission.notes), dict(table.keys))
    is_new = has_changed(entry, table, home)
    if table.taken:
        taken = table.taken.keys
    elif is_new:  # nothing tells which keys intake wrote, so any of them may be an edit
        taken = {"id": new["id"]}
    else:
        taken = {key: value for key, value in new.items() if not key.startswith("dealer")}
    _merge_facts(update, taken, is_new)
    if is_new:
        _keep_old_copy(update, home)
        _warn_of_edited_files(update, home)
        _warn_of_going_back(update, home)
        _merge_programs(update, taken, home)
        _merge_guesses(update, taken)
    elif table.taken:
        facts = {key: new.get(key) for key in ("id", "late")}
        keys = {key: value for key, value in (taken | facts).items() if value is not None}
        update.taken = Taken(files, keys, table.taken.notes)
    else:
        if not any(key.startswith("dealer") for key in table.keys):
            _add_dealer(update, home)
        update.taken.keys = _as_first_written(new, table.keys)
    if update.warnings:
        update.keys["guessed"] = list(dict.fromkeys([*update.warnings, *_guesses(update.keys)]))
    return update


def _merge_facts(update: Update, taken: _Keys, is_new: bool) -> None:
    """Follow the export's `id` and `late`, unless the instructor has set another value."""
    now, new = update.table.keys, update.taken.keys
    if ids_in(now) == ids_in(taken) and set(ids_in(new)) != set(ids_in(now)):
        update.keys["id"] = new["id"]
        update.warnings.append(
            f"its ids were {toml(ids_in(now))}, and are now {toml(ids_in(new))}. Check its name"
        )
    was_late, is_late = taken.get("late", False), new.get("late", False)
    if now.get("late", False) != was_late:
        if now.get("late", False) != is_late and (is_new or was_late != is_late):
            state = "late" if is_late else "on time"
            update.warnings.append(f"kept your `late`, though the export says that it is {state}")
    elif is_late != was_late:
        _set(update.keys, "late", is_late)
        update.news.append("is now late" if is_late else "is no longer late")


def _keep_old_copy(update: Update, home: Path) -> None:
    places = (f"{EARLIER}/{update.table.place}/{number}" for number in count(1))
    update.kept_in = next(place for place in places if not os.path.lexists(home / place))
    update.news.insert(0, f"took the new version, and kept the old one in {update.kept_in}")


def _warn_of_edited_files(update: Update, home: Path) -> None:
    table, files = update.table, update.taken.files
    old = home / COPIES / table.place
    if not old.is_dir():
        update.news[0] = "took the new version. The old copy was not there"
    elif not table.taken:
        update.warnings.append(
            f"the export differs from the copy in {first_few(edited_files(old, files))}, and "
            "there is no record of who changed it. Took the export's version. If you had edited "
            f"the copy, your edit is now in {update.kept_in}"
        )
    elif edited := edited_files(old, table.taken.files, files):
        update.warnings.append(
            f"the new version replaced your edit of {first_few(edited)}, which is kept in "
            f"{update.kept_in}"
        )


def _warn_of_going_back(update: Update, home: Path) -> None:
    """Warn if the new version is one that was replaced before, as an older export has it."""
    for kept in sorted((home / EARLIER / update.table.place).glob("*")):
        if not edited_files(kept, update.taken.files):
            update.warnings.append(
                f"went back to the version in {kept.relative_to(home)}. If this export is an old "
                "one, give intake --update the newest"
            )
            return


def _merge_programs(update: Update, taken: _Keys, home: Path) -> None:
    """Take each program's new keys, and keep the instructor's if they still fit the new files."""
    taken, now, new = map(_with_dealer_dir, (taken, update.table.keys, update.taken.keys))
    kept = []
    for group in (_PLAYER_KEYS, _DEALER_KEYS):
        edited = [key for key in group if now.get(key) not in (taken.get(key), new.get(key))]
        starts = group[1:3] if group is _PLAYER_KEYS else group[1:2]
        # Where intake finds no program, the instructor's is the only one that is known.
        is_only_known = new.keys().isdisjoint(starts) and any(key in edited for key in starts)
        own = group if is_only_known else edited
        is_found_alike = all(taken.get(key) == new.get(key) for key in (group[0], *edited)) and all(
            (key in taken) == (key in new) for key in starts
        )
        merged = {key: (now if key in own else new).get(key) for key in group}
        if edited and (is_only_known or is_found_alike) and _fits(update, merged, home):
            kept += edited
        else:
            merged = {key: new.get(key) for key in group}
            update.replaced += edited
        for key, value in merged.items():
            _set(update.keys, key, value)
    if "dealer_dir" not in update.table.keys:  # then it differs only because `dir` was edited
        for keys in (kept, update.replaced):
            keys[:] = [key for key in keys if key != "dealer_dir"]
    if "dealer_dir" not in kept and update.keys.get("dealer_dir") == update.keys.get("dir"):
        update.keys.pop("dealer_dir", None)
    if kept:
        update.warnings.append(f"kept your {_named(kept)}. Check that against the new version")
    if update.replaced:
        update.warnings.append(
            f"the new version replaced {'your' if update.table.taken else 'the old'} "
            f"{_named(update.replaced)}. Each old line is kept as a comment in its [[player]]"
        )


def _fits(update: Update, keys: _Keys, home: Path) -> bool:
    """Return whether a program's folder, and each file that its keys name, is in the new copy."""
    folder, *values = keys.values()
    if folder is None:
        return not any(values)
    old, top = Path(os.path.normpath(home / str(folder))), home / COPIES / update.table.place
    if not old.is_relative_to(top := Path(os.path.normpath(top))):
        return False  # the new version would never be graded
    new = update.entry.folder / old.relative_to(top)
    lines = [w for v in values for w in (v if isinstance(v, list) else [v]) if isinstance(w, str)]
    words = {*lines, *(word for line in lines for word in re.findall(r"[^\s'\"]+", line))}
    # What is neither the student's nor the instructor's is a build's, and will be made again.
    taken = update.table.taken.files if update.table.taken else {}
    sources = {top / name for name in (*taken, *edited_files(top, taken))}
    names = [*words, *(word.replace(".", "/") + end for word in words for end in (".java", ".py"))]
    needed = [name for name in names if Path(os.path.normpath(old / name)) in sources]
    return new.is_dir() and all(os.path.exists(new / name) for name in needed)


def _merge_guesses(update: Update, taken: _Keys) -> None:
    """Replace the old version's guesses. One that the instructor has deleted stays deleted."""
    now, new = update.table.keys, update.taken.keys
    for key, program in zip(_GUESS_KEYS, ("player", "dealer"), strict=True):
        old, present = _guesses(taken, key), _guesses(now, key)
        guesses = [each for each in present if each not in old]
        guesses += [each for each in _guesses(new, key) if each in present or each not in old]
        starts = {"dealer"} if program == "dealer" else {"command", "strategy"}
        if starts & now.keys() and not starts & update.keys.keys():
            lost = f"found no {program} in the new version, but the one in {update.kept_in} has one"
            update.news.append(lost)
            new[key] = [*_guesses(new, key), lost]  # so that the next version removes it
            guesses.append(lost)
        _set(update.keys, key, list(dict.fromkeys(guesses)))


def _add_dealer(update: Update, home: Path) -> None:
    """Give a table that release 0.1 wrote the keys of its dealer."""
    new, old = _with_dealer_dir(update.taken.keys), home / COPIES / update.table.place
    for key in (*_DEALER_KEYS, "dealer_guessed"):
        _set(update.keys, key, new.get(key))
    if "dealer" in new:
        if new["dealer_dir"] == update.table.dir:
            del update.keys["dealer_dir"]
        if missing := edited_files(old, update.taken.files):
            _keep_old_copy(update, home)
            update.news[0] = f"copied it again, with {quoted(missing[0])} for its dealer"
        update.news.append("added its dealer")


def _as_first_written(new: _Keys, now: _Keys) -> dict[str, Any]:
    """Return `new`, with those keys of `now` that are release 0.1's own, and so are no edits."""
    keys = dict(new)
    if str(now.get("unplaced")).startswith("the submission "):
        for key in _PLAYER_KEYS:
            _set(keys, key, now.get(key))
    elif now.get("build") == [word for word in new.get("build", ()) if word not in QUICK_JAVAC]:
        _set(keys, "build", now["build"])
    return keys


def _with_dealer_dir(keys: _Keys) -> dict[str, Any]:
    """Spell out the dealer's folder, so that it does not move when the player's does."""
    return {"dealer_dir": keys.get("dir"), **keys} if "dealer" in keys else dict(keys)


def _guesses(keys: _Keys, key: str = "guessed") -> list[str]:
    given = keys.get(key) or []
    return list(map(str, given if isinstance(given, list) else [given]))


def _set(keys: dict[str, Any], key: str, value: object) -> None:
    if value:
        keys[key] = value
    else:
        keys.pop(key, None)


def _named(keys: list[str]) -> str:
    return listed([f"`{key}`" for key in keys], "and")
