"""The `data` section of a spec: where a corpus is and how it is laid out."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from annotated_types import Interval
from pydantic import AfterValidator, BeforeValidator

from rulesys.corpus.sequences import written_out
from rulesys.examples.units import read_quantity


def _words(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _hertz(value: Any) -> float:
    return round(read_quantity(value, "Hz", True), 0)


def _signed_milliseconds(value: Any) -> float:
    if isinstance(value, float):
        return value
    written = str(value).strip()
    size = read_quantity(written[1:] if written.startswith(tuple("+-−")) else written, "ms")
    return -size if written.startswith(tuple("-−")) else size


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Rate = Annotated[int, Interval(ge=2000, le=192_000), BeforeValidator(_hertz)]
Shift = Annotated[float, Interval(ge=-1e9, le=1e9), BeforeValidator(_signed_milliseconds)]


@dataclass(frozen=True)
class Variants:
    """Labels that match a pattern as a whole, or are one of some base symbols with any marks."""

    match: str | None = None
    base: Words = ()


ClassMap = dict[str, Annotated[tuple[str | Variants, ...], BeforeValidator(_words)]]


@dataclass(frozen=True)
class Labels:
    extension: str | None = None
    path: str | None = None
    format: str | None = None
    tier: Names = ()
    digits: Literal["keep", "drop"] = "keep"
    table: str | None = None
    file: str = "file"
    start: str = "start"
    end: str = "end"
    point: str | None = None
    unit: Literal["s", "ms", "samples"] = "s"
    label: str = "label"
    shift: Shift | None = None


@dataclass(frozen=True)
class Data:
    root: str | None = None
    audio: str | None = None
    rate: Rate = 16000
    channel: Annotated[int, Interval(ge=1)] | Literal["mix"] | None = None
    fields: str | None = None
    labels: Labels | None = None
    join: Annotated[Names, AfterValidator(written_out)] = ()
    speakers: str | None = None
    speaker: str | None = None
    target: str | None = None
    classes: ClassMap | Literal["vowels"] | None = None
    context: Names = ()
    allow_absent: bool = False
    skip_bad_files: bool = False
    synthetic: Annotated[int, Interval(ge=1, le=1000)] | None = None
    table: str | None = None
    group: str | None = None
    sheet: str | None = None
    missing: Words = ()
    text: Names = ()
    decimal: Literal[".", ","] | None = None
