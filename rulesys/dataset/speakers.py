"""Who speaks in new recordings, by their paths, and which others are theirs."""

import os
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from rulesys.corpus import paths
from rulesys.corpus.audio import EXTENSIONS
from rulesys.corpus.batches import File
from rulesys.corpus.reader import FOLDER, ONE
from rulesys.corpus.settings import Data
from rulesys.dataset.options import InputOptions
from rulesys.dataset.profile import DataProfile
from rulesys.errors import RulesysError

Fields = dict[str, str | None]
# Of a speaker's recordings that were not asked for, no more are heard. More would add little.
MOST_OTHERS = 300


def files_of(profile: DataProfile, given: Sequence[Path], options: InputOptions) -> list[File]:
    """Named by as much of their paths as the training files were, so that `data.fields` fits."""
    matches = _fields_in(profile, [path.as_posix() for path in given], options)
    return [_file(profile, path, own, options) for path, own in zip(given, matches, strict=True)]


def _fields_in(
    profile: DataProfile, whole: list[str], options: InputOptions
) -> list[Fields | None]:
    if options.fields:
        return paths.fields_of_paths(whole, options.fields)
    ends = ("/".join(path.split("/")[1:][-profile.depth :]) for path in whole)
    return paths.fields_of_paths([normalize("NFC", end) for end in ends], profile.data.fields)


def _speaker(profile: DataProfile, path: str, matched: Fields | None, options: InputOptions) -> str:
    key = "speaker" if options.fields else profile.data.speaker or "speaker"
    if options.fields and not (matched or {}).get(key):
        raise RulesysError(
            "--fields finds no speaker in this path", path, "Give it a (?P<speaker>...) that fits."
        )
    # A name that the pattern does not fit tells nothing: the file is its own speaker.
    if matched is None or key == "recording":
        return options.speaker or path
    return options.speaker or matched.get(key) or path.rpartition(os.sep)[0] or os.sep


def _file(profile: DataProfile, path: Path, matched: Fields | None, options: InputOptions) -> File:
    root = path.parents[min(profile.depth, len(path.parents)) - 1]
    speaker = _speaker(profile, str(path), matched, options)
    return File(str(path), path, root, (matched or {}) | {"speaker": speaker})


def is_in_path(data: Data, file: File) -> bool:
    """Whether the speaker is found from a file's path, and not from its labels."""
    in_pattern = f"<{data.speaker}>" in (data.fields or "")
    return in_pattern or data.speaker in (None, "recording", FOLDER, ONE, *file.fields)


def same_speakers(profile: DataProfile, files: list[File], options: InputOptions) -> list[File]:
    """The other recordings of these speakers in the same folders, as `evaluate` would hear them."""
    given = {file.name for file in files}
    others: dict[str | None, list[str]] = {file.fields["speaker"]: [] for file in files}
    for folder in dict.fromkeys(file.path.parent for file in files):
        near = [
            each.path
            for each in os.scandir(folder)
            if each.name.rpartition(".")[2].lower() in EXTENSIONS and each.name[0] != "."
        ]
        near = sorted(set(near) - given)
        matches = _fields_in(profile, [path.replace(os.sep, "/") for path in near], options)
        for path, matched in zip(near, matches, strict=True):
            others.get(_speaker(profile, path, matched, options), []).append(path)
    heard = (path for own in others.values() for path in own[:: 1 + len(own) // MOST_OTHERS])
    return files_of(profile, list(map(Path, heard)), options)
