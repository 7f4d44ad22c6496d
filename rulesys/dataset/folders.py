"""Where nobody says who speaks, each folder is taken for one person. Its voices must agree."""

import numpy as np

from rulesys.corpus.batches import BY_FOLDER
from rulesys.corpus.reader import FOLDER
from rulesys.corpus.segments import Corpus
from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets
from rulesys.dataset.voices import ONE_VOICE, hear, less_medians, pitch_gap, spread_sample
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.workers import Workers

# The folders that are heard, and the recordings of each.
_FOLDERS, _EACH = 6, 12
# Even a few other voices in a folder show in the upper quartile of the gaps in pitch.
_MIXED = 0.75
_USUAL_GAP = 2.5
SPEC_REMEDY = (
    "Name the speakers with data.fields, or put one of these under data:\n"
    "  speaker: recording   # each recording is a different person\n"
    f"  speaker: {FOLDER}      # each folder is one person after all"
)
FLAG_REMEDY = (
    "Give a folder for each speaker, or say who speaks:\n"
    "  --fields '(?P<speaker>[^/_]+)_[^/]*$'   # the name up to its first _\n"
    "  --fields '(?P<speaker>[^/]+)$'          # each recording is a different person\n"
    "  --speaker NAME                          # they are all one person"
)


def _heard(corpus: Corpus, segments: Array, workers: Workers) -> tuple[Array, Array, Array]:
    """Of a sample of these segments' recordings: a segment of each, its speaker and its pitch."""
    firsts = segments[np.unique(corpus.owner[segments], return_index=True)[1]]
    speakers = corpus.fields["speaker"].codes()[firsts]
    chosen = spread_sample(speakers, _FOLDERS, _EACH)
    audios = [corpus.recordings[owner].audio for owner in corpus.owner[firsts[chosen]]]
    return firsts[chosen], speakers[chosen], hear(audios, workers).pitch


def refuse_unnamed_voices(dataset: Dataset, targets: Targets, workers: Workers) -> None:
    """Where a class belongs to a whole recording, a voice heard twice would pass for a contrast."""
    corpus, segments = dataset.corpus, dataset.rows.segment[dataset.examples]
    if corpus.speaker_rule != BY_FOLDER or dataset.data.target == "speaker":
        return
    class_of = np.full(len(corpus), -1)
    class_of[segments] = targets.classes[dataset.examples]
    segments = np.flatnonzero(class_of >= 0)
    if ((np.diff(corpus.owner[segments]) == 0) & (np.diff(class_of[segments]) != 0)).any():
        return
    heard, speakers, pitch = _heard(corpus, segments, workers)
    if (gap := pitch_gap(less_medians(pitch, class_of[heard]), speakers)) > ONE_VOICE:
        raise RulesysError(
            f"who speaks? Recordings in one folder differ by {gap:.0f} semitones, as several "
            "people's do, and a voice that is both learned and tested would pass for a contrast",
            dataset.data.root,
            SPEC_REMEDY,
        )


def gap_within_speakers(corpus: Corpus, workers: Workers) -> float:
    """By how many semitones one speaker's recordings can differ."""
    _, speakers, pitch = _heard(corpus, np.arange(len(corpus)), workers)
    return round(pitch_gap(pitch, speakers, _MIXED), 2)


def refuse_mixed_folders(
    corpus: Corpus, gap_in_training: float | None, workers: Workers, remedy: str
) -> None:
    """For values relative to a speaker. Emotions or tones widen the gaps in training too."""
    gap = gap_within_speakers(corpus, workers)
    if gap > 2 * max(_USUAL_GAP, gap_in_training or 0):
        raise RulesysError(
            "this model takes each folder for one speaker, but recordings in one folder differ by "
            f"{gap:.0f} semitones, as several people's do",
            remedy=remedy,
        )
