from pathlib import Path
from typing import Annotated

from typer import Option

from rulesys.cli import options


def command(
    spec: options.Spec,
    out: Annotated[Path, Option(help="The .csv, .tsv or .parquet file to write.")],
    data: options.Data = None,
    symbols: Annotated[
        bool, Option("--symbols", help="Write each number as its interval.")
    ] = False,
    overrides: options.Overrides = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Write the table of descriptors, a row for each example."""
    from rulesys.cli.stderr import note, working
    from rulesys.experiment.description import describe, table_format, write_description
    from rulesys.spec.loader import load_spec

    loaded = load_spec(spec, data, overrides or ())
    format = table_format(out, loaded, force)
    with working(jobs, scheduler) as workers:
        write_description(describe(loaded, workers, symbols), out, format)
    note(f"Wrote {out}")
