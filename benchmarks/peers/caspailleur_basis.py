"""caspailleur's implications among the items of some rows, and the time that they took."""

import json
import sys
import time
from pathlib import Path

import caspailleur

rows = json.loads(Path(sys.argv[1]).read_text())
context = {str(at): set(map(str, row)) for at, row in enumerate(rows)}
times = []
for _ in range(2):
    started = time.perf_counter()
    basis = caspailleur.mine_implications(
        context, to_compute=["premise", "conclusion"], min_support=int(sys.argv[2])
    )
    times.append(time.perf_counter() - started)
pairs = [[list(map(int, side)) for side in pair] for pair in basis.itertuples(index=False)]
print(json.dumps({"seconds": min(times), "answer": pairs}))
