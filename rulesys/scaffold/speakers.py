"""Which part of the recordings' paths names the speaker, as far as the voices bear it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.dataset.voices import (
    ONE_VOICE,
    Voices,
    hear,
    less_medians,
    likeness,
    pitch_gap,
    spread_sample,
)
from rulesys.examples.arrays import Array
from rulesys.scaffold.names import Part
from rulesys.workers import Workers

# No more recordings than this are heard: three each, from some of each part's groups.
MOST_HEARD = 180
# Likeness within a part's groups. In pitch, real speakers give 0.8 to 1, and words or takes 0.5.
CLEAR, SOME, MARGIN = 0.7, 0.6, 0.12
_DISTINCT = 0.8
# One person's pitch moves by less than this many semitones from one sitting to the next.
_OTHER_PERSON = 1.2
# Recordings of different people differ by this many semitones in the median, and the nearest two
# by this distance. One that is nearer than this share of the usual distance repeats a voice.
_SEVERAL, _APART, _CLUSTERED = 1.5, 0.9, 0.35
_SPLIT = re.compile(r"(train|test|dev|val|valid|eval)(ing|ation|uation|set)?\d?", re.IGNORECASE)
_SEX = re.compile(r"[fmw]|(fe)?males?|(wo)?m[ae]n", re.IGNORECASE)


class Everyone(Enum):
    """Answers that need no part of the path."""

    ONE_PERSON = auto()
    ONE_A_RECORDING = auto()


def is_split(part: Part) -> bool:
    return all(map(_SPLIT.fullmatch, part.names))


def _is_population(part: Part) -> bool:
    """Whether it divides people by their use or their sex, as train/female and young/f do."""
    names = part.names
    if part.slots[0].in_folder and not part.in_folder:
        names = [name.rpartition("/")[2] for name in names]
    words = {word for name in names for word in re.split(r"[/_. -]+", name)}
    varying = {word for word in words if not all(word in name for name in names)} or words
    return all(_SPLIT.fullmatch(word) or _SEX.fullmatch(word) for word in varying)


def is_series(part: Part) -> bool:
    """Whether it reads like s01, s02, s03."""
    return (
        all(re.search(r"\d", name) for name in part.names) and not "".join(part.names).isdecimal()
    )


@dataclass(frozen=True, eq=False)
class Hearing:
    """The voices of a sample of the recordings, and how each part groups them."""

    parts: Sequence[Part]
    audios: Sequence[Audio]

    @cached_property
    def sample(self) -> Array:
        if len(self.audios) <= MOST_HEARD:
            return np.arange(len(self.audios))
        repeated = [part for part in self.parts if not part.is_unique]
        groups = max(6, MOST_HEARD // (3 * max(1, len(repeated))))
        everywhere = np.linspace(0, len(self.audios) - 1, 30).astype(int)
        return np.unique(
            np.concatenate([everywhere, *(spread_sample(p.codes, groups, 3) for p in repeated)])
        )

    @cached_property
    def voices(self) -> Voices:
        return hear([self.audios[at] for at in self.sample], Workers())

    @cached_property
    def _raw(self) -> dict[Part, float]:
        distances = np.abs(np.subtract.outer(self.voices.pitch, self.voices.pitch))
        words = (part for part in self.parts if part.is_one_word and not part.is_unique)
        return {part: likeness(distances, part.codes[self.sample]) for part in words}

    def pitch_for(self, part: Part, finer: Part | None = None) -> Array:
        """Pitch without the effect of whatever else in the paths moves it most, such as a tone."""
        others = [p for p in self._raw if self._raw[p] > 0.5 and p.crosses(part) and p is not finer]
        others = [p for p in others if not (finer and p.refines(finer))]
        if not others:
            return self.voices.pitch
        return less_medians(
            self.voices.pitch, max(others, key=self._raw.__getitem__).codes[self.sample]
        )

    def by_pitch(self, part: Part, within: Part | None = None) -> float:
        pitch = self.pitch_for(within, part) if within else self.pitch_for(part)
        adjusted = self._likeness(np.abs(np.subtract.outer(pitch, pitch)), part, within)
        return adjusted if within else max(adjusted, self._raw.get(part, 0.5))

    def by_spectrum(self, part: Part, within: Part | None = None) -> float:
        return self._likeness(self.voices.spectral_distances, part, within)

    def _likeness(self, distances: Array, part: Part, within: Part | None) -> float:
        return likeness(
            distances, part.codes[self.sample], within.codes[self.sample] if within else None
        )

    def gap(self, part: Part) -> float:
        return pitch_gap(self.pitch_for(part), part.codes[self.sample])


def find_speakers(
    hearing: Hearing, class_in_path: bool, one_class_each: bool
) -> Part | Everyone | None:
    """None where the evidence does not settle it.

    With `class_in_path`, some other part has to name the class. With `one_class_each`, a class
    belongs to a whole recording, so a wrong guess would pass a voice off as a contrast.
    """
    parts = distinct([part for part in hearing.parts if not _is_population(part)])
    repeated = [part for part in parts if not part.is_unique]
    scores = {part: hearing.by_pitch(part) for part in repeated}
    clear = [part for part in repeated if scores[part] >= CLEAR and not _is_product(part, scores)]
    usual = _usual(hearing.parts, class_in_path)
    usual = next((p for p in parts if usual and np.array_equal(p.codes, usual.codes)), None)
    if usual and _stands(usual, clear, hearing, one_class_each):
        if any(p.crosses(usual) and is_series(p) and not is_series(usual) for p in clear):
            return None
        return _widened(_narrowed(usual, repeated, hearing), clear, hearing, class_in_path)
    if clear:
        best = max(clear, key=lambda part: (round(scores[part], 1), -len(part.names)))
        found = _widened(_narrowed(best, repeated, hearing), clear, hearing, class_in_path)
        rivals = [p for p in clear if p.crosses(found) and scores[p] > scores[found] - MARGIN]
        # A few people in a class folder can differ from another's as one voice does from the next.
        mixed = one_class_each and found.in_folder and hearing.gap(found) > _OTHER_PERSON
        if not (class_in_path and _is_only_class(found, hearing.parts)):
            return None if rivals or (mixed and not is_series(found)) else found
    return _by_recording(hearing, class_in_path, one_class_each)


def distinct(parts: Sequence[Part]) -> list[Part]:
    """One of each set of parts that group alike: a whole folder, or else the fullest word."""

    def rank(part: Part) -> tuple[bool, bool, int]:
        size = part.span[1] - part.span[0]
        levels = sum("/" in slot.before for slot in part.slots[1:])
        return (
            not part.in_folder,
            bool(levels) or not (part.in_folder or part.is_one_word),
            size if levels else -size,
        )

    kept: dict[bytes, Part] = {}
    for part in sorted(parts, key=rank):
        kept.setdefault(part.codes.tobytes(), part)
    return sorted(kept.values(), key=lambda part: part.span)


def _is_product(part: Part, scores: dict[Part, float]) -> bool:
    """Whether it only combines two parts that each move the pitch, as speaker and tone do."""
    inner = [p for p in scores if p is not part and part.refines(p) and scores[p] >= CLEAR]
    return not part.is_one_word and any(a.crosses(b) for a in inner for b in inner)


def _usual(parts: Sequence[Part], class_in_path: bool) -> Part | None:
    """What most corpora mean: the folder, or a name's start that joins or divides folders."""
    folders = max((p for p in parts if p.in_folder), key=lambda p: len(p.names), default=None)
    named = [
        p for p in parts if not p.in_folder and p.is_one_word and p.template is parts[0].template
    ]
    named = [
        p
        for p in named
        if p.slots[0].word == named[0].slots[0].word and p.span[0] == named[0].span[0]
    ]
    # The first word, or its start up to the end of a number: anna_01, m01ae, s01t03, anna01.
    repeated = [p for p in named if len(p.names) <= len(p.values) / 2]
    prefix = next(
        (p for p in repeated if p.names[0][-1:].isdecimal()), next(iter(repeated[::-1]), None)
    )
    if class_in_path:
        nested = folders and any(
            p.in_folder and len(p.names) < len(folders.names) and not is_split(p) for p in parts
        )
        return folders if nested and not (prefix and prefix.refines(folders or prefix)) else prefix
    if prefix is None or folders is None:
        return prefix or folders
    joins = any(p.in_folder and np.array_equal(p.codes, prefix.codes) for p in parts)
    return prefix if joins or (len(folders.names) < 4 and prefix.refines(folders)) else folders


