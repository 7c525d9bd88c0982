"""`--from DIR --top N`: picks the best entrants of an earlier run for a new tournament."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from blackjack.config import fields
from blackjack.config.file_access import hide_runs
from blackjack.config.game_keys import GameKeys, checked_options
from blackjack.config.players_file import MAX_ENTRANTS, new_seed, with_game_options
from blackjack.config.program_files import changed_files, hash_files, listed_files, programs_gone
from blackjack.config.settings import Entrant, Settings
from blackjack.errors import InputError
from blackjack.game.rules import Game
from blackjack.odds.estimates import Method
from blackjack.process.user import account_for
from blackjack.runs.state import RunState
from blackjack.runs.storage.folder import holds_a_grading, make_private
from blackjack.runs.storage.store import Store
from blackjack.text import counted, listed, quoted
from blackjack.tournament.formats import Format
from blackjack.tournament.seeding import Cut, best_of

_FEWEST = 2
_USE_THE_FILE = "give the players.toml as well as --from"


@dataclass(frozen=True)
class Qualifying:
    """The options `--from` and `--top`, and where to tell who has qualified."""

    folder: Path | None
    top: int | None
    say: Callable[[str], None]
    warn: Callable[[str], None]
    anonymous: bool = False

    def earlier_run(self) -> "EarlierRun | None":
        """Check the options, and read the run that they name, if any. Raises InputError."""
        top = fields.argument("--top", self.top, fields.whole(_FEWEST, MAX_ENTRANTS))
        if self.folder is None and top:
            raise InputError("--top picks the best of an earlier run. Name its folder with --from")
        if self.folder and not top:
            raise InputError("--from needs the number of entrants to take. Add it, as --top 16")
        return EarlierRun(self.folder, top, self) if self.folder else None


class EarlierRun:
    """A finished run, whose best `top` entrants go on to a new one."""

    def __init__(self, folder: Path, top: int, options: Qualifying) -> None:
        self._folder, self._top, self._options = folder, top, options
        with closing(Store(folder)) as store:
            state = RunState.restore_finished(store, folder)
        self._settings, self._hashes, self._reuses = store.settings, store.file_hashes, store.reuses
        self._ranks = _ranks_of_eligible(state)
        if len(self._ranks) < _FEWEST:
            raise InputError(f"{self._shortage()}. A tournament needs at least {_FEWEST}")

    def settings_for(self, run_format: Format, seed: int | str | None, game: GameKeys) -> Settings:
        """Return the settings of a new tournament of all its entrants, with these options."""
        given = fields.argument("--seed", seed, fields.seed)
        settings = replace(
            self._settings,
            kind=run_format.name,
            seed=new_seed() if given is None else given,
            method=Method.OWN_CHART,
            bench=None,
            dealers=(),
        )
        settings = with_game_options(settings, game)
        spoken, wanted = self._settings.game.protocol, settings.game.protocol
        if spoken != wanted and "protocol" not in checked_options(game):
            raise InputError(
                f"the programs of {self._folder} played with the {spoken} protocol, but these "
                f"rules would use the {wanted} one. Add --protocol to say which one they speak"
            )
        return settings

    def seeded(self, settings: Settings, has_own_players: bool) -> Settings:
        """Keep only the qualifiers, the best first, and tell who they are. Raises InputError.

        With `has_own_players`, the settings' programs are the user's, and not the stored ones.
        """
        cut = best_of(self._ranks, self._top, settings.seed)
        entrants = self._named(cut.names, settings)
        stored = self._named(cut.names, self._settings)
        changed = self._changed_files(stored)
        if not has_own_players:
            self._refuse_changes(changed)
            self._refuse_other_game(stored, settings.game)
        advice = "Move that run to another place"
        entrants = hide_runs(entrants, self._folder, self._reuses, advice=advice)
        if any(account_for(entrant.program.limits) for entrant in entrants):
            make_private(self._folder)
        self._announce(cut)
        if names := list(dict.fromkeys(name for name, _ in changed)):
            self._options.warn(
                f"the files of {counted(len(names), 'qualifier')} have changed since the run in "
                f"{self._folder}{self._naming(names)}. They play as they are now"
            )
        return replace(settings, entrants=entrants, is_seeded=True)

    def _named(self, names: Sequence[str], settings: Settings) -> tuple[Entrant, ...]:
        by_name = {entrant.name: entrant for entrant in settings.entrants}
        if missing := [name for name in names if name not in by_name]:
            raise InputError(
                f"the players that you gave lack {counted(len(missing), 'qualifier')} of "
                f"{self._folder}{self._naming(missing)}. The names must be the same as in that "
                "run. To play that run's own programs, leave out the players"
            )
        return tuple(by_name[name] for name in names)

    def _changed_files(self, entrants: Sequence[Entrant]) -> list[tuple[str, str]]:
        before = {entrant.name: self._hashes[entrant.name] for entrant in entrants}
        return sorted(
            {*programs_gone(entrants, before), *changed_files(before, hash_files(entrants))}
        )

    def _refuse_changes(self, changed: Sequence[tuple[str, str]]) -> None:
        if changed:
            files = (
                " (to see which, leave out --anonymous)."
                if self._options.anonymous
                else f":{listed_files(changed)}"
            )
            raise InputError(
                "files of the qualifiers have changed or are missing since the run in "
                f"{self._folder}{files}\n"
                "To play the programs that qualified, put these files back. To play the programs "
                f"as they are now, {_USE_THE_FILE}"
            )

    def _refuse_other_game(self, entrants: Sequence[Entrant], game: Game) -> None:
        """Refuse a game that a stored strategy was not built for, since it is not built again."""
        before = self._settings.game
        for entrant in entrants:
            is_in_c = (entrant.strategy or "").lower().endswith(".c")
            if (is_in_c and game.decks != before.decks) or (
                entrant.has_old_adapter and game.rule_set != before.rule_set
            ):
                raise InputError(
                    f"a strategy was built for the game of {self._folder} "
                    f"({before.rules_and_decks}){self._naming([entrant.name])}. "
                    f"To build it for another game, {_USE_THE_FILE}"
                )

    def _announce(self, cut: Cut) -> None:
        say, warn = self._options.say, self._options.warn
        say(
            f"The best {len(cut.names):,} of the {len(self._settings.entrants):,} entrants in "
            f"{self._folder} have qualified{self._naming(cut.names, ', in this order')}."
        )
        if holds_a_grading(self._folder):
            say("They are ranked by edge, as in a bench. Points and betting do not count.")
        if len(cut.names) < self._top:
            warn(f"--top asks for {self._top:,}, but {self._shortage()}")
        if cut.tied:
            chosen = cut.tied_and_in
            warn(
                f"{len(cut.tied):,} entrants are tied for the last place that qualifies"
                f"{self._naming(sorted(cut.tied))}. "
                f"This run's random seed chose {len(chosen):,} of them{self._naming(chosen)}"
            )

    def _naming(self, names: Sequence[str], how: str = "") -> str:
        """Return the names as the end of a sentence, or nothing under `--anonymous`."""
        shown = listed([quoted(name, 200) for name in names], "and")
        return "" if self._options.anonymous else f"{how}: {shown}"

    def _shortage(self) -> str:
        everyone, able = len(self._settings.entrants), len(self._ranks)
        if able == everyone:
            return f"the run in {self._folder} has only {counted(everyone, 'entrant')}"
        return (
            f"only {able:,} of the {counted(everyone, 'entrant')} in {self._folder} can qualify. "
            "An entrant cannot qualify if it was disqualified, or played too little for a result"
        )


def _ranks_of_eligible(state: RunState) -> Mapping[str, int]:
    """Return the rank of each entrant that may qualify.

    A tournament ranks by wins, and its games may be too short for anyone to have an edge.
    """
    return {
        row.name: row.rank
        for row in state.schedule.standings()
        if not (row.filler or row.disqualified)
        for skill in [state.skills[row.name]]
        if (skill.edge if state.bench else skill.hands or row.wins)
    }
