"""The hidden labels behind an explanation, and the decoder's part in it, in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType

from rulesys.errors import counted
from rulesys.learners.hidden.decoder import Decoder
from rulesys.prediction.explanation import Explanation
from rulesys.prediction.suppositions import Supposition
from rulesys.report.console import bar, heading, table, text

_SOURCES = {
    "prior": "how common each is",
    "learner": "this frame, by {learner} (below)",
    "states": "this frame, by the labels' states",
    "before": "the frames before",
    "after": "the frames after",
}
_LEAST_SHOWN = 0.005


def decoder_note(decoder: Decoder | None) -> Iterator[RenderableType]:
    if decoder:
        labels, read = len(decoder.model.labels), len(decoder.model.descriptors)
        yield text(
            "A decoder has the last word. It weighs this model's scores with the frames around, "
            f"and with its own model of {counted(labels, 'label')} on "
            f"{counted(read, 'descriptor')}. `rulesys explain` shows each one's part.\n",
            "dim",
        )


def suppositions_view(why: Explanation) -> Iterator[RenderableType]:
    if why.supposed:
        first, *others = why.supposed
        shown = [first, *(each for each in others if each.probability >= _LEAST_SHOWN)]
        yield heading("It supposes", "the likeliest hidden labels")
        rows = [(_named(s), s.of_class or "no class", f"{s.probability:.2f}") for s in shown]
        yield table(["label", "class", "p"], rows, "llr")
    if why.decoding and why.decoded_pair:
        yield from _sources(why.learner, why.decoding, *why.decoded_pair)


def _named(supposed: Supposition) -> str:
    return ", ".join(filter(None, (supposed.label or '""', supposed.state)))


def _sources(
    learner: str, decoding: dict[str, dict[str, float]], first: str, second: str
) -> Iterator[RenderableType]:
    odds = {
        _SOURCES[source].format(learner=learner): added[first] - added[second]
        for source, added in decoding.items()
    }
    top = max(map(abs, odds.values())) or 1
    rows = [
        (words, f"{v:+.2f}", text(bar(-v / top), "red"), text(bar(v / top), "green"))
        for words, v in odds.items()
    ]
    total = (text("total", "bold"), text(f"{sum(odds.values()):+.2f}", "bold"), "", "")
    yield heading(f"Decoding {first} against {second}", "log odds, each given those above it")
    yield table(["", "", second, first], [*rows, total], "lrrl")
