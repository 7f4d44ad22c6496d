"""Looking at a folder of recordings, and guessing how it is laid out."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from rulesys.corpus import annotations, audio, paths
from rulesys.corpus.annotations.choice import PHONE_TIERS
from rulesys.corpus.annotations.tiers import Subject, Tier
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import is_table, read_sheet
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tabular import SPEAKER_NAMES, usual_column
from rulesys.errors import RulesysError, listing, raise_all

_SAMPLE = 300
_TIMIT = r"(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/s[aix]\d+\.\w+$"
# The speaker in anna_01, m01ae, s01t03, rec_anna_01 and anna01.
_PREFIXES = (
    r"(?:^|/)(?P<speaker>[^/_\-. ]+)[-_. ][^/]*\.\w+$",
    r"(?:^|/)(?P<speaker>[^\W\d_]*\d+)(?P<rest>[^\W\d_]+)\.\w+$",
    r"(?:^|/)(?P<speaker>[^\W\d_]*\d+)[^\W\d_][^/]*$",
    r"(?:^|/)[^/_\-. ]+[-_. ](?P<speaker>[^/_\-. ]+)[-_. ][^/]*\.\w+$",
    r"(?:^|/)(?P<speaker>[^\W\d_]+)\d+\.\w+$",
)
_SPEAKER_TIER = re.compile(r".+?(\s*[-_:]\s*phones?)|(phones?\s*[-_:@]\s*).+", re.IGNORECASE)
_LABEL_FOLDER = re.compile(r"lab|grid|annot|align|phon|phn|seg|trans|eaf", re.IGNORECASE)
_COLUMNS = {
    "file": ("file", "filename", "file_name", "recording", "wav", "audio", "path", "utterance"),
    "start": ("start", "onset", "begin", "tmin", "xmin", "start_time"),
    "end": ("end", "offset", "stop", "tmax", "xmax", "end_time"),
    "label": ("label", "phone", "phoneme", "vowel", "segment", "text", "class"),
    "point": ("point", "center1", "centre", "center", "midpoint"),
}


@dataclass
class Layout:
    """The settings guessed, and a sentence for each guess."""

    data: Data
    guesses: dict[str, str] = field(default_factory=dict)


def guess_layout(root: Path) -> Layout:
    sounds = paths.find_audio(root, None)
    others = [path for path in paths.files_under(root) if not paths.is_audio(path)]
    found = Layout(Data(root=str(root)))
    _speakers(found, list(sounds))
    refusals: list[RulesysError] = []
    if not (
        _annotations(found, root, sounds, others, refusals)
        or _label_table(found, root, sounds, others)
        or _annotations(found, root, sounds, _in_sibling_folders(root), refusals)
    ):
        raise_all(refusals[:1])
        _labels_in_paths(found, root, list(sounds))
    if found.data.fields:
        found.data = replace(found.data, fields=found.data.fields.replace("?P<rest>", ""))
    if any(map(_channels_differ, _some(list(sounds.values())))):
        found.data = replace(found.data, channel="mix")
        found.guesses["channel"] = "the channels differ; if they are two speakers, choose 1 or 2"
    if table := next(filter(_lists_speakers, others), None):
        found.data = replace(found.data, speakers=paths.name_of(table, root))
        found.guesses["speakers"] = f"more fields for each speaker: {table.name}"
    return found


def _in_sibling_folders(root: Path) -> list[Path]:
    """The files in folders beside the root that are named like folders of labels."""
    home = root.resolve().parent
    siblings = (folder.name for folder in sorted(home.glob("*/")) if folder != root.resolve())
    named = (root / ".." / name for name in siblings if _LABEL_FOLDER.search(name))
    return [path for folder in named for path in paths.files_under(folder)]


def _channels_differ(path: Path) -> bool:
    try:
        audio.inspect(path)
    except RulesysError as error:
        return isinstance(error, audio.ChannelsDiffer)
    return False


def _lists_speakers(path: Path) -> bool:
    if not is_table(path) or not re.search("speaker|participant", path.stem.lower()):
        return False
    try:
        return "speaker" in map(str.lower, read_sheet(path).cells)
    except RulesysError:
        return False


def _some(items: list[Path]) -> list[Path]:
    return items[:: -(-len(items) // _SAMPLE)]


def _speakers(found: Layout, names: list[str]) -> None:
    several = len({PurePosixPath(name).parent for name in names}) > 1
    reason = "one speaker a folder" if several else "no sign of several speakers"
    pattern: str | None = _TIMIT
    if _matched(names, _TIMIT):
        reason = "TIMIT's folder names"
    elif pattern := next((p for p in _PREFIXES if _names_speakers(_matched(names, p))), None):
        reason = "from each file's name"
    found.data = replace(found.data, fields=pattern)
    found.guesses["fields"] = f"speakers: {reason}"


def _matched(names: list[str], pattern: str) -> list[tuple[str | None, PurePosixPath]]:
    """Each file's speaker and folder, if the pattern fits all but a few strays."""
    matches = ((paths.path_fields(name, pattern), name) for name in names)
    pairs = [(match["speaker"], PurePosixPath(name).parent) for match, name in matches if match]
    return pairs if len(pairs) >= 0.9 * len(names) else []


