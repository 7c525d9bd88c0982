"""Finds a stored run's files after the run, its class or this package has moved."""

import os
import re
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from blackjack.config.commands import with_this_release
from blackjack.config.program_files import FileHashes, is_part_of_the_engine
from blackjack.config.settings import Entrant, Remote, Settings
from blackjack.process.program import Access
from blackjack.process.sandbox.installed import is_within

_PATH_IN_A_WORD = re.compile(r"(?<![^:=])/[^:]*")


class Relocation:
    """Translates stored paths for a run whose folder has moved from `before` to `now`.

    A path is looked for at the same place relative to the run. If the class was copied, the copy
    is used. If only the run has moved, the class stays where it was.
    """

    def __init__(self, before: str, now: str, settings: Settings, hashes: FileHashes) -> None:
        self._before, self._now = before, now
        entrants = settings.local_entrants
        files = (path for entrant in entrants for path in _files_of(entrant, hashes))
        self._with_the_class = before != now and (
            any(self._relative(path) != path for path in files if not is_within(path, before))
            or not all(os.path.isdir(entrant.program.dir) for entrant in entrants)
        )

    def path(self, old: str) -> str:
        """Return the new path, or the old one if it has not moved. Other words are kept."""
        may_have_moved = self._with_the_class or is_within(old, self._before)
        return self._relative(old) if may_have_moved else old

    def _relative(self, old: str) -> str:
        """Return the path at the same place relative to the run, if anything is there."""
        if self._before == self._now or not os.path.isabs(old):
            return old
        new = os.path.normpath(os.path.join(self._now, os.path.relpath(old, self._before)))
        if not os.path.lexists(new) or new == os.path.normpath(old):
            return old
        return new + "/" * old.endswith("/")

    def word(self, old: str) -> str:
        """Move each path in a word such as `/a:/b` or `--chart=/a`."""
        new = self.path(old)
        return new if new != old else _PATH_IN_A_WORD.sub(lambda found: self.path(found[0]), old)

    def settings(self, stored: Settings) -> Settings:
        entrants, dealers = stored.entrants, stored.dealers
        if self._before != self._now:
            entrants = tuple(_moved(each, self.word) for each in entrants)
            dealers = tuple(_moved(each, self.word) for each in dealers)
        upgraded = (replace(each, program=with_this_release(each.program)) for each in entrants)
        return replace(stored, entrants=tuple(upgraded), dealers=dealers)

    def hashes(self, stored: FileHashes, entrants: Iterable[Entrant]) -> FileHashes:
        """Return the stored hashes by their new paths. Release 0.1 also hashed our own files."""
        return {
            entrant.name: {
                self.path(path): digest
                for path, digest in stored.get(entrant.name, {}).items()
                if not is_part_of_the_engine(path, entrant.program)
            }
            for entrant in entrants
        }


def _files_of(entrant: Entrant, hashes: FileHashes) -> list[str]:
    files = [path for path in hashes.get(entrant.name, ()) if not path.endswith("/")]
    return [*files, entrant.strategy] if entrant.strategy else files


def _moved(entrant: Entrant, moved: Callable[[str], str]) -> Entrant:
    if entrant.remote:
        return replace(entrant, remote=Remote(moved(entrant.remote.file)))
    program = entrant.program
    hidden = program.access.hidden  # the old places may still hold the seed
    program = replace(
        program,
        argv=tuple(map(moved, program.argv)),
        dir=moved(program.dir),
        env={name: moved(value) for name, value in program.env.items()},
        limits=replace(program.limits, read=tuple(map(moved, program.limits.read))),
        access=Access(
            own=tuple(map(moved, program.access.own)),
            hidden=tuple(dict.fromkeys([*hidden, *map(moved, hidden)])),
        ),
    )
    strategy = entrant.strategy and moved(entrant.strategy)
    return replace(entrant, program=program, strategy=strategy)
