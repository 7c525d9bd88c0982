"""The adapter that calls a Python strategy's callbacks. game/callbacks.py describes its lines.

Run as `python -m blackjack.bots.adapters.adapter FILE num_players num_rounds num_decks chips`.
"""

import codecs
import io
import os
import signal
import sys
from collections.abc import Callable
from operator import index
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from blackjack.bots.adapters import card
from blackjack.game.cards import RANK_LETTERS

_PARAMETERS = {
    "play4_bet_init": "credit",
    "play4_hit_or_stand": "mine, dealer",
    "play4_shuffle": "",
    "play4_deal_one_card": "cd",
}
_CARDS = {
    (rank + letter).encode(): card.CARD(suit, value)
    for value, rank in enumerate(RANK_LETTERS)
    for suit, letter in enumerate("SHDC")
}
_USUAL_FIXES: dict[type[BaseException], str] = {
    EOFError: ". If you called input(), remove it: a strategy cannot read the keyboard",
    UnboundLocalError: ". If that variable is outside the function, declare it `global` inside",
}
_LONGEST_REPORT = 900  # bytes; the dealer accepts 1,024 in a line
_LONGEST_NAME = 40
_STAR_ARGS = 0x04  # inspect.CO_VARARGS, but that module is slow to import
_HUGE = 10**18  # more than any seat's chips
_MOVE_WORDS = {b"0": b"STAND", b"1": b"HIT", b"2": b"DOUBLE", b"3": b"SURRENDER"}
_NO_MOVE = -1  # sent for a missing return; the dealer counts it and stands, as it does for C