def _stands(usual: Part, clear: list[Part], hearing: Hearing, one_class_each: bool) -> bool:
    """Whether the voices bear the usual reading out or, where little is at stake, allow it."""
    if usual.is_unique:
        return usual.in_folder and not any(usual.refines(p) and not p.in_folder for p in clear)
    if _is_only_class(usual, hearing.parts) and one_class_each and usual.in_folder and not clear:
        return False
    score = hearing.by_pitch(usual)
    if any(p.crosses(usual) and hearing.by_pitch(p) > score + MARGIN for p in clear):
        return score >= _DISTINCT
    if score >= CLEAR or (score >= SOME and hearing.by_spectrum(usual) >= SOME):
        return True
    if not one_class_each:
        return hearing.gap(usual) <= ONE_VOICE
    # Where all have one pitch, or none, only the spectrum can tell.
    return pitch_gap(hearing.pitch_for(usual)) < 1 and hearing.by_spectrum(usual) >= CLEAR


def _narrowed(part: Part, parts: Sequence[Part], hearing: Hearing) -> Part:
    """The finer part that tells people apart inside this one's groups, if there is one."""
    finer = [p for p in parts if p.refines(part) and len(p.names) > len(part.names)]
    people = [p for p in finer if hearing.by_pitch(p, part) >= CLEAR]
    if not people or hearing.gap(part) < _OTHER_PERSON * 0.5:
        return part
    best = max(people, key=lambda p: (round(hearing.by_pitch(p, part), 1), -len(p.names)))
    sittings = hearing.gap(part) < _OTHER_PERSON and not best.is_one_word
    return part if sittings else _narrowed(best, parts, hearing)


