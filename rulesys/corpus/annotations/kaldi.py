"""Kaldi's data folders: `segments` and `text`, with `wav.scp` and `utt2spk` if they are there."""

from functools import lru_cache
from pathlib import Path, PurePosixPath

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, lines_of, times
from rulesys.corpus.audio import EXTENSIONS
from rulesys.errors import RulesysError

FILES = ("segments", "text", "wav.scp", "utt2spk")
SPEAKER_TIER = "{speaker} - text"


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    """`path` is any of the folder's files. Each speaker has a tier; without `utt2spk`, one does."""
    if not path.with_name("segments").is_file():
        remedy = "Align it first, and use the CTM file that ali-to-phones writes."
        raise RulesysError("this Kaldi folder has no `segments`, so no times", path.parent, remedy)
    states = (file.stat() for file in map(path.with_name, FILES) if file.exists())
    changed = tuple((state.st_ctime_ns, state.st_size) for state in states)
    return _recordings(path.absolute().parent, changed).get(audio.stem, [])


@lru_cache(maxsize=2)
def _recordings(folder: Path, changed: tuple[tuple[int, int], ...]) -> dict[str, list[Tier]]:
    labels, speakers = _by_id(folder / "text"), _by_id(folder / "utt2spk")
    stems = _stems(folder / "wav.scp")
    found: dict[str, dict[str, list[tuple[float, float, str]]]] = {}
    for line, place in lines_of(folder / "segments"):
        cells = line.split()
        start, end = times(cells[2:], 2, place, "UTTERANCE RECORDING START END")
        utterance, recording = cells[:2]
        if utterance not in labels or (speakers and utterance not in speakers):
            lacking = "utt2spk" if utterance in labels else "text"
            remedy = "Run Kaldi's utils/fix_data_dir.sh."
            raise RulesysError(f'`{lacking}` has no line for "{utterance}"', place, remedy)
        tier = SPEAKER_TIER.format(speaker=speakers[utterance]) if speakers else "text"
        tiers = found.setdefault(stems.get(recording, recording), {})
        tiers.setdefault(tier, []).append((start, end, labels[utterance]))
    return {
        stem: [Tier.of(name, intervals) for name, intervals in tiers.items()]
        for stem, tiers in found.items()
    }


def _by_id(path: Path) -> dict[str, str]:
    rows = (line.split(maxsplit=1) for line, _ in lines_of(path)) if path.is_file() else ()
    return {cells[0]: "".join(cells[1:]).strip() for cells in rows}


def _stems(path: Path) -> dict[str, str]:
    """The stem of each recording's file. An entry may be a command, which is never run."""
    recordings: dict[str, str] = {}
    for recording, entry in _by_id(path).items():
        words = entry.rstrip("|").split() if entry.endswith("|") else [entry]
        files = (PurePosixPath(word.strip("'\"")) for word in words)
        stem = next((f.stem for f in files if f.suffix[1:].lower() in EXTENSIONS), recording)
        if recordings.setdefault(stem, recording) != recording:
            message = f'"{recordings[stem]}" and "{recording}" are both in files named {stem}'
            raise RulesysError(message, path, "Give each recording a file with its own name.")
    return {recording: stem for stem, recording in recordings.items()}
