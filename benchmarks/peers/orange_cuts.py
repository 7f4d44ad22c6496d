"""Orange's MDL cuts for the frames in an .npz file, and the time that they took."""

import json
import sys
import time

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess.discretize import EntropyMDL

frames = np.load(sys.argv[1])
values, classes = frames["values"].astype(float), frames["classes"]
target = DiscreteVariable("class", [str(k) for k in range(classes.max() + 1)])
domain = Domain([ContinuousVariable(f"x{at}") for at in range(values.shape[1])], target)
table = Table.from_numpy(domain, values, classes)
times = []
for _ in range(2):
    started = time.perf_counter()
    variables = [EntropyMDL()(table, variable) for variable in table.domain.attributes]
    times.append(time.perf_counter() - started)
cuts = [list(variable.compute_value.points) for variable in variables]
print(json.dumps({"seconds": min(times), "answer": cuts}))
