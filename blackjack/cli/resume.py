"""`bj-tourney resume`."""

from contextlib import closing
from dataclasses import asdict, replace
from typing import Annotated

from typer import Option

from blackjack.cli.grade import print_grading
from blackjack.cli.options import ExecutionOptions, LobbyOptions, OutputOptions, RunFolder, words_of
from blackjack.errors import InputError


def resume(
    folder: RunFolder,
    execution: ExecutionOptions,
    output: OutputOptions,
    lobby: LobbyOptions,
    force: Annotated[
        bool, Option("--force", help="Continue even if players' files have changed.")
    ] = False,
) -> None:
    """Finish a tournament, a bench or a grading that was stopped.

    \b
    Example:
      bj-tourney resume grades
    """
    from blackjack.cli.outputs import refuse_to_overwrite_inputs
    from blackjack.cli.playing import CommandFrontend, hiding_names, play_and_report
    from blackjack.execution.options import Execution
    from blackjack.runs.run import resumed_run
    from blackjack.runs.storage.folder import holds_a_grading
    from blackjack.runs.storage.store import Store

    if not holds_a_grading(folder):
        with closing(Store(folder)) as store:
            entrants = store.settings.entrants
        with hiding_names(entrants if output.anonymous else ()) as say:
            refuse_to_overwrite_inputs(output.files, entrants)
            play_and_report(resumed_run(folder, force, say), execution, output, lobby)
    elif refused := [*words_of(replace(output, json=False)), *words_of(lobby)]:
        raise InputError(
            f"{folder} holds a grading, which writes its own files and has no remote entrants. "
            f"Resume it without {refused[0]}. Afterwards, `bj-tourney report` writes other reports"
        )
    else:
        from blackjack.classroom.grading.pipeline import resume_grading

        grading = resume_grading(folder, force, Execution(**asdict(execution)), CommandFrontend())
        print_grading(grading, output.json)
