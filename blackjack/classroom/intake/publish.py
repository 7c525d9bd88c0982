"""Moves finished files and folders into place, all of them or none."""

import os
import shutil
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from blackjack.errors import InputError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def move_all(moves: Sequence[tuple[Path, Path]], spare: Path) -> None:
    """Make each move in turn, or undo them all. A file that is replaced is backed up in `spare`."""
    with ExitStack() as always, ExitStack() as undo:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        always.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        for number, (source, target) in enumerate(moves):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                if target.is_file():
                    backup = shutil.copy2(target, spare / f".backup-{number}")
                    shutil.copymode(target, source)  # it may hold a secret seed
                    undo.callback(shutil.move, backup, target := target.resolve())
                    shutil.move(source, target)
                else:
                    os.rename(source, target)
                    undo.callback(os.rename, target, source)
            except OSError as error:
                raise InputError(
                    f"cannot write {target}: {error.strerror}. Nothing was changed"
                ) from None
        undo.pop_all()