def _names_speakers(pairs: list[tuple[str | None, PurePosixPath]]) -> bool:
    """Whether prefixes join a speaker's folders (chapters, sessions), or divide a few folders."""
    speakers, folders = len({who for who, _ in pairs}), len({folder for _, folder in pairs})
    joins = speakers < folders and all(who in folder.parts for who, folder in pairs)
    divides = folders < 4 and len(set(pairs)) == speakers > folders
    return 1 < speakers <= len(pairs) / 2 and (joins or divides)


def _annotations(
    found: Layout,
    root: Path,
    sounds: dict[str, Path],
    others: list[Path],
    refusals: list[RulesysError],
) -> bool:
    """Take the layout that gives most recordings a readable annotation."""
    for labels, pairs in _layouts(root, _some(list(sounds.values())), others):
        files = []
        for sound, path in pairs:
            try:
                files.append(annotations.read_tiers(path, Subject(sound.stem, 16000)))
            except RulesysError as error:
                refusals.append(error)
        if sum(map(bool, files)) >= len(pairs) / 2:
            _take_annotations(found, labels, files, pairs[0][1].suffix)
            return True
    return False


def _layouts(
    root: Path, sounds: list[Path], others: list[Path]
) -> list[tuple[Labels, list[tuple[Path, Path]]]]:
    """Each layout, with the recordings and annotations that it pairs. The likeliest is first."""
    order = list(annotations.EXTENSIONS)
    by_stem: dict[str, list[Path]] = {}
    for path in others:
        if path.suffix[1:].lower() in order:
            # Some tools add to the name: take1-palign.TextGrid, take1.wav.lab.
            for stem in {path.stem, re.sub(r"[-_.][^\W\d_]+$", "", path.stem)}:
                by_stem.setdefault(stem.lower(), []).append(path)
    shared = [path for path in others if path.suffix.lower() == ".ctm"][:20]
    layouts: dict[Labels, list[tuple[Path, Path]]] = {}
    for sound in sounds:
        namesakes = by_stem.get(sound.stem.lower(), [])
        # Transcripts often lie beside the recordings, with the alignments in another folder.
        beside = [path for path in namesakes if path.parent == sound.parent]
        for path in dict.fromkeys([*beside, *namesakes[:200]]):
            layouts.setdefault(_layout(sound, path, root), []).append((sound, path))
        for path in shared:
            if path.stem.lower() != sound.stem.lower():
                layouts.setdefault(Labels(path=paths.name_of(path, root)), []).append((sound, path))

    def rank(labels: Labels) -> tuple[bool, int, int, bool]:
        pairs, path = layouts[labels], labels.path or ""
        extension = pairs[0][1].suffix[1:].lower()
        is_shared = bool(path) and "{stem}" not in path
        return is_shared, -len(pairs), order.index(extension), bool(path)

    return [(labels, layouts[labels]) for labels in sorted(layouts, key=rank)]


def _take_annotations(found: Layout, labels: Labels, files: list[list[Tier]], suffix: str) -> None:
    names = [_phone_tier(tiers) for tiers in files if len(tiers) > 1]
    if names and any(len(tiers) == 1 for tiers in files):
        names += [tiers[0].name or "1" for tiers in files if len(tiers) == 1]
    # The first alternative that a file has is used, so those named like phones go first.
    ranked = sorted(dict.fromkeys(names), key=lambda name: "phon" not in name.lower())
    found.data = replace(found.data, labels=replace(labels, tier=tuple(ranked)))
    seen = dict.fromkeys(tier.name for tiers in files for tier in tiers)
    found.guesses["labels"] = f"labels: {suffix} files with the tiers {listing(seen, 6)}"
    if any("{speaker}" in name for name in ranked):
        found.guesses["fields"] = "speakers: one a tier"


