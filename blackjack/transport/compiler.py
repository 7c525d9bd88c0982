"""Finds a C compiler."""

import os
import shlex
import shutil
from collections.abc import Mapping
from contextlib import suppress

from blackjack.text import quoted
from blackjack.transport.program import CannotStart

_COMPILERS = ("cc", "gcc", "clang")


def c_compiler(needed_by: str, env: Mapping[str, str]) -> list[str]:
    """The one that CC names, which may have options too, or else the first that is installed.

    CC and PATH in `env` beat our own. Raises CannotStart.
    """
    named = env.get("CC", os.environ.get("CC", "")).strip()
    with suppress(ValueError):
        for first, *options in [shlex.split(named)] if named else [[name] for name in _COMPILERS]:
            if path := shutil.which(first, path=env.get("PATH")):
                return [os.path.abspath(path), *options]
    if named:
        raise CannotStart(f"CC names the C compiler {quoted(named)}, which is not installed")
    raise CannotStart(
        f"{needed_by} needs a C compiler, and none of {', '.join(_COMPILERS)} is on PATH. "
        "Install one (`sudo apt install gcc`, or `xcode-select --install` on macOS), or set CC"
    )
