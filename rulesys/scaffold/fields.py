"""The fields that a corpus's paths hold: who speaks and, without annotations, the class."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rulesys.corpus import paths
from rulesys.corpus.audio import Audio
from rulesys.corpus.reader import ONE
from rulesys.errors import listing
from rulesys.scaffold.names import MOST, Part, parts_of
from rulesys.scaffold.speakers import Everyone, Hearing, distinct, find_speakers, is_split
from rulesys.spec.loader import UNANSWERED

_TIMIT = r"(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/s[aix]\d+\.\w+$"


@dataclass(frozen=True)
class Question:
    """What only the user knows. Each option is a value for a key of `data`, and its meaning."""

    key: str
    words: str
    options: dict[str, str]

    def lines(self) -> list[str]:
        written = {f"{self.key}: {value}": meaning for value, meaning in self.options.items()}
        width = max(map(len, written))
        return [f"{line:{width}}   # {meaning}" for line, meaning in written.items()]


@dataclass
class PathFields:
    """Values for `data.fields`, `data.speaker` and `data.target`, with the reason for each."""

    pattern: str | None = None
    speaker: str | None = None
    target: str | None = None
    speakers_from: str = ""
    classes_from: str = ""
    questions: list[Question] = field(default_factory=list)


def path_fields(
    audios: Mapping[str, Audio], speakers_known: bool, class_in_path: bool, one_class_each: bool
) -> PathFields:
    names = list(audios)
    if not class_in_path and sum(map(bool, paths.fields_of_paths(names, _TIMIT))) >= MOST * len(
        names
    ):
        return PathFields(_TIMIT, speakers_from="TIMIT's folder names")
    if len(names) == 1 or (speakers_known and not class_in_path):
        return PathFields(speakers_from="there is one recording")
    parts = parts_of(names)
    hearing = Hearing(parts, list(audios.values()))
    who = (
        Everyone.ONE_PERSON
        if speakers_known
        else find_speakers(hearing, class_in_path, one_class_each)
    )
    if who is Everyone.ONE_A_RECORDING:
        own = (part for part in distinct(parts) if len(part.names) == len(names))
        who = next((part for part in own if part.is_one_word and not part.in_folder), who)
    speaker = who if isinstance(who, Part) else None
    template = speaker.template if speaker else parts[0].template if parts else None
    others = _other_parts([part for part in parts if part.template is template], speaker)
    label = _class_part(others, speaker) if class_in_path else None
    found, groups = PathFields(), _groups(speaker, label, others, names, class_in_path or not who)
    if groups and template:
        found.pattern = template.pattern({name: part.span for name, part in groups.items()})
    if not speakers_known:
        _say_who(found, who, groups)
    if class_in_path:
        _say_class(found, label, groups)
    return found


def _other_parts(parts: Sequence[Part], speaker: Part | None) -> list[Part]:
    """Words and runs that are repeated, and that a pattern can name beside the speaker."""
    kept: list[Part] = [speaker] if speaker else []
    words = [part for part in parts if part.is_one_word and not part.is_unique]
    single = [part for part in distinct(words) if _varying_slots(part, parts) <= 1]
    for part in [
        *single,
        *(part for part in distinct(words) if not speaker and part.names[0][-1].isdecimal()),
    ]:
        alike = any(part.refines(other) and other.refines(part) for other in kept)
        if not alike and all(_nest(part, other) for other in kept):
            kept.append(part)
    return sorted(kept[bool(speaker) :], key=lambda part: part.span)


def _varying_slots(part: Part, parts: Sequence[Part]) -> int:
    return sum(other.span[0] == other.span[1] and part.contains(other) for other in parts)


def _nest(one: Part, other: Part) -> bool:
    return not one.overlaps(other) or one.contains(other) or other.contains(one)


def _class_part(others: list[Part], speaker: Part | None) -> Part | None:
    """Letters joined to the speaker's code, as in m01ae; the nearest folder; or the one word left.

    A number in a name is as likely a take as a class.
    """
    others = [part for part in others if not is_split(part)]
    outside = [p for p in others if not (speaker and speaker.overlaps(p))]
    words = [
        p for p in outside if not p.in_folder and not any(re.search(r"\d", n) for n in p.names)
    ]
    joined = [p for p in words if speaker and p.slots[0].word == speaker.slots[0].word]
    folders = [part for part in others if part.in_folder]
    if speaker and len(joined) == 1:
        return joined[0]
    if folders:
        return folders[-1] if speaker or len(folders) == 1 else None
    return words[0] if len(words) == 1 and (speaker or len(others) == 1) else None


def _groups(
    speaker: Part | None, label: Part | None, others: list[Part], names: list[str], offer: bool
) -> dict[str, Part]:
    """The parts to name. With `offer`, the rest are named too, for the user to choose from."""
    if not offer:
        folders = {
            (name.rpartition("/")[0], who)
            for name, who in zip(names, speaker.values if speaker else (), strict=False)
        }
        by_folder = speaker and len(folders) == len(dict(folders)) == len(speaker.names)
        return {"speaker": speaker} if speaker and not by_folder else {}
    numbers = [p for p in others if speaker and speaker.contains(p) and p.names[0].isdecimal()]
    rest = [part for part in others if part is not label and part not in numbers]
    named = {f"part{number}": part for number, part in enumerate(rest, 1)}
    return {
        name: part for name, part in {"speaker": speaker, "label": label}.items() if part
    } | named


def _where(part: Part) -> str:
    return "the folders" if part.in_folder else "a part of each name"


def _choices(groups: dict[str, Part]) -> dict[str, str]:
    return {
        name: f"{len(part.names)} values: {listing(part.names, 4)}"
        for name, part in groups.items()
        if name.startswith("part") and not is_split(part)
    }


def _say_who(found: PathFields, who: Part | Everyone | None, groups: dict[str, Part]) -> None:
    if isinstance(who, Part):
        found.speakers_from = _where(who) + ", as no voice is heard twice" * (
            who.is_unique and not who.in_folder
        )
    elif who is Everyone.ONE_A_RECORDING:
        found.speaker, found.speakers_from = (
            "recording",
            "one a recording, as no voice is heard twice",
        )
    elif who is Everyone.ONE_PERSON:
        found.speaker, found.speakers_from = ONE, "one, as the recordings sound like one voice"
    else:
        options = _choices(groups) | {
            "recording": "each recording is a different person",
            ONE: "every recording is of the same person",
        }
        words = (
            "Who speaks? Neither the names nor the voices settle it, and the score depends on it."
        )
        found.speaker = UNANSWERED
        found.questions.append(Question("speaker", words, options))


def _say_class(found: PathFields, label: Part | None, groups: dict[str, Part]) -> None:
    if label:
        found.classes_from = f"{_where(label)} ({listing(label.names, 4)})"
        if choices := _choices(groups):
            found.classes_from += f"; data.target can choose {listing(choices)} instead"
    elif choices := _choices(groups):
        found.target = UNANSWERED
        found.questions.append(Question("target", "Which part of the names is the class?", choices))
