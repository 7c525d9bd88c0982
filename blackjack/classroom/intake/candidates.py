"""Lists the programs in a submission, each with how to build and start it."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from blackjack.classroom.intake.makefile import Makefile
from blackjack.classroom.intake.source_code import (
    C_OR_CPP,
    CPP,
    JAVASCRIPT,
    MAIN,
    MAKEFILE,
    Code,
    files_in,
    files_to_link,
    is_source,
    is_support,
    read_sample,
)
from blackjack.config.commands import looks_like_strategy
from blackjack.text import quoted

_NAMES_THAT_MAKE_FINDS = ("GNUmakefile", "makefile", "Makefile")  # in its order
_RELATIVE_IMPORT = re.compile(r"^[ \t]*from[ \t]+(\.+)[\w.]*[ \t]+import\b", re.MULTILINE)
_MAY_BE_A_SCRIPT = re.compile(
    r"except.{0,30}(?:Import|ModuleNotFound)Error.*\s+(?:from|import) |__package__"
)
_USES_PARENT = re.compile(r"-I *\.\.|\.\./[\w/-]{1,200}\.[cho]\b|^\w+ *:?= *\.\./", re.MULTILINE)
_READS_INPUT = re.compile(r"stdin|input|\bread|open\(0|blackjack\.bots|System\.in|scanf|\bcin\b")
_FILE_NAME = re.compile(r"""["']((?:\./)?\w[\w /-]{0,200}\.(?:txt|csv|tsv|json|dat|cfg|ini))["']""")
_PACKAGE = "player_package"


@dataclass(frozen=True)
class Candidate:
    """A program that could be the player. `keys` go under its `[[player]]`."""

    label: str
    folder: Path
    entry: Path
    """The file that the program starts from, or the file that its Makefile writes."""
    keys: dict[str, str | list[str]]
    is_incomplete: bool = False
    """True if it has no main or reads no input, so that it may be only a part of a program."""
    is_imported: bool = False
    is_c: bool = False
    uses_make: bool = False
    guesses: list[str] = field(default_factory=list)
    prepare: Callable[[], str] | None = None
    """Changes the copy so that `keys` will work, and returns a note of the change."""


def candidates(top: Path) -> Iterator[Candidate]:
    files = files_in(top)
    code = Code(files)
    with_source = {folder for file in files if is_source(file.name) for folder in file.parents}
    for folder in sorted({file.parent for file in files if MAKEFILE.fullmatch(file.name)}):
        if folder in with_source:
            yield from _with_makefile(top, folder, code)
    yield from _without_makefile(top, code)
    yield from _java(top, code)
    yield from _python(top, code)
    for file in _not_imported(code, code.with_suffix(*JAVASCRIPT)):
        root = _working_folder(top, _common_folder(code.with_imports(file)), code, file)
        command = ["node", _argument(file, root)]
        is_incomplete = not _reads_input(code, file)
        yield Candidate("JavaScript", root, file, {"command": command}, is_incomplete)
    for file in files:
        is_alone = file.parent not in with_source and not is_support(file.name)
        if is_alone and "player" in file.name.lower() and read_sample(file).startswith("#!"):
            yield Candidate("a script", file.parent, file, {"command": [f"./{file.name}"]})


def _with_makefile(top: Path, folder: Path, code: Code) -> Iterator[Candidate]:
    names = [f.name for f in code.texts if f.parent == folder and MAKEFILE.fullmatch(f.name)]
    usual = [name for name in _NAMES_THAT_MAKE_FINDS if name in names]
    file = folder / (usual or names)[0]
    text = read_sample(file)
    # A confined build sees only its own folder, which must therefore hold any ../common.
    has_plain_name = folder != top and re.fullmatch(r"\w[\w.-]*", folder.name)
    root = folder.parent if has_plain_name and _USES_PARENT.search(code.texts[file]) else folder
    make = ["make", *["-C", folder.name] * (root != folder), *["-f", file.name] * (not usual)]
    has_c = any(each.is_relative_to(folder) for each in code.with_suffix(*C_OR_CPP))
    makefile = Makefile(text)
    compilers = [f"{key}={tool}" for key, tool in makefile.missing_compilers().items()]
    programs = {} if text.startswith("# CMAKE generated") else makefile.programs()
    if "bjplayer" in makefile.prerequisites and folder / "bjplayer.c" in code.texts:
        programs.setdefault("bjplayer", True)  # made by a pattern rule, or by a built-in rule
    for program, is_target in programs.items():
        if has_c or Path(program).name == "bjplayer":
            goal = [program] if is_target else makefile.goal_for(program)
            build, path = " ".join([*make, *compilers, *goal]), folder / program
            builds_more = makefile.builds_more_than(program)
            yield Candidate(
                "C with a Makefile" if has_c else "a Makefile",
                root,
                path,
                {"build": build, "command": f"./{path.relative_to(root)}"},
                is_c=has_c,
                uses_make=True,
                guesses=[f"set {c}, as the Makefile's compiler is missing here" for c in compilers],
                prepare=partial(_ignore_other_errors, file, program) if builds_more else None,
            )


def _ignore_other_errors(file: Path, program: str) -> str:
    text = file.read_text(encoding="latin-1")  # this encoding keeps every byte as it is
    file.write_text(Makefile(text).ignoring_other_errors(program), encoding="latin-1")
    return f"changed {quoted(file.name)}, so that only an error in {quoted(program)} stops it"


def _without_makefile(top: Path, code: Code) -> Iterator[Candidate]:
    sources = code.with_suffix(*C_OR_CPP)
    units = _not_imported(code, sources)
    mains = [file for file in units if MAIN.search(code.whole_text(file))]
    strategies = [file for file in sources if _is_strategy(code, file)]
    for file in strategies:
        yield Candidate("a lab strategy", file.parent, file, {"strategy": file.name})
    parts = [file for file in units if file not in {*mains, *strategies}]
    # A program without a main is still built: the compiler's message is the best feedback.
    mainless = [] if strategies else [f for f in parts if "player" in f.name.lower()] or parts
    has_player = any(not is_support(main.name) for main in mains)
    starts = [file for file in mains if file not in strategies]
    starts += [] if has_player else sorted(mainless, key=lambda f: is_support(f.name))[:1]
    others = [f for f in sources if f not in strategies and not MAIN.search(code.whole_text(f))]
    linked = {main: files_to_link(main, others, code) for main in starts}
    used = {file for files in linked.values() for file in code.with_imports(*files)}
    for main, files in linked.items():
        everything = code.with_imports(*files)
        root = _working_folder(top, _common_folder(everything), code, main)
        searched = {at for f in everything for at in code.loads[f].values() if at != f.parent}
        is_cpp = main.suffix == ".C" or any(file.suffix.lower() in CPP for file in files)
        build = ["c++", "-std=gnu++2a"] if is_cpp else ["cc", "-fcommon"]
        build += ["-O2", "-o", "bjplayer"]
        build += [f"-I{os.path.relpath(folder, root)}" for folder in sorted(searched)]
        build += [*(_argument(file, root) for file in files), "-lm"]
        unused = [f for f in others if f.parent == main.parent and f not in used]
        yield Candidate(
            "C++" if is_cpp else "C",
            root,
            main,
            {"build": build, "command": "./bjplayer"},
            is_incomplete=main not in mains,
            is_c=True,
            guesses=[
                f"built the player without {quoted(file.name)}, which it does not seem to need"
                for file in unused
                if not is_support(file.name)
            ],
        )


def _is_strategy(code: Code, file: Path) -> bool:
    """Return whether `file` is a lab strategy. A strategy may have a `main` for testing it."""
    if not looks_like_strategy(file, code.texts[file]):
        return False
    text = code.whole_text(file)
    has_card_h = any(other.name == "card.h" for other in code.with_imports(file))
    if '"card.h"' in text and not has_card_h:
        return True
    return not (MAIN.search(text) and '"STAND' in text and _READS_INPUT.search(text))


def _java(top: Path, code: Code) -> Iterator[Candidate]:
    sources = code.with_suffix(".java")
    mains = [file for file in sources if MAIN.search(code.texts[file])]
    for file in _not_imported(code, mains) or sources[:1]:
        text = code.texts[file]
        package = re.search(r"^[ \t]*package\s+(\w[\w.]*)\s*;", text, re.MULTILINE)
        packages = package[1].split(".") if package else []
        folders = file.relative_to(top).parent.parts
        is_nested = packages and list(folders[-len(packages) :]) == packages
        root = file.parents[len(packages) if is_nested else 0]
        # Only the files that it uses are compiled, so that a broken dealer does no harm. They are
        # all listed, because javac does not find a class in a file of another name.
        needed = [other for other in code.with_imports(file) if other.parent == file.parent]
        if packages and not is_nested:
            root = _common_folder(needed := code.with_imports(file))
        source_folder, root = root, _working_folder(top, root, code, file)
        beside = os.path.relpath(source_folder, root)  # where getResource looks, too
        build = ["javac", "-encoding", "UTF-8", "-d", "classes", "-sourcepath", beside]
        build += [_argument(source, root) for source in needed]
        classes = re.findall(r"\bclass\s+(\w+)", MAIN.split(text)[0])
        main_class = classes[0] if classes and file.stem not in classes else file.stem
        main = ".".join([*packages, main_class])
        command = ["java", "-XX:+UseSerialGC", "-cp", f"classes:{beside}", main]
        yield Candidate("Java", root, file, {"build": build, "command": command}, not mains)


def _python(top: Path, code: Code) -> Iterator[Candidate]:
    sources = code.with_suffix(".py")
    not_imported = set(_not_imported(code, sources))
    for file in sources:
        text = code.texts[file]
        is_program = "__main__" in text and re.search(r"stdin|input\(|blackjack\.bots", text)
        if looks_like_strategy(file, text):
            yield Candidate("a lab strategy", file.parent, file, {"strategy": file.name})
        elif file in not_imported or is_program:
            yield replace(
                _python_program(top, code, file),
                is_incomplete=not _reads_input(code, file),
                is_imported=file not in not_imported and file.stem != "bjplayer",
            )


def _python_program(top: Path, code: Code, file: Path) -> Candidate:
    # Only our own interpreter is sure to find blackjack.bots.kit.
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
        return Candidate("Python", root, file, keys)
    while package != top and (package.parent / "__init__.py").exists():
        package = package.parent
    has_name = package != top and not re.search(r"^-|\.", package.name)
    inner = file.relative_to(package).with_suffix("").parts
    module = ".".join([package.name if has_name else _PACKAGE, *inner]).removesuffix(".__main__")
    return Candidate(
        "Python",
        package.parent if has_name else package,
        file,
        {"command": [python, "-m", module]},
        prepare=None if has_name else partial(_move_into_package, package),
    )


def _move_into_package(package: Path) -> str:
    """Move a package's files into a folder that Python can import."""
    inside = [path for path in package.iterdir() if path.name[0] != "." and path.name != _PACKAGE]
    for path in inside:
        os.renames(path, package / _PACKAGE / path.name)
    return f"moved its Python package into {quoted(_PACKAGE)}"


def _not_imported(code: Code, files: Sequence[Path]) -> list[Path]:
    """Return the files that no other file loads, apart from a test or dealer that runs them."""

    def is_only_tested_by(file: Path, loader: Path) -> bool:
        is_named = file.stem.lower() in loader.stem.lower() or "player" in file.stem.lower()
        loader_plays = _READS_INPUT.search(code.texts[loader]) and not _reads_input(code, file)
        return is_support(loader.name) and (is_named or not loader_plays)

    loaded = {
        file
        for loader in files
        for file in code.loads[loader]
        if not is_only_tested_by(file, loader)
    }
    return [file for file in files if file not in loaded] or list(files)


def _reads_input(code: Code, file: Path) -> bool:
    return bool(_READS_INPUT.search(code.whole_text(file)))


def _working_folder(top: Path, root: Path, code: Code, file: Path) -> Path:
    """Return `root`, or the folder above it from which the program finds its data files."""
    names = set(_FILE_NAME.findall(code.whole_text(file)))
    above = (folder for folder in (root, *root.parents) if folder.is_relative_to(top))
    return next((at for at in above if any(os.path.isfile(at / name) for name in names)), root)


def _common_folder(files: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([file.parent for file in files]))


def _argument(file: Path, folder: Path) -> str:
    """Return the path of `file` from `folder`, written so that it cannot look like an option."""
    name = str(file.relative_to(folder))
    return f"./{name}" if name.startswith(("-", "@")) else name
