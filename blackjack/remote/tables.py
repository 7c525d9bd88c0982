"""Matches with a remote seat, which stay on the machine that holds the connections."""

from collections.abc import Mapping
from contextlib import ExitStack, nullcontext

import anyio
from msgspec.structs import replace

from blackjack.execution.jobs import Executor, Job, Record
from blackjack.execution.pool import Observer
from blackjack.net.contest import play_contest
from blackjack.net.peer import Peer
from blackjack.remote.messages import Closing, Opening, Resources
from blackjack.remote.relay import play_through_relay
from blackjack.remote.remote_match import Played, RemoteMatch
from blackjack.remote.remote_seat import PeerChannel
from blackjack.tournament.matches import Outcome


class RemoteTables:
    """An `Executor`, which passes a match without a remote seat on to `local`.

    Unless `tables` is set, each remote entrant brings its own, since it mostly waits.
    """

    def __init__(
        self, local: Executor, peers: Mapping[str, Peer], observer: Observer, tables: int | None
    ) -> None:
        self._local = local
        self._peers = peers
        self._observer = observer
        self._tables = tables
        self._local_tables = anyio.CapacityLimiter(local.tables)

    @property
    def tables(self) -> int:
        return self._tables or self._local.tables + len(self._peers)

    async def play(self, job: Job) -> Record:
        async with self._local_tables if _has_local_seat(job) else nullcontext():
            if not job.has_remote_seat:
                return await self._local.play(job)
            seated = [self._peers.get(name) for name in job.pairing.players]
            contest = _Blackjack(job, self._peers, self._observer)
            outcome = await play_contest(contest, seated, job.timeouts.start + job.timeouts.network)
        return replace(contest.played.record, outcome=outcome)


def _has_local_seat(job: Job) -> bool:
    return any(entrant and not entrant.remote for entrant in job.entrants)


class _Blackjack:
    """A `Contest`."""

    played: Played

    def __init__(self, job: Job, peers: Mapping[str, Peer], observer: Observer) -> None:
        self._job = job
        self._names = job.pairing.players
        self._peers = {name: peers[name] for name in self._names if name in peers}
        self._observer = observer

    def opening(self, seat: int) -> Opening:
        job = self._job
        timeouts = replace(job.timeouts, game=job.timeouts.allowance(job.game).game)
        entrant = job.entrants[seat]
        assert entrant is not None
        limits = entrant.program.limits
        resources = Resources(limits.memory, limits.file_size, limits.processes)
        return Opening(job.pairing.id, len(self._names), job.game, timeouts, resources)

    async def play(self) -> Outcome:
        job = self._job
        channels = {name: PeerChannel(peer, job.game) for name, peer in self._peers.items()}
        with ExitStack() as clocks:
            for peer in self._peers.values():
                clocks.enter_context(peer.timed(job.timeouts.over_network(job.game)))
            if _has_local_seat(job):
                (remote,) = channels.values()
                self.played = await play_through_relay(job, remote, self._observer)
            else:
                self.played = await RemoteMatch(job, channels).play_watched(self._observer.see)
        return self.played.record.outcome

    def closing(self, seat: int, outcome: Outcome) -> Closing:
        assert outcome.scores is not None
        return Closing(
            rounds=outcome.rounds,
            chips=outcome.scores[seat],
            opponent=self._names[1 - seat],
            opponent_chips=outcome.scores[1 - seat],
            decided_by=outcome.decided_by,
            last=self.played.untold[self._names[seat]],
        )
