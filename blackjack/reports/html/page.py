"""The Jinja environment. Its pages need no other file, and all text in them is escaped."""

import base64
import hashlib
import re
import zlib
from functools import cache
from importlib.resources import files

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from blackjack.faults import TRANSCRIPT_TITLE
from blackjack.odds.decisions import COUNTER_NOTE
from blackjack.reports import wording
from blackjack.reports.columns import BET_GAIN, CHIPS_PER_HAND, EDGE
from blackjack.reports.html.plots import bets_plot, chips_plot, strategy_chart
from blackjack.terminal.lines import shortened
from blackjack.text import counted, visible

_PACKAGE = "blackjack.reports.html"
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(grouped="{:,}".format, counted=counted, packed=_packed, short=_short)
    jinja.globals.update(
        asset=_asset,
        script=_script,
        digest=_digest,
        wording=wording,
        EDGE=EDGE,
        CHIPS_PER_HAND=CHIPS_PER_HAND,
        BET_GAIN=BET_GAIN,
        bets_plot=bets_plot,
        chips_plot=chips_plot,
        strategy_chart=strategy_chart,
        counter_note=COUNTER_NOTE,
        transcript_title=TRANSCRIPT_TITLE,
    )
    return jinja


def _shown(value: object) -> object:
    """Spell out control characters, which HTML escaping leaves as they are."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return visible(value, keep="\n\t")
    return value


def _short(name: str, width: int) -> str:
    return shortened(visible(name), width)


def _asset(name: str) -> Markup:
    return Markup(files(_PACKAGE).joinpath("templates", name).read_text(encoding="utf-8"))


@cache
def _script(name: str) -> Markup:
    """Join a module and those that it imports into one script. Their names must all differ."""
    sources: dict[str, str] = {}

    def add(name: str) -> None:
        source = files(_PACKAGE).joinpath("scripts", name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            add(imported)
        sources[name] = _IMPORT.sub("", source)

    add(name)
    return Markup("\n".join(sources.values()))


def _digest(script: str) -> Markup:
    """Return a script's hash, with which the page's security policy allows only that script."""
    return Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode())


def _packed(value: object) -> str:
    """Return data for `unpacked` in dom.js. A game's steps shrink to a fifteenth."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(value))).decode()
