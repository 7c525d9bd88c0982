"""Reads students' code without running it: what each file is, and which others it needs."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePath
from typing import NamedTuple

from blackjack.classroom.intake.archives import ARCHIVE, SAMPLE_SIZE

CPP = (".cc", ".cpp", ".cxx")
C_OR_CPP = (".c", *CPP)
HEADERS = (".h", ".hpp", ".hh")
JAVASCRIPT = (".js", ".mjs", ".cjs")
MAKEFILE = re.compile(r"(?i)(gnu)?makefile(\.txt)?")
MAIN = re.compile(r"\bmain\s*\(")
GENERIC_NAMES = ("main", "__main__", "index")

# What a file's name says

_LIBRARY_FOLDERS = ("node_modules", "site-packages")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_PROGRAM_NAME = "(bj)?(player|dealer)"
_TEST = re.compile(rf"(unit|py|conf|my|run|{_PROGRAM_NAME})?test(s|er|ing)?({_PROGRAM_NAME})?")
_OLD_VERSION_WORDS = frozenset({"old", "backup", "bak", "draft", "starter", "skeleton"})


def is_source(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*C_OR_CPP, *JAVASCRIPT, ".py", ".java")


def is_code(name: str) -> bool:
    """Return whether the file is source code, a header or a Makefile."""
    return is_source(name) or name.lower().endswith(HEADERS) or bool(MAKEFILE.fullmatch(name))


def is_work(name: str) -> bool:
    """Return whether the file could be a whole submission: source code or an archive."""
    return bool(is_source(name) or ARCHIVE.search(name) or name.lower().endswith((".rar", ".7z")))


def is_support(name: str) -> bool:
    """Return whether a file or folder is named like a dealer, a test or a packaging file."""
    return is_dealer(name) or is_test(name)


def is_dealer(name: str) -> bool:
    stem = PurePath(name).stem
    has_word = any(re.search(r"^dealer|dealer$", word) for word in words_in(stem))
    return has_word and "player" not in stem.lower()


def is_test(name: str) -> bool:
    """Return whether a file or folder is named like a test or a packaging file."""
    stem = PurePath(name).stem
    return stem.lower() in ("setup", "__init__") or any(map(_TEST.fullmatch, words_in(stem)))


def is_old_version(path: PurePath) -> bool:
    return not _OLD_VERSION_WORDS.isdisjoint(words_in(str(path)))


def words_in(name: str) -> list[str]:
    """Split a name into words, as `myBot_v2` into my, bot, v and 2."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def files_in(folder: Path) -> list[Path]:
    """List the files below `folder`, except hidden ones and installed libraries."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(p[0] == "." or p in _LIBRARY_FOLDERS for p in path.relative_to(folder).parts)
    )


# Which files a file includes or imports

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


def read_sample(file: Path) -> str:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return text.read(SAMPLE_SIZE)


def without_comments(name: str, text: str) -> str:
    if PurePath(name).suffix.lower() in (*C_OR_CPP, *HEADERS, *JAVASCRIPT, ".java"):
        return _SWITCHED_OFF.sub("", _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text))
    return re.sub(r"(?m)^[ \t]*#.*", "", text)


def paths_loaded(name: str, text: str) -> set[tuple[str, ...]]:
    """Return the last parts of each path that this code may load, such as ("bot", "cards.py")."""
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
        self.texts = {f: without_comments(f.name, read_sample(f)) for f in files if is_code(f.name)}
        self._named: defaultdict[str, list[Path]] = defaultdict(list)
        for file, text in self.texts.items():
            types = _OUTER_JAVA_TYPE.findall(text) if file.suffix == ".java" else []
            for name in {file.name, *(f"{each}.java" for each in types)}:
                self._named[name].append(file)
        self.loads = {file: dict(self._loaded_by(file)) for file in self.texts}

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [file for file in self.texts if file.suffix.lower() in suffixes]

    def with_imports(self, *files: Path) -> list[Path]:
        """Return `files`, and then all that they load, directly or through other files."""
        found = list(files)
        seen = set(found)
        for file in found:
            found += sorted(self.loads[file].keys() - seen)
            seen.update(self.loads[file])
        return found

    def whole_text(self, file: Path) -> str:
        return "\n".join(self.texts[each] for each in self.with_imports(file))

    def _loaded_by(self, file: Path) -> Iterator[tuple[Path, Path]]:
        def nearness(other: Path) -> tuple[int, bool, int]:
            shared = set(file.parents) & set(other.parents)
            return len(shared), other.name == tail[-1], -len(other.parts)

        for tail in sorted(paths_loaded(file.name, self.texts[file])):
            named = self._named.get(tail[-1], ())
            fitting = [other for other in named if other.parts[-len(tail) : -1] == tail[:-1]]
            if fitting and (nearest := max(fitting, key=nearness)) != file:
                yield nearest, nearest.parents[len(tail) - 1]


# Which C files must be linked together

_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"""^[ \t]*#(?:\\\n|.)*|"(?:\\.|[^"\n])*"?|'(?:\\.|[^'\n])*'?|\w+|\S""", re.M)
_PROTOTYPE = re.compile(r"^(?!return)\w[\w \t*]*\([^(){};]*\)\s*;", re.M)
_LIKE_A_DEFINITION = re.compile(
    r"\b(?!if\b|while\b|switch\b)(\w+)\s*\([^(){};]*\)\s*\{|^\w[\w \t*]*\b(\w+) ?[\[=;]", re.M
)
_FUNCTION = ["(", "{"]


