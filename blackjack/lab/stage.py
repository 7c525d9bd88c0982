"""Where scenes are shown and keys are heard: a terminal's whole screen, or else a log."""

import signal
from collections import deque
from collections.abc import Callable, Sequence
from time import monotonic
from typing import TextIO, TypeAlias

import anyio

from blackjack.lab.keyboard import Keyboard
from blackjack.lab.scene import Scene, picture
from blackjack.terminal.lines import FAINT, STRONG, Line
from blackjack.terminal.look import Look, is_screen
from blackjack.terminal.screen import Screen, picture_of, suspend

Panel: TypeAlias = Callable[[Look], Sequence[Line]]

_TICK = 0.02
_QUIT = "q"
_SHORTEST_DELAY, _LONGEST_DELAY = 0.02, 8.0
_WATCHING_KEYS = {"space": "pause", "n": "step", "+ -": "speed", "f": "finish", _QUIT: "quit"}


def _key_help(keys: dict[str, str]) -> Line:
    return Line("   ").join(Line(key, STRONG) + Line(f" {use}", FAINT) for key, use in keys.items())


class Stage:
    """`panel` fills the room under the table. With a `person` at the table nothing is skipped."""

    def __init__(
        self,
        stream: TextIO,
        write: Callable[[str], None],
        delay: float,
        leave: Callable[[], None],
        *,
        person: bool = False,
    ) -> None:
        self.is_drawn = is_screen(stream)
        self.is_over = not (delay or person)
        self.panel: Panel = lambda _: ()
        self._stream = stream
        self._write = write
        self._delay = delay
        self._leave = leave
        self._person = person
        self._screen, self._keyboard = Screen(stream), Keyboard()
        self._scene: Scene | None = None
        self._asking: Line | None = None
        self._keys: deque[str] = deque()
        self._paused = self._step_on = False
        self._on_screen: object = None

    async def run(self) -> None:
        """Until it is cancelled, or the viewer asks for the end. The terminal is left as it was."""
        stoppable = signal.getsignal(signal.SIGTSTP) is not signal.SIG_IGN
        with anyio.open_signal_receiver(*[signal.SIGTSTP] * stoppable) as stops:
            try:
                while not self.is_over:
                    self._attend()
                    with anyio.move_on_after(_TICK):
                        await anext(stops)
                        self._give_back()
                        suspend()
            finally:
                self._give_back()

    async def step(self, scene: Scene) -> None:
        """Show it for the delay."""
        self._show(scene, scene.details)
        began, self._step_on = monotonic(), False
        while not (self.is_over or self._step_on):
            left = _TICK if self._paused else began + self._delay - monotonic()
            await anyio.sleep(max(0.0, min(left, _TICK)))
            if left <= 0:
                break

    async def ask(self, scene: Scene, keys: dict[str, str], accepted: str) -> str:
        """Show it until one of the `accepted` keys is pressed."""
        self._asking = _key_help(keys | {_QUIT: "quit"})
        self._show(scene, [*scene.details, *self.panel(Look.of(self._stream)), self._asking])
        try:
            while True:
                while not self._keys:
                    if self._keyboard.ended:
                        self._leave()
                    await anyio.sleep(_TICK / 2)
                if (key := self._keys.popleft()) in accepted:
                    return key
                if key == _QUIT:
                    self._leave()
                    await anyio.sleep_forever()
        finally:
            self._asking = None

    def _show(self, scene: Scene, in_a_log: Sequence[Line]) -> None:
        self._scene = scene
        if not self.is_drawn and not self.is_over:
            self._write(Look.of(self._stream).render([scene.caption, *in_a_log]))

    def _attend(self) -> None:
        if not self._screen.in_foreground:
            self._give_back()
            return
        keyboard = self._keyboard
        if self._person or (self.is_drawn and keyboard.is_terminal):
            keyboard.take()
            if not self._keys:
                for key in keyboard.typed():
                    self._press(key)
        if self.is_drawn and self._scene:
            self._draw(self._scene)

    def _press(self, key: str) -> None:
        # A key that is pressed out of turn must not play a hand that has not been seen.
        if self._asking or not self._keyboard.is_terminal:
            self._keys.append(key)
        elif key == _QUIT:
            self._leave()
        elif key in "+=-":
            changed = self._delay * (2 if key == "-" else 0.5)
            self._delay = min(max(changed, _SHORTEST_DELAY), _LONGEST_DELAY)
        elif self._person:
            self._step_on |= key == " "
        elif key == " ":
            self._paused = not self._paused
        elif key == "n":
            self._paused = self._step_on = True
        elif key == "f":
            self.is_over = True

    def _draw(self, scene: Scene) -> None:
        look = Look.of(self._stream)
        panel, keys = self.panel(look), self._asking or self._usual_keys(look.width)
        content = scene, look, [line.spans for line in (*panel, keys)]
        if content != self._on_screen:
            self._on_screen = content
            self._screen.show(picture_of(picture(scene, look, panel, keys), look))

    def _usual_keys(self, width: int) -> Line:
        if not self._keyboard.is_terminal:
            return Line()
        if self._person:
            return _key_help({"space": "next step", "+ -": "speed", _QUIT: "quit"})
        pace = "paused" if self._paused else f"{round(self._delay, 3):g} s a step"
        keys = _WATCHING_KEYS | ({"space": "go on"} if self._paused else {})
        with_pace = _key_help(keys) + Line(f"   ({pace})", FAINT)
        return with_pace if with_pace.width <= width else _key_help(keys)

    def _give_back(self) -> None:
        self._screen.give_back()
        self._keyboard.give_back()
        self._on_screen = None
