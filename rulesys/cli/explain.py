from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rulesys.cli import options


def command(
    model: options.Model,
    source: Annotated[Path, Argument(metavar="INPUT", help="A recording or a table.")],
    at: Annotated[
        str | None, Option(metavar="TIME", help="A moment: 1.25, 1.25s or 1250ms.")
    ] = None,
    row: Annotated[
        int | None, Option(help="A table's row, counted from 1 below the header.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="LABEL", help="Set the winner against this class.")
    ] = None,
    speaker: options.Speaker = None,
    fields: options.Fields = None,
    labels: options.Labels = None,
    tier: options.Tier = None,
    channel: options.Channel = None,
    every_interval: options.EveryInterval = False,
    events: options.Events = False,
    within: options.Within = None,
    everything: options.Everything = False,
    json: options.Json = False,
) -> None:
    """Say why a model chooses a class for one moment or row."""
    from dataclasses import asdict
    from json import dumps

    from rulesys.cli.stderr import note, working
    from rulesys.dataset.options import InputOptions
    from rulesys.model.format import load_model
    from rulesys.prediction.explanation import explain, seconds
    from rulesys.report.console import show
    from rulesys.report.explanations import explanation_view

    given = InputOptions(
        speaker, labels, tier, channel, every_interval, events, tuple(within or ()), fields=fields
    )
    with working() as workers:
        why = explain(load_model(model), source, seconds(at), row, given, workers, against)
    note(*why.notes)
    if json:
        print(dumps(asdict(why)))
    else:
        show(explanation_view(why, everything))
