"""openSMILE's features and a linear discriminant, for the rows and folds of a `predictions.csv`.

Segments get ComParE's frame descriptors, averaged over their thirds and 40 ms on each side. Whole
recordings get eGeMAPS. Each feature is centred on its speaker's mean.
"""

import sys
from pathlib import Path

import numpy as np
import opensmile
import pandas as pd
import soundfile
import soxr
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import balanced_accuracy_score

RATE = 16_000
AROUND = 0.04


def _samples(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return soxr.resample(samples.mean(axis=1), rate, RATE)


def segment_features(root: Path, rows: pd.DataFrame) -> np.ndarray:
    smile = opensmile.Smile("ComParE_2016", "lld")
    features = np.zeros((len(rows), 5 * smile.num_features))
    for name, own in rows.groupby("file"):
        frames = smile.process_signal(_samples(root / str(name)), RATE)
        times = frames.index.get_level_values("start").total_seconds().to_numpy() + 0.01
        sums = np.vstack(
            [np.zeros(frames.shape[1]), np.nan_to_num(frames.to_numpy(float)).cumsum(0)]
        )
        inside = np.linspace(own["start"], own["end"], 4)
        edges = np.vstack([own["start"] - AROUND, inside, own["end"] + AROUND]).T
        first = np.searchsorted(times, edges[:, :-1]).clip(0, len(times) - 1)
        last = np.maximum(np.searchsorted(times, edges[:, 1:]), first + 1)
        means = (sums[last] - sums[first]) / (last - first)[..., None]
        features[own.index] = means.reshape(len(own), -1)
    return features


def recording_features(root: Path, rows: pd.DataFrame) -> np.ndarray:
    smile = opensmile.Smile("eGeMAPSv02", "func")
    return np.vstack([smile.process_signal(_samples(root / name), RATE) for name in rows["file"]])


def features_of(root: Path, rows: pd.DataFrame) -> pd.DataFrame:
    whole = rows["file"].is_unique and (rows["start"] == 0).all()
    features = pd.DataFrame((recording_features if whole else segment_features)(root, rows))
    return features - features.groupby(rows["speaker"]).transform("mean")


def balanced_accuracy(features: pd.DataFrame, rows: pd.DataFrame) -> float:
    chosen = rows["class"].copy()
    for fold in rows["fold"].unique():
        tested = rows["fold"] == fold
        count = rows["class"][~tested].nunique()
        model = LinearDiscriminantAnalysis("lsqr", "auto", priors=np.full(count, 1 / count))
        chosen[tested] = model.fit(features[~tested], rows["class"][~tested]).predict(
            features[tested]
        )
    return float(balanced_accuracy_score(rows["class"], chosen))


def read_rows(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype={"class": str, "speaker": str}, keep_default_na=False)
    return rows.sort_values(["file", "start"], ignore_index=True)


if __name__ == "__main__":
    table = read_rows(Path(sys.argv[2]))
    print(balanced_accuracy(features_of(Path(sys.argv[1]), table), table))
