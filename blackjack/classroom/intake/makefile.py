"""Reads from a Makefile, without running it, which programs it makes and how."""

import re
import shutil
from collections import defaultdict
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import PurePath

from blackjack.classroom.intake.source_code import is_dealer, is_source, is_support

_VARIABLE = re.compile(r"^ *(\w+)[ \t]*[:?]{0,2}=[ \t]*([^\n]{0,2000})", re.MULTILINE)
_USE = re.compile(r"\$[({](\w+)[)}]")
_RULE = re.compile(r"^([^\t\n:=][^\n:=]*):(?![:=]*=)(.*(?:\n+\t.*)*)", re.MULTILINE)
_COMMAND = re.compile(r"^\t(?!\s*\w+\s*[:?+]?=)([-+@ \t]*)((?:\\\n|.)*)", re.MULTILINE)
_COMPILES = re.compile(r"\s-[oc]|\.c(c|pp)?\b")
_OUTPUT = re.compile(r"[ \t]-o[ \t]*([^\s;&]+)")
_PROGRAM = re.compile(r"(?:\w[\w-]*/)*\w[\w-]*(?:\.out|\.exe)?")
_CHORES = re.compile(
    r"(?i)all|default|build|compile|rebuild|make|(dist)?clean\w*|run\w*|tests?|check|debug|release"
    r"|install|help|zip|tar|dist|submit|format|lint|style|valgrind|docs?|obj|bin"
)
_DEALER = re.compile(r"(?i)(?!.*player).*dealer.*")
_WORD = re.compile(r"[\w$@./*-]+")
_HAS_SIDE_EFFECTS = re.compile(r"\b(rm|RM|make|MAKE)\b")
_COMPILER = re.compile(r"[\w/.-]*(cc|clang|\+\+)[\d.-]*")
_BARE_PATTERN = re.compile(r"(?m)(^|:)[ \t]*%[ \t]*:")  # as in `%: %.c`
_MESSAGE = re.compile(r"(?m)\becho [^>\n]{0,500}$")
_MAX_EXPANDED = 1 << 20