class _Adapter:
    def __init__(self, source: str) -> None:
        self._source = source
        self._running = ""
        self._name: bytes | None = b""  # None once it is sent
        # The strategy gets an empty stdin, and its stdout goes where its stderr does.
        self._from_dealer, self._to_dealer = os.dup(0), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        assert isinstance(sys.stdout, io.TextIOWrapper)
        sys.stdout.reconfigure(line_buffering=True, encoding="utf-8", errors="backslashreplace")
        signal.signal(signal.SIGUSR1, self._on_late)

    def run(self) -> None:
        try:
            self._serve(self._load())
        except BaseException as error:
            self._report(error)

    def _load(self) -> ModuleType:
        strategy = sys.modules["strategy"] = ModuleType("strategy")
        strategy.__file__ = self._source
        sys.modules["card"] = card
        sys.path.append(os.path.dirname(self._source))  # last, so a random.py cannot hide Python's
        with open(self._source, "rb") as file:
            saved = file.read()
        is_utf16 = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        code = compile(saved.decode("utf-16") if is_utf16 else saved, self._source, "exec")
        exec(code, vars(strategy))
        missing = [name for name in _PARAMETERS if not callable(getattr(strategy, name, None))]
        if missing:
            fixes = " and ".join(f"def {name}({_PARAMETERS[name]})" for name in missing)
            self._stop(f"no_start could not be started: it lacks {', '.join(missing)}. Add {fixes}")
        for callback, parameters in _PARAMETERS.items():
            if not _can_take(getattr(strategy, callback), parameters):
                self._stop(
                    f"no_start could not be started: {callback} has the wrong number of "
                    f"parameters. Write def {callback}({parameters})"
                )
        name = str(getattr(strategy, "play4_name", ""))[:_LONGEST_NAME]
        self._name = name.replace("\n", " ").encode(errors="backslashreplace")
        return strategy

    def _serve(self, strategy: ModuleType) -> None:
        hit_or_stand = _with_two_parameters(strategy.play4_hit_or_stand)
        with open(self._from_dealer, "rb") as lines:
            for line in lines:
                word, _, rest = line.rstrip().partition(b" ")
                if word == b"seen":
                    self._running = "play4_deal_one_card"
                    for text in rest.split(b","):
                        strategy.play4_deal_one_card(_CARDS[text])
                elif word == b"move":
                    self._running = "play4_hit_or_stand"
                    hands = rest.partition(b" ")[0].split(b"|")
                    move = hit_or_stand(*([_CARDS[text] for text in h.split(b",")] for h in hands))
                    self._answer(_NO_MOVE if move is None else move)
                elif word == b"bet":
                    self._running = "play4_bet_init"
                    self._answer(strategy.play4_bet_init(int(rest)))
                elif word == b"insure":
                    os.write(self._to_dealer, b"NO\n")
                elif word == b"shuffle":
                    self._running = "play4_shuffle"
                    strategy.play4_shuffle()

    def _answer(self, returned: Any) -> None:
        try:
            line = b"%d" % max(-_HUGE, min(index(returned), _HUGE))
        except TypeError:
            self._stop(
                f"malformed returned {returned!r:.60} from {self._running} {{when}}. "
                f"It must return {_what_to_return(self._running, returned)}"
            )
        if self._running == "play4_hit_or_stand":
            line = _MOVE_WORDS.get(line, line)
        if self._name is not None:
            line, self._name = b"%b %b" % (line, self._name), None
        sys.stdout.flush()
        os.write(self._to_dealer, line + b"\n")

    def _report(self, error: BaseException) -> NoReturn:
        import traceback

        frames = traceback.extract_tb(error.__traceback__)
        theirs = traceback.StackSummary.from_list([f for f in frames if f.filename != __file__])
        sys.stdout.flush()
        sys.stderr.writelines([*theirs.format(), *traceback.format_exception_only(error)])
        lines = [frame.lineno for frame in theirs if frame.filename == self._source]
        detail = str(error)
        if isinstance(error, SyntaxError) and error.filename == self._source:
            lines, detail = [error.lineno], error.msg
        what = f"raised {type(error).__name__}" + (f" at line {lines[-1]}" if lines else "")
        detail = f": {detail}" if detail else ""
        if self._running:
            fix = _USUAL_FIXES.get(type(error), "")
            self._stop(f"exited {what} in {self._running} {{when}}{detail}{fix}")
        self._stop(f"no_start could not be started: it {what}{detail}")

    def _on_late(self, *_: object) -> None:
        self._send_report("")
        while True:
            signal.pause()

    def _stop(self, finding: str) -> NoReturn:
        sys.stdout.flush()
        sys.stderr.flush()
        self._send_report(" ".join(finding.split()))
        os._exit(1)

    def _send_report(self, finding: str) -> None:
        words = f"!{self._running} {finding}".encode(errors="backslashreplace")
        os.write(self._to_dealer, words[:_LONGEST_REPORT])


def _what_to_return(callback: str, returned: object) -> str:
    expected = "a whole number"
    if callback == "play4_hit_or_stand":
        expected = "0 (stand), 1 (hit), 2 (double) or 3 (surrender)"
    if returned is None:
        return f"{expected}: is a return missing?"
    return f"{expected}: use int(), or // for /" if isinstance(returned, float) else expected


def _can_take(callback: object, parameters: str) -> bool:
    """Check the callback's number of parameters. Only plain functions can fail this check."""
    if not isinstance(callback, FunctionType) or callback.__code__.co_flags & _STAR_ARGS:
        return True
    most, given = callback.__code__.co_argcount, len(parameters.split())
    return most - len(callback.__defaults__ or ()) <= given <= most or (given, most) == (2, 4)


def _with_two_parameters(hit_or_stand: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a callback that has C's four parameters, so that it can be called with two."""
    if getattr(getattr(hit_or_stand, "__code__", None), "co_argcount", 2) != 4:
        return hit_or_stand
    return lambda mine, dealer: hit_or_stand(mine, len(mine), dealer, len(dealer))


def main() -> None:
    card.Ndeck = int(sys.argv[4])
    sys.dont_write_bytecode = True
    _Adapter(sys.argv[1]).run()


if __name__ == "__main__":
    main()
