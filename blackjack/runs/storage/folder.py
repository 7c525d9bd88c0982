"""A run's folder: making it, locking it, and writing files into it."""

import fcntl
import itertools
import os
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from blackjack.errors import HostError, InputError, error_class_for
from blackjack.process import orphans
from blackjack.process.orphans import clean_up_after
from blackjack.runs.storage import store

RESULTS_FILE = "results.json"
ANSWER_TIMES_FILE = "answer_times.json"

COURSE_FILE = "course.json"  # only a grading has one
CHECKS_FILE, GRADEBOOK_FILE, FAULTS_FILE = "checks.json", "gradebook.csv", "faults.csv"
DEALER_CHECKS_FILE, UPLOAD_FILE, CHANGES_FILE = "dealer_checks.json", "upload.csv", "changes.csv"
CLASS_FILE, FEEDBACK_FOLDER = "class.html", "feedback"
_GRADINGS_FILES = (
    COURSE_FILE, CHECKS_FILE, GRADEBOOK_FILE, FAULTS_FILE, DEALER_CHECKS_FILE, UPLOAD_FILE,
    CHANGES_FILE, CLASS_FILE, FEEDBACK_FOLDER,
)  # fmt: skip
_LOCK_FILE = "run.lock"


def make_folder(out: Path | None, kind: str) -> Path:
    """Make the folder `out` or, without it, a new folder under `runs/`."""
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
            return out
        stem = Path("runs", time.strftime(f"%Y%m%d-%H%M%S-{kind}"))
        stem.parent.mkdir(exist_ok=True)
        for attempt in itertools.count(1):
            folder = stem if attempt == 1 else Path(f"{stem}-{attempt}")
            with suppress(FileExistsError):
                folder.mkdir()
                break
    except OSError as error:
        raise error_class_for(error)(
            f"cannot make the folder {out or 'runs'}: {error.strerror}. Name another with --out"
        ) from None
    return folder


def make_private(*runs: Path | None) -> None:
    """Keep other users out of these runs' folders, which hold the seed."""
    for folder in filter(None, runs):
        try:
            folder.chmod(0o700)
        except OSError as error:
            raise HostError(f"cannot make {folder} private: {error.strerror}") from None


def holds_a_grading(folder: Path) -> bool:
    return os.path.exists(folder / COURSE_FILE)


def is_grading_data_file(path: Path) -> bool:
    if path.parent.name == FEEDBACK_FOLDER:
        return holds_a_grading(path.parent.parent)
    return path.name in _GRADINGS_FILES and holds_a_grading(path.parent)


def refuse_to_overwrite(folder: Path, is_a_grading: bool = False) -> None:
    if any(os.path.lexists(folder / name) for name in (store.FILE_NAME, RESULTS_FILE)):
        named = shlex.quote(str(folder))
        raise InputError(
            f"{folder} already holds a run. For a new run, name another folder with --out. To "
            f"copy the old run's matches into the new one, also add --reuse {named}. If the old "
            f"run was stopped, `bj-tourney resume {named}` finishes it"
        )
    for name in _GRADINGS_FILES if is_a_grading else ():
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} would be overwritten. Name another folder with --out"
            )


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file at once, so that a reader never sees half of it."""
    draft = path.with_name(f"{path.name}.new")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise HostError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def lock_run(folder: Path) -> Iterator[None]:
    """Let only this process play the run. The kernel releases the lock if the process dies."""
    try:
        lock = (folder / _LOCK_FILE).open("a+b", buffering=0)
    except OSError as error:
        raise error_class_for(error)(f"cannot write in {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another process is playing the run in {folder}. Wait for it, or stop it"
            ) from None
        except OSError as error:
            raise HostError(
                f"the file system of {folder} has no locks ({error.strerror}), and a run "
                "needs them. Keep the run on a local disk: name a folder there with --out, or copy "
                "a stopped run there. Lustre has locks if it is mounted with the option flock"
            ) from None
        with _marked(lock):
            yield


@contextmanager
def _marked(lock: BinaryIO) -> Iterator[None]:
    """Keep our mark in the lock file, and first clean up after a holder that was killed.

    A holder removes its mark when it ends, so a mark that is still there shows a kill. The mark is
    tied to the file's inode, because a copied folder may come from a run that is still in play.
    """
    status = os.fstat(lock.fileno())
    this_file = f"{status.st_dev}:{status.st_ino}"
    lock.seek(0)
    file, _, mark = lock.read(200).decode(errors="replace").partition(" ")
    if file == this_file and mark not in ("", orphans.our_mark()):
        clean_up_after(mark)
    with suppress(OSError):  # a full disk is for the database to report
        lock.truncate(0)
        lock.write(f"{this_file} {orphans.our_mark()}".encode())
    try:
        yield
    finally:
        with suppress(OSError):
            lock.truncate(0)
