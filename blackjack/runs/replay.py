"""A stored match, dealt again from its seed and its answers. No player is run."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec import DecodeError

from blackjack.config.names import names_meant
from blackjack.config.settings import Entrant
from blackjack.errors import InputError
from blackjack.execution.jobs import Job, Record, restart_if_broke, table_for, unpack_numbers
from blackjack.game import protocol
from blackjack.game.callbacks import Briefing
from blackjack.game.rules import Move
from blackjack.game.table import BET, MOVE, SETTLED, Event, Place, Result, Table, replay
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import did_you_mean, quoted
from blackjack.tournament.matches import DecidedBy, Verdict

_EVENTS_CHECKED_FIRST = 200_000  # about 30,000 rounds, in under a second


class NotPlayed(InputError):
    """Raised for a match that was decided without play. The message says how."""


@dataclass(frozen=True)
class PlayedHand:
    """One replayed hand. `result` is None if a fault cut it short, and `stake` 0 without a bet."""

    seat: int
    bet: int
    stake: int
    cards: bytes
    last_move: Move | None
    result: Result | None
    chips_before: int
    chips: int
    is_broke: bool = False


@dataclass
class PlayedRound:
    """One replayed round. If a fault cut it short, `dealer` has only the up card, or no card."""

    number: int
    restarted: bool = False
    hands: list[PlayedHand] = field(default_factory=list)
    dealer: bytes = b""
    reshuffled: bool = False


@dataclass
class Feed:
    """The input of one player's process. Each signal is (lines sent before it, round)."""

    arguments: list[str]
    first_round: int
    process: int
    stdin: bytearray = field(default_factory=bytearray)
    signals: list[tuple[int, int]] = field(default_factory=list)


@dataclass(frozen=True)
class StoredMatch:
    job: Job
    record: Record
    verdict: Verdict

    @property
    def last_round(self) -> int:
        """The last round that began, even if a fault cut it short."""
        outcome = self.record.outcome
        return max([outcome.rounds, *(fault.round for fault in outcome.faults if fault)])

    def player_meant(self, typed: str) -> str:
        players = self.job.pairing.players
        if len(found := names_meant(typed, players)) != 1:
            raise InputError(
                f"{quoted(typed, 200)} did not play in match {self.verdict.id}; "
                f"{' and '.join(quoted(each, 200) for each in players)} did."
                f"{did_you_mean(typed, players)}"
            )
        return found[0]

    def entrant(self, name: str) -> Entrant:
        if (entrant := self.job.entrants[self.job.pairing.players.index(name)]) is None:
            raise InputError(
                f"{quoted(name)} is a Filler, which is not a program and gets no input"
            )
        return entrant

    def rounds(self) -> Iterator[PlayedRound]:
        table = table_for(self.job.pairing, self.job.game)
        current, was_broke = PlayedRound(1), False
        unsettled: dict[int, int] = {}  # each seat's chips before its bet
        for event, seat in self._events(table):
            place = table.places[seat]
            if table.round != current.number:
                yield current
                current = PlayedRound(table.round, restarted=was_broke and self.job.is_solo)
            if event is BET:
                unsettled[seat] = place.chips
            elif event is MOVE:
                current.dealer = bytes(table.dealer[:1])
            elif event is SETTLED:
                current.hands.append(_hand(place, unsettled.pop(seat), dealt=True))
                current.dealer, current.reshuffled = bytes(table.dealer), table.reshuffled
                was_broke = not place.playing
        dealt = bool(current.dealer)
        current.hands += [_hand(table.places[s], chips, dealt) for s, chips in unsettled.items()]
        yield current

    def feed(self, name: str, last_round: int | None = None) -> Feed:
        """Return a player's input up to that round.

        A bench restarts a player that is broke. This is the input of its latest process.
        """
        entrant = self.entrant(name)
        table = table_for(self.job.pairing, self.job.game)
        place = table.places[self.job.pairing.players.index(name)]
        arguments = protocol.arguments_at(table)
        feed = Feed(arguments, 1, 1)
        briefing = Briefing(table, place)
        lines, was_broke = 0, False
        for event, seat in self._events(table):
            if last_round is not None and table.round > last_round:
                break
            if seat != place.seat:
                continue
            if was_broke:
                feed = Feed(arguments, table.round, feed.process + 1)
                briefing = Briefing(table, place)
                lines, was_broke = 0, False
            sent = b""
            if entrant.strategy:
                sent = _to_a_strategy(briefing, event)
            elif event is MOVE:
                sent = protocol.move_prompt(table, place)
            elif event is SETTLED:
                sent = protocol.result_lines(table, place)
                if table.reshuffled and place.playing and entrant.shuffle_signal:
                    feed.signals.append((lines, table.round))
            if event is SETTLED and (was_broke := not place.playing):
                arguments = protocol.arguments_at(table)
            feed.stdin += sent
            lines += sent.count(b"\n")
        feed.stdin += briefing.take_news() if entrant.strategy else b""
        return feed

    def check(self) -> None:
        """Raise InputError now, before any hand is shown, if the match does not replay.

        The end of a very long game is checked only when it is reached.
        """
        events = self._events(table_for(self.job.pairing, self.job.game))
        deque(islice(events, _EVENTS_CHECKED_FIRST), maxlen=0)

    def _events(self, table: Table) -> Iterator[tuple[Event, int]]:
        table.drain_log()
        answers = unpack_numbers(self.record.moves)
        with suppress(ValueError, DecodeError):
            yield from replay(table, answers)
            while restart_if_broke(self.job, table):
                yield from replay(table, answers)
            chips = tuple(place.chips for place in table.places)
            if next(answers, None) is None and self.record.outcome.scores in (None, chips):
                return
        raise InputError(
            f"the stored match {self.verdict.id} is damaged: its moves do not lead to its result"
        )


