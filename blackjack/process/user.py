"""Running builds and programs as the unprivileged `user` of `[limits]`. Only root can do that."""

import os
import pwd
import stat
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from blackjack.errors import HostError
from blackjack.process.program import Limits, Program
from blackjack.text import quoted

_FIRST_UNREADABLE = 'for path; do test -r "$path" || { printf %s "$path"; exit; }; done'


def account_for(limits: Limits) -> pwd.struct_passwd | None:
    """Return the account that programs run as, or None if they run as we do."""
    return _account(limits.user) if limits.user and os.geteuid() == 0 else None


@cache
def _account(name: str) -> pwd.struct_passwd:
    try:
        return pwd.getpwnam(name)
    except KeyError:
        raise HostError(f"this host has no user {quoted(name)}, which [limits] names") from None


def spawn_options(limits: Limits) -> dict[str, Any]:
    """Return the arguments that make `subprocess` change the user before it starts a program.

    A wrapper such as `runuser` would stay between us and the player, and take its SIGUSR1.
    """
    account = account_for(limits)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []} if account else {}


def share(path: str | os.PathLike[str], limits: Limits, mode: int) -> None:
    """Give a file of ours this mode. Its bits for the group say what programs may do."""
    if account := account_for(limits):
        os.chown(path, -1, account.pw_gid)
    os.chmod(path, mode if account else mode & stat.S_IRWXU)


def first_unreadable(paths: Iterable[str], limits: Limits) -> str:
    """Return the first of these paths that programs cannot read, or an empty string."""
    argv = ["/bin/sh", "-c", _FIRST_UNREADABLE, "sh", *paths]
    return os.fsdecode(subprocess.run(argv, capture_output=True, **spawn_options(limits)).stdout)


@contextmanager
def folders_lent(program: Program) -> Iterator[None]:
    """Let a build own its folders while it runs. Afterwards, programs may only read them."""
    account = account_for(program.limits)
    if not (account and program.access.building):
        yield
        return
    owners = {path: os.stat(path).st_uid for path in program.access.own if os.path.isdir(path)}
    # A folder is opened to the user last and closed first, so no other build can slip in a link.
    for folder in owners:
        for path, status in reversed(list(_tree(folder))):
            with suppress(OSError):  # on a read-only disk, the control will name the cause
                if stat.S_ISDIR(status.st_mode) or status.st_nlink == 1:
                    os.lchown(path, account.pw_uid, account.pw_gid)
    try:
        yield
    finally:
        for folder, owner in owners.items():
            for path, status in _tree(folder):
                if status.st_uid == account.pw_uid:
                    _take_back(path, status.st_mode, owner)


def _take_back(path: str, mode: int, owner: int) -> None:
    os.lchown(path, owner, -1)
    if not stat.S_ISLNK(mode):
        is_runnable = stat.S_ISDIR(mode) or mode & stat.S_IXUSR
        os.chmod(path, mode & 0o755 | (0o050 if is_runnable else 0o040))


def _tree(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """Yield a folder and all below it. A folder is listed only after it has been yielded."""
    paths = [top]
    for path in paths:
        with suppress(OSError):
            yield path, (status := os.lstat(path))
            if stat.S_ISDIR(status.st_mode):
                paths += [entry.path for entry in os.scandir(path)]
