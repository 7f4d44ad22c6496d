import sys
from typing import Annotated

from typer import Option

from rulesys.cli import options


def command(
    model: options.Model,
    only: Annotated[str | None, Option("--class", metavar="LABEL", help="Show one class.")] = None,
    text: Annotated[bool, Option("--text", help="Write the rule language, to edit.")] = False,
    format: Annotated[
        str | None,
        Option(help="Export as text, csv or json; a network as bif or dot; descriptors as desc."),
    ] = None,
    everything: options.Everything = False,
) -> None:
    """Show a model's rules, or its network."""
    from rulesys.model.exports import export
    from rulesys.model.format import load_model
    from rulesys.report.console import show
    from rulesys.report.models import model_view

    trained = load_model(model)
    if text or format:
        sys.stdout.write(export(trained, format or "text", only))
    else:
        show(model_view(trained, only, everything))
