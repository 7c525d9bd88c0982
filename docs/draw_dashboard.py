"""Makes docs/dashboard.svg from a real run:  .venv/bin/python -m docs.draw_dashboard

It plays examples/players.toml on a pseudo-terminal, and draws the screen late in the run. Lines and
blocks are drawn as shapes and each letter is placed, so any monospaced font will do.
"""

import re
from itertools import groupby
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from tests.pseudo_terminal import Terminal
from tests.support import ROOT

SIZE = (120, 32)
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 18
BACKGROUND, FOREGROUND = "#14171c", "#d9dee7"
PALETTE = {"red": "#ff7b72", "green": "#56d364", "brown": "#f0c552", "cyan": "#5cc8dc"}

# Each shape is rectangles: left, top, width and height, in cells.
_ACROSS, _DOWN = (0, 0.47, 1, 0.06), (0.44, 0, 0.12, 1)
_LEFT, _RIGHT = (0, 0.47, 0.56, 0.06), (0.44, 0.47, 0.56, 0.06)
_UP, _LOW = (0.44, 0, 0.12, 0.5), (0.44, 0.5, 0.12, 0.5)
SHAPES = {
    "─": [_ACROSS],
    "━": [(0, 0.39, 1, 0.22)],
    "▄": [(0, 0.5, 1, 0.5)],
    "▀": [(0, 0, 1, 0.5)],
    "■": [(0.1, 0.3, 0.8, 0.4)],
    "░": [(0.15, 0.2, 0.2, 0.1), (0.65, 0.7, 0.2, 0.1)],
    "│": [_DOWN],
    "┐": [_LEFT, _LOW],
    "┘": [_LEFT, _UP],
    "├": [_DOWN, _RIGHT],
    "┬": [_ACROSS, _LOW],
}


def colour(name):
    return FOREGROUND if name == "default" else PALETTE.get(name, f"#{name}")


def rectangle(x, y, width, height, paint):
    return (
        f'<rect x="{x * CELL_WIDTH:g}" y="{y * CELL_HEIGHT:g}" width="{width * CELL_WIDTH:g}" '
        f'height="{height * CELL_HEIGHT:g}" {paint}/>'
    )


def elements(cells, y):
    for background, run in groupby(enumerate(cells), lambda each: each[1].bg):
        if background != "default":
            columns = [x for x, _ in run]
            yield rectangle(columns[0], y, len(columns), 1, f'fill="{colour(background)}"')

    def kind(each):
        cell = each[1]
        return cell.fg, cell.bold, cell.italics, cell.data if cell.data in SHAPES else ""

    for (ink, bold, dim, shape), run in groupby(enumerate(cells), kind):
        marks = [(x, cell.data) for x, cell in run if cell.data.strip()]
        paint = f'fill="{colour(ink)}"' + ' opacity=".55"' * dim
        for left, top, width, height in SHAPES.get(shape, []):
            if width == 1:
                yield rectangle(marks[0][0], y + top, len(marks), height, paint)
            else:
                yield from (rectangle(x + left, y + top, width, height, paint) for x, _ in marks)
        if marks and not shape:
            places = " ".join(str(x * CELL_WIDTH) for x, _ in marks)
            letters = escape("".join(letter for _, letter in marks))
            paint += ' font-weight="bold"' * bold
            yield f'<text x="{places}" y="{y * CELL_HEIGHT + 15}" {paint}>{letters}</text>'


def svg_of(screen):
    width = screen.columns * CELL_WIDTH + 2 * MARGIN
    height = screen.lines * CELL_HEIGHT + 2 * MARGIN
    rows = ([screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines))
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img">',
            "<title>The dashboard of bj-tourney during a round robin</title>",
            f'<rect width="{width}" height="{height}" rx="10" fill="{BACKGROUND}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" '
            'font-size="15" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace">',
            *(element for y, row in enumerate(rows) for element in elements(row, y)),
            "</g></svg>\n",
        ]
    )


def score(text):
    """Score a screen: first by the tables that show cards, then by how late in the run it is."""
    percent = re.search(r"(\d+)%", text)
    return len(re.findall(r"Dealer +\w*[♥♦♣♠]", text)), int(percent[1]) if percent else 0


def main():
    best, picture = (0, 100), None

    def look_until_the_end():
        nonlocal best, picture
        is_whole = terminal.output.endswith(b"\x1b[H")
        if is_whole and (now := score(terminal.text)) > best:
            best, picture = now, svg_of(terminal.screen)
        return terminal.process.poll() is not None

    with TemporaryDirectory() as out:
        command = ["round-robin", ROOT / "examples/players.toml", "--tables", 3, "--out", out]
        with Terminal("bj-tourney", *command, size=SIZE) as terminal:
            terminal.wait_for(look_until_the_end, timeout=600)
    if picture is None:
        raise SystemExit(f"The run showed no cards:\n{terminal.text}")
    (ROOT / "docs/dashboard.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main()
