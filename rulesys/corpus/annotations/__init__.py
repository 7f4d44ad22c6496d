"""Annotation formats, one a file."""

from collections.abc import Callable
from pathlib import Path

from rulesys.corpus.annotations import (
    audacity,
    ctm,
    elan,
    elan_text,
    kaldi,
    lab,
    textgrid,
    timit,
    xlabel,
)
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.errors import RulesysError, listing, suggest

Reader = Callable[[Path, AnnotatedAudio], list[Tier]]

# Each format's reader and extensions, in the order in which they are looked for.
FORMATS: dict[str, tuple[Reader, tuple[str, ...]]] = {
    "textgrid": (textgrid.read, ("textgrid",)),
    "timit": (timit.read, ("phn", "wrd")),
    "elan": (elan.read, ("eaf",)),
    "htk": (lab.read, ("lab",)),
    "xlabel": (xlabel.read, ("phones", "segs", "words", "tone", "tones")),
    "ctm": (ctm.read, ("ctm",)),
    "audacity": (audacity.read, ("txt",)),
    "elan-text": (elan_text.read, ()),
    "kaldi": (kaldi.read, ()),
}
EXTENSIONS = {extension: name for name, (_, known) in FORMATS.items() for extension in known}


def read_tiers(path: Path, audio: AnnotatedAudio, format: str | None = None) -> list[Tier]:
    name = format or EXTENSIONS.get(path.suffix[1:].lower())
    if name is None and path.name in kaldi.FILES:
        name = "kaldi"
    if name is None:
        remedy = f"Set data.labels.format to one of: {listing(FORMATS)}."
        raise RulesysError("its extension names no annotation format", path, remedy)
    if name not in FORMATS:
        raise RulesysError(f'data.labels.format cannot be "{name}"', remedy=suggest(name, FORMATS))
    return FORMATS[name][0](path, audio)
