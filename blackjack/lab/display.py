"""The lab's table on the screen: its scenes, the pace and keys that step through them, and drawing.

Off a terminal, each scene is a line of a log.
"""

import signal
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import TextIO

import anyio
from anyio.abc import TaskGroup

from blackjack.terminal.cards import card_faces, card_row, hand_value
from blackjack.terminal.lines import FAINT, STRONG, Line, heading, side_by_side
from blackjack.terminal.look import Look, in_foreground, is_screen
from blackjack.terminal.screen import Keyboard, Screen, picture_of, suspend

WON, LOST, NOTED = "bold green1", "bold light_salmon1", "bold gold1"
"""Styles that can be read on the felt."""

_FELT = "dark_green"
_PRINTED_ON_FELT = "dark_sea_green"
_WIDEST = 132
_ROOM_FOR_BET_AND_CHIPS = 18  # "bet 10 of 5,000", and a gap
_TICK = 0.02
_QUIT = "q"
_SHORTEST_DELAY, _LONGEST_DELAY = 0.02, 8.0
_WATCHING_KEYS = {"space": "pause", "n": "step", "+ -": "speed", "f": "finish", _QUIT: "quit"}


@dataclass(frozen=True)
class HandScene:
    """One of a seat's hands after a split. `news` is its last move, or its result."""

    cards: bytes
    news: Line = field(default_factory=Line)
    in_play: bool = False


@dataclass(frozen=True)
class SeatScene:
    """One seat in a scene. `news` is its latest move, or what it won.

    After a split, `hands` are drawn in place of `cards`.
    """

    name: str
    chips: int
    stake: int = 0
    cards: bytes = b""
    news: Line = field(default_factory=Line)
    has_turn: bool = False
    hands: Sequence[HandScene] = ()


@dataclass(frozen=True)
class Scene:
    """One moment of a game. `caption` says what just happened. `details` appear only in a log."""

    progress: str
    seats: Sequence[SeatScene]
    dealer: bytes = b""
    caption: Line = field(default_factory=Line)
    details: Sequence[Line] = ()
    motto: str = ""  # the rules that are printed on the felt


