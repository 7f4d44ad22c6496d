from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rulesys.cli import options


def command(
    model: options.Model,
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="Recordings, folders or tables.")
    ],
    out: Annotated[Path, Option(help="The folder to write to.")],
    format: Annotated[
        str | None, Option(help="textgrid (the default for audio), csv or audacity.")
    ] = None,
    force: options.Force = False,
    speaker: options.Speaker = None,
    fields: options.Fields = None,
    labels: options.Labels = None,
    tier: options.Tier = None,
    channel: options.Channel = None,
    every_interval: options.EveryInterval = False,
    events: options.Events = False,
    within: options.Within = None,
    skip_bad_files: Annotated[
        bool, Option("--skip-bad-files", help="Go on without files that cannot be read.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Label new recordings or rows."""
    from rulesys.cli.stderr import note, working
    from rulesys.dataset.options import InputOptions
    from rulesys.errors import counted
    from rulesys.model.format import load_model
    from rulesys.prediction.labels import output_paths, predict, write_predictions

    trained = load_model(model)
    format = (format or ("textgrid" if trained.profile.reads_audio else "csv")).lower()
    given = InputOptions(
        speaker,
        labels,
        tier,
        channel,
        every_interval,
        events,
        tuple(within or ()),
        skip_bad_files,
        fields,
    )
    targets = output_paths(trained, inputs, out, format, force)
    with working(jobs, scheduler) as workers:
        predictions = predict(trained, inputs, given, workers)
    write_predictions(predictions, targets, format)
    note(*dict.fromkeys(line for each in predictions for line in each.bound.dataset.notes))
    note(f"Wrote {counted(len(predictions), 'file')} to {out}")
