import numpy as np
import pytest

from rulesys.evaluation.boundaries import Boundaries, boundaries


def judged(truth, chosen, early=0):
    """A letter is a frame of 10 ms, a space an untested one, and | parts two recordings."""
    kept = np.array([letter not in " |" for letter in truth])
    edges = np.concatenate([10.0 * np.arange(len(part) + 1) for part in truth.split("|")])[:-1]
    recording = np.cumsum([letter == "|" for letter in truth])
    codes = (np.array([*map(ord, text)])[kept] for text in (truth, chosen))
    joined = np.append(False, kept[:-1])[kept]
    return boundaries(*codes, joined, recording[kept], edges[kept] - early, edges[kept])


@pytest.mark.parametrize(
    ("truth", "chosen", "counts"),
    [
        ("aaaabbbb", "aaaabbbb", (1, 1, 0)),
        ("aaaabbbb", "aaaaaabb", (1, 1, 0)),
        ("aaaabbbb", "aaaaaaab", (1, 0, 1)),
        ("aaaabbbb", "ccccdddd", (1, 1, 0)),
        ("aaaabbbb", "aaababbb", (1, 1, 2)),
        ("aaabaaaa", "aaabbbbb", (2, 1, 0)),
        ("aaabbbaaa", "aaaaabbba", (2, 2, 0)),
        ("aaa  bbb", "aaa  ccc", (0, 0, 0)),
        ("aabb|aaaa", "aaaa|aabb", (1, 0, 1)),
    ],
)
def test_boundaries_are_matched_one_to_one_within_20_ms(truth, chosen, counts):
    assert judged(truth, chosen) == Boundaries(*counts)


def test_the_true_time_is_the_annotations_own():
    assert judged("aaaabbbb", "aaaaaabb", early=3) == Boundaries(1, 0, 1)


def test_shares():
    counts = Boundaries(true=10, found=6, false=2)
    assert (counts.found_share, counts.false_share) == (0.6, 0.25)
