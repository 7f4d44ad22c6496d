"""The decoder's parts, on frames whose labels and values are made up."""

import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from rulesys.examples.arrays import softmax
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows, TrainingSet
from rulesys.learners.hidden import decoder as decoding
from rulesys.learners.hidden import training
from rulesys.learners.hidden.chain import FIRST, LAST, LEAVE, MIDDLE, fit_chain, follows, positions
from rulesys.learners.hidden.decoder import Decoder, Frames
from rulesys.learners.hidden.labels import NO_CLASS, OTHERS, HiddenLabels, hidden_labels

STEP = 10.0
# Each class is two opposite corners, so no line parts the classes. "x" is in no class.
CORNERS = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1], [0, 4]])
CLASSES = np.array([0, 0, 1, 1, NO_CLASS])


def made_up(seed, segments=400, recordings=8):
    rng = np.random.default_rng(seed)
    segment = np.repeat(np.arange(segments), rng.integers(4, 14, segments))
    labels = (np.cumsum(rng.integers(1, 5, segments)) % 5)[segment]
    values = CORNERS[labels] + rng.normal(0, 0.9, (len(labels), 2))
    owner = np.arange(segments) * recordings // segments
    fields = {"recording": Column(owner.astype(np.float32))}
    return TrainingSet(
        {"u": Column(values[:, 0]), "v": Column(values[:, 1])},
        ("same", "opposite"),
        np.arange(len(labels)),
        classes=CLASSES[labels],
        rows=Rows(segment, fields, owner[segment], STEP * np.arange(len(labels))),
        labels=labels,
        label_names=("a", "b", "c", "d", "x"),
    )


def frames_of(decoder, examples, scores=None):
    scores = np.zeros((len(examples), 2)) if scores is None else scores
    values = training.values_of(examples, ("u", "v"))
    return Frames.of(decoder.model, scores, values, examples.rows)


def accuracy(scores, examples):
    return (scores.argmax(axis=1) == examples.classes)[examples.classes >= 0].mean()


@pytest.fixture(scope="module")
def decoder():
    model = training.fit_states(made_up(0), STEP)
    return Decoder(model, np.array([0.5, 0.5]), 1.0, (0.2, 0.5, 0.2), 0.8)


def test_a_gap_or_a_new_recording_starts_a_segment_afresh():
    recording = np.array([0, 0, 0, 0, 0, 0, 0, 1, 1])
    time = np.array([10, 20, 30, 40, 50, 70, 80, 90, 100])
    joined = follows(recording, time, STEP)
    assert joined.tolist() == [False, True, True, True, True, False, True, False, True]
    places = positions(np.array([0, 0, 0, 1, 2, 2, 2, 3, 3]), joined)
    assert places.tolist() == [FIRST, MIDDLE, LAST, FIRST, FIRST, FIRST, LAST, FIRST, LAST]


def test_transitions_are_not_counted_across_a_gap():
    hidden = HiddenLabels(("a", "b", "c"), np.array([0, 1, 2]))
    labels = np.tile([0, 0, 0, 1, 1, 1, 2, 2, 2], 300)
    joined = np.tile([False, *[True] * 8], 300)
    chain = fit_chain(hidden, labels, np.tile([FIRST, MIDDLE, LAST], 900), joined)
    assert min(chain.successors[0, 1], chain.successors[1, 2]) > 0.99
    assert chain.successors[2, 0] < 0.01


def test_the_messages_give_what_summing_over_every_path_gives():
    rng = np.random.default_rng(0)
    hidden, segment = HiddenLabels(("a", "b"), np.array([0, 1])), np.sort(rng.integers(20, size=50))
    places = positions(segment, np.arange(50) > 0)
    chain = fit_chain(hidden, rng.integers(2, size=20)[segment], places, np.arange(50) > 0)
    dense = np.zeros((6, 6))
    for origin, label in itertools.product(range(3), range(2)):
        dense[2 * origin + label, label::2] += chain.moves[origin, :LEAVE, label]
        dense[2 * origin + label, :2] += chain.moves[origin, LEAVE, label] * chain.successors[label]
    assert dense.sum(axis=1) == pytest.approx(1)
    likelihoods, joined = rng.random((5, 6)), np.array([False, True, True, False, True])
    expected = np.zeros((5, 6))
    for path in itertools.product(range(6), repeat=5):
        steps = [
            dense[path[t - 1], state] if joined[t] else chain.shares[state]
            for t, state in enumerate(path)
        ]
        expected[range(5), path] += np.prod(steps) * likelihoods[range(5), path].prod()
    before, after = chain.messages(likelihoods, joined)
    found = before * likelihoods * after
    assert found / found.sum(axis=1)[:, None] == pytest.approx(expected / expected[0].sum())


