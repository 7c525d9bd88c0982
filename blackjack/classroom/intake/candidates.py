"""Lists the programs in a submission, each with how to build and start it."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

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
    is_dealer,
    is_source,
    is_support,
    is_test,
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
_STARTS_ON_PIPES = (
    (r"\b(v?fork|posix_spawnp?)\b", r"\b(pipe2?|socketpair|dup2|mkfifo)\b"),
    (r"\b(Popen|create_subprocess_\w+)\b", r"PIPE|\bpipe\b|\bstdin ?="),
    (r"\bProcessBuilder\b|getRuntime\(\)\s*\.exec", r"OutputStream|outputWriter"),
    (r"child_process", r"\bspawn\b"),
    (r"\b(coproc|mkfifo|p?open[23]|IO\.popen|proc_open)\b", ""),
)
_FLAGS_OF_ONE_TARGET = re.compile(r"^[^\t\n:=#]+:[ \t]*\w+[ \t]*[:+]?=", re.MULTILINE)
_HAS_CARDS = re.compile(r"(?i)shuffle|deck|shoe|dealer|USR1")
_RUNS_AS_MAIN = re.compile(r"__main__|require\.main|import\.meta|\bvoid\s+main\s*\(")
# These save 40% of javac's time, and a third of the time of a short game in Java.
QUICK_JAVAC = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-XDstringConcat=inline")
# A grading starts each program 20 to 30 times, for moments. These save a third of each start: G1 is
# the collector that can map the JDK's prepared heap, and only code that is really hot is compiled.
QUICK_JAVA = (
    "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UseG1GC", "-XX:InitialHeapSize=8m",
    "-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0",
    "-XX:CompileThresholdScaling=10",
)  # fmt: skip

_OWN_DEALER = "intake-dealer"
_DEALERS_MAKEFILE = f"{_OWN_DEALER}.mk"


class Role(NamedTuple):
    """The player or the dealer, with names for what its build writes. The two share none."""

    name: str
    program: str
    classes: str
    package: str
    java_options: tuple[str, ...] = ()


PLAYER = Role("player", "bjplayer", "classes", "player_package")
DEALER = Role(
    "dealer", "bjdealer", "dealer-classes", "dealer_package", ("-XX:TieredStopAtLevel=1",)
)
MADE_FOR_THE_DEALER = frozenset({_DEALERS_MAKEFILE, DEALER.package})
"""The files and folders that intake may add to a copy, so that its dealer can be built."""


@dataclass(frozen=True)
class Candidate:
    """A program that could be the player or the dealer. `keys` are named as for a player."""

    label: str
    folder: Path
    entry: Path
    """The file that the program starts from, or the file that its Makefile writes."""
    keys: dict[str, Any]
    is_incomplete: bool = False
    """True if it has no main or reads no input, so that it may be only a part of a program."""
    is_imported: bool = False
    is_c: bool = False
    uses_make: bool = False
    is_script: bool = False
    main: Path | None = None
    """The source file that a Makefile's program starts from, if that is known."""
    deals: bool = False
    """True if its code starts other programs on pipes, as a dealer does."""
    guesses: list[str] = field(default_factory=list)
    prepare: Callable[[], str] | None = None
    """Changes the copy so that `keys` will work, and returns a note of the change."""

    @property
    def source(self) -> Path:
        return self.main or self.entry


def candidates(top: Path, role: Role = PLAYER) -> Iterator[Candidate]:
    """Yield the programs below `top`, each built and started as `role` needs."""
    files = files_in(top)
    code = Code(files)
    with_source = {folder for file in files if is_source(file.name) for folder in file.parents}
    for folder in sorted({file.parent for file in files if MAKEFILE.fullmatch(file.name)}):
        if folder in with_source:
            yield from _with_makefile(top, folder, code, role)
    yield from _without_makefile(top, code, role)
    for language in (_java, _python, _javascript):
        for each in language(top, code, role):
            yield replace(each, deals=_deals(code, each.entry))
    yield from _scripts(files, role)


def _deals(code: Code, main: Path, *linked: Path) -> bool:
    """Return whether a program acts as a dealer. Borrowing from the dealer's file is not that."""
    is_named = is_dealer(main.name)
    texts = [
        code.texts[file]
        for file in code.with_imports(main, *linked)
        if is_named or not (is_dealer(file.name) and _RUNS_AS_MAIN.search(code.texts[file]))
    ]
    return _acts_as_dealer(main, "\n".join(texts))