def _to_a_strategy(briefing: Briefing, event: Event) -> bytes:
    if event is BET:
        return briefing.ask_bet()
    if event is MOVE and briefing.has_choice():
        return briefing.ask_move()
    if event is SETTLED:
        briefing.note_settled()
    return b""


def _hand(place: Place, chips_before: int, dealt: bool) -> PlayedHand:
    if not dealt:
        return PlayedHand(
            place.seat, place.stake, place.stake, b"", None, None, chips_before, place.chips
        )
    last_move = Move(place.move) if place.move else None
    return PlayedHand(
        place.seat,
        place.bet,
        place.stake,
        bytes(place.cards),
        last_move,
        place.result,
        chips_before,
        place.chips,
        place.broke_in is not None,
    )


def load_match(folder: Path, match_id: int) -> StoredMatch:
    """Read one match from a run. Raises NotPlayed, or InputError if there is no such match yet."""
    with closing(Store(folder)) as store:
        state = RunState.restore(store)
        verdict = state.schedule.verdict(match_id)
        if verdict is None:
            raise InputError(f"{folder} has no match {match_id}. {_what_there_is(state, match_id)}")
        if verdict.decided_by is None:
            raise InputError(
                f"match {match_id} has not been played yet. `bj-tourney resume` finishes the run"
            )
        if verdict.outcome is None or (record := store.record(match_id)) is None:
            raise NotPlayed(f"Match {match_id} was not played: {_why_not(state, verdict)}.")
    match = StoredMatch(state.job_for(record.pairing), record, verdict)
    match.check()
    return match


def _what_there_is(state: RunState, match_id: int) -> str:
    if (schedule := state.bench) is None:
        return f"Its matches are numbered from 1 to {state.schedule.total:,}"
    pairing = schedule.pairing(max(match_id, 1))
    entrant = schedule.entrants[pairing.players[0]]
    name, games = quoted(entrant.name, 200), entrant.profile.games
    if not games:
        return f"That number is for {name}, which has not finished a game yet"
    first, step = entrant.index + 1, len(schedule.names)
    numbers = [str(first + step * game) for game in range(games)]
    listed = numbers if games < 5 else [*numbers[:3], "...", numbers[-1]]
    return f"That number is for {name}, whose games have these numbers: {', '.join(listed)}"


def _why_not(state: RunState, verdict: Verdict) -> str:
    won = f"{quoted(verdict.winner, 200)} wins" if verdict.winner else "nobody wins"
    if verdict.decided_by is DecidedBy.FILLERS:
        return f"both players are Fillers, so {won} on a coin toss"
    if verdict.decided_by is DecidedBy.WALKOVER:
        return f"faults in an earlier stage left a place empty, so {won} by a walkover"
    causes = [
        f"{quoted(offence.name, 200)} was disqualified in match {offence.match}"
        for offence in state.schedule.offences
        if offence.disqualifies and offence.name in verdict.players
    ]
    return f"{' and '.join(causes)}, so {won} by forfeit"