class _Symbols(NamedTuple):
    """The names that a C file `exports` to other files, and all the other words that it `uses`."""

    exports: set[str]
    uses: set[str]


def files_to_link(
    main: Path, others: Sequence[Path], code: Code, *, for_dealer: bool = False
) -> list[Path]:
    """Return `main`, and the files of `others` that it needs. None of `others` may have a main."""
    others = sorted(set(others) - set(code.with_imports(main)))
    files = [main]
    while True:  # a header brings in the source file of the same name, from any folder
        stems = {file.stem for file in code.with_imports(*files)} - {file.stem for file in files}
        nearest = sorted(others, key=lambda file: file.parent == main.parent)
        if not (more := {file.stem: file for file in nearest if file.stem in stems}):
            break
        files += more.values()
    beside = [file for file in others if file.parent == main.parent and file not in files]
    if any(file.suffix.lower() in CPP for file in (*files, *beside)):
        # C++ is too hard to parse. A file is left out if it has a header that nothing includes.
        headed = {file.stem for file in code.texts if not is_source(file.name)}
        loose = [file for file in beside if file.stem not in headed]
        if for_dealer:
            files += _dealers_cpp_files(files, loose, code)
        else:
            files += [file for file in loose if not is_support(file.name)]
    else:
        headers = code.with_imports(*files)[len(files) :]
        files = _needed_c_files(main, files[1:] + beside, headers, code)
    return [main, *sorted(set(files[1:]) - {f for file in files for f in code.loads[file]})]


def _dealers_cpp_files(linked: list[Path], loose: list[Path], code: Code) -> list[Path]:
    """Return `loose` without tests, and without the player's files that the dealer never calls."""
    doubtful = [f for f in loose if re.search(r"(?i)player|strateg|bot", f.stem)]
    sure = [file for file in loose if file not in doubtful and not is_test(file.name)]
    used = {word for file in (*linked, *sure) for word in _WORD.findall(code.texts[file])}
    return sure + [
        file
        for file in doubtful
        if any(function in used for function, _ in _LIKE_A_DEFINITION.findall(code.texts[file]))
    ]


def _needed_c_files(main: Path, others: list[Path], headers: list[Path], code: Code) -> list[Path]:
    """Return `main`, and each of `others` that defines a missing name or cannot be parsed."""
    symbols = {file: _symbols(code.texts[file]) for file in (main, *others)}
    # A header that is shared with the dealer declares its functions too. That alone needs no file.
    used = {word for h in headers for word in _WORD.findall(_PROTOTYPE.sub("", code.texts[h]))}
    defined: set[str] = set()
    rest = sorted(others, key=lambda file: len(str(file)))  # cards.c before cards_old.c
    # A bjplayer.c that says only "to do" must not break the dealer, nor the reverse.
    not_begun = [
        f for f in rest if re.fullmatch(_PROGRAM_NAME, f.stem) and "{" not in code.texts[f]
    ]
    needed = [main, *(f for f in rest if not symbols[f].exports and f not in not_begun)]
    for file in needed:  # the list grows on the way
        used |= symbols[file].uses
        defined |= symbols[file].exports
        if file == needed[-1]:  # add one file at a time, so that a second copy is left out
            missing = used - defined
            needed += [other for other in rest if symbols[other].exports & missing][:1]
    return needed


def _symbols(text: str) -> _Symbols:
    words = set(_WORD.findall(text))
    exports: set[str] = set()
    private: set[str] = set()
    for tokens in _declarations(text):
        if tokens[0] == "{" or tokens[1:] == _FUNCTION:  # an old-style definition, or a macro's
            return _Symbols(set(), words)
        is_definition = "extern" not in tokens or "=" in tokens or tokens[-2:] == _FUNCTION
        if is_definition and "typedef" not in tokens:
            (private if "static" in tokens else exports).update(_names_defined(tokens))
    if text.count("{") != text.count("}"):  # half-written, or with #if around a brace
        return _Symbols(exports | {a or b for a, b in _LIKE_A_DEFINITION.findall(text)}, words)
    return _Symbols(exports, words - private - exports)


def _names_defined(tokens: Sequence[str]) -> Iterator[str]:
    if tokens[-2:] == _FUNCTION:
        yield from tokens[-3:-2]
        return
    in_value = False
    for token, after in pairwise(tokens):
        in_value = token == "=" or (in_value and token != ",")
        if not in_value and token.isidentifier() and after in ("=", "[", ",", ";"):
            yield token


def _declarations(text: str) -> Iterator[list[str]]:
    """Yield the tokens of each top-level declaration. A bracketed part becomes its opening mark."""
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(text):
        if token in (")", "]", "}"):
            depth -= 1
        elif not depth and not token.lstrip().startswith("#"):
            tokens.append(token)
        depth += token in ("(", "[", "{")
        if not depth and (token == ";" or tokens[-2:] == _FUNCTION):
            yield tokens
            tokens = []
    if tokens:
        yield tokens
