"""Charade beside rule learners and item set miners."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import arff
import numpy as np

from benchmarks.examples import accuracy, afresh, frames, matrix, split, table
from benchmarks.runner import MissingPeerError, Row, Setting
from benchmarks.timing import Timed, as_accurate, best, peer_script, process, race
from rulesys.examples.coding import fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.rules import Condition
from rulesys.examples.table import TrainingSet
from rulesys.learners import Charade
from rulesys.learners.charade.bitsets import extents
from rulesys.learners.charade.exhaustive.implications import implications as find_implications
from rulesys.learners.charade.exhaustive.lattice import Bounds, explore
from rulesys.learners.charade.vocabulary import conditions_of

# Twenty-six classes need more than a page of rules: JRip and PART make hundreds.
LETTER = Charade(max_rules=400, max_length=6, beam=1, effort=0, stop_early=False)
Links = list[tuple[set[int], set[int]]]


def _arff(examples: TrainingSet, path: Path) -> Path:
    attributes = [(f"x{at}", "REAL") for at in range(len(examples.columns))]
    attributes.append(("class", [str(k) for k in range(len(examples.class_names))]))
    rows = [[*row, k] for row, k in zip(matrix(examples).tolist(), examples.classes, strict=True)]
    path.write_text(arff.dumps({"relation": "timed", "attributes": attributes, "data": rows}))
    return path


def _beside_weka(
    setting: Setting,
    job: str,
    learner: Charade,
    parts: tuple[TrainingSet, TrainingSet],
    goal: float,
) -> Iterator[Row]:
    """Weka runs once. Its own figure for building the model leaves out Java's start and reading."""
    jar = files("weka") / "lib" / "weka.jar"
    if not shutil.which("java"):
        raise MissingPeerError("Weka needs java")
    (train, test), folder = parts, setting.folder()
    inputs = "-t", _arff(train, folder / "train.arff"), "-T", _arff(test, folder / "test.arff")
    java = "java", "-XX:+UseSerialGC", f"-Duser.home={folder}", "-Duser.language=en", "-cp", jar
    ours = best(lambda: learner.fit(afresh(train)))
    for peer in ("JRip", "PART"):
        report = process(*java, f"weka.classifiers.rules.{peer}", *inputs, "-v").answer
        seconds, right, rules = (
            float(re.findall(pattern, report)[-1])
            for pattern in (
                r"build model: ([\d.]+)",
                r"Correctly Classified Instances +(\d+)",
                r"Number of Rules\s*:\s*(\d+)",
            )
        )
        agree, scores = as_accurate(accuracy(ours.answer, test), right / len(test), 0)
        check = agree, f"{scores}; {len(ours.answer.conditional)} rules against {rules:.0f}"
        yield race(job, ours, f"Weka {peer}", Timed(seconds, None), goal, check)


def on_frames(setting: Setting) -> Iterator[Row]:
    parts = frames(setting, "timescale")
    return _beside_weka(setting, f"Rules, {len(parts[0]):,} frames", Charade(), parts, 30)


def on_letter(setting: Setting) -> Iterator[Row]:
    examples = table(setting, "letter.arff")
    return _beside_weka(setting, "Rules, letter", LETTER, split(examples, examples.index), 5)


def _mushroom(setting: Setting) -> tuple[TrainingSet, list[Condition], list[list[int]]]:
    """The table with its class as a column, its items, and each row's items by position."""
    examples = table(setting, "mushroom.arff")
    edible = Column(examples.classes.astype(np.float32), symbols=examples.class_names)
    examples = replace(examples, columns={**examples.columns, "edible": edible})
    items = conditions_of(fit_codings(examples), ())
    holds = np.column_stack([item.holds(examples.column(item.descriptor)) for item in items])
    return examples, items, [np.flatnonzero(row).tolist() for row in holds]


def _bounds(examples: TrainingSet, share: float) -> Bounds:
    return Bounds(int(np.ceil(share * len(examples))), len(examples.columns), 10**8, 200_000)


def generators(setting: Setting) -> Iterator[Row]:
    import fim

    examples, items, rows = _mushroom(setting)
    bounds = _bounds(examples, 0.01)
    ours = best(lambda: explore(extents(items, examples), bounds)[0])
    tried = (
        best(lambda mine=mine: mine(rows, target="g", supp=-bounds.min_support))
        for mine in (fim.fpgrowth, fim.eclat)
    )
    theirs = min(tried, key=lambda timed: timed.seconds)
    found = {frozenset(premise) - {-1} for premise in ours.answer.tolist()}
    expected = {frozenset(premise) for premise, _ in theirs.answer}
    check = found == expected, f"{len(found):,} generators against {len(expected):,}"
    yield race("Minimal generators, mushroom at 1%", ours, "pyfim", theirs, 2, check)


def _follow(claims: Links, given: Links) -> bool:
    """Whether chaining the given implications proves each of the claims."""
    for premise, conclusion in claims:
        reached = set(premise)
        while not conclusion <= reached:
            more = {item for ifs, thens in given if ifs <= reached for item in thens} - reached
            if not more:
                return False
            reached |= more
    return True


def implications(setting: Setting) -> Iterator[Row]:
    script = peer_script(setting.caspailleur, "--caspailleur", "caspailleur_basis.py")
    examples, items, rows = _mushroom(setting)
    bounds, names = _bounds(examples, 0.1), set(examples.columns)
    path = setting.folder() / "mushroom.json"
    path.write_text(json.dumps(rows))
    theirs = Timed(**json.loads(process(*script, path, bounds.min_support).answer))
    ours = best(lambda: find_implications(examples, items, bounds, names, names))
    found = [
        (set(map(items.index, rule.conditions)), set(map(items.index, rule.consequences)))
        for rule in ours.answer
    ]
    expected = [(set(premise), set(conclusion)) for premise, conclusion in theirs.answer]
    same = _follow(found, expected) and _follow(expected, found)
    check = (
        same,
        f"{len(found):,} implications against {len(expected):,}, compared by chaining",
    )
    yield race("Implications, mushroom at 10%", ours, "caspailleur", theirs, 20, check)
