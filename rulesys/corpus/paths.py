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
        seen.add((home := Path(folder)).resolve())
        shown = (name for name in sorted(folders) if not name.startswith((".", "__MACOSX")))
        folders[:] = [name for name in shown if Path(folder, name).resolve() not in seen]
        found += [home / name for name in names if not name.startswith(".")]
    return sorted(found, key=str)


def is_audio(path: Path) -> bool:
    return path.suffix[1:].lower() in audio.EXTENSIONS


def find_audio(root: Path, glob: str | None, files: list[Path] | None = None) -> dict[str, Path]:
    """Audio files by their name below the root, which holds `files`. The glob ignores case."""
    if not root.is_dir():
        raise RulesysError("there is no such folder", root, "Give the corpus's folder with --data.")
    pattern = _glob_pattern(glob or "**")
    named = ((name_of(p, root), p) for p in files or files_under(root) if glob or is_audio(p))
    found = {name: path for name, path in named if not glob or pattern.fullmatch(name)}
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
    return unicodedata.normalize("NFC", "/".join(path.parts[len(root.parts) :]))


def fields_of_paths(
    names: Collection[str], pattern: str | None
) -> list[dict[str, str | None] | None]:
    """The named groups of `data.fields` in each path; None where the pattern is not found."""
    search = partial(matching, pattern or "", setting="data.fields", whole=False)
    matches = search(names, ignore_case=True)
    # A path in capitals, as on TIMIT's disc, gives the same fields as its lower-case copy.
    capitals = [match.string for match in matches if match and match[0].isupper()]
    capitals = [name for name, exact in zip(capitals, search(capitals), strict=True) if not exact]
    lowered = search([name.lower() for name in capitals], ignore_case=True)
    preferred = dict(zip(capitals, lowered, strict=True))
    return [dict((preferred.get(m.string) or m).groupdict()) if m else None for m in matches]


def kaldi_labels(root: Path, files: list[Path]) -> Labels | None:
    """The settings that read a Kaldi data folder among the root's files, if there is one."""
    folders = [path.parent for path in files if path.name == "wav.scp"]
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
        self._folders: dict[str, dict[str, str]] = {}

    def annotation(self, path: Path, root: Path, fields: Mapping[str, str | None]) -> Path | None:
        if self.labels.path:
            below = PurePosixPath(path.relative_to(root).as_posix())
            values = {**fields, "stem": path.stem, "folder": str(below.parent)}
            values |= {f"folder{at}": part for at, part in enumerate(below.parent.parts, 1)}
            wanted = re.sub(r"\{(\w+)\}", lambda m: _filled(m[1], values), self.labels.path)
            return self._existing((root / wanted).parent, (root / wanted).name)
        extensions = [self.labels.extension] if self.labels.extension else annotations.EXTENSIONS
        folder, stem = path.parent, path.stem
        tried = (self._existing(folder, f"{stem}.{each.lstrip('.')}") for each in extensions)
        return next(filter(None, tried), None)

    def _existing(self, folder: Path, name: str) -> Path | None:
        if (names := self._folders.get(key := str(folder))) is None:
            listed = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208
            names = self._folders[key] = {_folded(n): n for n in listed}
            names |= {f"/{n}": n for n in listed}
        found = names.get(f"/{name}") or names.get(_folded(name))
        return folder / found if found else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _filled(name: str, values: Mapping[str, str | None]) -> str:
    if name not in values:
        raise RulesysError(
            f"data.labels.path has an unknown {{{name}}}", remedy=suggest(name, values)
        )
    return values[name] or ""
