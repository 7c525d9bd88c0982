"""A stored match, dealt again from its seed and its answers. No player is run."""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from msgspec import DecodeError

from blackjack.config.names import names_meant
from blackjack.config.settings import Entrant
from blackjack.dealer.strategy_seat import is_asked
from blackjack.errors import InputError
from blackjack.execution.jobs import Job, Record, restart_if_broke, table_for, unpack_numbers
from blackjack.game import protocol
from blackjack.game.moves import INSURANCE, YES, Move, Moves
from blackjack.game.place import Place, Result
from blackjack.game.prompted import Briefing
from blackjack.game.shoe import KeySorter, sort_keys
from blackjack.game.table import BET, MOVE, SETTLED, Event, Table, replay
from blackjack.runs.state import RunState
from blackjack.runs.storage.store import Store
from blackjack.text import did_you_mean, quoted
from blackjack.tournament.matches import DecidedBy, Verdict

_EVENTS_CHECKED_FIRST = 200_000  # about 30,000 rounds, in under a second


class NotPlayed(InputError):
    """Raised for a match that was decided without play. The message says how."""


@dataclass(frozen=True)
class PlayedMove:
    """One move, with the hand that it was made on and the moves that were legal."""

    move: Move
    cards: bytes
    legal: Moves


@dataclass(frozen=True)
class PlayedHand:
    """One hand. It has no `result` if it was split, or if a fault cut the round short."""

    cards: bytes
    moves: list[PlayedMove]
    result: Result | None


@dataclass(frozen=True)
class PlayedSeat:
    """One seat's round. A pair that it split comes before its hands. `bet` is 0 without a bet."""

    seat: int
    bet: int
    insured: bool
    hands: list[PlayedHand]
    chips_before: int
    chips: int
    is_broke: bool


@dataclass
class PlayedRound:
    """One replayed round. If a fault cut it short, `dealer` has only the up card, or no card."""

    number: int
    restarted: bool = False
    seats: list[PlayedSeat] = field(default_factory=list)
    dealer: bytes = b""
    ended_at_peek: bool = False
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
    """A played match from a run, which can be dealt again as rounds, events or input lines."""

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
        table = self.new_table()
        current, was_broke = PlayedRound(1), False
        unsettled: dict[int, int] = {}  # each seat's chips before its bet
        moves: dict[tuple[int, int], list[PlayedMove]] = {}  # by seat and hand
        for event, seat, answer in self.events(table):
            place = table.places[seat]
            if table.round != current.number:
                yield current
                current = PlayedRound(table.round, restarted=was_broke and self.job.is_solo)
                moves = {}
            if event is BET:
                unsettled[seat] = place.chips
            elif event is MOVE:
                current.dealer = bytes(table.dealer[:1])
                if answer and place.legal != INSURANCE:
                    made = PlayedMove(Move(answer), bytes(place.cards), place.legal)
                    moves.setdefault((seat, len(place.earlier)), []).append(made)
            elif event is SETTLED:
                current.seats.append(_seat(place, unsettled.pop(seat), moves))
                current.dealer, current.reshuffled = bytes(table.dealer), table.reshuffled
                current.ended_at_peek, was_broke = table.ended_at_peek, not place.playing
        dealt = moves if current.dealer else None
        current.seats += [_seat(table.places[s], chips, dealt) for s, chips in unsettled.items()]
        yield current

    def feed(self, name: str, last_round: int | None = None) -> Feed:
        """Return a player's input up to that round.

        A bench restarts a player that is broke. This is the input of its latest process.
        """
        entrant = self.entrant(name)
        table = self.new_table()
        place = table.places[self.job.pairing.players.index(name)]
        arguments = protocol.arguments_at(table)
        feed = Feed(arguments, 1, 1)
        briefing = Briefing(table, place, brief=entrant.has_old_adapter)
        is_prompted = entrant.protocol_in(table.game) == "prompted"
        lines, was_broke = 0, False
        for event, seat, _ in self.events(table):
            if last_round is not None and table.round > last_round:
                break
            if seat != place.seat:
                continue
            if was_broke:
                feed = Feed(arguments, table.round, feed.process + 1)
                briefing = Briefing(table, place, brief=entrant.has_old_adapter)
                lines, was_broke = 0, False
            sent = b""
            if is_prompted:
                sent = _prompts(briefing, event, place, bool(entrant.strategy))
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
        feed.stdin += briefing.take_news() if is_prompted else b""
        return feed

    def check(self) -> None:
        """Raise InputError now, before any hand is shown, if the match does not replay.

        The end of a very long game is checked only when it is reached.
        """
        deque(islice(self.events(self.new_table()), _EVENTS_CHECKED_FIRST), maxlen=0)

    def new_table(self, sort: KeySorter = sort_keys) -> Table:
        table = table_for(self.job.pairing, self.job.game, sort)
        table.drain_log()
        return table

    def events(self, table: Table) -> Iterator[tuple[Event, int, int | None]]:
        """Deal the match at a new table. Yield each event with the answer that follows it."""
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


def _prompts(briefing: Briefing, event: Event, place: Place, is_strategy: bool) -> bytes:
    if event is BET:
        return briefing.ask_bet()
    if event is MOVE and len(place.legal) > 1 and (is_asked(place) or not is_strategy):
        return briefing.ask_move()
    if event is SETTLED:
        briefing.note_settled()
    return b""


def _seat(
    place: Place, chips_before: int, moves: Mapping[tuple[int, int], list[PlayedMove]] | None
) -> PlayedSeat:
    """Describe a seat's round. `moves` is None if the round ended before the deal."""
    if moves is None:
        return PlayedSeat(place.seat, place.stake, False, [], chips_before, place.chips, False)
    waiting = place.hands[len(place.hands) - len(place.waiting) :]
    hands = [
        PlayedHand(bytes(hand.cards), moves.get((place.seat, number), []), hand.result)
        for number, hand in enumerate([*place.earlier, place, *waiting])
    ]
    insured, is_broke = place.insurance is YES, place.broke_in is not None
    return PlayedSeat(place.seat, place.bet, insured, hands, chips_before, place.chips, is_broke)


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
        match = stored_match(store, state, verdict)
    match.check()
    return match


def stored_match(store: Store, state: RunState, verdict: Verdict) -> StoredMatch:
    """Read a decided match of an open run. Raises NotPlayed."""
    if verdict.outcome is None or (record := store.record(verdict.id)) is None:
        raise NotPlayed(f"Match {verdict.id} was not played: {_why_not(state, verdict)}.")
    return StoredMatch(state.job_for(record.pairing), record, verdict)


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
