"""`bj-tourney report`."""

import sys

from blackjack.cli.app import emit
from blackjack.cli.options import OutputOptions, RunFolder


def report(folder: RunFolder, output: OutputOptions) -> None:
    """Show a stored run, finished or not, or write it as HTML, JUnit, CSV or Markdown."""
    from blackjack.cli import outputs
    from blackjack.reports.terminal.watch import stored_report

    outputs.check_output(output)
    outputs.refuse_to_overwrite_inputs(output.files, folder)
    if output.anonymous:
        outputs.prepare_pseudonyms(folder)
    stored = outputs.report_of(folder, output)
    if output.json:
        emit(stored.document.to_json())
    elif not output.files:
        emit(stored_report(stored.state, sys.stdout))
    outputs.write_reports(stored, folder, output)
    outputs.exit_if_failed(stored.state, output, gates={})
