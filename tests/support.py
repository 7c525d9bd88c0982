"""What many tests need: the repository's files, its commands, and other programs."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from blackjack.game.rules import Game

ROOT = Path(__file__).resolve().parent.parent
PLAYERS = ROOT / "players"
FAULTY = PLAYERS / "faulty"
BIN = Path(sys.executable).parent
ACTIVATED = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
LAB_GAME, CASINO_GAME = Game(rules="lab"), Game(rules="casino")


def missing(reason):
    """Skip a test that lacks something, or fail it under CI=true."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def require(program):
    """The path of `program`, which the test cannot do without."""
    return shutil.which(program) or missing(f"{program} is not installed")


def run(command, *arguments, timeout=120, **options):
    """Run one of the project's installed commands to its end, capturing text."""
    argv = [BIN / command, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True, timeout=timeout, **options)


def commands_in(help_text):
    """The subcommands that a program's --help lists."""
    has_commands = " COMMAND " in help_text.partition("\n")[0]
    return re.findall(r"(?m)^  ([a-z][\w-]*)  ", help_text) if has_commands else []


def compile_c(source, output, *flags):
    subprocess.run([require("cc"), "-O1", *flags, "-o", output, source], check=True)
    return output


def wait_until(condition, timeout=30):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition} after {timeout} s"
        time.sleep(0.02)
    return value


as_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root on Linux can change the user"
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
