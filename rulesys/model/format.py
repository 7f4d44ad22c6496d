"""Saving and loading a model. Loading one builds objects from data, and runs no code of its."""

from dataclasses import asdict
from pathlib import Path

from rulesys.corpus.settings import Data
from rulesys.dataset.profile import DataProfile
from rulesys.descriptors.distances import NamedDistance
from rulesys.descriptors.offsets import OffsetModel
from rulesys.errors import RulesysError, listing
from rulesys.examples.arrays import require
from rulesys.language.parser import Source
from rulesys.learners import LEARNERS
from rulesys.learners.decision import Aim, Smoother
from rulesys.learners.hidden.decoder import Decoder
from rulesys.learners.protocol import model_type
from rulesys.model.classifier import Fitted
from rulesys.model.revisions import Revision
from rulesys.model.trained import TrainedModel
from rulesys.records.base import FORMAT
from rulesys.records.model import EntryRecord, ModelRecord, SourceRecord
from rulesys.records.reading import opened, this_version
from rulesys.records.upgrades import MODEL_UPGRADES
from rulesys.spec.settings import Entry, Selection, SharedSettings
from rulesys.spec.validation import adapter


def model_json(trained: TrainedModel) -> bytes:
    profile, fitted = trained.profile, trained.fitted
    parts = {
        "format": FORMAT,
        "version": this_version(),
        "entry": trained.entry,
        "subset": trained.subset,
        "classes": trained.classes,
        # A key that is added to `data` has to be given its place in the record, or it is refused.
        "data": {k: v for k, v in asdict(profile.data).items() if k not in ("root", "synthetic")},
        "examples": asdict(profile.selection),
        "descriptors": trained.descriptors,
        "builtins": trained.builtins,
        "fields": profile.fields,
        "symbols": trained.symbols,
        "depth": profile.depth,
        "vowels_only": profile.vowels_only,
        "relative": profile.relative,
        "pitch_gap": profile.pitch_gap,
        "meanings": trained.meanings,
        "selected": fitted.selected,
        "offsets": fitted.offsets,
        "aim": fitted.aim,
        "smoother": fitted.smoother,
        "decoder": fitted.decoder,
        "models": [model.to_record() for model in fitted.models],
    }
    return ModelRecord.of(parts).model_dump_json().encode()


def load_model(path: Path) -> TrainedModel:
    if path.is_dir():
        found = [each for each in sorted(path.rglob("*.json")) if each.name != "report.json"]
        raise RulesysError(
            "this is a folder", path, f"Give one of its models: {listing(found, 6)}."
        )
    with opened(path, "model", "models", MODEL_UPGRADES) as document:
        record = ModelRecord.model_validate(document)
        if (type := record.entry.shared.type) not in LEARNERS:
            remedy = "Register that learner before loading the model."
            raise RulesysError(f'this model is of an unknown type, "{type}"', path, remedy)
        require(len(set(record.classes)) == len(record.classes) > 1, "its classes are not distinct")
        require(set(record.entry.shared.use) <= set(record.descriptors), "a set is absent")
        return TrainedModel(
            entry=_entry(record.entry),
            subset=record.subset,
            classes=record.classes,
            profile=_profile(record),
            descriptors={name: _source(each) for name, each in record.descriptors.items()},
            builtins={name: each.into(Revision) for name, each in record.builtins.items()},
            symbols=record.symbols,
            meanings=record.meanings,
            fitted=_fitted(record),
        )


def _source(record: SourceRecord) -> Source:
    return Source(record.text, record.file, record.line, record.column)


def _entry(record: EntryRecord) -> Entry:
    shared, distance = record.shared, record.distance
    train_at = tuple(map(_source, shared.train_at))
    test, operand, rules = (
        _source(each) if each else None for each in (shared.test, record.operand, record.rule_file)
    )
    return Entry(
        name=record.name,
        shared=SharedSettings(
            shared.type, shared.use, train_at, test, shared.smooth, shared.reject, shared.select
        ),
        settings=record.settings,
        grid=record.grid,
        distance=NamedDistance(distance.name, distance.weights) if distance else None,
        operand=operand,
        rule_file=rules,
    )


def _profile(record: ModelRecord) -> DataProfile:
    (data,) = adapter(Data).validate_python([record.data.model_dump()])
    examples = record.examples
    where = _source(examples.where) if examples.where else None
    require((record.depth > 0) != bool(data.table), "it reads both recordings and a table")
    return DataProfile(
        data=data,
        selection=Selection(examples.unit, examples.every, where),
        fields=dict(record.fields),
        depth=record.depth,
        vowels_only=record.vowels_only,
        relative=record.relative,
        pitch_gap=record.pitch_gap,
    )


def _fitted(record: ModelRecord) -> Fitted:
    stored_as = model_type(LEARNERS[record.entry.shared.type])
    models = tuple(map(stored_as.from_record, record.models))
    require(models, "it holds no model")
    for model in models:
        model.check(record.classes)
    smoother = record.smoother.into(Smoother) if record.smoother else None
    require(not smoother or len(smoother.log_transitions) == len(record.classes), "transitions")
    offsets = {to: each.into(OffsetModel) for to, each in record.offsets.items()}
    aim = record.aim.into(Aim) if record.aim else None
    require(not aim or len(aim.shares) == len(record.classes), "the shares do not fit the classes")
    decoder = Decoder.from_record(record.decoder) if record.decoder else None
    require(not decoder or len(decoder.shares) == len(record.classes), "the decoder's classes")
    return Fitted(models, offsets, aim, smoother, record.selected, decoder)
