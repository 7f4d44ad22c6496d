from pathlib import Path
from typing import Annotated

from typer import Option

from rulesys.cli import options


def command(
    spec: options.Spec,
    out: Annotated[Path, Option(help="The .csv, .tsv or .xlsx sheet to write.")],
    data: options.Data = None,
    corrected: Annotated[
        Path | None, Option(metavar="SHEET", help="Go on from a sheet that you have corrected.")
    ] = None,
    textgrids: Annotated[
        Path | None, Option(metavar="DIR", help="Also write TextGrids with a review tier.")
    ] = None,
    only: options.Only = "",
    overrides: options.Overrides = None,
    force: options.Force = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Code the tokens that you have not, and say which to check."""
    from rulesys.autocoding.coding import code
    from rulesys.autocoding.outputs import check_files, save
    from rulesys.autocoding.tokens import read_tokens
    from rulesys.cli.stderr import note, working
    from rulesys.report.console import show
    from rulesys.report.trust import trust_view
    from rulesys.spec.loader import load_spec

    loaded = load_spec(spec, data, overrides or (), options.names_in(only))
    with working(jobs, scheduler) as workers:
        tokens = read_tokens(loaded, corrected)
        check_files(tokens, out, textgrids, force)
        coded = code(tokens, workers)
    save(coded, out, textgrids, force)
    if json:
        print(coded.json())
    else:
        show(trust_view(coded.report, coded.trust))
    note(
        f'\nWrote {out}. Sort it by "review", put what you hear in "{tokens.sheet.code_column}", '
        f"and run again with --corrected {out} and another --out."
    )
    if textgrids:
        note(f"The TextGrids with a review tier are in {textgrids}")
