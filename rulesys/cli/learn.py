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
    only: Annotated[str, Option(metavar="A,B", help="Run only these learners.")] = "",
    overrides: options.Overrides = None,
    html: options.Html = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Judge every learner on the same folds, and save the models."""
    from rulesys.cli.stderr import note, working
    from rulesys.experiment.learning import learn
    from rulesys.experiment.reports import report_json
    from rulesys.files import check_writable, write_text
    from rulesys.report.comparison import report_view
    from rulesys.report.console import show
    from rulesys.spec.loader import load_spec

    loaded = load_spec(
        spec, data, overrides or (), [name.strip() for name in only.split(",") if name]
    )
    folder = out or Path("runs", loaded.name)
    check_writable(folder / "report.json", *([html] if html else []))
    with working(jobs, scheduler) as workers:
        outcome = learn(loaded, workers)
    outcome.save(folder)
    if html:
        from rulesys.report.page import page

        write_text(html, page([outcome.report], outcome))
    if json:
        print(report_json(outcome.report))
    else:
        show(report_view(outcome.report))
    note(f"\nThe report, held-out predictions and models are in {folder}")
