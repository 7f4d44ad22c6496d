"""Time rulesys beside its peers, on the same input and one thread each."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path


def main() -> int:
    # BLAS reads these when NumPy is first imported.
    threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
    os.environ.update(dict.fromkeys(threads, "1"), RULESYS_CACHE_MB="0")
    from benchmarks import additive, cues, networks, processes, rules, signals
    from benchmarks.runner import run

    parser = ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--orange", type=Path, help="a Python with Orange, librosa and pyAgrum")
    parser.add_argument("--caspailleur", type=Path, help="a Python with caspailleur")
    parser.add_argument("--boomer", type=Path, help="a Python with mlrl-boomer and interpret-core")
    parser.add_argument(
        "--hours",
        type=lambda text: tuple(map(float, text.split(","))),
        default="1,10",
        help="the sizes that the scale jobs learn from (default: 1,10)",
    )
    jobs = {
        "mfcc": signals.mfcc,
        "wavelets": signals.wavelets,
        "tracking": signals.tracking,
        "pitch": cues.pitch,
        "voice": cues.voice,
        "discover": cues.discover,
        "mdl": networks.mdl,
        "tan": networks.tan,
        "cl": networks.cl,
        "rules-frames": rules.on_frames,
        "rules-letter": rules.on_letter,
        "boomer": additive.boomer,
        "ebm": additive.ebm,
        "generators": rules.generators,
        "implications": rules.implications,
        "pipeline": processes.pipeline,
        "formants": signals.formants,
        "commands": processes.commands,
        "specs": processes.specs,
        "corners": processes.corners,
        "cores": processes.cores,
        "scale": processes.scale,
        "discover-scale": processes.discover_scale,
    }
    return run(parser, jobs)


sys.exit(main())
