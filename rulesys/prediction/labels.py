"""Labels for new audio or rows, and writing them where phoneticians can see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rulesys.corpus.annotations import audacity, textgrid
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.annotations.timing import preserved_start
from rulesys.corpus.batches import beside
from rulesys.corpus.segments import Recording
from rulesys.corpus.tables import is_table, read_sheet
from rulesys.corpus.tables.output import write_table
from rulesys.dataset.events import EVENT
from rulesys.dataset.inputs import audio_dataset, audio_files, table_dataset
from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError, suggest
from rulesys.examples.arrays import Array, softmax
from rulesys.examples.columns import Column
from rulesys.files import check_outputs, staged
from rulesys.model.trained import BoundModel, TrainedModel, bind
from rulesys.workers import Workers

EXTENSIONS = {"textgrid": ".TextGrid", "csv": ".csv", "audacity": ".txt"}
REJECTED = "<rejected>"


@dataclass(frozen=True, eq=False)
class Prediction:
    """The `rows` of one file or table. `scores` and `chosen` cover all the bound's rows."""

    source: Path
    bound: BoundModel
    rows: Array
    scores: Array
    chosen: Array

    def columns(self) -> dict[str, Column]:
        """Where each row is, its class, and each class's probability or, failing that, score."""
        trained = self.bound.trained
        scores, chosen = self.scores[self.rows], self.chosen[self.rows]
        columns = self.bound.dataset.places(self.rows)
        if trained.profile.reads_audio:
            columns["file"] = Column(np.zeros(len(chosen), np.float32), symbols=(self.source.name,))
            del columns["speaker"]
            if trained.profile.selection.unit == "frame":
                del columns["label"]
        columns["predicted"] = Column(np.where(chosen < 0, np.nan, chosen), symbols=trained.classes)
        word, shown = ("p", softmax(scores)) if trained.fitted.probabilistic else ("score", scores)
        return columns | {
            f"{word}({name})": Column(shown[:, k].round(6))
            for k, name in enumerate(trained.classes)
        }

    def tiers(self) -> list[Tier]:
        """A tier of classes for each speaker: runs of frames, or the annotation's intervals."""
        dataset = self.bound.dataset
        rows, tiers = dataset.rows.take(self.rows), []
        assert rows.recording is not None and rows.time is not None
        names = np.array([*self.bound.trained.classes, REJECTED], object)
        owners, chosen = np.unique(rows.recording), self.chosen[self.rows]
        for owner in owners:
            own = np.flatnonzero(rows.recording == owner)
            recording = dataset.corpus.recordings[owner]
            if dataset.unit == "frame":
                own = own[np.append(True, np.diff(chosen[own]) != 0)]
                changes = rows.time[own[1:]] - dataset.selection.every / 2
                starts, ends = np.append(0, changes), np.append(changes, recording.audio.duration)
            else:
                starts, ends = rows.field("start").values[own], rows.field("end").values[own]
            prefix = f"{recording.fields['speaker']} - " if len(owners) > 1 else ""
            seconds = (np.round(times / 1000, 9).tolist() for times in (starts, ends))
            intervals = zip(*seconds, names[chosen[own]], strict=True)
            tiers.append(Tier.of(prefix + self.bound.trained.entry.name, intervals))
        return tiers

    @property
    def recording(self) -> Recording:
        dataset = self.bound.dataset
        return dataset.corpus.recordings[dataset.corpus.owner[dataset.rows.segment[self.rows[0]]]]

    def write(self, draft: Path, target: Path, format: str) -> None:
        if format == "csv":
            write_table(draft, self.columns())
            return
        seconds = self.recording.audio.duration / 1000
        written = (
            self._textgrid(target)
            if format == "textgrid"
            else audacity.written(self.tiers(), seconds)
        )
        draft.write_text(written, encoding="utf-8")

    def _textgrid(self, target: Path) -> str:
        """Our tiers with those of the TextGrid that is replaced, or else that was read."""
        recording, dataset = self.recording, self.bound.dataset
        read, duration = recording.annotation, recording.audio.duration
        found_events = dataset.rows.fields["label"].symbols == (EVENT,)
        base = target if target.exists() else None if found_events else read
        if base is None or base.suffix.lower() != ".textgrid" or not textgrid.is_textgrid(base):
            return textgrid.written(self.tiers(), duration / 1000)
        is_read = read is not None and base.samefile(read)
        shift = dataset.data.labels.shift if dataset.data.labels and is_read else None
        return with_tiers(base, self.tiers(), recording, shift, not (is_read and base == target))


