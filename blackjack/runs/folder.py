"""A run's folder: finding a new one, holding it, and writing a file into it whole."""

import fcntl
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from blackjack.errors import HostError, InputError
from blackjack.runs import store

RESULTS_FILE = "results.json"
COURSE_FILE = "course.json"  # only a grading has one
_LOCK_FILE = "run.lock"


def make_folder(out: Path | None, kind: str) -> Path:
    """`out`, or a folder under `runs/` that no other run can have."""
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
        raise InputError(
            f"cannot make the folder {out or 'runs'}: {error.strerror}. Name another with --out"
        ) from None
    return folder


def refuse_to_overwrite(folder: Path) -> None:
    if any(os.path.lexists(folder / name) for name in (store.FILE_NAME, RESULTS_FILE)):
        raise InputError(
            f"{folder} already holds a run. Finish it with `bj-tourney resume`, build on it with "
            "--reuse, or name another folder with --out"
        )


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """One process at a time plays a run. The kernel lets go when it dies, however it dies."""
    try:
        lock = (folder / _LOCK_FILE).open("a")
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"another process is playing the run in {folder}. Wait for it, or stop it"
            ) from None
        yield


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, never half of it."""
    draft = path.with_name(f"{path.name}.new")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise HostError(f"cannot write {path}: {error.strerror}") from None
