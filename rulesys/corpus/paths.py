"""Finding audio files, their annotations, and the fields in their paths."""

import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path, PurePosixPath

from rulesys.corpus import annotations, audio
from rulesys.corpus.annotations import kaldi
from rulesys.corpus.patterns import matching
from rulesys.corpus.settings import Labels
from rulesys.errors import RulesysError, listing, suggest


def files_under(root: Path) -> list[Path]:
    """Every file that is not hidden, in one order on any system. Linked folders are read once."""
    found, seen = [], set()
    for folder, folders, names in os.walk(root, followlinks=True):
        seen.add(Path(folder).resolve())
        shown = (name for name in sorted(folders) if not name.startswith((".", "__MACOSX")))
        folders[:] = [name for name in shown if Path(folder, name).resolve() not in seen]
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(found, key=str)


def is_audio(path: Path) -> bool:
    return path.suffix[1:].lower() in audio.EXTENSIONS


def find_audio(root: Path, glob: str | None) -> dict[str, Path]:
    """Audio files by their name below the root. The glob ignores case."""
    if not root.is_dir():
        raise RulesysError("there is no such folder", root, "Give the corpus's folder with --data.")
    named = {name_of(path, root): path for path in files_under(root)}
    pattern = _glob_pattern(glob) if glob else None
    found = {n: p for n, p in named.items() if (pattern.fullmatch(n) if pattern else is_audio(p))}
    if not found:
        message = f'no file matches "{glob}"' if glob else "there is no audio in this folder"
        raise RulesysError(message, root, "Check the folder and data.audio.")
    for path in found.values():
        audio.check_name(path)
    return found


def _glob_pattern(glob: str) -> re.Pattern[str]:
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.findall(r"\*\*/?|\[[^\]\\\[]+\]|.", glob.removeprefix("./"))
    parts = (
        wildcards.get(p, p.replace("[!", "[^") if len(p) > 2 else re.escape(p)) for p in pieces
    )
    try:
        return re.compile("".join(parts), re.IGNORECASE)
    except re.error as error:
        remedy = 'Write a pattern such as "train/**/*.wav".'
        raise RulesysError(f"data.audio is not valid: {error.msg}", remedy=remedy) from None


def name_of(path: Path, root: Path) -> str:
    return unicodedata.normalize("NFC", path.relative_to(root).as_posix())


def path_fields(name: str, pattern: str | None) -> dict[str, str | None] | None:
    """The named groups of `data.fields` in a path; None where the pattern is not found."""
    return fields_of_paths([name], pattern)[0]


def fields_of_paths(
    names: Collection[str], pattern: str | None
) -> list[dict[str, str | None] | None]:
    """`path_fields` for many paths, under one limit on the pattern's time."""
    search = partial(matching, pattern or "", setting="data.fields", whole=False)
    matches = search(names, ignore_case=True)
    # A path in capitals, as on TIMIT's disc, gives the same fields as its lower-case copy.
    capitals = [match.string for match in matches if match and match[0].isupper()]
    capitals = [name for name, exact in zip(capitals, search(capitals), strict=True) if not exact]
    lowered = search([name.lower() for name in capitals], ignore_case=True)
    preferred = dict(zip(capitals, lowered, strict=True))
    return [dict((preferred.get(m.string) or m).groupdict()) if m else None for m in matches]


def kaldi_labels(root: Path) -> Labels | None:
    """The settings that read a Kaldi data folder at or below the root, if there is one."""
    folders = [path.parent for path in files_under(root) if path.name == "wav.scp"]
    texts = [folder / "text" for folder in folders if (folder / "text").is_file()]
    if len(texts) > 1:
        remedy = f"Set data.labels.path to one of: {listing(name_of(t, root) for t in texts)}."
        raise RulesysError("there are several Kaldi data folders", root, remedy)
    if not texts:
        return None
    tier = (kaldi.SPEAKER_TIER,) if texts[0].with_name("utt2spk").is_file() else ()
    return Labels(path=name_of(texts[0], root), format="kaldi", tier=tier)


class Finder:
    """Finds annotation files whatever the case of their names, listing each folder once."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self._folders: dict[Path, dict[str, Path]] = {}

    def annotation(self, path: Path, root: Path, fields: Mapping[str, str | None]) -> Path | None:
        if self.labels.path:
            below = PurePosixPath(path.relative_to(root).as_posix())
            values = {**fields, "stem": path.stem, "folder": str(below.parent)}
            values |= {f"folder{at}": part for at, part in enumerate(below.parent.parts, 1)}
            wanted = [
                root / re.sub(r"\{(\w+)\}", lambda m: _filled(m[1], values), self.labels.path)
            ]
        else:
            extensions = (
                [self.labels.extension] if self.labels.extension else annotations.EXTENSIONS
            )
            wanted = [path.with_name(f"{path.stem}.{e.lstrip('.')}") for e in extensions]
        return next(filter(None, map(self._existing, wanted)), None)

    def _existing(self, path: Path) -> Path | None:
        if path.parent not in self._folders:
            listed = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
            self._folders[path.parent] = {_folded(p.name): p for p in listed} | {
                f"/{p.name}": p for p in listed
            }
        names = self._folders[path.parent]
        return names.get(f"/{path.name}") or names.get(_folded(path.name))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _filled(name: str, values: Mapping[str, str | None]) -> str:
    if name not in values:
        raise RulesysError(
            f"data.labels.path has an unknown {{{name}}}", remedy=suggest(name, values)
        )
    return values[name] or ""
