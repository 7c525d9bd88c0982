"""Reads, without running anything, which of a submission's files load which."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from blackjack.classroom.intake.file_kinds import CPP, HEADERS, JAVASCRIPT, C, is_code
from blackjack.classroom.intake.members import MOST_READ

_STRING_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])')|/\*[\s\S]*?(?:\*/|\Z)|//[^\n]*"""
)
_SWITCHED_OFF = re.compile(
    r"^#[ \t]*if(?: 0|def \w*TEST\w*)\b.*?(?:^#[ \t]*(?:else|endif)|\Z)", re.M | re.DOTALL
)
_INCLUDE = re.compile(r'#[ \t]*include[ \t]*"([^"\n]+)"')
_REQUIRE = re.compile(r"""['"](\.\.?/[^'"\n]+)['"]""")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^()]*\)|[^\n;#]*)", re.M
)
_JAVA_TYPE = re.compile(r"\b(?:class|interface|enum|record)\s+([A-Z]\w*)")
_OUTER_JAVA_TYPE = re.compile(rf"^(?:public |final |abstract )*{_JAVA_TYPE.pattern}", re.M)


def read_start(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(MOST_READ)


def without_comments(name: str, text: str) -> str:
    suffix = PurePath(name).suffix.lower()
    if suffix in (*C, *CPP, *HEADERS, *JAVASCRIPT, ".java"):
        return _SWITCHED_OFF.sub("", _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text))
    return re.sub(r"(?m)^[ \t]*#.*", "", text)


def paths_loaded(name: str, text: str) -> set[tuple[str, ...]]:
    """Return the last parts of each path that this code may load, as ("bot", "cards.py")."""
    paths = (PurePath(path).parts for path in _paths(PurePath(name).suffix.lower(), text))
    return {tuple(part for part in parts if part != "..") for parts in paths} - {()}


def _paths(suffix: str, text: str) -> Iterator[str]:
    if suffix == ".py":
        for package, names in _IMPORT.findall(text):
            for name in ("", *re.findall(r"(?:^|[,(])\s*([\w.]+)", names)):
                if module := f"{package}.{name}".strip(".").replace(".", "/"):
                    yield from (f"{module}.py", f"{module}/__init__.py")
    elif suffix in JAVASCRIPT:
        for path in _REQUIRE.findall(text):
            yield from (f"{path}{end}" for end in ("", *JAVASCRIPT, "/index.js"))
    elif suffix == ".java":
        used = set(re.findall(r"\b[A-Z]\w*", _STRING_OR_COMMENT.sub(" ", text)))
        yield from (f"{name}.java" for name in used - set(_JAVA_TYPE.findall(text)))
    else:
        yield from _INCLUDE.findall(text)


class Code:
    """The code among some files: its `texts`, without comments, and what each file `loads`.

    `loads[a][b]` is the folder that must be searched for `a` to find `b`.
    """

    def __init__(self, files: Sequence[Path]) -> None:
        self.texts = {f: without_comments(f.name, read_start(f)) for f in files if is_code(f.name)}
        self._named: defaultdict[str, list[Path]] = defaultdict(list)
        for file, text in self.texts.items():
            types = _OUTER_JAVA_TYPE.findall(text) if file.suffix == ".java" else []
            for name in {file.name, *(f"{each}.java" for each in types)}:
                self._named[name].append(file)
        self.loads = {file: dict(self._found_from(file)) for file in self.texts}

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for file in self.texts if file.suffix.lower() in suffixes]

    def reach(self, files: Iterable[Path]) -> list[Path]:
        """Return `files`, and then all that they load, directly or not."""
        found = list(files)
        seen = set(found)
        for file in found:
            found += sorted(self.loads[file].keys() - seen)
            seen.update(self.loads[file])
        return found

    def whole_text(self, file: Path) -> str:
        return "\n".join(self.texts[each] for each in self.reach([file]))

    def _found_from(self, file: Path) -> Iterator[tuple[Path, Path]]:
        def nearness(other: Path) -> tuple[int, bool, int]:
            shared = set(file.parents) & set(other.parents)
            return len(shared), other.name == tail[-1], -len(other.parts)

        for tail in sorted(paths_loaded(file.name, self.texts[file])):
            fitting = [
                other
                for other in self._named.get(tail[-1], ())
                if other.parts[-len(tail) : -1] == tail[:-1]
            ]
            if fitting and (nearest := max(fitting, key=nearness)) != file:
                yield nearest, nearest.parents[len(tail) - 1]
