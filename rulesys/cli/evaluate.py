from pathlib import Path
from typing import Annotated

from typer import Option

from rulesys.cli import options


def command(
    model: options.Model,
    data: Annotated[Path, Option(help="A folder, a table, or a spec whose data section is used.")],
    overrides: options.Overrides = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Score a saved model on other labelled data."""
    from rulesys.cli.stderr import working
    from rulesys.experiment.evaluating import evaluate
    from rulesys.experiment.reports import report_json
    from rulesys.model.format import load_model
    from rulesys.report.comparison import report_view
    from rulesys.report.console import show

    with working(jobs, scheduler) as workers:
        report = evaluate(load_model(model), data, overrides or (), workers)
    if json:
        print(report_json(report))
    else:
        show(report_view(report, with_labels=True))
