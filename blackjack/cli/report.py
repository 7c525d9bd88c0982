"""`bj-tourney report`."""

import sys

from blackjack.cli.app import emit
from blackjack.cli.options import OutputOptions, RunFolder


def report(folder: RunFolder, output: OutputOptions) -> None:
    """Show a stored run, finished or not, or write it as HTML, JUnit, CSV or Markdown."""
    from blackjack.cli import publishing
    from blackjack.cli.overwriting import refuse_to_overwrite_inputs
    from blackjack.reports.watch import stored_report

    publishing.check_output(output)
    refuse_to_overwrite_inputs(output.files, folder)
    if output.anonymous:
        publishing.prepare_pseudonyms(folder)
    stored = publishing.report_of(folder, output)
    if output.json:
        emit(stored.document.to_json())
    elif not output.files:
        emit(stored_report(stored.state, stored.seed, sys.stdout))
    publishing.write_reports(stored, folder, output)
    publishing.exit_if_failed(stored.state, output, gates={})