def _acts_as_dealer(main: Path, text: str) -> bool:
    starts = any(re.search(start, text) and re.search(on, text) for start, on in _STARTS_ON_PIPES)
    return starts and bool(any(map(is_dealer, main.parts[-2:])) or _HAS_CARDS.search(text))


def _javascript(top: Path, code: Code, role: Role) -> Iterator[Candidate]:
    sources = code.with_suffix(*JAVASCRIPT)
    if role is DEALER:
        starts = _starts_of_dealers(code, sources)
    else:
        starts = dict.fromkeys(_not_imported(code, sources), False)
    for file, is_imported in starts.items():
        root = _working_folder(top, _common_folder(code.with_imports(file)), code, file)
        keys = {"command": ["node", _argument(file, root)]}
        is_incomplete = role is PLAYER and not _reads_input(code, file)
        yield Candidate("JavaScript", root, file, keys, is_incomplete, is_imported)


def _scripts(files: Sequence[Path], role: Role) -> Iterator[Candidate]:
    sources = [file for file in files if is_source(file.name) and not is_dealer(file.name)]
    with_source = {folder for file in sources for folder in file.parents}
    for file in files:
        if role is DEALER:
            fits = not is_source(file.name) and not MAKEFILE.fullmatch(file.name)
        else:
            is_alone = file.parent not in with_source and not is_support(file.name)
            fits = is_alone and "player" in file.name.lower()
        if fits and (text := read_sample(file)).startswith("#!"):
            keys, deals = {"command": [f"./{file.name}"]}, _acts_as_dealer(file, text)
            yield Candidate("a script", file.parent, file, keys, is_script=True, deals=deals)


def _with_makefile(top: Path, folder: Path, code: Code, role: Role) -> Iterator[Candidate]:
    names = [f.name for f in code.texts if f.parent == folder and MAKEFILE.fullmatch(f.name)]
    usual = [name for name in _NAMES_THAT_MAKE_FINDS if name in names]
    file = folder / (usual or names)[0]
    text = read_sample(file)
    # A confined build sees only its own folder, which must therefore hold any ../common.
    has_plain_name = folder != top and re.fullmatch(r"\w[\w.-]*", folder.name)
    root = folder.parent if has_plain_name and _USES_PARENT.search(code.texts[file]) else folder
    make = ["make", *["-C", folder.name] * (root != folder)]
    c_files = [each for each in code.with_suffix(*C_OR_CPP) if each.is_relative_to(folder)]
    mains = [each for each in c_files if MAIN.search(code.texts[each])]
    deals = cache(lambda main: _deals(code, *files_to_link(main, parts, code, for_dealer=True)))
    parts = [each for each in code.with_suffix(*C_OR_CPP) if not MAIN.search(code.texts[each])]
    makefile = Makefile("" if text.startswith("# CMAKE generated") else text)
    compilers = [f"{key}={tool}" for key, tool in makefile.missing_compilers().items()]
    players = makefile.programs()
    stems = {main.stem for main in mains if main.parent == folder}
    stems |= {PLAYER.program} if folder / "bjplayer.c" in code.texts else set()
    by_pattern = makefile.made_by_pattern(sorted(stems))
    players = {name: True for name in by_pattern if Path(name).name == PLAYER.program} | players
    programs = players
    if role is DEALER:
        programs = {name: True for name in by_pattern if is_dealer(Path(name).name)}
        programs |= makefile.files_made()
    for program, is_target in programs.items():
        path = folder / program
        if (not c_files and path.name != role.program) or (role is DEALER and os.path.isdir(path)):
            continue
        main = _main_of(path, makefile.stems_in(program), mains)
        # The course's own Makefile names a dealer, whether or not the student wrote one.
        if role is DEALER and not (main or _has_dealers_file(top, code, folder)):
            continue
        options = [*["-f", file.name] * (not usual), *compilers]
        goal = [program] if is_target else makefile.goal_for(program)
        made, prepare = path, None
        if role is PLAYER and makefile.builds_more_than(program):
            prepare = partial(_ignore_other_errors, file, program)
        elif role is PLAYER:
            options += (f"-o {name}" for name in makefile.dealers_needed_by(program))
        elif not all(map(makefile.is_apart, [program, *players])):
            others = [name for name in players if name != program and not is_test(name)]
            others = [name for name in others if "player" in name.lower()] or others
            options = ["-f", _DEALERS_MAKEFILE, *compilers]
            options += (f"-o {name}" for name in others if players[name] and is_target)
            goal, made = [_OWN_DEALER], folder / _OWN_DEALER
            sources = (_main_of(folder / name, makefile.stems_in(name), mains) for name in others)
            others += [str(each.relative_to(folder)) for each in sources if each and each != main]
            prepare = partial(_write_dealers_makefile, file, program, others)
        if mains[1:] and _FLAGS_OF_ONE_TARGET.search(text):
            # The other program's build may have left the shared objects, made with its own flags.
            shared = (os.path.relpath(each, folder) for each in parts if each in c_files)
            options += (f"-W {name}" for name in shared if re.fullmatch(r"\w[\w./-]*", name))
        yield Candidate(
            "C with a Makefile" if c_files else "a Makefile",
            root,
            path,
            {"build": " ".join([*make, *options, *goal]), "command": f"./{made.relative_to(root)}"},
            is_c=bool(c_files),
            uses_make=True,
            main=main,
            deals=main is not None and deals(main),
            guesses=[f"set {c}, as the Makefile's compiler is missing here" for c in compilers],
            prepare=prepare,
        )


