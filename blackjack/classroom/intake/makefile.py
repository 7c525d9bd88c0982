"""Reads from a Makefile, without running it, which programs it makes and how."""

import re
import shutil
from pathlib import PurePath

from blackjack.classroom.intake.file_kinds import is_support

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
_MOST_TEXT = 1 << 20


class Rules:
    """A Makefile's rules, with its variables filled in."""

    def __init__(self, makefile: str) -> None:
        plain = _joined(makefile)
        self._values = {name: value.strip() for name, value in _VARIABLE.findall(plain)}
        self.text = self.expanded(plain)
        rules = [(targets.split(), rest) for targets, rest in _RULE.findall(self.text)]
        self._rules = [(targets, rest) for targets, rest in rules if targets]
        self.targets = dict.fromkeys(name for targets, _ in rules for name in targets)
        self.prerequisites = {name for _, rest in rules for name in rest.partition("\n")[0].split()}
        self._writers = {
            name: number
            for number, (_, rest) in reversed(list(enumerate(self._rules)))
            for name in _outputs(rest)
        }

    def expanded(self, text: str) -> str:
        for _ in range(3):
            if len(text) + 2000 * len(_USE.findall(text)) < _MOST_TEXT:
                text = _USE.sub(lambda use: self._values.get(use[1], use[0]), text)
        return text

    def missing_compilers(self) -> dict[str, str]:
        """Map CC or CXX to the usual compiler, where it names one that this host lacks."""
        usual = {"CC": "cc", "CXX": "c++"}
        named = {key: "".join(self._values.get(key, "").split()[:1]) for key in usual}
        return {
            key: "c++" if "++" in tool else usual[key]
            for key, tool in named.items()
            if _COMPILER.fullmatch(tool) and not shutil.which(tool)
        }

    def goal_for(self, program: str) -> list[str]:
        """Return the target whose commands write `program`, unless make takes that unasked."""
        number = self._writers.get(program)
        return [name for name in self._rules[number][0][:1] if _is_plain(name)] if number else []

    def makes_more(self, program: str) -> bool:
        """Tell whether the rule that writes `program` also builds another, such as the dealer."""
        if program not in self._writers:
            return False
        rest = self._rules[self._writers[program]][1]
        others = [name for name in _outputs(rest) if name != program and _is_plain(name)]
        needs = [name for name in rest.partition("\n")[0].split() if _is_plain(name)]
        return bool(others) or any(map(is_support, needs))


def programs_of(makefile: str) -> dict[str, bool]:
    """Return each program's path, and whether it is a target that can be asked for by name."""
    rules = Rules(makefile)
    phony = set(" ".join(re.findall(r"^\.PHONY *:(.*)", rules.text, re.MULTILINE)).split())
    targets = dict.fromkeys(_programs([name.removeprefix("./") for name in rules.targets]))
    outputs = _programs(_outputs(rules.text))
    # The rule `player:` may well write bjplayer, and then no file has the rule's name.
    rules_are_files = "$@" in rules.text or all(map(is_support, outputs))
    made = [name for name in targets if rules_are_files and name not in phony]
    return {name: name in targets for name in (*outputs, *made)}


def ignoring_other_errors(makefile: str, program: str) -> str:
    """Return the Makefile so changed that only the command which writes `program` can fail it.

    `make -i` would also hide the player's own failure, and let an earlier build of it play.
    """
    rules = Rules(makefile)

    def is_other(command: str) -> bool:
        words = rules.expanded(_joined(command))
        return _outputs(words) != [program] and bool(_COMPILES.search(words))

    def tolerant(line: re.Match[str]) -> str:
        marks, commands = line[1], line[2].split("&&")
        if commands[1:] and "#" not in line[2]:
            return f"\t{marks}" + "&&".join(
                f"({c} || true)" if is_other(c) else c for c in commands
            )
        return f"\t{'-' * is_other(line[2])}{marks}{line[2]}"

    return _COMMAND.sub(tolerant, makefile)


def _joined(text: str) -> str:
    return re.sub(r"#.*", "", text.replace("\\\n", " "))


def _outputs(commands: str) -> list[str]:
    return [word.removeprefix("./") for word in _OUTPUT.findall(commands)]


def _is_plain(name: str) -> bool:
    return bool(_PROGRAM.fullmatch(name))


def _programs(names: list[str]) -> list[str]:
    return [
        name for name in names if _is_plain(name) and not _CHORES.fullmatch(PurePath(name).name)
    ]
