"""Looking at a folder of recordings, and guessing how it is laid out."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from rulesys.corpus import annotations, audio, paths, phones
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.copies import originals
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import is_table, read_sheet
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tables.sheets import FaultyRow, Sheet
from rulesys.corpus.tabular import speaker_column, usual_column
from rulesys.errors import RulesysError, listing, raise_all
from rulesys.scaffold.fields import Question, path_fields
from rulesys.scaffold.tiers import best_tier, is_aligned, tier_names
from rulesys.workers import Workers

# The recordings on which a layout of annotations is tried.
_SAMPLE = 300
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
    """The settings guessed, a sentence for each guess, and what only the user can say.

    `audios` are the `sounds` that could be read. `one_class_each` says that a recording has one
    label throughout, and `class_in_path` that only its path gives that label. `tiers` are those of
    the annotations that were looked at.
    """

    data: Data
    sounds: dict[str, Path]
    audios: dict[str, audio.Audio] = field(default_factory=dict)
    guesses: dict[str, str] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    speakers_known: bool = False
    one_class_each: bool = True
    class_in_path: bool = False
    tiers: list[list[Tier]] = field(default_factory=list)


def guess_layout(root: Path, target: str | None, workers: Workers) -> Layout:
    files = paths.files_under(root)
    sounds, others = (
        paths.find_audio(root, None, files),
        [f for f in files if not paths.is_audio(f)],
    )
    found = Layout(Data(root=str(root)), sounds)
    _inspect(found, workers)
    refusals: list[RulesysError] = []
    if not (
        _kaldi(found, root, others)
        or _annotations(found, root, sounds, others, refusals)
        or _label_table(found, root, sounds, others)
    ):
        raise_all(refusals[:1])
        found.class_in_path = True
    if table := next(filter(_lists_speakers, others), None):
        found.data = replace(found.data, speakers=paths.name_of(table, root))
        found.guesses["speakers"] = f"more fields for each speaker: {table.name}"
    _fields(found, root, target)
    return found


def _inspect(found: Layout, workers: Workers) -> None:
    for audios, differ in workers.in_batches(_inspected, list(found.sounds.items()), "Reading"):
        found.audios |= audios
        if differ:
            found.data = replace(found.data, channel="mix")
            found.guesses["channel"] = (
                "the channels differ; if they are two speakers, choose 1 or 2"
            )


def _inspected(sounds: Sequence[tuple[str, Path]]) -> tuple[dict[str, audio.Audio], bool]:
    """And whether any has channels that differ. A bad file is reported later, with the others."""
    audios, channel = {}, None
    for name, path in sounds:
        with suppress(RulesysError):
            try:
                audios[name] = audio.inspect(path, channel)
            except audio.ChannelsDiffer:
                audios[name] = audio.inspect(path, channel := "mix")
    return audios, channel is not None


def _fields(found: Layout, root: Path, target: str | None) -> None:
    copies = originals(found.audios)
    audios = {name: each for name, each in found.audios.items() if name not in copies}
    if not audios:
        return
    # A target other than the label may belong to the speaker, such as a diagnosis.
    elsewhere = bool(target and found.data.speakers)
    needs_class = found.class_in_path and not elsewhere
    fields = path_fields(
        audios, found.speakers_known, needs_class, found.one_class_each or elsewhere
    )
    if needs_class and not fields.classes_from and not fields.target:
        extensions = listing(annotations.EXTENSIONS)
        remedy = (
            f"Put an annotation with the same name beside each recording ({extensions}), "
            "or put each class's recordings in a folder."
        )
        raise RulesysError("there are no labels for these recordings", root, remedy)
    speaker = found.data.speaker or fields.speaker
    found.data = replace(
        found.data, fields=fields.pattern, speaker=speaker, target=target or fields.target
    )
    found.questions = [each for each in fields.questions if not (target and each.key == "target")]
    if fields.speakers_from:
        found.guesses.setdefault("speaker", f"speakers: {fields.speakers_from}")
    if fields.classes_from and not target:
        found.guesses["fields"] = f"each recording is labelled by {fields.classes_from}"


def _kaldi(found: Layout, root: Path, others: list[Path]) -> bool:
    if labels := paths.kaldi_labels(root, others):
        found.data, found.speakers_known = replace(found.data, labels=labels), bool(labels.tier)
        found.guesses["labels"] = "labels: a Kaldi data folder"
        found.guesses |= {"speaker": "speakers: from utt2spk"} if labels.tier else {}
    return labels is not None


def _in_sibling_folders(root: Path) -> list[Path]:
    """The files in folders beside the root that are named like folders of labels."""
    home = root.resolve().parent
    siblings = (folder.name for folder in sorted(home.glob("*/")) if folder != root.resolve())
    named = (root / ".." / name for name in siblings if _LABEL_FOLDER.search(name))
    return [path for folder in named for path in paths.files_under(folder)]


def _lists_speakers(path: Path) -> bool:
    named = is_table(path) and re.search("speaker|participant", path.stem.lower())
    return bool(named and _sheet_with(path, [("speaker",)]))


def _sheet_with(path: Path, columns: list[tuple[str, ...]]) -> Sheet | None:
    """The table, if it has a column with one of each list's names. Then a bad row is an error."""
    try:
        sheet = read_sheet(path)
    except RulesysError as error:
        if isinstance(error, FaultyRow) and all(usual_column(error.header, n) for n in columns):
            raise
        return None
    return sheet if all(usual_column(sheet.cells, names) for names in columns) else None


