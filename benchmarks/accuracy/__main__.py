"""Measure the accuracy that the documentation gives, in per cent."""

import sys
from argparse import ArgumentParser
from functools import partial

from benchmarks.accuracy import (
    coding,
    defaults,
    discovery,
    events,
    measures,
    published,
    quality,
    unseen,
    vot,
)
from benchmarks.contrasts import DEVELOPED_ON, KEPT_ASIDE
from benchmarks.runner import run

JOBS = {
    **{s: partial(published.paper_vowels, s) for s in ("paper-vowels", "paper-vowels-gtd")},
    **{s: partial(published.paper_frames, s) for s in ("paper-frames-4", "paper-frames-6")},
    **{s: partial(published.own, s) for s in ("vowels", "frames-4", "frames-6")},
    "contrasts": partial(discovery.contrasts, DEVELOPED_ON),
    "new-contrasts": partial(discovery.contrasts, KEPT_ASIDE),
    "shuffled": discovery.shuffled,
    "one-token": discovery.one_token,
    "tables": published.tables,
    "small-tables": defaults.small_tables,
    "wide-table": defaults.wide_table,
    "other-corpora": published.other_corpora,
    "few-tokens": unseen.few_tokens,
    "robustness": unseen.robustness,
    "from-events": unseen.from_events,
    "coding": coding.timit,
    "event-rate": events.event_rate,
    "vot-timit": vot.timit,
    "vot-autovot": vot.autovot,
    "vot-unlabelled": vot.unlabelled,
    "laryngograph": measures.laryngograph,
    "running-pitch": measures.running_speech,
    "vowel-pitch": measures.vowel_pitch,
    "voice-quality": quality.voice_quality,
    "synthetic-voices": quality.synthetic_voices,
}

parser = ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
parser.add_argument("--seeds", type=int, default=5, help="how many seeds, from 0 (default: 5)")
parser.add_argument(
    "--folds",
    type=int,
    choices=range(1, unseen.FOLDS + 1),
    default=unseen.FOLDS,
    help="how many fifths of the vowels' speakers are held out in turn (default: all)",
)
sys.exit(run(parser, JOBS))