def _widened(part: Part, clear: Sequence[Part], hearing: Hearing, class_in_path: bool) -> Part:
    """The wider part whose groups are each one voice, if this one only divides its recordings."""
    for wider in sorted(clear, key=lambda p: len(p.names)):
        if wider is part or not part.refines(wider) or hearing.by_pitch(part, wider) >= SOME:
            continue
        own_names = part.is_one_word and hearing.by_spectrum(part, wider) >= _DISTINCT
        if (
            hearing.gap(wider) <= ONE_VOICE
            and not own_names
            and not (class_in_path and _is_only_class(wider, hearing.parts))
        ):
            return wider
    return part


def _is_only_class(part: Part, parts: Sequence[Part]) -> bool:
    """Whether no other word of the paths is left that could name a class."""
    others = (p for p in parts if p.is_one_word and not (p.is_unique or is_split(p)))
    return not any(not np.array_equal(p.codes, part.codes) and not p.refines(part) for p in others)


def _by_recording(hearing: Hearing, class_in_path: bool, one_class_each: bool) -> Everyone | None:
    """Voices seldom prove that nobody is heard twice, so more is asked of them where it matters."""
    gap = pitch_gap(hearing.voices.pitch)
    nearest, halves, any_two = hearing.voices.repetition()
    if not one_class_each:
        if gap >= _SEVERAL and nearest >= max(_APART, halves / 2):
            return Everyone.ONE_A_RECORDING
        return Everyone.ONE_PERSON if gap <= ONE_VOICE else None
    own = [
        part for part in hearing.parts if part.is_unique and part.is_one_word and not part.in_folder
    ]
    named = any(not name.isdecimal() for part in own for name in part.names)
    if named and gap >= _SEVERAL and nearest >= max(2 * _APART, 1.5 * halves, _CLUSTERED * any_two):
        return Everyone.ONE_A_RECORDING
    one_voice = gap < _OTHER_PERSON and nearest >= _CLUSTERED * any_two
    return Everyone.ONE_PERSON if one_voice and not class_in_path else None
