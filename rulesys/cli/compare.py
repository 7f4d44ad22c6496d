from pathlib import Path
from typing import Annotated

from typer import Argument

from rulesys.cli import options


def command(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that `learn` wrote.")],
    html: options.Html = None,
    force: options.Force = False,
) -> None:
    """Set saved runs side by side."""
    from rulesys.experiment.comparison import compare
    from rulesys.files import check_outputs, recorded_reads, write_text
    from rulesys.report.comparison import report_view
    from rulesys.report.console import show
    from rulesys.report.page_file import is_page

    with recorded_reads() as read:
        reports = compare(runs)
    check_outputs([html] if html else [], read, force, is_page)
    for at, report in enumerate(reports):
        show([*[""] * bool(at), *report_view(report)])
    if html:
        from rulesys.report.page import page

        write_text(html, page(reports))
