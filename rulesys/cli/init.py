from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rulesys.cli import options


def command(
    path: Annotated[Path, Argument(metavar="PATH", help="A folder of recordings, or a table.")],
    task: Annotated[str | None, Option(help="For recordings: vowels, phones or frames.")] = None,
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="The column or field to predict.")
    ] = None,
    out: Annotated[Path, Option(metavar="SPEC", help="The spec to write.")] = Path("spec.yaml"),
    overrides: options.Overrides = None,
    force: options.Force = False,
) -> None:
    """Look at a folder or a table, and write a spec for it."""
    import shlex

    from rulesys.cli.stderr import note
    from rulesys.errors import RulesysError
    from rulesys.files import check_outputs, recorded_reads, write_text
    from rulesys.report.console import show, text
    from rulesys.scaffold.drafting import draft

    check_outputs([out], [path], force)
    with recorded_reads() as read:
        drafted = draft(path, out, task, target, overrides or ())
    check_outputs([out], read, force)
    write_text(out, drafted.text)
    show(map(text, drafted.guesses))
    if drafted.questions:
        asked = (f"{each.words}\n  " + "\n  ".join(each.lines()) for each in drafted.questions)
        remedy = f"Wrote {out}. In it, put the right line in place of each one that ends in '?'."
        raise RulesysError("\n" + "\n".join(asked), remedy=remedy)
    note(f"Wrote {out}. Check these guesses, then run: rulesys learn {shlex.quote(str(out))}")
