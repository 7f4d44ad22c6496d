"""What `rulesys check` found, in a terminal."""

from collections.abc import Iterator

import numpy as np
from rich.console import RenderableType

from rulesys.errors import listing
from rulesys.experiment.description import Findings
from rulesys.report.comparison import left_out, summary
from rulesys.report.console import counted, heading, table, text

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
    lines = [left_out(found.left_out)] if found.left_out else []
    if found.rates:
        lines.append(
            "Sample rates: "
            + listing(
                f"{rate} Hz ({counted(n, 'file')})" for rate, n in sorted(found.rates.items())
            )
            + "."
        )
    lines.append(f"Fields: {listing(found.fields, 25)}.")
    lines += [f"Split of {name}: {split}." for name, split in found.splits.items()]
    if found.descriptors:
        lines.append(f"{counted(found.descriptors, 'descriptor')} measured.")
    if found.missing:
        lines.append(
            "Often missing: "
            + listing(f"{name} ({share:.0%})" for name, share in found.missing.items())
            + "."
        )
    if found.constant:
        lines.append(f"Constant, and so of no use: {listing(found.constant)}.")
    yield from map(text, lines + found.notes)
    if not found.problems:
        yield text("No problems found.", "bold")
