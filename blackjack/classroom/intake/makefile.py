"""Reads from a Makefile, without running it, which programs it makes."""

import re
from pathlib import PurePath

_VARIABLE = re.compile(r"^ *(\w+)[ \t]*[:?]{0,2}=[ \t]*([^\n]{0,2000})", re.MULTILINE)
_USE = re.compile(r"\$[({](\w+)[)}]")
_RULE = re.compile(r"^([^\t\n:=][^\n:=]*):(?![:=]*=)", re.MULTILINE)
_OUTPUT = re.compile(r"[ \t]-o[ \t]*(\S+)")
_PROGRAM = re.compile(r"(?:\w[\w-]*/)*\w[\w-]*(?:\.out|\.exe)?")
_CHORES = re.compile(
    r"(?i)all|default|build|compile|rebuild|make|(dist)?clean\w*|run\w*|tests?|check|debug|release"
    r"|install|help|zip|tar|dist|submit|format|lint|style|valgrind|docs?|obj|bin|.*dealer.*"
)
_MOST_TEXT = 1 << 20


def programs_of(makefile: str) -> dict[str, bool]:
    """Each program's path, and whether it is a target that can be asked for by name."""
    text = re.sub(r"#.*", "", makefile.replace("\\\n", " "))
    values = {name: value.strip() for name, value in _VARIABLE.findall(text)}
    for _ in range(3):
        if len(text) + 2000 * len(_USE.findall(text)) < _MOST_TEXT:
            text = _USE.sub(lambda use: values.get(use[1], use[0]), text)
    phony = set(" ".join(re.findall(r"^\.PHONY *:(.*)", text, re.MULTILINE)).split())
    targets = dict.fromkeys(_programs(" ".join(_RULE.findall(text)).split()))
    outputs = _programs(_OUTPUT.findall(text))
    # The rule `player:` may well write bjplayer, and then no file has the rule's name.
    rules_are_files = "$@" in text or not any("test" not in name for name in outputs)
    made = [name for name in targets if rules_are_files and name not in phony]
    return {name: name in targets for name in (*outputs, *made)}


def _programs(words: list[str]) -> list[str]:
    names = [word.removeprefix("./") for word in words]
    return [n for n in names if _PROGRAM.fullmatch(n) and not _CHORES.fullmatch(PurePath(n).name)]
