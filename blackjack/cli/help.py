"""Lays out `--help`: commands and options under headings, with a command's own options first.

typer can group them only in rich's boxes, which are slow to load and hard to search or paste.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from typer.core import TyperCommand, TyperGroup

SHARED_OPTIONS = {
    "The game": "--rules --set --decks --min-bet --max-bet --protocol --hit-on-21 --rounds --seed",
    "The run": "--out --reuse --dry-run",
    "Results": "--html --markdown --csv --junit --json --anonymous --fail-on-fault",
    "Time limits": "--start-timeout --move-timeout --game-timeout",
    "Speed": "--workers --tables --cluster",
    "Remote entrants": "--listen --wait --tls-cert --tls-key",
    "Help": "--help --version",
}
"""The options under each heading, in order. An option is in the same place in every command."""

_SHORT_LIST = 9  # so few lines are easier to read without headings


class GroupedCommand(TyperCommand):
    """A command whose help has the headings of `SHARED_OPTIONS`."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows = {each: row for each in self.get_params(ctx) if (row := each.get_help_record(ctx))}
        shared = [
            (heading, rows.pop(each))
            for heading, names in SHARED_OPTIONS.items()
            if len(self.params) > _SHORT_LIST
            for name in names.split()
            for each in list(rows)
            if name in each.opts
        ]
        own = [(f"{each.param_type_name.title()}s", row) for each, row in rows.items()]
        _write_sections(formatter, [*sorted(own, key=lambda each: each[0]), *shared])


class GroupedApp(TyperGroup):
    """A program whose help lists each command under the heading that it was added with."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        commands = [
            (getattr(command, "rich_help_panel", "") or "Commands", (name, command.short_help))
            for name, command in self.commands.items()
        ]
        options = [("Options", each.get_help_record(ctx)) for each in self.get_params(ctx)]
        _write_sections(formatter, [*commands, *options])


def _write_sections(formatter: Any, rows: Iterable[tuple[str, Any]]) -> None:
    """Write each name and its description under its heading."""
    sections = defaultdict(list)
    for heading, (name, description) in rows:
        sections[heading].append((name, description.removesuffix("  [required]")))
    for heading, listed in sections.items():
        with formatter.section(heading):
            formatter.write_dl(listed)
