"""One process at a time plays a run, and it clears up after the last one if that was killed."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from blackjack.errors import HostError, InputError, kind_of
from blackjack.transport import marks
from blackjack.transport.remains import clear_up_after

_LOCK_FILE = "run.lock"


@contextmanager
def hold(folder: Path) -> Iterator[None]:
    """The kernel lets go when the holder dies, however it dies."""
    try:
        lock = (folder / _LOCK_FILE).open("a+b", buffering=0)
    except OSError as error:
        raise kind_of(error)(f"cannot write in {folder}: {error.strerror}") from None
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
        with _signed(lock):
            yield


@contextmanager
def _signed(lock: BinaryIO) -> Iterator[None]:
    """The holder's mark stands in the file until it lets go, so one that is found there was killed.

    The mark is tied to this very file, since a copy of the folder may be of a run that still plays.
    """
    status = os.fstat(lock.fileno())
    this_file = f"{status.st_dev}:{status.st_ino}"
    lock.seek(0)
    file, _, mark = lock.read(200).decode(errors="replace").partition(" ")
    if file == this_file and mark not in ("", marks.ours()):
        clear_up_after(mark)
    with suppress(OSError):  # a full disk is for the database to report
        lock.truncate(0)
        lock.write(f"{this_file} {marks.ours()}".encode())
    try:
        yield
    finally:
        with suppress(OSError):
            lock.truncate(0)
