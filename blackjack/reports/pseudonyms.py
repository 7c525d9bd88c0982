"""Pseudonyms, the key that makes them, and the hiding of real names in messages.

A seed is often small or published, and a class list is short, so pseudonyms made from those two
alone could be found by trial. The key therefore also depends on a secret of the user's own.
"""

import hmac
import os
import re
import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from blackjack.config.settings import Entrant
from blackjack.config.text_file import read_text
from blackjack.errors import InputError
from blackjack.reports.spreadsheet import csv_bytes
from blackjack.runs.storage.store import Store
from blackjack.text import quoted

KEY_FILE = "pseudonyms.key"
LIST_FILE = "pseudonyms.csv"

_HIDDEN = "(hidden)"
_QUOTED = re.compile(r'"[^"\n]*"')
_KEY_BYTES = 32
_DIGITS, _DIGITS_IN_A_CLASH = 4, 16
# A word that changes here changes the pseudonyms of reports that are already posted.
_QUALITIES = """
    agile alpine arctic azure breezy bright brisk bronze calm cobalt copper cosmic crimson curious
    dapper daring eager early emerald fabled festive frosty gallant gentle golden hardy hidden
    humble indigo jolly keen lively lucid lunar mellow merry mighty misty nimble noble orange
    patient placid plucky polar proud quiet rapid roving rustic serene silver sleek snowy solar
    spry steady stellar swift teal tidy velvet vivid witty
""".split()  # noqa: SIM905
_ANIMALS = """
    alpaca badger beaver bison caribou cheetah condor cougar coyote cricket dingo dolphin eagle
    egret elk falcon ferret gazelle gecko gibbon giraffe grouse heron ibex ibis iguana impala
    jaguar kestrel kiwi koala lemur leopard llama lynx magpie marmot meerkat moose narwhal ocelot
    orca osprey otter owl panda panther pelican penguin plover puffin quail quokka raccoon seal
    sparrow stork tapir tiger toucan turtle walrus wombat zebra
""".split()  # noqa: SIM905


def pseudonyms_of(folder: Path, store: Store) -> dict[str, str]:
    """Return each entrant's pseudonym by its name, in the order of the entrants."""
    key = key_for(folder, store.settings.seed, store.reuses)
    return pseudonyms([entrant.name for entrant in store.settings.entrants], key)


def pseudonyms(names: Sequence[str], key: bytes) -> dict[str, str]:
    """Make a pseudonym from each name and the key. If two clash, both get more digits."""
    short = {name: _pseudonym(name, key, _DIGITS) for name in names}
    holders = Counter(short.values())
    return {
        name: pseudonym if holders[pseudonym] == 1 else _pseudonym(name, key, _DIGITS_IN_A_CLASH)
        for name, pseudonym in short.items()
    }


def _pseudonym(name: str, key: bytes, digits: int) -> str:
    first, second, *rest = hmac.digest(key, name.encode(errors="surrogatepass"), "sha256")
    number = str(int.from_bytes(rest))[-digits:]
    return f"{_QUALITIES[first % len(_QUALITIES)]}-{_ANIMALS[second % len(_ANIMALS)]}-{number}"


def key_for(folder: Path, seed: int, reuses: Path | None) -> bytes:
    """Return the run's key. It is kept in the folder, so any machine gives the same pseudonyms."""

    def first_key() -> bytes:
        if reuses and os.path.exists(reuses / KEY_FILE):
            return _read_key(reuses / KEY_FILE)
        return hmac.digest(_own_secret(), str(seed).encode(), "sha256")

    try:
        return _stored_key(folder / KEY_FILE, first_key)
    except OSError as error:
        raise InputError(
            f"--anonymous keeps its key in {folder}, and cannot write there: {error.strerror}. "
            "Copy the folder, and make the report from the copy"
        ) from None


def write_list(folder: Path, pseudonym_of: dict[str, str]) -> None:
    """Write the list of names and pseudonyms, which only the user can read."""
    content = csv_bytes(["name", "pseudonym"], list(pseudonym_of.items()))
    path = folder / LIST_FILE
    if not (path.exists() and path.read_bytes() == content):
        _write_private(path, content, "wb")


def _write_private(path: Path, content: bytes, mode: str) -> None:
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(content)


def _own_secret() -> bytes:
    """Return the user's secret. If it cannot be stored, return a new one for this run only."""
    fresh = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "bj-tourney")
        folder.mkdir(parents=True, exist_ok=True)
        return _stored_key(folder / KEY_FILE, lambda: fresh)
    return fresh


def _stored_key(path: Path, make: Callable[[], bytes]) -> bytes:
    """Return the key in `path`, after making it if there is none."""
    if not os.path.lexists(path):
        with suppress(FileExistsError):  # another command has just made it
            _write_private(path, f"{make().hex()}\n".encode(), "xb")
    return _read_key(path)


def _read_key(path: Path) -> bytes:
    try:
        key = bytes.fromhex(read_text(path, 1))
    except ValueError:
        key = b""
    if len(key) != _KEY_BYTES:
        raise InputError(
            f"{path} should hold {2 * _KEY_BYTES} hexadecimal digits. Restore it, or delete it "
            "to get new pseudonyms"
        )
    return key


def name_hider(entrants: Sequence[Entrant]) -> Callable[[str], str]:
    """Return a function that takes entrants' names and paths out of a warning or an error.

    It is only for our own messages, which put a name or a path in quotes. The output of a control
    may also have an entrant's folder without them.
    """

    def without_names(message: str) -> str:
        for name in names:
            message = message.replace(name, f'"{_HIDDEN}"')
        message = _QUOTED.sub(lambda text: f'"{_HIDDEN}"' if "/" in text[0] else text[0], message)
        for folder in own_folders:
            if folder in message:
                message = re.sub(rf"{re.escape(folder)}(?![\w-])", _HIDDEN, message)
        return message

    names = [quoted(entrant.name) for entrant in entrants]
    users = Counter(entrant.program.dir for entrant in entrants if not entrant.remote)
    own_folders = sorted(
        (folder for folder in users if folder and users[folder] == 1), reverse=True
    )
    return cache(without_names)
