"""The lobby's display: how to join, and who has joined. It is a panel on a terminal, or a log."""

import sys
from collections.abc import Iterator, Mapping
from typing import TextIO

import anyio

from blackjack.remote.hosting import Lobby
from blackjack.terminal.lines import CAUTION, FAINT, GOOD, STRONG, Line, bar, heading, width_of
from blackjack.terminal.look import Look, in_foreground, is_screen, write_or_drop
from blackjack.text import counted, duration

_INTERVAL = 0.2
_NAME_WIDTH = 24
_EVERY_ADDRESS = ("0.0.0.0", "::")
_WIPE_BELOW = "\r\x1b[J"
_UP = "\x1b[A"


async def show_lobby(lobby: Lobby, pseudonym_of: Mapping[str, str] | None = None) -> None:
    """Show the lobby on stderr until cancelled.

    It does not use the alternate screen, because the tokens would vanish with that screen.
    With pseudonyms it only counts who has joined, because a class can see who is typing.
    """
    stream, anonymous = sys.stderr, pseudonym_of is not None
    look = Look.of(stream)
    lines = _invitation(lobby, look, pseudonym_of)
    if is_screen(stream):  # a terminal would break long lines in the middle of a word or a token
        lines = [part for line in lines for part in line.wrap(look.width, 2)]
    write_or_drop(stream, look.render(lines))
    try:
        if is_screen(stream) and not anonymous:
            await _show_panel(lobby, stream)
        else:
            await _show_log(lobby, stream, anonymous)
    finally:
        if lobby.full.is_set():
            look = Look.of(stream)
            write_or_drop(stream, look.render([_closing_line(lobby, look, anonymous)]))


def _invitation(lobby: Lobby, look: Look, pseudonym_of: Mapping[str, str] | None) -> list[Line]:
    address = lobby.address
    shown = address._replace(host="THIS-MACHINE") if address.host in _EVERY_ADDRESS else address
    tls = " --tls" if lobby.is_encrypted else ""
    lines = [
        Line("Lobby open on ")
        + Line(str(address), STRONG)
        + f" for {counted(len(lobby.names), 'remote entrant')}. "
        + f"Play begins when all have joined, or in {duration(lobby.wait)}.",
        Line(f"To join: bj-tourney join {shown}{tls} --token TOKEN -- ./bjplayer"),
    ]
    if address.is_loopback:
        lines.append(
            Line("Only this machine can reach it. For others: --listen 0.0.0.0:PORT", FAINT)
        )
    elif not lobby.is_encrypted:
        lines.append(Line("Tokens and cards travel unencrypted. See --tls-cert.", CAUTION))
    if tokens := lobby.generated_tokens:
        if pseudonym_of:
            tokens = dict(sorted((pseudonym_of[name], token) for name, token in tokens.items()))
        lines.append(Line("Tokens, which are shown only here. Give each to its entrant alone:"))
        width = min(max(width_of(look.text(name)) for name in tokens), _NAME_WIDTH)
        for name, token in tokens.items():
            named = Line(f"  {look.text(name)}")
            lines.append(named.fit(max(named.width, width + 2)) + "  " + Line(token, STRONG))
    return lines


def _panel(lobby: Lobby, look: Look) -> list[Line]:
    """Draw who has joined. If the window is too small for all, absent entrants come first."""
    arrived, width = set(lobby.arrived), look.width - 1
    wrong = f", {counted(lobby.wrong_tokens, 'wrong token')}" if lobby.wrong_tokens else ""
    note = f"{len(arrived):,} of {len(lobby.names):,} here{wrong}, "
    top = heading("Lobby", width, f"{note}{duration(lobby.seconds_left)} left")
    cell = min(max(width_of(look.text(name)) for name in lobby.names), _NAME_WIDTH) + 4
    columns = max(width // cell, 1)
    room = columns * max(look.height - 4, 1)
    names = lobby.names
    if len(names) > room:
        names = sorted(names, key=lambda name: name in arrived)[:room]
    cells = [
        (Line("● ", GOOD) if name in arrived else Line("· ", FAINT))
        + Line(look.name(name, cell - 4), "" if name in arrived else FAINT).fit(cell - 2)
        for name in names
    ]
    rows = [Line().join(cells[at : at + columns]) for at in range(0, len(cells), columns)]
    return [top, bar(len(arrived) / len(lobby.names), width), *(row.cut(width) for row in rows)]


async def _show_panel(lobby: Lobby, stream: TextIO) -> None:
    """Keep redrawing the panel. The cursor stays at its top, so a resize leaves no old lines."""
    drawn = ""
    try:
        while True:
            look = Look.of(stream)
            lines = _panel(lobby, look)
            picture = look.render(lines)
            if picture != drawn and in_foreground(stream):
                write_or_drop(stream, _WIPE_BELOW + picture + _UP * len(lines))
                drawn = picture
            await anyio.sleep(_INTERVAL)
    finally:
        if drawn:
            write_or_drop(stream, _WIPE_BELOW)


async def _show_log(lobby: Lobby, stream: TextIO, anonymous: bool) -> None:
    """Print a line for each entrant that joins or leaves, and some for wrong tokens."""
    look = Look.of(stream)
    present: set[str] = set()
    wrong_tokens = 0

    def news() -> Iterator[Line]:
        nonlocal wrong_tokens
        left = sorted(present.difference(lobby.arrived))
        joined = [name for name in lobby.arrived if name not in present]
        for name in left + joined:
            verb = "left" if name in present else "joined"
            present.symmetric_difference_update({name})
            who = "An entrant" if anonymous else look.text(name)
            yield Line(f"{who} {verb} ({len(present):,} of {len(lobby.names):,})")
        if lobby.wrong_tokens > 2 * wrong_tokens:  # so that a flood cannot fill the log
            wrong_tokens = lobby.wrong_tokens
            yield Line(f"Refused {counted(wrong_tokens, 'wrong token')} so far")

    try:
        while True:
            write_or_drop(stream, look.render(news()))
            await anyio.sleep(_INTERVAL)
    finally:
        write_or_drop(stream, look.render(news()))


def _closing_line(lobby: Lobby, look: Look, anonymous: bool) -> Line:
    arrived = set(lobby.arrived)
    if absent := [look.text(name) for name in lobby.names if name not in arrived]:
        who = counted(len(absent), "entrant") if anonymous else ", ".join(absent)
        return Line(f"The wait is over. Absent: {who}", CAUTION)
    return Line("Everyone has joined.")
