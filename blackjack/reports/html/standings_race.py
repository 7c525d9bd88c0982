"""The race of the standings in a show: the leaders after each stage, as they stood then."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from blackjack.runs.state import RunState
from blackjack.terminal.lines import shortened
from blackjack.text import counted, visible
from blackjack.tournament.matches import Verdict, offences_in
from blackjack.tournament.round_robin import Circle
from blackjack.tournament.standings import shared_ranks

_ROWS, _NAME_WIDTH = 10, 24
_MOST_FRAMES = 40
_STAGES_BY_HAND = 7  # up to here, the presenter starts each stage
_SECONDS, _SLOWEST_FRAME = 25.0, 1.6


class RacingEntrant(Struct):
    """One entrant. `met` tells its latest match, if the presenter starts each stage."""

    rank: int
    name: str
    label: str
    wins: int
    note: str
    met: str


class StandingsFrame(Struct):
    """The leaders at one time. It stays for `seconds`, or if that is 0 until a key is pressed."""

    title: str
    rows: list[RacingEntrant]
    rest: str
    seconds: float


def standings_frames(state: RunState, hide_order: bool) -> list[StandingsFrame]:
    """Return the frames, from the start to the final standings.

    A disqualification takes effect in its own stage. With `hide_order` the stages are made from the
    sorted names, because the real ones would give away the order of the players file.
    """
    names = sorted(state.schedule.names)
    verdicts = list(state.schedule.decided())
    if hide_order:
        verdicts = list(_in_sorted_stages(names, verdicts))
    stages = max(verdict.stage for verdict in verdicts)
    out_in = _stages_of_disqualification(state, verdicts)
    wins_in: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
    met: dict[tuple[int, str | None], str] = {}
    for verdict in verdicts:
        first = _winner_at_the_time(verdict, out_in)
        if first and stages <= _STAGES_BY_HAND:
            (loser,) = (name for name in verdict.players if name != first)
            met[verdict.stage, first] = f"beat {_label(str(loser))}"
            met[verdict.stage, loser] = f"lost to {_label(first)}"
        wins_in[verdict.stage][first] += 1
        if first != verdict.winner:
            overturned = wins_in[out_in[first or ""]]
            overturned[first] -= 1
            overturned[verdict.winner] += 1

    shown = {stages * n // _MOST_FRAMES for n in range(_MOST_FRAMES + 1)} | {stages - 1}
    seconds = min(_SECONDS / len(shown), _SLOWEST_FRAME) * (stages > _STAGES_BY_HAND)
    frames: list[StandingsFrame] = []
    wins: Counter[str | None] = Counter()
    for stage in range(stages + 1):
        wins.update(wins_in[stage])
        if stage in shown:
            out = {name for name, when in out_in.items() if when <= stage}
            ranks = shared_ranks({name: (name in out, -wins[name]) for name in names})
            rows = [
                RacingEntrant(
                    ranks[name],
                    visible(name),
                    _label(name),
                    wins[name],
                    "disqualified" * (name in out),
                    met.get((stage, name), ""),
                )
                for name in sorted(names, key=ranks.__getitem__)
            ]
            waits = stage == 0 or stage >= stages - 1
            frames.append(
                StandingsFrame(
                    _title(stage, stages), rows[:_ROWS], _rest(rows), 0 if waits else seconds
                )
            )
    return frames


def _in_sorted_stages(names: list[str], verdicts: list[Verdict]) -> Iterator[Verdict]:
    circle = Circle(len(names))
    stage_of = {
        (name, names[opponent]): stage + 1
        for stage in range(circle.stages)
        for entrant, name in enumerate(names)
        if (opponent := circle.opponent(entrant, stage)) is not None
    }
    for verdict in verdicts:
        yield replace(verdict, stage=stage_of[str(verdict.players[0]), str(verdict.players[1])])


def _stages_of_disqualification(state: RunState, verdicts: list[Verdict]) -> dict[str, int]:
    """Return the stage of each disqualified entrant's fault, or of its first forfeit."""
    schedule, stages = state.schedule, dict[str, int]()
    for verdict in verdicts:
        if verdict.outcome:
            offences = offences_in(*schedule.played[verdict.id], state.settings.forgive)
            out = [offence.name for offence in offences if offence.disqualifies]
        else:
            out = list(
                schedule.disqualified.intersection(verdict.players if verdict.winner else ())
            )
        for name in out:
            stages[name] = min(verdict.stage, stages.get(name, verdict.stage))
    return stages


def _winner_at_the_time(verdict: Verdict, out_in: dict[str, int]) -> str | None:
    if verdict.outcome:
        seat = verdict.outcome.winner
        won = None if seat is None else verdict.players[seat]
        return won if out_in.get(won or "", 0) > verdict.stage else verdict.winner
    still_in = [name for name in verdict.players if out_in.get(name or "", 0) > verdict.stage]
    return verdict.winner or next(iter(still_in), None)


def _label(name: str) -> str:
    return shortened(visible(name), _NAME_WIDTH)


def _title(stage: int, stages: int) -> str:
    if stage == stages:
        return "Final standings"
    if stage == 0:
        return f"{counted(stages, 'stage')} to play"
    return "One stage to go" if stage == stages - 1 else f"After stage {stage:,} of {stages:,}"


def _rest(rows: list[RacingEntrant]) -> str:
    """Count the entrants that there is no room for, and those of them that tie with the last."""
    if not (rest := rows[_ROWS:]):
        return ""
    tied = sum(row.rank == rows[_ROWS - 1].rank for row in rest)
    also = f", {tied:,} of them also in rank {rest[0].rank:,}" if tied and rest[0].wins else ""
    return f"and {len(rest):,} more{also}"
