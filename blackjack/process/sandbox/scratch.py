"""The folder in which a confined program may write."""

import itertools
import os
import tempfile
from contextlib import suppress

from blackjack.errors import HostError

_PREFIX = "bj-scratch-"


def make(mark: str) -> str:
    try:
        return os.path.realpath(tempfile.mkdtemp(prefix=f"{_PREFIX}{mark}."))
    except OSError as error:
        raise HostError(
            f"cannot make a scratch folder: {error}. Set TMPDIR to a folder with room"
        ) from None


def remove_those_of(maker: str) -> None:
    """Anybody can make such a name in /tmp, so a link or another user's folder is left alone."""
    with suppress(OSError):
        for entry in list(os.scandir(tempfile.gettempdir())):
            if entry.name.startswith(f"{_PREFIX}{maker}.") and _is_our_folder(entry):
                remove(entry.path)


def _is_our_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):
        return entry.is_dir(follow_symlinks=False) and entry.stat().st_uid == os.geteuid()
    return False


def remove_if_empty(folder: str) -> bool:
    try:
        os.rmdir(folder)
    except OSError:
        return False
    return True


def remove(folder: str) -> None:
    """Whatever its modes and its depth, where `shutil.rmtree` gives up.

    Each folder in it is moved to the top before it is emptied, so no path grows long.
    """
    new_names = (f"{folder}/{os.path.basename(folder)}-{number}" for number in itertools.count())
    folders = [folder]
    for current in folders:
        with suppress(OSError):
            for entry in list(os.scandir(current)):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry, 0o700)
                    folders.append(next(name for name in new_names if not os.path.lexists(name)))
                    os.rename(entry, folders[-1])
                else:
                    os.unlink(entry)
    for current in reversed(folders):
        remove_if_empty(current)
