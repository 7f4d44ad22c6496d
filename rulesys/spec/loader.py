"""Loading a spec: `extends`, then `--data`, `--set` and `--only`, then validation."""

import copy
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from rulesys.corpus.settings import Data
from rulesys.corpus.tables import is_table
from rulesys.errors import RulesysError, raise_all, suggest
from rulesys.files import read_text, recorded_reads
from rulesys.language import printer
from rulesys.language.parser import Source
from rulesys.spec import entries
from rulesys.spec.document import MAX_BYTES, parse_document, place_of, read_document
from rulesys.spec.settings import Evaluation, Selection, Spec
from rulesys.spec.shipped import (
    check_class_map,
    check_pattern,
    class_map,
    find,
    is_shipped,
    path_in,
)
from rulesys.spec.validation import adapter, validated

SECTIONS = ("extends", "data", "examples", "descriptors", "learners", "evaluation")
COLUMNS = "columns"
"""The descriptor set of a table whose spec defines none."""
UNANSWERED = "?"
"""What `init` writes where only the user can know."""
Document = dict[str, Any]
Overrides = Sequence[str] | Mapping[str, Any]
_DEFAULT_LEARNERS = {"rules": {"type": "charade"}, "network": {"type": "bayes"}}


def load_spec(
    spec: str | Path | Mapping[str, Any],
    data: str | Path | None = None,
    overrides: Overrides = (),
    only: Sequence[str] = (),
) -> Spec:
    loaded, problems = load_sound_parts(spec, data, overrides, only)
    raise_all(problems)
    return loaded


def load_sound_parts(
    spec: str | Path | Mapping[str, Any],
    data: str | Path | None = None,
    overrides: Overrides = (),
    only: Sequence[str] = (),
) -> tuple[Spec, list[RulesysError]]:
    """A spec without its faulty parts, and their faults. Without its corpus, it is an error."""
    with recorded_reads() as read:
        if isinstance(spec, Mapping):
            name, document = "spec", _extended(_plain(spec), None, ())
        else:
            path = find(str(spec), "yaml", "spec")
            name, document = path.stem, _extended(read_document(path), path, ())
        _point_at(document, data)
        written = document.get("learners") or _DEFAULT_LEARNERS
        document["learners"], grids = entries.written_out(written)
        _override(document, overrides, SECTIONS[1:])
        loaded, problems = _sound_parts(name, document, grids, only)
        own_classes = _has_own_classes(document)
    measure = _section(document, "evaluation").get("measure")
    loaded = replace(loaded, own_measure=bool(measure) and not is_shipped(place_of(measure)))
    return replace(loaded, files=tuple(read), own_classes=own_classes), problems


def _has_own_classes(document: Document) -> bool:
    classes = class_map(_section(document, "data").get("classes"))
    return isinstance(classes, dict) and not is_shipped(place_of(classes))


def _context_set(others: Collection[str]) -> str:
    """The name of the set that `data.context` adds to these."""
    return "data-context" if "context" in others else "context"


def _chosen(learners: Document, only: Sequence[str]) -> list[str]:
    for wanted in only:
        if not any(fnmatchcase(known, wanted) for known in learners):
            message = f'--only names no learner: "{wanted}"'
            raise RulesysError(message, remedy=suggest(wanted, learners))
    return [known for known in learners if not only or any(fnmatchcase(known, w) for w in only)]


def _sound_parts(
    name: str, document: Document, grids: entries.Grids, only: Sequence[str]
) -> tuple[Spec, list[RulesysError]]:
    problems: list[RulesysError] = []

    def attempt(read: Any, *args: Any) -> Any:
        try:
            return read(*args)
        except RulesysError as error:
            problems.append(error)

    learners, written = _section(document, "learners"), _section(document, "descriptors")
    corpus = attempt(_data, document)
    if corpus and corpus.context:
        written = written | {_context_set(written): printer.column_set(corpus.context)}
    names = list(written) or [COLUMNS]
    examples = attempt(_validated, Selection, document, "examples")
    sets = {str(key): attempt(_descriptor_set, key, value) for key, value in written.items()}
    checked = [
        attempt(entries.entry, key, _section(learners, key), grids.get(key, {}), names)
        for key in _chosen(learners, only)
    ]
    evaluation = attempt(_evaluation, document) or Evaluation()
    if corpus is None or examples is None:
        raise_all(problems)
    if not all(sets.values()):
        sets, checked = {key: source for key, source in sets.items() if source}, []
    return Spec(name, corpus, examples, sets, tuple(filter(None, checked)), evaluation), problems


def other_data(
    data: Data, examples: Selection, path: str | Path, overrides: Overrides = ()
) -> Spec:
    """A saved model's `data` and `examples`, turned to another corpus. The rate stays its own."""
    document = {
        "data": adapter(Data).dump_python([data], mode="json")[0],
        "examples": vars(examples).copy(),
    }
    _point_at(document, path)
    _override(document, overrides, ("data", "examples"))
    other, selection = (
        replace(_data(document), rate=data.rate),
        _validated(Selection, document, "examples"),
    )
    own_classes = other.classes != data.classes and _has_own_classes(document)
    return Spec(Path(path).name, other, selection, {}, (), Evaluation(), own_classes=own_classes)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


def _section(document: Document, name: str) -> Document:
    section = document.get(name) or {}
    if not isinstance(section, dict):
        raise RulesysError(
            f"{name} should hold keys and values", place_of(section), "Indent them below it."
        )
    return section