class Makefile:
    """A Makefile's rules, with its variables filled in."""

    def __init__(self, text: str) -> None:
        self._text = text
        plain = _plain(text)
        self._values = {name: value.strip() for name, value in _VARIABLE.findall(plain)}
        self._expanded = self._expand(plain)
        rules = [(targets.split(), body) for targets, body in _RULE.findall(self._expanded)]
        self._rules = [(targets, body) for targets, body in rules if targets]
        self._bodies: defaultdict[str, list[str]] = defaultdict(list)
        for targets, body in self._rules:
            for name in targets:
                self._bodies[name.removeprefix("./")].append(body)
        self._first_rule_writing = {
            name: number
            for number, (_, body) in reversed(list(enumerate(self._rules)))
            for name in _outputs(body)
        }

    def programs(self) -> dict[str, bool]:
        """Return each possible player's path, and whether make accepts it as a target."""
        phony = self._needs(".PHONY")
        targets = dict.fromkeys(filter(_is_player, self._bodies))
        outputs = list(filter(_is_player, _outputs(self._expanded)))
        # The rule `player:` may write bjplayer, and then no file has the rule's name.
        rules_are_files = "$@" in self._expanded or all(map(is_support, outputs))
        made = [name for name in targets if rules_are_files and name not in phony]
        return {name: name in targets for name in (*outputs, *made)}

    def files_made(self) -> dict[str, bool]:
        """Like `programs`, but with the dealer, and only with files that a rule surely writes."""

        def writes_itself(target: str) -> bool:
            if recipe := "".join(map(_recipe, self._bodies[target])):
                words = set(_WORD.findall(_MESSAGE.sub("", recipe)))
                writes_another = any(map(_PROGRAM.fullmatch, _outputs(recipe)))
                return not (writes_another or words.isdisjoint(("$@", target)))
            return not any(map(_PROGRAM.fullmatch, self._needs(target)))  # by a built-in rule

        names = dict.fromkeys(filter(_is_program, (*_outputs(self._expanded), *self._bodies)))
        made = {name: name in self._bodies for name in names}
        return {n: made[n] for n in made if n in self._first_rule_writing or writes_itself(n)}

    def products(self) -> set[str]:
        """Return the names of the files that its commands may write."""
        targets = (name for name, bodies in self._bodies.items() if any(map(_recipe, bodies)))
        redirected = re.findall(r">[ \t]*([\w./-]+)", self._expanded)
        return {*targets, *_outputs(self._expanded), *redirected}

    def made_by_pattern(self, stems: Collection[str]) -> list[str]:
        """Return the programs that have no rule of their own, but that a pattern rule may make.

        `stems` are those of the source files beside the Makefile that have a main.
        """
        needs = [_prerequisites(body) for _, body in self._rules]
        needed = {name for names in needs for name in names}
        found = [stem for stem in stems if stem in needed or _BARE_PATTERN.search(self._expanded)]
        patterns = [name.replace("%", "*") for name in self._bodies if "%" in name and "/" in name]
        for names in needs:  # any other name in the list may be a step that makes the folder
            if all(any(fnmatchcase(name, pattern) for pattern in patterns) for name in names):
                found += names
        return list(filter(_is_program, found))

    def stems_in(self, program: str) -> set[str]:
        """Return the names, without folders or endings, of the files that `program` is made of."""
        lines = [body.partition("\n")[0] for body in self._bodies.get(program, ())]
        for body in self._bodies_making(program):
            commands = re.split(r"\n|&&|;", _recipe(body))
            lines += [each for each in commands if _outputs(each) in ([program], ["$@"])]
            if set(_outputs(body)) == {program}:
                lines.append(body)
        return {PurePath(word).stem for word in _WORD.findall(" ".join(lines)) if "." in word}

    def is_apart(self, program: str) -> bool:
        """Return whether making `program` neither builds nor removes any other program."""
        return not any(
            _HAS_SIDE_EFFECTS.search(body)
            or any(map(_PROGRAM.fullmatch, {*_outputs(body), *_prerequisites(body)} - {program}))
            for body in self._bodies_making(program)
        )

    def dealers_needed_by(self, program: str) -> list[str]:
        return [n for n in sorted(self._needs(program)) if is_dealer(n) and _PROGRAM.fullmatch(n)]

    def only_for(self, program: str, others: Collection[str], kept_as: str) -> str:
        """Return a Makefile whose target `kept_as` is `program`, made without the `others`.

        `others` are the player's programs and the source files that they start from.
        The program gets that new name because the player's build may remove it or make it again.
        """

        def is_other(command: str) -> bool:
            plain = self._expand(_plain(command))
            files = _outputs(plain)
            if "-c" in plain.split():
                files = [word for word in plain.split() if is_source(word)]
            return bool(files) and all(name in others for name in files)

        def without_others(line: re.Match[str]) -> str:
            pieces = re.split(r"(&&|;)", _plain(line[2]))
            if any(map(is_other, pieces)):
                kept = "".join(" true " if is_other(each) else each for each in pieces)
                return f"\t{line[1]}{kept}"
            if _outputs(self._expand(_plain(line[2]))) == [program]:
                return f"\t{line[1].replace('-', '')}{line[2]}"  # the player's build ignores it
            # It may run or strip a program that is no longer built.
            words = {w.removeprefix("./") for w in _WORD.findall(self._expand(_plain(line[2])))}
            return f"\t{'-' * (not words.isdisjoint(others))}{line[1]}{line[2]}"

        text = _COMMAND.sub(without_others, self.ignoring_other_errors(program))
        number = self._first_rule_writing.get(program)
        goal = program if number is None or program in self._bodies else self._rules[number][0][0]
        return (
            f"# Written by `bj-tourney intake`, to build {program} without the player.\n{text}\n\n"
            f"$(shell rm -f {program} {kept_as})\n"
            ".DEFAULT: ; @true\n"  # the player's source may be missing
            f"{kept_as}: {goal} ; mv {program} {kept_as}\n"
        )

    def _needs(self, target: str) -> set[str]:
        return {name for body in self._bodies.get(target, ()) for name in _prerequisites(body)}

    def _bodies_making(self, program: str) -> list[str]:
        number = self._first_rule_writing.get(program)
        return self._bodies.get(program) or ([] if number is None else [self._rules[number][1]])

    def goal_for(self, program: str) -> list[str]:
        """Return the target whose commands write `program`, or [] if that is make's default."""
        number = self._first_rule_writing.get(program)
        return list(filter(_PROGRAM.fullmatch, self._rules[number][0][:1])) if number else []

    def missing_compilers(self) -> dict[str, str]:
        """Map CC or CXX to the usual compiler, where it names one that is not installed."""
        usual = {"CC": "cc", "CXX": "c++"}
        named = {key: "".join(self._values.get(key, "").split()[:1]) for key in usual}
        return {
            key: "c++" if "++" in tool else usual[key]
            for key, tool in named.items()
            if _COMPILER.fullmatch(tool) and not shutil.which(tool)
        }

    def builds_more_than(self, program: str) -> bool:
        """Return whether the rule that writes `program` also builds another, such as the dealer."""
        if program not in self._first_rule_writing:
            return False
        _, body = self._rules[self._first_rule_writing[program]]
        others = [*(set(_outputs(body)) - {program}), *filter(is_support, _prerequisites(body))]
        return any(map(_PROGRAM.fullmatch, others))

    def ignoring_other_errors(self, program: str) -> str:
        """Return the text, changed so that only the compiler call that writes `program` can fail.

        `make -i` would also hide the player's own failure, and let an earlier build of it play.
        """

        def is_other(command: str) -> bool:
            words = self._expand(_plain(command))
            return _outputs(words) != [program] and bool(_COMPILES.search(words))

        def tolerant(line: re.Match[str]) -> str:
            marks, commands = line[1], line[2].split("&&")
            if commands[1:] and "#" not in line[2]:
                commands = [f"({each} || true)" if is_other(each) else each for each in commands]
                return f"\t{marks}{'&&'.join(commands)}"
            return f"\t{'-' * is_other(line[2])}{marks}{line[2]}"

        return _COMMAND.sub(tolerant, self._text)

    def _expand(self, text: str) -> str:
        for _ in range(3):
            if len(text) + 2000 * len(_USE.findall(text)) < _MAX_EXPANDED:
                text = _USE.sub(lambda use: self._values.get(use[1], use[0]), text)
        return text


def _plain(text: str) -> str:
    """Join continued lines, and remove comments."""
    return re.sub(r"#.*", "", text.replace("\\\n", " "))


def _prerequisites(body: str) -> list[str]:
    return body.partition("\n")[0].split()


def _recipe(body: str) -> str:
    return "".join(re.split(r"[;\n]", body, maxsplit=1)[1:])


def _outputs(commands: str) -> list[str]:
    return [word.removeprefix("./") for word in _OUTPUT.findall(commands)]


def _is_player(name: str) -> bool:
    return _is_program(name) and not _DEALER.fullmatch(PurePath(name).name)


def _is_program(name: str) -> bool:
    return bool(_PROGRAM.fullmatch(name)) and not _CHORES.fullmatch(PurePath(name).name)
