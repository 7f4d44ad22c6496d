"""Recordings to a cross-validated TAN's accuracy, with librosa, Orange and pyAgrum."""

import json
import sys
from pathlib import Path

import librosa
import numpy as np
import pandas as pd
import pyagrum
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess.discretize import EntropyMDL
from pyagrum.skbn import createBNClassifier
from sklearn.model_selection import GroupKFold

pyagrum.setNumberOfThreads(1)
class_of = json.loads(sys.argv[2])
parts, classes, speakers = [], [], []
for path in sorted(Path(sys.argv[1]).rglob("*.wav")):
    samples, rate = librosa.load(path, sr=None)
    framing = {"hop_length": 128, "center": False}
    cepstra = librosa.feature.mfcc(
        y=librosa.effects.preemphasis(samples), sr=rate, n_mfcc=13, n_fft=256, n_mels=26,
        window="hamming", htk=True, **framing,
    )  # fmt: skip
    energy = np.log(librosa.feature.rms(y=samples, frame_length=256, **framing) + 1e-10)
    phones = pd.read_csv(path.with_suffix(".phn"), sep=" ", names=["start", "end", "label"])
    under = np.searchsorted(phones.start, 128 * np.arange(1, energy.size + 1), "right") - 1
    parts.append(np.vstack([cepstra[1:], energy]).T)
    classes += [class_of[label] for label in phones.label[np.maximum(under, 0)]]
    speakers += [path.parent.name] * energy.size

values, classes, right = np.vstack(parts).astype(float), np.array(classes), 0
domain = Domain(
    [ContinuousVariable(f"x{at}") for at in range(13)], DiscreteVariable("class", list("012345"))
)
for train, test in GroupKFold(5).split(values, classes, speakers):
    table = Table.from_numpy(domain, values[train], classes[train])
    cuts = [EntropyMDL()(table, each).compute_value.points for each in table.domain.attributes]
    codes = pd.DataFrame(
        {f"x{at}": np.searchsorted(own, values[:, at]) for at, own in enumerate(cuts) if len(own)}
    )
    network = createBNClassifier(
        learningMethod="TAN", prior="Smoothing", priorWeight=0.1, discretizationThreshold=256
    )
    network.fit(codes.iloc[train], classes[train])
    right += (np.array(network.predict(codes.iloc[test]), int) == classes[test]).sum()
print(right / len(classes))