def _main_of(program: Path, stems: set[str], mains: Sequence[Path]) -> Path | None:
    """Return the one of `mains` that a program is made from, given the names in its rule."""
    named = [main for main in mains if main.stem in (stems or {program.stem})]
    nearby = [main for main in named if is_dealer(main.parent.name) == is_dealer(program.name)]
    fitting = named if len(named) == 1 else nearby
    return fitting[0] if len(fitting) == 1 else None


def _has_dealers_file(top: Path, code: Code, folder: Path) -> bool:
    """Return whether some source below `folder` may start a dealer, and is not only a module."""
    sources = [file for file in code.texts if is_source(file.name) and file.is_relative_to(folder)]
    return any(
        file.stem == DEALER.program
        or (
            any(map(is_dealer, file.relative_to(top).parts))
            and (MAIN.search(code.whole_text(file)) or _deals(code, file))
        )
        for file in sources
    )


def _write_dealers_makefile(file: Path, program: str, others: Sequence[str]) -> str:
    text = Makefile(file.read_text(encoding="latin-1")).only_for(program, others, _OWN_DEALER)
    file.with_name(_DEALERS_MAKEFILE).write_text(text, encoding="latin-1")
    return f"wrote {quoted(_DEALERS_MAKEFILE)}, which builds the dealer without the player"


def _ignore_other_errors(file: Path, program: str) -> str:
    text = file.read_text(encoding="latin-1")  # this encoding keeps every byte as it is
    file.write_text(Makefile(text).ignoring_other_errors(program), encoding="latin-1")
    return f"changed {quoted(file.name)}, so that only an error in {quoted(program)} stops it"