def _layout(sound: Path, annotation: Path, root: Path) -> Labels:
    """How to get from a recording to its annotation, in a form that other recordings may share."""
    ending = annotation.name[len(sound.stem) :]
    if annotation.parent == sound.parent:
        plain = ending == annotation.suffix
        return Labels(extension=ending[1:]) if plain else Labels(path="{folder}/{stem}" + ending)
    own, theirs = sound.parent.relative_to(root).parts, annotation.parent.relative_to(root).parts
    steps = [f"{{folder{own.index(part) + 1}}}" if part in own else part for part in theirs]
    return Labels(path="/".join([*steps, "{stem}" + ending]))


def _phone_tier(tiers: list[Tier]) -> str:
    """A tier named like phones, or else the one with the most labelled intervals."""
    split = [(tier, m) for tier in tiers if (m := _SPEAKER_TIER.fullmatch(tier.name))]
    # One tier "auto_phones" names no speaker, nor do two alphabets over the same boundaries.
    distinct = {tuple(interval.start for interval in tier.intervals) for tier, _ in split}
    for tier, own in split:
        if len(distinct) > 1 or " - " in tier.name or "@" in tier.name:
            return "{speaker}" + own[1] if own[1] else own[2] + "{speaker}"

    def promise(tier: Tier) -> tuple[bool, bool, int]:
        labelled = sum(bool(i.label) and i.end > i.start for i in tier.intervals)
        return tier.name.lower() in PHONE_TIERS, "phon" in tier.name.lower(), labelled

    best = max(tiers, key=promise)
    unique = [tier.name.lower() for tier in tiers].count(best.name.lower()) == 1
    return best.name if unique and best.name else str(tiers.index(best) + 1)


def _label_table(found: Layout, root: Path, sounds: dict[str, Path], others: list[Path]) -> bool:
    fields = found.data.fields
    stems = {sound.stem for sound in sounds.values()}
    for path in [path for path in others if is_table(path) and path.stem not in stems][:50]:
        try:
            sheet = read_sheet(path)
        except RulesysError:
            continue
        usual = {key: usual_column(sheet.cells, names) for key, names in _COLUMNS.items()}
        named: dict[str, Any] = {key: name for key, name in usual.items() if name}
        if not {"file", "start", "end"} <= set(named):
            continue
        if "label" not in named:
            if not fields or "?P<rest>" not in fields:
                continue
            fields = fields.replace("?P<rest>", "?P<label>")
        ends = typed(sheet, text=sheet.cells, numbers=[named["end"]])[named["end"]].values
        named["unit"] = _time_unit(np.nan_to_num(ends).max(), _some(list(sounds.values())))
        labels = Labels(table=paths.name_of(path, root), **named)
        speaker = usual_column(sheet.cells, SPEAKER_NAMES)
        found.data = replace(found.data, labels=labels, fields=fields, speaker=speaker)
        found.guesses["labels"] = f"labels: the table {path.name}, with times in {labels.unit}"
        if speaker:
            found.guesses["fields"] = f"speakers: column {speaker}"
        return True
    return False


def _time_unit(latest: float, sounds: list[Path]) -> str:
    """The unit in which the latest label ends near the end of the longest recording."""
    longest = 0.0
    for sound in sounds:
        with suppress(RulesysError):
            longest = max(longest, audio.inspect(sound, "mix").duration)
    return "s" if latest < longest / 30 else "ms" if latest < 3 * longest else "samples"


def _labels_in_paths(found: Layout, root: Path, names: list[str]) -> None:
    """Without annotations, each recording is one example, labelled by its name or its folder."""
    fields = found.data.fields or ""
    if "?P<rest>" in fields:
        fields, source = fields.replace("?P<rest>", "?P<label>"), "the end of its name"
    elif len({PurePosixPath(name).parent for name in names}) > 1:
        fields = r"(?P<label>[^/]+)/(?P<speaker>[^/_\-. ]+)[^/]*$"
        source = "its folder, and its name begins with its speaker"
    else:
        extensions = listing(annotations.EXTENSIONS)
        remedy = f"Put an annotation with the same name beside each recording: {extensions}."
        raise RulesysError("there are no labels for these recordings", root, remedy)
    found.data = replace(found.data, fields=fields)
    found.guesses["fields"] = f"no annotations: each recording is labelled by {source}"