def with_tiers(
    path: Path, tiers: Sequence[Tier], recording: Recording, shift: float | None, first: bool
) -> str:
    """A recording's TextGrid with more tiers, moved from the audio's clock to its own."""
    own = textgrid.read(path, AnnotatedAudio(path.stem, recording.audio.rate))
    later = preserved_start(own, recording.audio.duration, path) if shift is None else -shift / 1000
    return textgrid.extended(path, [tier.moved(later) for tier in tiers], first)


def predictions_of(bound: BoundModel, workers: Workers) -> Iterator[Prediction]:
    """One for each file that has rows to label."""
    dataset = bound.dataset
    scores, chosen = bound.classifier.label_all(dataset, workers)
    rows = dataset.examples
    if dataset.rows.recording is None:
        yield Prediction(Path(dataset.data.table or ""), bound, rows, scores, chosen)
        return
    files = dataset.rows.field("recording").take(rows)
    for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(files.values)) + 1):
        source = Path((files.symbols or ())[int(files.values[own[0]])])
        yield Prediction(source, bound, rows[own], scores, chosen)


def bound_to(
    trained: TrainedModel, inputs: Sequence[Path], options: InputOptions, workers: Workers
) -> list[BoundModel]:
    for path in inputs:
        if (path.is_file() and is_table(path) == trained.profile.reads_audio) or (
            path.is_dir() and not trained.profile.reads_audio
        ):
            wanted = "recordings" if trained.profile.reads_audio else "a table"
            raise RulesysError(f"this model was learned from {wanted}", path, f"Give it {wanted}.")
    if trained.profile.reads_audio:
        return [
            bind(trained, audio_dataset(trained.profile, audio_files(inputs), options, workers))
        ]
    return [
        bind(
            trained,
            table_dataset(trained.profile, read_sheet(path, trained.profile.data.sheet), options),
        )
        for path in inputs
    ]


def predict(
    trained: TrainedModel, inputs: Sequence[Path], options: InputOptions, workers: Workers
) -> list[Prediction]:
    return [
        each
        for bound in bound_to(trained, inputs, options, workers)
        for each in predictions_of(bound, workers)
    ]


def output_paths(
    trained: TrainedModel, inputs: Sequence[Path], folder: Path, format: str, force: bool
) -> dict[Path, Path]:
    """Where each input's labels will go, settled before any work is done."""
    if format not in EXTENSIONS or not (trained.profile.reads_audio or format == "csv"):
        raise RulesysError(
            f'cannot write these labels as "{format}"',
            remedy=suggest(format, EXTENSIONS if trained.profile.reads_audio else ["csv"]),
        )
    names = (
        audio_files(inputs)
        if trained.profile.reads_audio
        else {path: Path(path.name) for path in inputs}
    )
    targets = {
        source: folder / name.with_suffix(EXTENSIONS[format]) for source, name in names.items()
    }
    taken = {source.resolve(): source for source in names}
    for source, target in targets.items():
        if (
            taken.setdefault(target.resolve(), source) != source
            or target.resolve() == source.resolve()
        ):
            raise RulesysError(
                f"its labels would overwrite {target}, which this run needs",
                source,
                "Rename it, or use another --out.",
            )
    check_outputs(targets.values(), names, force)
    return targets


def write_predictions(
    predictions: Sequence[Prediction], targets: dict[Path, Path], format: str
) -> None:
    if format != "textgrid":
        check_outputs(targets.values(), _files_read(predictions), force=True)
    with staged() as draft:
        for prediction in predictions:
            target = targets[prediction.source]
            prediction.write(draft(target), target, format)


def _files_read(predictions: Sequence[Prediction]) -> Iterator[Path]:
    for dataset in {prediction.bound.dataset for prediction in predictions}:
        data, recordings = dataset.data, dataset.corpus.recordings
        yield from (recording.annotation for recording in recordings if recording.annotation)
        homes = {Path(r.name).parent for r in recordings} or {Path(data.table or "").parent}
        names = filter(None, (data.speakers, data.labels.table if data.labels else None))
        yield from (beside(name, home) for name in names for home in homes)
