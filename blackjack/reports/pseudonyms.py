"""Pseudonyms that only the holder of a run's folder can trace back to names.

A seed is often small or published, and a class list is short, so anything made from those two
alone can be found by trial. The key therefore also takes in a secret of the user's own.
"""

import hmac
import os
import secrets
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from blackjack.config.text_file import read_text
from blackjack.errors import InputError
from blackjack.reports.spreadsheet import csv_bytes

KEY_FILE = "pseudonyms.key"
LIST_FILE = "pseudonyms.csv"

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


def pseudonyms(names: Sequence[str], key: bytes) -> dict[str, str]:
    """Each depends on its own name alone, unless two clash: then both get more digits."""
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
    """It is kept in the folder, so the run has the same pseudonyms on any machine."""

    def first_key() -> bytes:
        if reuses and os.path.exists(reuses / KEY_FILE):
            return _read_key(reuses / KEY_FILE)
        return hmac.digest(_own_secret(), str(seed).encode(), "sha256")

    try:
        return _kept(folder / KEY_FILE, first_key)
    except OSError as error:
        raise InputError(
            f"--anonymous keeps its key in {folder}, and cannot write there: {error.strerror}. "
            "Report on a copy of the folder"
        ) from None


def write_list(folder: Path, pseudonym_of: dict[str, str]) -> None:
    """Who is who, for the user's eyes only."""
    content = csv_bytes(["name", "pseudonym"], list(pseudonym_of.items()))
    path = folder / LIST_FILE
    if not (path.exists() and path.read_bytes() == content):
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)


def _own_secret() -> bytes:
    """Without a home to keep it in, the secret serves for one run."""
    fresh = secrets.token_bytes(_KEY_BYTES)
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "bj-tourney")
        folder.mkdir(parents=True, exist_ok=True)
        return _kept(folder / KEY_FILE, lambda: fresh)
    return fresh


def _kept(path: Path, make: Callable[[], bytes]) -> bytes:
    """The key in `path`, made first if need be. Of two commands at once, both get the same."""
    if not os.path.lexists(path):
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            print(make().hex(), file=draft, flush=True)
            try:
                os.link(draft.name, path)
            except FileExistsError:
                pass
            except OSError:  # a file system without hard links
                path.write_bytes(Path(draft.name).read_bytes())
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
