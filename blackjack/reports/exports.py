"""A run for machines: JUnit for a CI system, and CSV for a gradebook."""

from blackjack.faults import TRANSCRIPT_TITLE
from blackjack.odds.summary import Estimate
from blackjack.reports import wording
from blackjack.reports.junit import Case, Suite, junit_xml
from blackjack.reports.report import Player, Report
from blackjack.reports.spreadsheet import Cell, csv_bytes
from blackjack.text import counted
from blackjack.tournament.matches import Offence

_FAULTS_SHOWN = 5


def junit_report(report: Report) -> bytes:
    """A case for each entrant. Losing is no failure; being disqualified or failing a gate is."""
    properties = {} if report.seed is None else {"seed": str(report.seed)}
    cases = [_case(player, report) for player in report.entrants]
    return junit_xml([Suite(report.state.settings.kind, cases, properties)])


def _case(player: Player, report: Report) -> Case:
    standing = player.standing
    reason = player.offences[0].fault.message if standing.disqualified else player.failure
    record = f", won {standing.wins:,}, lost {standing.losses:,}" if report.has_matches else ""
    edge = f", edge {wording.edge_text(player)}" if player.edge else ""
    details = [
        f"Rank {standing.rank}{record}, {counted(player.skill.hands, 'hand')}{edge}",
        *(f"Habit: {habit}" for habit in player.profile.habits()),
        *map(_fault_details, player.offences[:_FAULTS_SHOWN]),
    ]
    if more := len(player.offences[_FAULTS_SHOWN:]):
        details.append(f"\nAnd {counted(more, 'more fault')}.")
    return Case(
        player.name,
        failure=reason and f"{player.name} {reason}",
        skipped=wording.unfinished_notice(report) or None,
        details="\n".join(details),
    )


def _fault_details(offence: Offence) -> str:
    fault = offence.fault
    lines = ["", f"Fault ({wording.fault_place(offence)}): {fault.message}"]
    if fault.transcript:
        lines += [f"{TRANSCRIPT_TITLE}:", *fault.transcript]
    if fault.stderr:
        lines += ["Standard error:", fault.stderr.rstrip()]
    return "\n".join(lines)


def csv_report(report: Report) -> bytes:
    """The standings, with the names that the results document uses."""
    rows = [_row(player, report) for player in report.players]
    return csv_bytes(list(rows[0]), [list(row.values()) for row in rows])


def _row(player: Player, report: Report) -> dict[str, Cell]:
    standing = player.standing
    record = {"wins": standing.wins, "losses": standing.losses} if report.has_matches else {}
    fault = player.offences[0].fault if player.offences else None
    return {
        "rank": standing.rank,
        "name": player.name,
        **record,
        "hands": player.skill.hands,
        **_estimate("edge", player.edge),
        **_estimate("chips_per_hand", player.chips_per_hand),
        "filler": standing.filler,
        "disqualified": standing.disqualified,
        "faults": len(player.offences),
        "fault_kind": fault.kind if fault else None,
        "fault_message": fault.message if fault else None,
        "failed_gate": player.failure,
        "finished": report.state.schedule.finished,
    }


def _estimate(key: str, estimate: Estimate | None) -> dict[str, Cell]:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return dict(zip((key, f"{key}_low", f"{key}_high"), values, strict=True))
