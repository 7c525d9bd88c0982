"""Plays the matches that have a remote seat, on the machine that holds the connections."""

from collections.abc import Mapping
from contextlib import ExitStack, nullcontext

import anyio
from msgspec.structs import replace

from blackjack.dealer.pipe_seat import Listeners
from blackjack.execution.jobs import Executor, Job, Record
from blackjack.execution.table_view import VIEW_INTERVAL, Observer
from blackjack.net.contest import play_contest
from blackjack.net.peer import Peer
from blackjack.process.event_loop import task_group
from blackjack.remote.messages import Closing, Opening, Resources
from blackjack.remote.relay import RelayHandle
from blackjack.remote.remote_match import PeerChannel, RemoteMatch
from blackjack.tournament.matches import Outcome


class RemoteTables:
    """An `Executor`, which passes a match without a remote seat on to `local`.

    Unless `tables` is set, each remote entrant adds a table, since its matches mostly wait.
    """

    def __init__(
        self, local: Executor, peers: Mapping[str, Peer], observer: Observer, tables: int | None
    ) -> None:
        self.tables = tables or local.tables + len(peers)
        self._local = local
        self._peers = peers
        self._observer = observer
        self._local_tables = anyio.CapacityLimiter(local.tables)

    async def play(self, job: Job) -> Record:
        async with self._local_tables if _has_local_seat(job) else nullcontext():
            if not job.has_remote_seat:
                return await self._local.play(job)
            seated = [self._peers.get(name) for name in job.pairing.players]
            contest = _Blackjack(job, self._peers, self._observer)
            outcome = await play_contest(contest, seated, job.timeouts.start + job.timeouts.network)
        return replace(contest.record, outcome=outcome)


def _has_local_seat(job: Job) -> bool:
    return any(entrant and not entrant.remote for entrant in job.entrants)


class _Blackjack:
    """One match of blackjack, as a `Contest`."""

    record: Record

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
                relay = RelayHandle(remote, self._observer)
                self.record = await relay.start_and_play(job)
                self._last_rounds = relay.last_rounds
            else:
                match = RemoteMatch(job, channels, Listeners())
                async with task_group() as tasks:
                    tasks.start_soon(self._show, match)
                    self.record = await match.play()
                    tasks.cancel_scope.cancel()
                self._last_rounds = match.last_rounds
        return self.record.outcome

    async def _show(self, match: RemoteMatch) -> None:
        while True:
            await anyio.sleep(VIEW_INTERVAL)
            self._observer.see(match.view())

    def closing(self, seat: int, outcome: Outcome) -> Closing:
        assert outcome.scores is not None
        return Closing(
            rounds=outcome.rounds,
            chips=outcome.scores[seat],
            opponent=self._names[1 - seat],
            opponent_chips=outcome.scores[1 - seat],
            decided_by=outcome.decided_by,
            last=self._last_rounds[self._names[seat]],
        )
