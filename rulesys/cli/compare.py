from pathlib import Path
from typing import Annotated

from typer import Argument

from rulesys.cli import options


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `learn` wrote.")],
    html: options.Html = None,
) -> None:
    """Set saved runs side by side."""
    from rulesys.experiment.comparison import compare
    from rulesys.files import check_writable, write_text
    from rulesys.report.comparison import report_view
    from rulesys.report.console import show

    check_writable(*([html] if html else []))
    reports = compare(runs)
    for at, report in enumerate(reports):
        show([*[""] * bool(at), *report_view(report)])
    if html:
        from rulesys.report.page import page

        write_text(html, page(reports))
