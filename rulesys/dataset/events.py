"""Segments for audio that has none: the events of Generalized Temporal Decomposition."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rulesys.acoustics import gtd
from rulesys.acoustics.csp import csp
from rulesys.corpus.segments import Corpus, Recording, Segment, SegmentTable, segment
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.distances import OPERANDS, PAPER_WINDOW
from rulesys.descriptors.measuring import measure
from rulesys.errors import RulesysError, listing
from rulesys.examples.table import Rows
from rulesys.language.checker import Checker
from rulesys.language.graph import Node
from rulesys.language.parser import Source, parse
from rulesys.language.signatures import Scope
from rulesys.workers import Workers

EVERY = 5.0
SHORTEST = 10.0
EVENT = "event"


def as_events(corpus: Corpus, rate: int, within: tuple[str, ...], workers: Workers) -> Corpus:
    """The corpus with events for segments: everywhere, or inside intervals labelled `within`."""
    labels, starts, ends = (corpus.fields[name] for name in ("label", "start", "end"))
    chosen = labels.codes(within) >= 0 if within else np.ones(len(corpus), bool)
    if not chosen.any():
        raise RulesysError(
            f"no interval is labelled {listing(within)}",
            remedy=f"The labels are: {listing(labels.symbols or ())}.",
        )
    spans = np.column_stack([starts.values, ends.values])
    items = [
        (r, spans[chosen & (corpus.owner == at)].tolist()) for at, r in enumerate(corpus.recordings)
    ]
    node = Checker(Scope(BUILTINS, {}, rate), window=PAPER_WINDOW).check(
        parse(Source(OPERANDS["csp"][1]), "expression")
    )
    found = workers.map(_segments, (node, rate), items, "Finding events")
    parts = [
        (recording, own) for recording, own in zip(corpus.recordings, found, strict=True) if own
    ]
    table = SegmentTable.of(parts)
    return replace(
        corpus, fields=table.fields(), owner=table.owner, recordings=tuple(table.recordings)
    )


def _segments(shared: tuple[Node, int], item: tuple[Recording, list[list[float]]]) -> list[Segment]:
    """Each event reaches to where its function and its neighbour's cross, within its interval."""
    (node, rate), (recording, spans) = shared, item
    segments = []
    for start, end in spans:
        times = np.arange(start, end + 1e-6, EVERY)
        nowhere = np.zeros(len(times), np.int32)
        peaks = measure([node], [recording], Rows(nowhere, {}, nowhere, times), rate, Workers())[
            node.key
        ]
        events = gtd.decompose(np.asarray(peaks), csp)
        crossings = [start + EVERY * gtd.crossing(*pair) for pair in pairwise(events)]
        low = start
        for event, high in zip(events, [*crossings, end], strict=False):
            # An event squeezed to a sliver leaves its time to the next one.
            if high - low >= SHORTEST:
                centre = np.clip(start + EVERY * event.centre, low, high)
                segments.append(segment(low / 1000, high / 1000, EVENT, centre / 1000))
                low = high
    return segments