def test_a_class_joins_its_rare_labels_and_a_label_may_be_in_two_classes():
    labels = np.repeat([0, 1, 2, 0, 3], [6, 2, 2, 6, 1])
    examples = replace(
        TrainingSet.of({}, np.repeat([0, 1], [10, 7]), "pq"), labels=labels, label_names=(*"abcd",)
    )
    hidden, own = hidden_labels(examples, fewest=5)
    assert hidden.names == ("a", OTHERS, "a", "d"), "a lone rare label keeps its name"
    assert hidden.classes.tolist() == [0, 0, 1, 1]
    assert own.tolist() == np.repeat([0, 1, 2, 3], [6, 4, 6, 1]).tolist()


def test_the_gaussians_are_those_of_the_labels_and_fade_far_from_them(decoder):
    emissions, size = decoder.model.emissions, len(decoder.model.labels)
    near = CORNERS[:4] + 0.2
    densities, _ = emissions.log_likelihoods(near)
    middles = densities[:, MIDDLE * size :][:, :size]
    true = np.transpose(
        [multivariate_normal(CORNERS[k], 0.81).logpdf(near) for k in (4, 0, 1, 2, 3)]
    )
    assert softmax(middles) == pytest.approx(softmax(true), abs=0.05)
    for part in emissions.log_likelihoods(np.array([[1.2, 1.2], [7.0, -7.0]])):
        usual, strange = np.ptp(part, axis=1)
        assert strange < usual / 5


def test_decoding_finds_classes_that_single_frames_barely_show(decoder):
    tested = made_up(1)
    frames = frames_of(decoder, tested)
    best_alone = (tested.values("u") * tested.values("v") < 0) == tested.classes
    assert best_alone[tested.classes >= 0].mean() < 0.8
    assert accuracy(decoder.scores([frames]), tested) > 0.92


def test_missing_values_are_bridged(decoder):
    tested = made_up(1)
    for column in tested.columns.values():
        column.values[::7] = np.nan
    frames = frames_of(decoder, tested)
    assert accuracy(decoder.scores([frames]), tested) > 0.9


def test_a_recording_is_decoded_as_if_it_were_alone(decoder):
    frames = frames_of(decoder, made_up(1))
    first, last = np.flatnonzero(frames.recording == 3)[[0, -1]]
    together = decoder.scores([frames])[first : last + 1]
    assert together == pytest.approx(decoder.scores([frames[first : last + 1]]), abs=1e-4)


def test_blocks_and_pieces_leave_the_probabilities_as_they_are(decoder, monkeypatch):
    frames = frames_of(decoder, made_up(1, recordings=1))
    whole = decoder.scores([frames])
    monkeypatch.setattr(decoding, "BLOCK", 300)
    pieces = (frames[at : at + 77] for at in range(0, len(frames), 77))
    assert decoder.scores(pieces) == pytest.approx(whole, abs=1e-4)


def test_memory_does_not_grow_with_the_recording(decoder):
    piece = frames_of(decoder, made_up(1, recordings=1))

    def peak(count):
        pieces = (replace(piece, time=piece.time + STEP * len(piece) * k) for k in range(count))
        tracemalloc.start()
        decoded = sum(len(block.scores) for block in decoder.blocks(pieces))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert decoded == count * len(piece)
        return most

    assert peak(40) < 1.2 * peak(5)


def test_held_out_frames_weigh_a_learner_by_what_it_knows(decoder):
    held = made_up(2)
    noise = np.random.default_rng(0).normal(0, 3, (len(held), 2))
    knowing = noise / 3 + 2 * (held.classes[:, None] == np.arange(2))
    noisy, good = (
        training.tuned(decoder, frames_of(decoder, held, scores), held.classes).weights[0]
        for scores in (noise, knowing)
    )
    assert noisy < decoder.weights[0] < good


def test_held_out_frames_keep_speakers_apart_and_neighbours_together():
    frames = made_up(0)
    speaker = Column((frames.rows.fields["recording"].values > 3).astype(np.float32))
    two = replace(frames, rows=replace(frames.rows, fields={"speaker": speaker}))
    fold, who = training.held_out_fold(two, STEP), two.rows.field("speaker").values
    assert not set(who[fold.test]) & set(who[fold.train])
    alone = training.held_out_fold(made_up(0, recordings=1), STEP)
    assert np.count_nonzero(np.diff(alone.test) > 1) <= 2
