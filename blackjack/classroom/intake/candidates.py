"""Lists the programs in a submission, each with how to build and start it."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from blackjack.classroom.intake import makefile
from blackjack.classroom.intake.file_kinds import (
    CPP,
    JAVASCRIPT,
    MAKEFILE,
    C,
    is_source,
    is_support,
)
from blackjack.classroom.intake.imports import Code, read_start
from blackjack.classroom.intake.linking import leftovers
from blackjack.text import quoted

MAIN = re.compile(r"\bmain\s*\(")

_NAMES_THAT_MAKE_FINDS = ("GNUmakefile", "makefile", "Makefile")  # in its order
_C_CALLBACK = re.compile(r"\bplay4_\w+\s*\([^(){};]*\)\s*\{")
_PYTHON_CALLBACK = re.compile(r"^def play4_\w+", re.MULTILINE)
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\.+)[\w.]*[ \t]+import\b", re.MULTILINE)
_MAY_BE_A_SCRIPT = re.compile(
    r"except.{0,30}(?:Import|ModuleNotFound)Error.*\s+(?:from|import) |__package__"
)
_USES_PARENT = re.compile(r"-I *\.\.|\.\./[\w/-]{1,200}\.[cho]\b|^\w+ *:?= *\.\./", re.MULTILINE)
_READS_INPUT = re.compile(r"stdin|input|\bread|open\(0|blackjack\.bots|System\.in|scanf|\bcin\b")
_FILE_NAME = re.compile(r"""["']((?:\./)?\w[\w /-]{0,200}\.(?:txt|csv|tsv|json|dat|cfg|ini))["']""")
_PACKAGE = "player_package"


@dataclass(frozen=True)
class Placement:
    """`keys` go under `[[player]]`. `entry` is the file or program that it was known by.

    `is_part` if it looks like a piece of a program, and no whole one. `prepare` changes the copy so
    that `keys` will work, and says how.
    """

    kind: str
    folder: Path
    entry: Path
    keys: dict[str, str | list[str]]
    is_part: bool = False
    is_imported: bool = False
    guesses: list[str] = field(default_factory=list)
    prepare: Callable[[], str] | None = None


def candidates(top: Path, files: Sequence[Path]) -> Iterator[Placement]:
    code = Code(files)
    with_source = {folder for file in files if is_source(file.name) for folder in file.parents}
    for folder in sorted({file.parent for file in files if MAKEFILE.fullmatch(file.name)}):
        if folder in with_source:
            yield from _made(top, folder, code)
    yield from _compiled(top, code)
    yield from _java(top, code)
    yield from _python(top, code)
    scripts = code.with_suffix(*JAVASCRIPT)
    for file in _unloaded(code, scripts):
        root = _working_folder(top, _common_folder(code.reach([file])), code, file)
        keys: dict[str, str | list[str]] = {"command": ["node", _argument(file, root)]}
        yield Placement("JavaScript", root, file, keys, not _reads_input(code, file))
    for file in files:
        is_alone = file.parent not in with_source and not is_support(file.name)
        if is_alone and "player" in file.name.lower() and read_start(file).startswith("#!"):
            yield Placement("a script", file.parent, file, {"command": [f"./{file.name}"]})


def _made(top: Path, folder: Path, code: Code) -> Iterator[Placement]:
    names = [f.name for f in code.texts if f.parent == folder and MAKEFILE.fullmatch(f.name)]
    usual = [name for name in _NAMES_THAT_MAKE_FINDS if name in names]
    file = folder / (usual or names)[0]
    text = read_start(file)
    # A confined build sees only its own folder, which must therefore hold any ../common.
    climbs = (
        _USES_PARENT.search(code.texts[file])
        and folder != top
        and re.fullmatch(r"\w[\w.-]*", folder.name)
    )
    root = folder.parent if climbs else folder
    make = ["make", *["-C", folder.name] * bool(climbs), *["-f", file.name] * (not usual)]
    has_c = any(each.is_relative_to(folder) for each in code.with_suffix(*C, *CPP))
    rules = makefile.Rules(text)
    others = [f"{key}={tool}" for key, tool in rules.missing_compilers().items()]
    programs = {} if text.startswith("# CMAKE generated") else makefile.programs_of(text)
    if "bjplayer" in rules.prerequisites and folder / "bjplayer.c" in code.texts:
        programs.setdefault("bjplayer", True)  # by a pattern rule, or by one of make's own
    for program, is_target in programs.items():
        if has_c or Path(program).name == "bjplayer":
            goal = [program] if is_target else rules.goal_for(program)
            yield Placement(
                "C with a Makefile" if has_c else "a Makefile",
                root,
                folder / program,
                {
                    "build": " ".join([*make, *others, *goal]),
                    "command": f"./{(folder / program).relative_to(root)}",
                },
                guesses=[f"set {each}, since its own compiler is not installed" for each in others],
                prepare=partial(_tolerate, file, program) if rules.makes_more(program) else None,
            )


def _tolerate(file: Path, program: str) -> str:
    text = file.read_text(encoding="latin-1")  # which gives every byte back as it was
    file.write_text(makefile.ignoring_other_errors(text, program), encoding="latin-1")
    return f"changed {quoted(file.name)}, so that only an error in {quoted(program)} stops it"


def _compiled(top: Path, code: Code) -> Iterator[Placement]:
    sources = code.with_suffix(*C, *CPP)
    units = _unloaded(code, sources)
    mains = [file for file in units if MAIN.search(code.whole_text(file))]
    strategies = [file for file in sources if _is_strategy(code, file)]
    for file in strategies:
        yield Placement("a lab strategy", file.parent, file, {"strategy": file.name})
    parts = [file for file in units if file not in {*mains, *strategies}]
    # Without a main it is built all the same: the compiler's message is the best feedback.
    mainless = [] if strategies else [f for f in parts if "player" in f.name.lower()] or parts
    has_player = any(not is_support(main.name) for main in mains)
    starts = [file for file in mains if file not in strategies]
    starts += [] if has_player else sorted(mainless, key=lambda f: is_support(f.name))[:1]
    others = [f for f in sources if f not in strategies and not MAIN.search(code.whole_text(f))]
    linked = {main: linked_with(main, others, code) for main in starts}
    used = {file for files in linked.values() for file in code.reach(files)}
    for main, files in linked.items():
        everything = code.reach(files)
        root = _working_folder(top, _common_folder(everything), code, main)
        searched = {at for f in everything for at in code.loads[f].values() if at != f.parent}
        is_cpp = any(file.suffix.lower() in CPP for file in files)
        is_cpp |= main.suffix == ".C"  # as compilers take it
        build = [*(["c++", "-std=gnu++2a"] if is_cpp else ["cc", "-fcommon"])]
        build += ["-O2", "-o", "bjplayer"]
        build += [f"-I{os.path.relpath(folder, root)}" for folder in sorted(searched)]
        build += [*(_argument(file, root) for file in files), "-lm"]
        spare = [f for f in others if f.parent == main.parent and f not in used]
        yield Placement(
            "C++" if is_cpp else "C",
            root,
            main,
            {"build": build, "command": "./bjplayer"},
            is_part=main not in mains,
            guesses=[
                f"built the player without {quoted(file.name)}, which it does not seem to need"
                for file in spare
                if not is_support(file.name)
            ],
        )


def _is_strategy(code: Code, file: Path) -> bool:
    """Tell a lab strategy, which may have a `main` for trying it, from a player on pipes."""
    if file.name.lower() != "player4.c" and not _C_CALLBACK.search(code.texts[file]):
        return False
    text = code.whole_text(file)
    has_card_h = any(other.name == "card.h" for other in code.reach([file]))
    if '"card.h"' in text and not has_card_h:
        return True
    return not (MAIN.search(text) and '"STAND' in text and _READS_INPUT.search(text))


def linked_with(main: Path, others: Sequence[Path], code: Code) -> list[Path]:
    """Return `main`, and those of `others`, which have no main, that it needs."""
    others = sorted(set(others) - set(code.reach([main])))
    files = [main]
    while True:  # a header brings in the file of the same name, wherever that lies
        stems = {file.stem for file in code.reach(files)} - {file.stem for file in files}
        nearest = sorted(others, key=lambda file: file.parent == main.parent)
        if not (more := {file.stem: file for file in nearest if file.stem in stems}):
            break
        files += more.values()
    beside = [file for file in others if file.parent == main.parent and file not in files]
    if any(file.suffix.lower() in CPP for file in (*files, *beside)):
        # C++ is too hard to follow. A file is left out if it has a header that nothing includes.
        headed = {file.stem for file in code.texts if not is_source(file.name)}
        files += [file for file in beside if file.stem not in headed and not is_support(file.name)]
    else:
        texts = {str(file): code.texts[file] for file in (*files, *beside)}
        included = [code.texts[file] for file in code.reach(files)[len(files) :]]
        spare = leftovers(str(main), list(texts)[1:], texts, included)
        files = [file for file in (*files, *beside) if str(file) not in spare]
    return [main, *sorted(set(files[1:]) - {f for file in files for f in code.loads[file]})]


def _java(top: Path, code: Code) -> Iterator[Placement]:
    sources = code.with_suffix(".java")
    mains = [file for file in sources if MAIN.search(code.texts[file])]
    for file in _unloaded(code, mains) or sources[:1]:
        text = code.texts[file]
        package = re.search(r"^[ \t]*package\s+(\w[\w.]*)\s*;", text, re.MULTILINE)
        packages = package[1].split(".") if package else []
        folders = file.relative_to(top).parent.parts
        is_nested = packages and list(folders[-len(packages) :]) == packages
        root = file.parents[len(packages) if is_nested else 0]
        # Only what it uses is compiled, so that a broken dealer does no harm. javac would find
        # some of that itself, but not a class in a file of another name.
        needed = [other for other in code.reach([file]) if other.parent == file.parent]
        if packages and not is_nested:
            root = _common_folder(needed := code.reach([file]))
        source_folder, root = root, _working_folder(top, root, code, file)
        beside = os.path.relpath(source_folder, root)  # where getResource looks, too
        build = ["javac", "-encoding", "UTF-8", "-d", "classes", "-sourcepath", beside]
        build += [_argument(source, root) for source in needed]
        classes = re.findall(r"\bclass\s+(\w+)", MAIN.split(text)[0])
        main = ".".join(
            [*packages, file.stem if file.stem in classes else [*classes, file.stem][0]]
        )
        command = ["java", "-XX:+UseSerialGC", "-cp", f"classes:{beside}", main]
        yield Placement("Java", root, file, {"build": build, "command": command}, not mains)


def _python(top: Path, code: Code) -> Iterator[Placement]:
    sources = code.with_suffix(".py")
    unloaded = set(_unloaded(code, sources))
    for file in sources:
        text = code.texts[file]
        is_program = "__main__" in text and re.search(r"stdin|input\(|blackjack\.bots", text)
        if _PYTHON_CALLBACK.search(text):
            yield Placement("a lab strategy", file.parent, file, {"strategy": file.name})
        elif file in unloaded or is_program:
            yield replace(
                _python_program(top, code, file),
                is_part=not _reads_input(code, file),
                is_imported=file not in unloaded and file.stem != "bjplayer",
            )


def _python_program(top: Path, code: Code, file: Path) -> Placement:
    # Only our own interpreter is sure to have the kit.
    python = sys.executable if "blackjack.bots" in code.whole_text(file) else "python3"
    text = code.texts[file]
    searched = {
        folder
        for other, folder in code.loads[file].items()
        if other.stem not in sys.stdlib_module_names
        and (folder in file.parents[1:] or "sys.path" in text)
    }
    dots = [] if _MAY_BE_A_SCRIPT.search(text) else _RELATIVE_IMPORT.findall(text)
    if dots:
        package = max(top, file.parents[min(len(max(dots)), len(file.parents)) - 1])
    elif file.stem == "__main__" and file.parent.parent in searched:
        package = file.parent
    else:
        root = max(top, Path(os.path.commonpath([file.parent, *searched])))
        root = _working_folder(top, root, code, file)
        keys: dict[str, str | list[str]] = {"command": [python, _argument(file, root)]}
        if root != file.parent and searched:
            keys["env.PYTHONPATH"] = ":".join(os.path.relpath(at, root) for at in sorted(searched))
        return Placement("Python", root, file, keys)
    while package != top and (package.parent / "__init__.py").exists():
        package = package.parent
    has_name = package != top and not re.search(r"^-|\.", package.name)
    inner = file.relative_to(package).with_suffix("").parts
    module = ".".join([package.name if has_name else _PACKAGE, *inner]).removesuffix(".__main__")
    return Placement(
        "Python",
        package.parent if has_name else package,
        file,
        {"command": [python, "-m", module]},
        prepare=None if has_name else partial(_wrap, package),
    )


def _wrap(package: Path) -> str:
    """Move a package's files into a folder that Python can import."""
    inside = [path for path in package.iterdir() if path.name[0] != "." and path.name != _PACKAGE]
    for path in inside:
        os.renames(path, package / _PACKAGE / path.name)
    return f"moved its Python package into {quoted(_PACKAGE)}"


def _unloaded(code: Code, files: Sequence[Path]) -> list[Path]:
    """Return the files that no other loads. A test or a dealer may load the player, though."""

    def may_be_tried_by(file: Path, loader: Path) -> bool:
        is_named = file.stem.lower() in loader.stem.lower() or "player" in file.stem.lower()
        loader_plays = _READS_INPUT.search(code.texts[loader]) and not _reads_input(code, file)
        return is_support(loader.name) and (is_named or not loader_plays)

    loaded = {
        file for loader in files for file in code.loads[loader] if not may_be_tried_by(file, loader)
    }
    return [file for file in files if file not in loaded] or list(files)


def _reads_input(code: Code, file: Path) -> bool:
    return any(_READS_INPUT.search(code.texts[each]) for each in code.reach([file]))


def _working_folder(top: Path, root: Path, code: Code, file: Path) -> Path:
    """Return `root`, or the folder above it from which the program finds a file that it names."""
    names = set(_FILE_NAME.findall(code.whole_text(file)))
    above = (folder for folder in (root, *root.parents) if folder.is_relative_to(top))
    return next((at for at in above if any(os.path.isfile(at / name) for name in names)), root)


def _common_folder(files: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([file.parent for file in files]))


def _argument(file: Path, folder: Path) -> str:
    """Name `file` from `folder`, so that no program takes it for an option."""
    name = str(file.relative_to(folder))
    return f"./{name}" if name.startswith(("-", "@")) else name
