"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Spec = Annotated[str, Argument(metavar="SPEC", help="A spec's path, or the name of a shipped one.")]
Model = Annotated[Path, Argument(metavar="MODEL", help="A model that `learn` wrote.")]
Data = Annotated[
    Path | None, Option(help="A folder, a table, or a spec whose data section is used.")
]
Overrides = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")
]
Only = Annotated[str, Option(metavar="A,B", help="Run only these learners.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Html = Annotated[Path | None, Option(help="Also write the report as one HTML page.")]
Force = Annotated[bool, Option("--force", help="Replace files that exist.")]
Everything = Annotated[bool, Option("--all", help="Leave nothing out.")]
Jobs = Annotated[int | None, Option(help="Cores to use; by default all.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over a Dask cluster.")
]
Speaker = Annotated[str | None, Option(help="Say that all the input is from this one speaker.")]
Fields = Annotated[
    str | None,
    Option(metavar="PATTERN", help="Find the speaker in each path, as data.fields does."),
]
Labels = Annotated[Path | None, Option(help="The annotation, their folder or the label table.")]
Tier = Annotated[str | None, Option(help="The tier whose intervals are labelled.")]
Channel = Annotated[str | None, Option(help="A channel's number, or mix.")]
EveryInterval = Annotated[
    bool, Option("--every-interval", help="Also label intervals unlike the model's.")
]
Events = Annotated[bool, Option("--events", help="Find the segments by temporal decomposition.")]
Within = Annotated[
    list[str] | None, Option(metavar="LABEL", help="Find events only in intervals with this label.")
]


def names_in(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",") if name]
