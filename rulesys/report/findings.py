"""What `rulesys check` found, in a terminal."""

from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType

from rulesys.errors import counted, listing
from rulesys.experiment.checking import Findings
from rulesys.report.comparison import left_out, summary
from rulesys.report.console import heading, table, text

MOST_ROWS = 60


def findings_view(found: Findings) -> Iterator[RenderableType]:
    if not found.examples:
        return
    yield text(
        summary(found.examples, found.unit, len(found.classes), found.speakers, found.speaker_rule),
        "bold",
    )
    counts = np.array(list(found.by_speaker.values())).reshape(-1, len(found.classes))
    rows = [
        (name, f"{count:,}", np.count_nonzero(counts[:, k]) or "", listing(found.labels[name], 8))
        for k, (name, count) in enumerate(found.classes.items())
    ]
    yield table(["class", "examples", "speakers", "from"], rows[:MOST_ROWS], "lrrl")
    if found.by_speaker:
        fewest = sorted(found.by_speaker.items(), key=lambda item: sum(item[1]))
        yield heading("Examples by speaker", "fewest first")
        yield text(listing((f"{name} {sum(own):,}" for name, own in fewest), 30))
    yield text("")
    yield from map(text, _remarks(found))
    if not found.problems:
        yield text("No problems found.", "bold")


def _remarks(found: Findings) -> Iterator[str]:
    if found.left_out:
        yield left_out(found.left_out)
    if found.rates:
        rates = (f"{rate} Hz ({counted(n, 'file')})" for rate, n in sorted(found.rates.items()))
        yield f"Sample rates: {listing(rates)}."
    yield f"Fields: {listing(found.fields, 25)}."
    yield from (f"Split of {name}: {split}." for name, split in found.splits.items())
    if found.descriptors:
        yield f"{counted(found.descriptors, 'descriptor')} measured."
    if found.missing:
        shares = (f"{name} ({share:.0%})" for name, share in found.missing.items())
        yield f"Often missing: {listing(shares)}."
    if found.constant:
        yield f"Constant, and so of no use: {listing(found.constant)}."
    yield from found.notes
