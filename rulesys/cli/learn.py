from pathlib import Path
from typing import Annotated

from typer import Option

from rulesys.cli import options


def command(
    spec: options.Spec,
    data: options.Data = None,
    out: Annotated[
        Path | None, Option(help="The folder to write to; by default runs/NAME.")
    ] = None,
    only: options.Only = "",
    overrides: options.Overrides = None,
    html: options.Html = None,
    clips: Annotated[
        bool, Option("--clips", help="Put the examples' sound into the page of --html.")
    ] = False,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Judge every learner on the same folds, and save the models."""
    from rulesys.cli.stderr import note, working
    from rulesys.errors import RulesysError
    from rulesys.experiment.learning import learn
    from rulesys.experiment.outputs import check_results
    from rulesys.experiment.reports import report_json
    from rulesys.experiment.run_folder import check_folder, save_run
    from rulesys.files import write_text
    from rulesys.report.comparison import report_view
    from rulesys.report.console import show
    from rulesys.report.page_file import is_page
    from rulesys.spec.loader import load_spec

    if clips and not html:
        raise RulesysError("--clips puts sound into a page", remedy="Add --html FILE.")
    loaded = load_spec(spec, data, overrides or (), options.names_in(only))
    folder = out or Path("runs", loaded.name)
    check_folder(loaded, folder, force)
    check_results([html] if html else [], loaded, force, is_page)
    with working(jobs, scheduler) as workers:
        outcome = learn(loaded, workers)
    previous = save_run(outcome, folder, force)
    if html:
        from rulesys.report.page import page

        write_text(html, page([outcome.report], outcome, clips))
    if json:
        print(report_json(outcome.report))
    else:
        show(report_view(outcome.report))
    note(f"\nThe report, held-out predictions and models are in {folder}")
    if clips:
        holds = "no sound, as a table has none" if loaded.data.table else "the speakers' voices"
        note(f"{html} holds {holds}.")
    if previous:
        note(f"The run that was there is now in {previous}, until the next one takes its place.")
