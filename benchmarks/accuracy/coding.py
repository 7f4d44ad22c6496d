"""`rulesys code` on tokens whose hand labels are hidden from it."""

import csv
import json
from collections.abc import Iterator

import numpy as np

import rulesys
from benchmarks import corpora
from benchmarks.accuracy.commands import percent
from benchmarks.accuracy.commands import rulesys as command
from benchmarks.runner import Row, Setting

CODED = 0.4
CONTRASTS = (("s", "sh"), ("s", "z"))


def timit(setting: Setting) -> Iterator[Row]:
    """For each seed, another random 40% of a contrast's tokens keep their labels."""
    root = str(corpora.timit(setting))
    for classes in CONTRASTS:
        data = {"root": root, "labels": {"extension": "phn"}, "classes": list(classes)}
        tokens = rulesys.describe({"data": data, "descriptors": {"none": "d = duration"}}, jobs=1)
        for seed in range(setting.seeds):
            coded = np.random.default_rng(seed).permutation(len(tokens)) < CODED * len(tokens)
            about = {"contrast": " ".join(classes), "seed": seed, "coded": int(coded.sum())}
            yield about | _scores(setting, root, tokens.columns, coded)


def _scores(setting: Setting, root: str, tokens: dict[str, np.ndarray], coded: np.ndarray) -> Row:
    folder, truth = setting.folder(), tokens["label"]
    rows = zip(
        *(tokens[n] for n in ("file", "start", "end")), np.where(coded, truth, ""), strict=True
    )
    with (folder / "tokens.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "start", "end", "label"), *rows])
    spec, out = folder / "tokens.yaml", folder / "coded.csv"
    spec.write_text(json.dumps({"data": {"root": root, "labels": {"table": "tokens.csv"}}}))
    printed = command("code", "discover", "--data", spec, "--out", out, "--json", "--jobs", 1)
    trust = json.loads(printed)["coding"]
    with out.open(encoding="utf-8") as file:
        sheet = list(csv.DictReader(file))
    order = sorted(np.flatnonzero(~coded), key=lambda row: int(sheet[row]["review"]))
    wrong = np.array([sheet[row]["predicted"] != truth[row] for row in order])
    fifth = len(wrong) // 5
    return {
        "uncoded": len(wrong),
        "learner": trust["learner"],
        "expected, %": percent(trust["accuracy"]),
        "right, %": percent(1 - wrong.mean()),
        "errors": int(wrong.sum()),
        "in the least sure fifth": int(wrong[:fifth].sum()),
        "expected after checking it, %": percent(trust["checking"][-1]["accuracy"]),
        "right after checking it, %": percent(1 - wrong[fifth:].sum() / len(wrong)),
    }