class Display:
    """Shows scenes and reads keys. The key `q` cancels `tasks`, which ends the game.

    `panel` draws what goes under the table. `is_over` means that no more scenes are shown, and the
    game goes on at full speed. That never happens with a `person` at the table.
    """

    def __init__(
        self,
        stream: TextIO,
        write: Callable[[str, TextIO], None],
        delay: float,
        tasks: TaskGroup,
        *,
        person: bool = False,
    ) -> None:
        self.stream = stream
        self.tasks = tasks
        self.is_drawn = is_screen(stream)
        self.is_over = not (delay or person)
        self.panel: Callable[[Look], Sequence[Line]] = lambda _: ()
        self._write = write
        self._delay = delay
        self._person = person
        self._screen, self._keyboard = Screen(stream), Keyboard()
        self._scene: Scene | None = None
        self._question_keys: dict[str, str] = {}
        self._keys: deque[str] = deque()
        self._paused = self._skip_delay = False
        self._on_screen: object = None

    async def run(self) -> None:
        """Read keys and draw, until cancelled or `f` is pressed. Then restore the terminal."""
        stoppable = signal.getsignal(signal.SIGTSTP) is not signal.SIG_IGN
        with anyio.open_signal_receiver(*[signal.SIGTSTP] * stoppable) as stops:
            try:
                while not self.is_over:
                    self._read_keys_and_draw()
                    with anyio.move_on_after(_TICK):
                        await anext(stops)
                        self._give_back()
                        suspend()
            finally:
                self._give_back()

    async def step(self, scene: Scene) -> None:
        """Show the scene for one delay, or for longer if the display is paused."""
        self._show(scene)
        began, self._skip_delay = monotonic(), False
        while not (self.is_over or self._skip_delay):
            left = _TICK if self._paused else began + self._delay - monotonic()
            await anyio.sleep(max(0.0, min(left, _TICK)))
            if left <= 0:
                break

    async def ask(self, scene: Scene, keys: dict[str, str], accepted: str) -> str:
        """Show the scene until one of the `accepted` keys is pressed, and return that key."""
        self._question_keys = keys | {_QUIT: "quit"}
        look = Look.of(self.stream)
        self._show(scene, [*self.panel(look), self._keys_line(look.width)])
        try:
            while True:
                while not self._keys:
                    if self._keyboard.ended:
                        self.tasks.cancel_scope.cancel()
                    await anyio.sleep(_TICK / 2)
                if (key := self._keys.popleft()) in accepted:
                    return key
                if key == _QUIT:
                    self.tasks.cancel_scope.cancel()
                    await anyio.sleep_forever()
        finally:
            self._question_keys = {}

    def _show(self, scene: Scene, log_lines: Sequence[Line] = ()) -> None:
        self._scene = scene
        if not self.is_drawn and not self.is_over:
            lines = [scene.caption, *scene.details, *log_lines]
            self._write(Look.of(self.stream).render(lines), self.stream)

    def _read_keys_and_draw(self) -> None:
        if not in_foreground(self.stream):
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
        if self._question_keys or not self._keyboard.is_terminal:
            self._keys.append(key)
        elif key == _QUIT:
            self.tasks.cancel_scope.cancel()
        elif key in "+=-":
            changed = self._delay * (2 if key == "-" else 0.5)
            self._delay = min(max(changed, _SHORTEST_DELAY), _LONGEST_DELAY)
        elif self._person:
            self._skip_delay |= key == " "
        elif key == " ":
            self._paused = not self._paused
        elif key == "n":
            self._paused = self._skip_delay = True
        elif key == "f":
            self.is_over = True

    def _draw(self, scene: Scene) -> None:
        look = Look.of(self.stream)
        panel, keys = self.panel(look), self._keys_line(look.width)
        content = scene, look, [line.spans for line in (*panel, keys)]
        if content != self._on_screen:
            self._on_screen = content
            self._screen.show(picture_of(picture(scene, look, panel, keys), look))

    def _keys_line(self, width: int) -> Line:
        if self._question_keys:
            return _key_help(self._question_keys, width)
        if not self._keyboard.is_terminal:
            return Line()
        if self._person:
            return _key_help({"space": "next step", "+ -": "speed", _QUIT: "quit"}, width)
        pace = "paused" if self._paused else f"{round(self._delay, 3):g} s a step"
        keys = _key_help(_WATCHING_KEYS | ({"space": "go on"} if self._paused else {}), width)
        with_pace = keys + Line(f"   ({pace})", FAINT)
        return with_pace if with_pace.width <= width else keys

    def _give_back(self) -> None:
        self._screen.give_back()
        self._keyboard.give_back()
        self._on_screen = None


def _key_help(keys: dict[str, str], width: int) -> Line:
    parts = [Line(key, STRONG) + Line(f" {use}", FAINT) for key, use in keys.items()]
    return spaced(parts, width, 3)


def spaced(parts: Sequence[Line], width: int, gap: int) -> Line:
    """Join the parts with `gap` spaces, or with as few as one if the line would be too wide."""
    room = (width - sum(part.width for part in parts)) // max(1, len(parts) - 1)
    return Line(" " * max(1, min(gap, room))).join(parts)


def table_width(look: Look) -> int:
    return min(look.width, _WIDEST)


