"""Reads from a Makefile, without running it, which programs it makes and how."""

import re
import shutil
from pathlib import PurePath

from blackjack.classroom.intake.source_code import is_support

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
    r"|(?!.*player).*dealer.*"
)
_COMPILER = re.compile(r"[\w/.-]*(cc|clang|\+\+)[\d.-]*")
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
        self.prerequisites = {name for _, body in rules for name in _prerequisites(body)}
        self._first_rule_writing = {
            name: number
            for number, (_, body) in reversed(list(enumerate(self._rules)))
            for name in _outputs(body)
        }

    def programs(self) -> dict[str, bool]:
        """Return each program's path, and whether it is a target that make accepts by name."""
        phony = set(" ".join(re.findall(r"(?m)^\.PHONY *:(.*)", self._expanded)).split())
        names = [name.removeprefix("./") for targets, _ in self._rules for name in targets]
        targets = dict.fromkeys(filter(_is_program, names))
        outputs = list(filter(_is_program, _outputs(self._expanded)))
        # The rule `player:` may write bjplayer, and then no file has the rule's name.
        rules_are_files = "$@" in self._expanded or all(map(is_support, outputs))
        made = [name for name in targets if rules_are_files and name not in phony]
        return {name: name in targets for name in (*outputs, *made)}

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


def _outputs(commands: str) -> list[str]:
    return [word.removeprefix("./") for word in _OUTPUT.findall(commands)]


def _is_program(name: str) -> bool:
    return bool(_PROGRAM.fullmatch(name)) and not _CHORES.fullmatch(PurePath(name).name)