def _without_makefile(top: Path, code: Code, role: Role) -> Iterator[Candidate]:
    sources = code.with_suffix(*C_OR_CPP)
    units = _not_imported(code, sources)
    mains = [file for file in units if MAIN.search(code.whole_text(file))]
    strategies = [file for file in sources if _is_strategy(code, file)]
    for file in strategies if role is PLAYER else ():
        yield Candidate("a lab strategy", file.parent, file, {"strategy": file.name})
    parts = [file for file in units if file not in {*mains, *strategies}]
    # A program without a main is still built: the compiler's message is the best feedback.
    starts = [file for file in mains if file not in strategies]
    if role is DEALER:
        has_dealer = any(is_dealer(main.name) and not is_test(main.name) for main in mains)
        starts += [] if has_dealer else [file for file in parts if is_dealer(file.name)]
    elif all(is_support(main.name) for main in mains):
        mainless = [] if strategies else [f for f in parts if "player" in f.name.lower()] or parts
        starts += sorted(mainless, key=lambda f: is_support(f.name))[:1]
    others = [f for f in sources if f not in strategies and not MAIN.search(code.whole_text(f))]
    linked = {main: files_to_link(main, others, code, for_dealer=role is DEALER) for main in starts}
    used = {file for files in linked.values() for file in code.with_imports(*files)}
    for main, files in linked.items():
        everything = code.with_imports(*files)
        root = _working_folder(top, _common_folder(everything), code, main)
        searched = {at for f in everything for at in code.loads[f].values() if at != f.parent}
        is_cpp = main.suffix == ".C" or any(file.suffix.lower() in CPP for file in files)
        build = ["c++", "-std=gnu++2a"] if is_cpp else ["cc", "-fcommon"]
        program = f"{role.program}.out" if (root / role.program).is_dir() else role.program
        build += ["-O2", "-o", program]
        build += [f"-I{os.path.relpath(folder, root)}" for folder in sorted(searched)]
        build += [*(_argument(file, root) for file in files), "-lm"]
        unused = [f for f in others if f.parent == main.parent and f not in used]
        yield Candidate(
            "C++" if is_cpp else "C",
            root,
            main,
            {"build": build, "command": f"./{program}"},
            is_incomplete=main not in mains,
            is_c=True,
            deals=_deals(code, *files),
            guesses=[
                f"built the {role.name} without {quoted(file.name)}, which it does not seem to need"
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


def _java(top: Path, code: Code, role: Role) -> Iterator[Candidate]:
    sources = code.with_suffix(".java")
    mains = [file for file in sources if MAIN.search(code.texts[file])]
    if role is DEALER:
        starts = _starts_of_dealers(code, sources)
    else:
        starts = dict.fromkeys(_not_imported(code, mains) or sources[:1], False)
    for file, is_imported in starts.items():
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
        build = ["javac", *QUICK_JAVAC, "-encoding", "UTF-8", "-d", role.classes]
        build += ["-sourcepath", beside]
        build += [_argument(source, root) for source in needed]
        classes = re.findall(r"\bclass\s+(\w+)", MAIN.split(text)[0])
        main_class = classes[0] if classes and file.stem not in classes else file.stem
        main = ".".join([*packages, main_class])
        java = ["java", *QUICK_JAVA, *role.java_options]
        keys = {"build": build, "command": [*java, "-cp", f"{role.classes}:{beside}", main]}
        yield Candidate("Java", root, file, keys, file not in mains, is_imported)


def _python(top: Path, code: Code, role: Role) -> Iterator[Candidate]:
    sources = code.with_suffix(".py")
    if role is DEALER:
        for file, is_imported in _starts_of_dealers(code, sources).items():
            yield replace(_python_program(top, code, file, role), is_imported=is_imported)
        return
    not_imported = set(_not_imported(code, sources))
    for file in sources:
        text = code.texts[file]
        is_program = "__main__" in text and re.search(r"stdin|input\(|blackjack\.bots", text)
        if looks_like_strategy(file, text):
            yield Candidate("a lab strategy", file.parent, file, {"strategy": file.name})
        elif file in not_imported or is_program:
            yield replace(
                _python_program(top, code, file, role),
                is_incomplete=not _reads_input(code, file),
                is_imported=file not in not_imported and file.stem != "bjplayer",
            )


def _python_program(top: Path, code: Code, file: Path, role: Role) -> Candidate:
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
        keys: dict[str, Any] = {"command": [python, _argument(file, root)]}
        if root != file.parent and searched:
            paths = (os.path.relpath(at, root) for at in sorted(searched))
            keys["env"] = {"PYTHONPATH": ":".join(paths)}
        return Candidate("Python", root, file, keys)
    while package != top and (package.parent / "__init__.py").exists():
        package = package.parent
    has_name = package != top and not re.search(r"^-|\.", package.name)
    inner = file.relative_to(package).with_suffix("").parts
    module = ".".join([package.name if has_name else role.package, *inner]).removesuffix(
        ".__main__"
    )
    return Candidate(
        "Python",
        package.parent if has_name else package,
        file,
        {"command": [python, "-m", module]},
        prepare=None if has_name else partial(_put_into_package, package, role),
    )


def _put_into_package(package: Path, role: Role) -> str:
    """Put a package's files into a folder that Python can import."""
    folder = package / role.package
    if role is DEALER:  # the player's files must stay where they are
        skipped = shutil.ignore_patterns(".*", role.package)
        shutil.copytree(package, folder, ignore=skipped, dirs_exist_ok=True)
        return f"copied the dealer's Python package into {quoted(role.package)}"
    for path in [path for path in package.iterdir() if path.name[0] != "." and path != folder]:
        os.renames(path, folder / path.name)
    return f"moved its Python package into {quoted(role.package)}"


def _starts_of_dealers(code: Code, files: Sequence[Path]) -> dict[Path, bool]:
    """Map each file that a dealer could start from to whether any file but a test loads it."""
    loaded = {file for loader in files if not is_test(loader.name) for file in code.loads[loader]}
    return {f: f in loaded for f in files if f not in loaded or _RUNS_AS_MAIN.search(code.texts[f])}


def _not_imported(code: Code, files: Sequence[Path]) -> list[Path]:
    """Return the files that no other file loads, apart from a test or dealer that runs them."""

    deals = cache(partial(_deals, code))

    def is_only_tested_by(file: Path, loader: Path) -> bool:
        is_named = file.stem.lower() in loader.stem.lower() or "player" in file.stem.lower()
        may_run = is_named or _RUNS_AS_MAIN.search(code.texts[file])
        if is_dealer(loader.name) and not may_run and deals(loader):
            return False  # a real dealer starts its players, so what it loads is its own module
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