def _extended(document: Any, path: Path | None, children: tuple[Path, ...]) -> Document:
    if not isinstance(document, dict):
        raise RulesysError(
            "this is not a spec",
            path,
            "A spec has sections such as data: and learners:. `rulesys init` writes one.",
        )
    for key in document:
        if key not in SECTIONS:
            raise RulesysError(f'unknown section "{key}"', place_of(key), suggest(key, SECTIONS))
        if key != "extends":
            _section(document, key)
    if not document.get("extends"):
        return document
    parent = find(document["extends"], "yaml", "spec")
    children += (path.resolve(),) if path else ()
    if parent.resolve() in children:
        raise RulesysError(
            "this spec extends itself", place_of(document["extends"]), "Break the circle."
        )
    inherited = _extended(read_document(parent), parent, children)
    merged = inherited | document
    if "data" in document:
        merged["data"] = _kept(inherited) | _section(document, "data")
    return merged


def _kept(document: Document) -> Document:
    """What a replaced `data` section hands on."""
    return {
        key: value
        for key, value in _section(document, "data").items()
        if key in ("classes", "rate")
    }


def _point_at(document: Document, data: str | Path | None) -> None:
    if data is None:
        return
    path, own = Path(data), _section(document, "data")
    if path.is_dir() and not own.get("table"):
        document["data"] = own | {"root": str(path), "synthetic": None}
    elif (
        path.is_file()
        and path.suffix.lower() not in (".yaml", ".yml")
        and (is_table(path) or own.get("table"))
    ):
        document["data"] = own | {"table": str(path), "root": None, "synthetic": None}
    elif path.is_file() and path.suffix.lower() in (".yaml", ".yml"):
        document["data"] = _kept(document) | _section(
            _extended(read_document(path), path, ()), "data"
        )
    else:
        wanted = "a table" if own.get("table") else "a folder of recordings"
        message = (
            "this is not what --data takes" if path.exists() else "there is no such folder or file"
        )
        raise RulesysError(message, path, f"Give {wanted}, or a spec.")


def _override(document: Document, overrides: Overrides, sections: Sequence[str]) -> None:
    pairs = (
        list(_plain(overrides).items())
        if isinstance(overrides, Mapping)
        else [_assignment(o) for o in overrides]
    )
    for key, value in pairs:
        *parents, last = steps = key.split(".")
        if steps[0] not in sections:
            raise RulesysError(f'cannot set "{key}"', remedy=suggest(steps[0], sections))
        holders = [document]
        for depth, step in enumerate(parents):
            if parents[:depth] == ["learners"] and not any(
                fnmatchcase(name, step) for name in holders[0]
            ):
                raise RulesysError(
                    f'cannot set "{key}": there is no such learner',
                    remedy=suggest(step, holders[0]),
                )
            below = []
            for holder in holders:
                for name in [name for name in holder if fnmatchcase(name, step)] or [step]:
                    holder[name] = copy.copy(_section(holder, name))
                    below.append(holder[name])
            holders = below
        for holder in holders:
            holder.pop(last, None)
            holder[last] = value
            # One way of splitting replaces another.
            if parents == ["evaluation", "split"] and last in ("folds", "test", "first"):
                holder.update(
                    {other: None for other in ("folds", "test", "first") if other != last}
                )


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise RulesysError(
            f'--set {text} has no "="', remedy="Write --set KEY=VALUE, as in evaluation.seed=1"
        )
    return key.strip(), parse_document(value, f"--set {key}", Path())


def _validated(kind: Any, document: Document, name: str) -> Any:
    return validated(
        kind, _section(document, name), name, place_of([key for key in document if key == name])
    )


def _data(document: Document) -> Data:
    written = dict(_section(document, "data"))
    written["classes"] = class_map(written.get("classes"))
    data: Data = _validated(Data, {**document, "data": written}, "data")
    check_class_map(written["classes"])
    check_pattern(written.get("fields"))
    for key in ("speaker", "target"):
        if written.get(key) == UNANSWERED:
            remedy = "Put one of the lines that `rulesys init` left above it in its place."
            raise RulesysError(f"data.{key} is still to be chosen", place_of(written[key]), remedy)
    if sum(bool(source) for source in (data.root, data.table, data.synthetic)) != 1:
        remedy = "Give one of data.root and data.table, or run with --data PATH."
        raise RulesysError("the spec must name one corpus", place_of(list(document)), remedy)
    paths: dict[str, Any] = {
        key: str(path_in(written[key])) for key in ("root", "table") if written.get(key)
    }

    def beside_spec(name: str) -> str:
        """A table that is not in the corpus's folder may be next to the spec."""
        inside = data.root and Path(paths["root"], name).exists()
        return str(path_in(name).absolute()) if path_in(name).exists() and not inside else str(name)

    if data.speakers:
        paths["speakers"] = beside_spec(written["speakers"])
    if data.labels and data.labels.table:
        paths["labels"] = replace(data.labels, table=beside_spec(written["labels"]["table"]))
    return replace(data, **paths)


def _evaluation(document: Document) -> Evaluation:
    evaluation: Evaluation = _validated(Evaluation, document, "evaluation")
    for name in _section(_section(document, "evaluation"), "subsets"):
        entries.check_name(name, "subset")
    return evaluation


def _descriptor_set(name: str, written: Any) -> Source:
    if isinstance(written, str):
        return getattr(written, "source", Source(written, f"descriptors.{name}"))
    if not isinstance(written, dict) or list(written) != ["file"]:
        remedy = "Write {file: NAME}, or `|` with the descriptors indented below it."
        raise RulesysError(f'descriptor set "{name}" is not valid', place_of(name), remedy)
    path = find(written["file"], "desc", "descriptor file")
    return Source(read_text(path, MAX_BYTES), str(path))
