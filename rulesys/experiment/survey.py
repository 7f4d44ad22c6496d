"""Looking at a folder of recordings, and guessing how it is laid out."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

import numpy as np

from rulesys.corpus import annotations, audio, paths
from rulesys.corpus.annotations.choice import PHONE_TIERS
from rulesys.corpus.annotations.tiers import Subject, Tier
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import is_table, read_sheet
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tabular import usual_column
from rulesys.errors import RulesysError, listing

_SAMPLE = 300
_TIMIT = r"(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/s[aix]\d+\.\w+$"
_PREFIXES = (
    r"(?:^|/)(?P<speaker>[^/_\-. ]+)[-_. ][^/]*\.\w+$",
    r"(?:^|/)(?P<speaker>[^\W\d_]*\d+)(?P<rest>[^\W\d_]+)\.\w+$",
)
_COLUMNS = {
    "file": ("file", "filename", "file_name", "recording", "wav", "audio", "path", "utterance"),
    "start": ("start", "onset", "begin", "tmin", "xmin", "start_time"),
    "end": ("end", "offset", "stop", "tmax", "xmax", "end_time"),
    "label": ("label", "phone", "phoneme", "vowel", "segment", "text", "class"),
    "point": ("point", "center1", "centre", "center", "midpoint"),
}


@dataclass
class Survey:
    """The settings guessed, and a sentence for each guess."""

    data: Data
    guesses: dict[str, str] = field(default_factory=dict)


def survey(root: Path) -> Survey:
    sounds = paths.find_audio(root, None)
    others = [path for path in paths.files_under(root) if not paths.is_audio(path)]
    found = Survey(Data(root=str(root)))
    _speakers(found, list(sounds))
    if not (_annotations(found, root, sounds, others) or _label_table(found, root, sounds, others)):
        _labels_in_paths(found, root, list(sounds))
    found.data = replace(
        found.data, fields=found.data.fields and found.data.fields.replace("?P<rest>", "")
    )
    for path in _some(list(sounds.values())):
        try:
            audio.inspect(path)
        except RulesysError as error:
            if "channels differ" in error.message:
                found.data = replace(found.data, channel="mix")
                found.guesses["channel"] = (
                    "the channels differ; if they are two speakers, choose 1 or 2"
                )
    if table := next(
        (p for p in others if is_table(p) and p.stem.lower() == "speakers" and p.suffix != ".TXT"),
        None,
    ):
        found.data = replace(found.data, speakers=paths.name_of(table, root))
        found.guesses["speakers"] = "more fields for each speaker"
    return found


def _some(items: list[Path]) -> list[Path]:
    return items[:: -(-len(items) // _SAMPLE)]


def _speakers(found: Survey, names: list[str]) -> None:
    def speakers(pattern: str) -> list[str]:
        matches = [paths.path_fields(name, pattern) for name in names]
        return [match["speaker"] or "" for match in matches if match] if all(matches) else []

    folders = [str(PurePosixPath(name).parent) for name in names]
    pattern, reason = (
        None,
        "one speaker a folder" if len(set(folders)) > 1 else "no sign of several speakers",
    )
    if speakers(_TIMIT):
        pattern, reason = _TIMIT, "TIMIT's folder names"
    for prefix in _PREFIXES if not pattern else ():
        named = speakers(prefix)
        count, pairs = len(set(named)), len(set(zip(named, folders, strict=False)))
        # A prefix that is the folder's name, or part of it, joins folders (chapters, sessions).
        joins = all(
            name in folder.split("/") for name, folder in zip(named, folders, strict=False)
        ) and count < len(set(folders))
        divides = len(set(folders)) < 4 and pairs == count > len(set(folders))
        if 1 < count <= len(names) / 2 and (joins or divides):
            pattern, reason = prefix, "the start of each file's name"
            break
    found.data = replace(found.data, fields=pattern)
    found.guesses["fields"] = f"speakers: {reason}"


def _annotations(found: Survey, root: Path, sounds: dict[str, Path], others: list[Path]) -> bool:
    """Take the layout that gives most recordings a readable annotation."""
    by_stem: dict[str, list[Path]] = {}
    for path in others:
        if path.suffix[1:].lower() in annotations.EXTENSIONS:
            by_stem.setdefault(path.stem.lower(), []).append(path)
    layouts: dict[Labels, list[tuple[Path, Path]]] = {}
    for sound in _some(list(sounds.values())):
        near = by_stem.get(sound.stem.lower(), [])
        for path in [path for path in near if path.parent == sound.parent] or near[:200]:
            layouts.setdefault(_layout(sound, path, root), []).append((sound, path))
        for path in (
            (p for own in by_stem.values() for p in own if p.suffix.lower() == ".ctm")
            if not near
            else ()
        ):
            layouts.setdefault(Labels(path=paths.name_of(path, root)), []).append((sound, path))
    order, refusals = list(annotations.EXTENSIONS), []
    for labels, pairs in sorted(
        layouts.items(),
        key=lambda item: (-len(item[1]), order.index(item[1][0][1].suffix[1:].lower())),
    ):
        files = []
        for sound, path in pairs:
            try:
                files.append(annotations.read_tiers(path, Subject(sound.stem, 16000)))
            except RulesysError as error:
                refusals.append(error)
        if sum(map(bool, files)) > len(pairs) / 2:
            tiers = tuple(dict.fromkeys(_phone_tier(tiers) for tiers in files if len(tiers) > 1))
            single = any(len(tiers) == 1 for tiers in files) and tiers
            found.data = replace(
                found.data, labels=replace(labels, tier=tiers + (("1",) if single else ()))
            )
            seen = dict.fromkeys(tier.name for tiers in files for tier in tiers)
            found.guesses["labels"] = (
                f"{pairs[0][1].suffix} files with the tiers {listing(seen, 6)}"
            )
            if any("{speaker}" in tier for tier in tiers):
                found.guesses["fields"] = "speakers: one a tier"
            return True
    if refusals:
        raise refusals[0]
    return False


def _layout(sound: Path, annotation: Path, root: Path) -> Labels:
    """How to get from a recording to its annotation, in a form that other recordings may share."""
    if annotation.parent == sound.parent:
        return Labels(extension=annotation.suffix[1:])
    own, theirs = sound.parent.relative_to(root).parts, annotation.parent.relative_to(root).parts
    steps = [f"{{folder{own.index(part) + 1}}}" if part in own else part for part in theirs]
    return Labels(path="/".join([*steps, "{stem}" + annotation.suffix]))


def _phone_tier(tiers: list[Tier]) -> str:
    """A tier named like phones, or else the one with the most labelled intervals."""
    split = [
        re.fullmatch(r"(.+?)(\s*[-_:]\s*phones?)|(phones?\s*[-_:@]\s*)(.+)", t.name, re.IGNORECASE)
        for t in tiers
    ]
    if own := next(filter(None, split), None):
        return "{speaker}" + own[2] if own[2] else own[3] + "{speaker}"

    def promise(tier: Tier) -> tuple[bool, bool, int]:
        named = tier.name.lower()
        return (
            named in PHONE_TIERS,
            "phon" in named,
            sum(bool(i.label) and i.end > i.start for i in tier.intervals),
        )

    best = max(tiers, key=promise)
    return (
        best.name
        if [t.name for t in tiers].count(best.name) == 1 and best.name
        else str(tiers.index(best) + 1)
    )


def _label_table(found: Survey, root: Path, sounds: dict[str, Path], others: list[Path]) -> bool:
    for path in [path for path in others if is_table(path)][:50]:
        try:
            sheet = read_sheet(path)
            named = {
                key: name
                for key, usual in _COLUMNS.items()
                if (name := usual_column(sheet.cells, usual))
            }
            if not {"file", "start", "end"} <= set(named):
                continue
            latest = np.nanmax(
                typed(sheet, text=sheet.cells, numbers=[named["end"]])[named["end"]].values
            )
            longest = max(
                audio.inspect(sound, "mix").duration for sound in _some(list(sounds.values()))
            )
        except RulesysError:
            continue
        if "label" not in named and "?P<rest>" not in (found.data.fields or ""):
            continue
        unit = "s" if latest < longest / 30 else "ms" if latest < 3 * longest else "samples"
        fields = found.data.fields and found.data.fields.replace(
            "?P<rest>", "?P<rest>" if "label" in named else "?P<label>"
        )
        labels = Labels(table=paths.name_of(path, root), unit=unit, **named)  # type: ignore[arg-type]
        found.data = replace(found.data, labels=labels, fields=fields)
        found.guesses["labels"] = f"a table of segments, with times in {unit}"
        return True
    return False


def _labels_in_paths(found: Survey, root: Path, names: list[str]) -> None:
    """Without annotations, each recording is one example, labelled by its name or its folder."""
    if "?P<rest>" in (found.data.fields or ""):
        fields, source = (
            (found.data.fields or "").replace("?P<rest>", "?P<label>"),
            "the end of its name",
        )
    elif len(Counter(str(PurePosixPath(name).parent) for name in names)) > 1:
        fields, source = (
            r"(?P<label>[^/]+)/(?P<speaker>[^/_\-. ]+)[^/]*$",
            "its folder, and its name begins with its speaker",
        )
    else:
        remedy = f"Put an annotation with the same name beside each recording: {listing(annotations.EXTENSIONS)}."
        raise RulesysError("there are no labels for these recordings", root, remedy)
    found.data = replace(found.data, fields=fields)
    found.guesses["fields"] = f"no annotations: each recording is labelled by {source}"
