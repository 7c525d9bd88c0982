"""`bj-tourney report`."""

import sys

from blackjack.cli.app import emit, say
from blackjack.cli.options import OutputOptions, RunFolder


def report(folder: RunFolder, output: OutputOptions) -> None:
    """Print a run's results, or write them as HTML, CSV and more.

    The run need not be finished.

    \b
    Example:
      bj-tourney report final --html results.html --anonymous
    """
    from blackjack.cli import outputs
    from blackjack.reports.terminal.watch import stored_report
    from blackjack.runs.storage.folder import CLASS_FILE

    outputs.check_output(output)
    outputs.refuse_to_overwrite_inputs(output.files, folder)
    if output.anonymous:
        outputs.prepare_pseudonyms(folder)
    stored = outputs.report_of(folder, output)
    if output.json:
        emit(stored.document.to_json())
    elif not output.files:
        emit(stored_report(stored.state, sys.stdout))
        if (folder / CLASS_FILE).exists():
            say(f"These are the edges of a grading. The points are in {folder / CLASS_FILE}")
    outputs.write_reports(stored, folder, output)
    outputs.exit_if_failed(stored.state, output, gates={})
