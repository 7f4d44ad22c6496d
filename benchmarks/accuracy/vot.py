"""The shipped set `stops` against hand labels, and on corpora that have none."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import rulesys
from benchmarks import corpora
from benchmarks.accuracy.commands import percent
from benchmarks.runner import Row, Setting
from rulesys.examples.arrays import Array

TOLERANCE = 10
# In ms: how far a good aligner's and a poor one's boundaries deviate; its grid; its shortest phone.
JITTERS, GRID, SHORTEST = (15, 30), 10, 30
STOPS, VOICED = list("ptkbdg"), list("bdg")
BEFORE_VOWELS = f"label in {STOPS} and is_vowel(next)"
Columns = dict[str, Array]


def described(data: dict[str, Any], where: str | None = None) -> Columns:
    spec = {"data": data, "examples": {"where": where}, "descriptors": {"stops": {"file": "stops"}}}
    return rulesys.describe(spec, jobs=1).columns


def agreement(measured: Columns, reference: Array, chosen: Array) -> Row:
    """The references are all positive, so a negative VOT is as wrong as a missing one."""
    vot, release, reference = (
        measured["VOT"][chosen],
        measured["release_length"][chosen],
        reference[chosen],
    )
    return {
        "stops": len(vot),
        "VOT within 10 ms, %": percent((abs(vot - reference) <= TOLERANCE).mean()),
        "missing, %": percent(np.isnan(vot).mean()),
        "negative, %": percent((vot < 0).mean()),
        "release within 10 ms, %": percent((abs(release - reference) <= TOLERANCE).mean()),
        "release's median error, ms": round(float(np.nanmedian(release - reference)), 1),
    }


def by_voicing(measured: Columns, reference: Array, chosen: Array, about: Row) -> Iterator[Row]:
    voiced = np.isin(np.char.lower(measured["label"].astype(str)), VOICED)
    for name, kind in (("all", chosen), ("voiceless", ~voiced), ("voiced", voiced)):
        if (chosen & kind).any():
            yield about | {"kind": name} | agreement(measured, reference, chosen & kind)


def jittered(setting: Setting, whole: Columns, jitter: float, seed: int) -> Columns:
    """The same stops, measured with each end moved on its own and kept to the grid."""
    edges = np.array([whole["start"], whole["end"]]) * 1000
    moved = edges + np.random.default_rng(seed).normal(0, jitter, edges.shape)
    start, end = np.maximum(0, np.round(moved / GRID) * GRID)
    end = np.maximum(end, start + SHORTEST)
    rows = zip(whole["file"], start, end, whole["label"], range(len(start)), strict=True)
    path = setting.folder() / "stops.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "start", "end", "label", "token"), *rows])
    labels = {"table": str(path), "unit": "ms"}
    measured = described({"root": str(corpora.timit(setting)), "labels": labels})
    order = np.argsort(measured["token"].astype(int))
    return {name: values[order] for name, values in measured.items()}


def timit(setting: Setting) -> Iterator[Row]:
    """The reference is the length of the release. The set was tuned on dialects 1, 3, 5 and 7."""
    labelled = {"root": str(corpora.timit(setting)), "labels": {"extension": "phn"}}
    releases = described(labelled, BEFORE_VOWELS)
    whole = described(labelled | {"join": "timit"}, BEFORE_VOWELS)
    narrow = described(labelled | {"join": "timit", "rate": "8 kHz"}, BEFORE_VOWELS)
    cases = {"release": [releases], "joined": [whole], "joined, 8 kHz": [narrow]}
    for jitter in JITTERS:
        moved = [jittered(setting, whole, jitter, seed) for seed in range(setting.seeds)]
        cases[f"jittered by {jitter} ms"] = moved
    for case, runs in cases.items():
        measured = {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}
        reference = np.tile(1000 * (releases["end"] - releases["start"]), len(runs))
        tuned = np.array([name[2] in "1357" for name in measured["file"]])
        for half, chosen in (("tuning", tuned), ("held out", ~tuned), ("all", tuned | ~tuned)):
            yield from by_voicing(measured, reference, chosen, {"segment": case, "speakers": half})


def autovot(setting: Setting) -> Iterator[Row]:
    """An aligner's segments. The reference is from the hand-marked burst to the voicing onset."""
    root = setting.data / "autovot"
    with (root / "stops.csv").open(encoding="utf-8") as file:
        hand = {
            row["file"]: 1000 * (float(row["hand_onset"]) - float(row["hand_burst"]))
            for row in csv.DictReader(file)
        }
    for rate in ("16 kHz", "8 kHz"):
        measured = described({"root": str(root), "labels": {"table": "stops.csv"}, "rate": rate})
        reference = np.array([hand[Path(name).stem] for name in measured["file"]])
        yield from by_voicing(measured, reference, np.ones(len(reference), bool), {"rate": rate})


def unlabelled(setting: Setting) -> Iterator[Row]:
    """With no reference, VOT can still be held against what is known of each language."""
    kinds = {"voiceless": "[ptkPTK]ː?", "voiced": "[bdgɡBDG]ː?"}
    for corpus in ("librispeech", "voxangeles/ces", "voxangeles/aeb"):
        for kind, pattern in kinds.items():
            where = f'matches(label, "{pattern}") and is_vowel(next)'
            vot = described({"root": str(setting.data / corpus)}, where)["VOT"]
            quartiles = np.nanpercentile(vot, [25, 50, 75])
            yield {
                "corpus": corpus,
                "kind": kind,
                "stops": len(vot),
                "missing, %": percent(np.isnan(vot).mean()),
                "negative, %": percent((vot < 0).mean()),
                "quartiles, ms": ", ".join(f"{each:.0f}" for each in quartiles),
            }