def picture(scene: Scene, look: Look, panel: Sequence[Line], keys: Line) -> list[Line]:
    """Draw the whole screen: the table, as much of the panel as fits, and the keys last."""
    width = table_width(look)
    lines = [heading("Strategy lab", width, scene.progress), *_felt(scene, look)]
    lines += scene.caption.wrap(width)
    last = keys.wrap(width)
    room = max(0, look.height - len(last))
    if len(lines) > room:  # edges go first, and then the top of the table, but never the question
        lines = [line for line in lines if str(line).strip(" ▀▄─")][-room:]
    lines = [*lines, *panel, *[Line()] * room][:room] + last
    margin = Line(" " * ((look.width - width) // 2))
    return [margin + line.cut(width) for line in lines[: look.height]]


def panel_height(look: Look) -> int:
    return max(0, look.height - 9 - 2 * _card_height(look))


def _card_height(look: Look) -> int:
    if look.height >= 32 and look.width >= 120:
        return 7
    return 5 if look.height >= 24 and look.width >= 64 else 3 if look.height >= 20 else 1


def _felt(scene: Scene, look: Look) -> list[Line]:
    width = table_width(look)
    shares = [2 if seat.hands else 1 for seat in scene.seats]
    widths = [width * share // sum(shares) for share in shares]
    value = f"  {hand_value(scene.dealer)}" if len(scene.dealer) > 1 else ""
    dealer = [
        Line("Dealer") + Line(value, "bold"),
        *_cards(scene.dealer, look, width, hidden=int(len(scene.dealer) == 1)),
        Line(scene.motto if len(scene.motto) <= width else "", _PRINTED_ON_FELT),
    ]
    seats = [_seat(seat, look, room) for seat, room in zip(scene.seats, widths, strict=True)]
    height = max(map(len, seats))
    seats = [[Line()] * (height - len(seat)) + seat for seat in seats]
    rows = [*dealer, *side_by_side(seats, widths, 0)]
    rim = Line("▀" * width, _FELT) if look.colours and look.unicode else Line("─" * width)
    return [*(_centred(row, width).over(f"grey93 on {_FELT}") for row in rows), rim]


def _seat(seat: SeatScene, look: Look, width: int) -> list[Line]:
    name = look.name(seat.name, width - 4)
    hand = Line(hand_value(seat.cards), "bold")
    bet = Line(f"bet {seat.stake:,}" if seat.stake else "")
    chips = Line(f"of {seat.chips:,}" if seat.stake else f"{seat.chips:,} chips", _PRINTED_ON_FELT)
    if seat.stake and width < _ROOM_FOR_BET_AND_CHIPS:
        chips = Line()
    news = seat.news if hand.width + 1 + seat.news.width < width or not seat.stake else Line()
    room = width - (2 if look.colours else 1)  # outlines need no gap
    rows = [
        *(_split_hands(seat.hands, width - 1) if seat.hands else _cards(seat.cards, look, room)),
        Line(" ").join(part for part in (hand, news) if part.width),
        Line(f"> {name} <", "bold grey0 on gold1") if seat.has_turn else Line(name, "bold"),
        Line(" ").join(part for part in (bet, chips) if part.width),
    ]
    return [_centred(row, width) for row in rows]


def _split_hands(hands: Sequence[HandScene], width: int) -> list[Line]:
    """Draw a line for each hand. If it is too wide, its news goes, and then its last cards."""
    lines = []
    for hand in hands:
        mark = Line(">", NOTED) + " " if hand.in_play else Line("  ")
        value = Line(f" {hand_value(hand.cards, is_split=True)}" if hand.cards[1:] else "", "bold")
        line = mark + card_row(hand.cards).cut(width - mark.width - value.width) + value
        with_news = line + " " + hand.news
        lines.append(with_news if hand.news.width and with_news.width <= width else line)
    widest = max(line.width for line in lines)
    return [line.fit(widest) for line in lines]


def _cards(cards: bytes, look: Look, width: int, hidden: int = 0) -> list[Line]:
    height = _card_height(look)
    if height == 1:
        return [card_row(cards, hidden)]
    if not cards:
        box = ["╭─────────╮", *["│         │"] * (height - 2), "╰─────────╯"]
        return [Line(row, _PRINTED_ON_FELT) for row in box]
    return card_faces(cards, look, height, width, hidden)


def _centred(line: Line, width: int) -> Line:
    return (Line(" " * ((width - line.width) // 2)) + line).fit(width)
