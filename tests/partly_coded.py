"""Tables and corpora with known classes, of which only some are coded."""

from pathlib import Path

import numpy as np
import yaml
from saved_runs import write_rows

from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import AnnotatedAudio

NETWORK = {"type": "bayes", "structure": "naive", "nodes": "gaussian"}
FRICATIVES = ("s", "sh")


def tokens(speakers=10, each=20, apart=3.0, women=0.0, seed=0):
    """`x` is `apart` deviations higher for r than for 0, and `women` higher for women.

    Gives the rows, half of them coded, and their true classes.
    """
    rng, rows, truth = np.random.default_rng(seed), [], []
    for speaker in range(speakers):
        for token in range(each):
            rhotic, female = token % 2, speaker % 2
            truth.append("0r"[rhotic])
            rows.append(
                {
                    "speaker": f"s{speaker}",
                    "sex": "mf"[female],
                    "x": f"{apart * rhotic + women * female + rng.normal():.2f}",
                    "variant": truth[-1] * (token % 4 < 2),
                }
            )
    return rows, np.array(truth)


def table_spec(path="tokens.csv", **sections):
    return {
        "data": {"table": str(path), "target": "variant"},
        "descriptors": {"cues": "x = x"},
        "learners": {"network": NETWORK},
    } | sections


def audio_spec(root, **data):
    return {
        "data": {"root": str(root), **data},
        "descriptors": {"cues": "window 25 ms\ncentre = relative(moments().centre)"},
        "learners": {"network": NETWORK},
    }


def saved(spec, name="spec.yaml"):
    Path(name).write_text(yaml.safe_dump(spec))
    return name


def tiers_in(path):
    return textgrid.read(Path(path), AnnotatedAudio("", 16000))


def label_table(speech, path):
    """The fricatives, last first, with those of each speaker's first recording coded."""
    rows = [
        {"file": grid.stem, "start": start, "end": end, "heard": label, "truth": label}
        | ({} if grid.stem.endswith("1") else {"heard": ""})
        for grid in sorted(speech.rglob("*.TextGrid"))
        for start, end, label in tiers_in(grid)[0].intervals
        if label in FRICATIVES
    ]
    write_rows(path, rows[::-1])
    return {"table": str(path), "label": "heard"}
