"""A digest of each submission's source code, to find copies and to see what has changed."""

import hashlib
import os

from blackjack.classroom.intake.source_code import HEADERS, is_source
from blackjack.config.file_access import own_folders
from blackjack.config.program_files import files_below, named_files
from blackjack.config.settings import Settings
from blackjack.config.text_file import read_source
from blackjack.process.sandbox.installed import PACKAGE, is_within


def source_digests(settings: Settings) -> dict[str, str]:
    """Return each entrant's digest by name, or "" for one without source code.

    File names, line endings and spaces at the ends of lines do not count. Makefiles do not either,
    since a course hands them out.
    """
    files: dict[str, set[str]] = {entrant.name: set() for entrant in settings.entrants}
    for programs in (settings.entrants, settings.dealers):
        folders = own_folders(programs)
        for each in programs:
            files[each.name].update(named_files(each.program), filter(None, [each.strategy]))
            files[each.name].update(file for top in folders[each.name] for file in files_below(top))
    return {name: _digest(paths) for name, paths in files.items()}


def _digest(paths: set[str]) -> str:
    texts = {
        b"\n".join(line.rstrip() for line in read_source(path).rstrip().splitlines())
        for path in paths
        if (is_source(path) or os.path.splitext(path)[1] in (*HEADERS, ".rs", ".go", ".rb", ".sh"))
        and not is_within(path, str(PACKAGE))
    } - {b""}
    return hashlib.sha256(b"\0".join(sorted(texts))).hexdigest()[:32] if texts else ""