def _some(items: list[Path]) -> list[Path]:
    return items[:: -(-len(items) // _SAMPLE)]


def _annotations(
    found: Layout,
    root: Path,
    sounds: dict[str, Path],
    others: list[Path],
    refusals: list[RulesysError],
) -> bool:
    """Take the layout that gives most recordings an annotation: an aligned one, if any does.

    An aligner's input has the same names as its output, which may lie beside the corpus.
    """
    sample, fallback = _some(list(sounds.values())), None
    for inside in (True, False):
        for labels, pairs in _layouts(
            root, sample, others if inside else _in_sibling_folders(root)
        ):
            read = _tiers_of(pairs, refusals)
            if len(read) < len(pairs) / 2 or (fallback and len(pairs) < len(sample) / 2):
                continue
            fallback = fallback or (labels, read, pairs[0][1].suffix)
            if sum(is_aligned(best_tier(tiers)) for tiers in read) >= len(read) / 2:
                _take_annotations(found, labels, read, pairs[0][1].suffix)
                return True
    if fallback:
        _take_annotations(found, *fallback)
    return fallback is not None


def _tiers_of(pairs: list[tuple[Path, Path]], refusals: list[RulesysError]) -> list[list[Tier]]:
    files = []
    for sound, path in pairs:
        try:
            files.append(annotations.read_tiers(path, AnnotatedAudio(sound.stem, 16000)))
        except RulesysError as error:
            refusals.append(error)
    return [tiers for tiers in files if tiers]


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
    found.data = replace(found.data, labels=labels)
    found.guesses["labels"] = f"labels: {suffix} files"
    said = [{each.label for each in best_tier(tiers).intervals} for tiers in files]
    spoken = phones.spoken(set().union(*said))
    found.one_class_each = all(len(own & spoken) < 2 for own in said)
    name_tiers(found, files)


def name_tiers(found: Layout, files: list[list[Tier]]) -> None:
    """Choose the alternatives that find these files' tiers, and those of the files seen before."""
    found.tiers += files
    names = tier_names(found.tiers)
    found.data = replace(found.data, labels=replace(found.data.labels or Labels(), tier=names))
    seen = dict.fromkeys(tier.name for tiers in found.tiers for tier in tiers)
    kind, _, _ = found.guesses["labels"].partition(" with")
    found.guesses["labels"] = f"{kind} with the tiers {listing(seen, 6)}"
    if any("{speaker}" in name for name in names):
        found.speakers_known, found.guesses["speaker"] = True, "speakers: one a tier"


def _layout(sound: Path, annotation: Path, root: Path) -> Labels:
    """How to get from a recording to its annotation, in a form that other recordings may share."""
    ending = annotation.name[len(sound.stem) :]
    if annotation.parent == sound.parent:
        plain = ending == annotation.suffix
        return Labels(extension=ending[1:]) if plain else Labels(path="{folder}/{stem}" + ending)
    own, theirs = sound.parent.relative_to(root).parts, annotation.parent.relative_to(root).parts
    steps = [f"{{folder{own.index(part) + 1}}}" if part in own else part for part in theirs]
    return Labels(path="/".join([*steps, "{stem}" + ending]))


def _label_table(found: Layout, root: Path, sounds: dict[str, Path], others: list[Path]) -> bool:
    stems = {sound.stem for sound in sounds.values()}
    for path in [path for path in others if is_table(path) and path.stem not in stems][:50]:
        sheet = _sheet_with(path, [_COLUMNS[key] for key in ("file", "start", "end")])
        if sheet is None:
            continue
        usual = {key: usual_column(sheet.cells, names) for key, names in _COLUMNS.items()}
        named: dict[str, Any] = {key: name for key, name in usual.items() if name}
        found.class_in_path = "label" not in named
        if "label" in named:
            pairs = set(zip(sheet.cells[named["file"]], sheet.cells[named["label"]], strict=True))
            found.one_class_each = max(Counter(file for file, _ in pairs).values()) < 2
        ends = typed(sheet, text=sheet.cells, numbers=[named["end"]])[named["end"]].values
        named["unit"] = _time_unit(np.nan_to_num(ends).max(), found)
        labels = Labels(table=paths.name_of(path, root), **named)
        speaker = speaker_column(sheet.cells)
        found.data = replace(found.data, labels=labels, speaker=speaker)
        found.guesses["labels"] = f"labels: the table {path.name}, with times in {labels.unit}"
        if speaker:
            found.speakers_known, found.guesses["speaker"] = True, f"speakers: column {speaker}"
        return True
    return False


def _time_unit(latest: float, found: Layout) -> str:
    """The unit in which the latest label ends near the end of the longest recording."""
    longest = max((each.duration for each in found.audios.values()), default=0.0)
    return "s" if latest < longest / 30 else "ms" if latest < 3 * longest else "samples"
