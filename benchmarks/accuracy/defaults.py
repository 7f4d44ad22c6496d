"""The learners' defaults on small, noisy tables, and on a table with far more columns than rows."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks import examples
from benchmarks.accuracy.commands import percent
from benchmarks.runner import Row, Setting
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet
from rulesys.learners import Bayes, Charade
from rulesys.learners.protocol import Learner

# No default was tuned on these: every third table, in alphabetical order.
KEPT_ASIDE = ("autos", "cmc", "cylinder.bands", "hepatitis", "sick")
FOLDS = 5
LEARNERS: dict[str, Learner] = {
    "rules": Charade(),
    "10 rules": Charade(max_rules=10),
    "5 rules": Charade(max_rules=5),
    "network": Bayes(),
}


def without_small_classes(table: TrainingSet) -> TrainingSet:
    """Only the classes that have an example for each fold."""
    kept = table.take(np.flatnonzero(table.class_counts()[table.classes] >= FOLDS))
    present, classes = np.unique(kept.classes, return_inverse=True)
    columns = {name: kept.column(name) for name in kept.columns}
    return TrainingSet.of(columns, classes, [table.class_names[k] for k in present])


def linear_cues(seed: int, rows: int = 200, columns: int = 5000, cues: int = 5) -> TrainingSet:
    """Independent normal columns. The class is the sign of the sum of a few, placed at random."""
    rng = np.random.default_rng(seed)
    values = rng.standard_normal((columns, rows)).astype(np.float32)
    classes = values[rng.choice(columns, cues, replace=False)].sum(axis=0) > 0
    return TrainingSet.of({f"x{at}": Column(x) for at, x in enumerate(values)}, classes, "ab")


def cross_validated(learner: Learner, table: TrainingSet, seed: int) -> Array:
    """Accuracy, log loss, rules and conditions: means over scikit-learn's stratified folds."""
    figures = []
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    for train, test in folds.split(table.index, table.classes):
        model, tested = learner.fit(replace(table.take(train), seed=seed)), table.take(test)
        chances = softmax(model.scores(tested))
        right = chances[np.arange(len(test)), tested.classes]
        rules = system.conditional if (system := model.as_rules()) else []
        accuracy = (chances.argmax(axis=1) == tested.classes).mean()
        loss = -np.log(np.maximum(right, 1e-15)).mean()
        figures.append((accuracy, loss, len(rules), sum(rule.length for rule in rules)))
    return np.mean(figures, axis=0)


def _row(learner: str, table: str, figures: Iterable[Array]) -> Row:
    accuracy, loss, rules, conditions = np.mean(list(figures), axis=0)
    size = {"rules": round(rules, 1), "conditions": round(conditions, 1)} if rules else {}
    scores = {"accuracy": percent(accuracy), "log loss": round(loss, 3)}
    return {"learner": learner, "table": table} | scores | size


def _seeds(setting: Setting) -> range:
    return range(1 if setting.quick else setting.seeds)


def small_tables(setting: Setting) -> Iterator[Row]:
    paths = sorted((setting.data / "tables" / "small").glob("*.arff"))
    tables = {
        path.stem: without_small_classes(examples.table(setting, f"small/{path.name}"))
        for path in (paths[2:4] if setting.quick else paths)
    }
    for name, learner in LEARNERS.items():
        found = {
            table: np.mean([cross_validated(learner, rows, s) for s in _seeds(setting)], axis=0)
            for table, rows in tables.items()
        }
        yield from (_row(name, table, [figures]) for table, figures in found.items())
        yield _row(name, "tuned on", (found[t] for t in found if t not in KEPT_ASIDE))
        yield _row(name, "kept aside", (found[t] for t in found if t in KEPT_ASIDE))
        yield _row(name, "all", found.values())


def wide_table(setting: Setting) -> Iterator[Row]:
    for name in ("rules", "network"):
        found = [cross_validated(LEARNERS[name], linear_cues(s), s) for s in _seeds(setting)]
        yield from (_row(name, f"seed {seed}", [figures]) for seed, figures in enumerate(found))
        yield _row(name, "all", found)
