"""Knowledge acquisition: implications among the descriptors, V ⇒ τ(ω(β(V)))."""

from collections.abc import Collection, Sequence

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Condition, Implication
from rulesys.examples.table import TrainingSet
from rulesys.kernels import kernel
from rulesys.learners.charade import bitsets, vocabulary
from rulesys.learners.charade.exhaustive.lattice import Bounds, explore

_BLOCK = 2048


def implications(
    examples: TrainingSet,
    conditions: Sequence[Condition],
    bounds: Bounds,
    premises: Collection[str],
    conclusions: Collection[str],
) -> tuple[Implication, ...]:
    """`premises` and `conclusions` name the descriptors that may stand on each side."""
    bits = bitsets.extents(conditions, examples)
    links = vocabulary.links(conditions, examples.axioms, bits)
    unfit = [(at,) for at, c in enumerate(conditions) if c.descriptor not in premises]
    found, _ = explore(bits, bounds, barred=[*vocabulary.barred(conditions, links), *unfit])
    # The empty premise comes first, then the shortest: general rules make specific ones needless.
    root = np.full((int(len(examples) >= bounds.min_support), found.shape[1]), -1, np.int32)
    vertices = np.vstack([root, found[np.argsort((found >= 0).sum(axis=1), kind="stable")]])
    allowed = np.array([c.descriptor in conclusions for c in conditions], bool)
    given = len(links)
    sides = np.zeros((2, given + len(vertices), -(-len(conditions) // 64)), np.uint64)
    sides[0, :given] = _as_sets(bitsets.padded([premise for premise, _ in links]), len(conditions))
    sides[1, :given] = _as_sets(bitsets.padded([[end] for _, end in links]), len(conditions))
    count, learned = given, []
    for block in (vertices[first : first + _BLOCK] for first in range(0, len(vertices), _BLOCK)):
        covered = bitsets.gamma(bits, block)
        closures = bitsets.pack(bitsets.delta(bits, covered) & allowed)
        kept = _beyond_chaining(
            _as_sets(block, len(conditions)), closures, sides[0], sides[1], given, count
        )
        ends = bitsets.unpack(sides[1, count : count + kept.sum()], len(conditions))
        count += len(ends)
        for premise, end, support in zip(
            block[kept].tolist(), ends, bitsets.size(covered[kept]).tolist(), strict=True
        ):
            left = tuple(conditions[at] for at in premise[::-1] if at >= 0)
            learned.append(
                Implication(
                    left, tuple(conditions[at] for at in np.flatnonzero(end).tolist()), support
                )
            )
    return tuple(learned)


def _as_sets(premises: Array, count: int) -> Array:
    members = np.zeros((len(premises), count + 1), bool)
    members[np.arange(len(premises))[:, None], premises] = True
    return bitsets.pack(members[:, :count])


@kernel("b1[::1](u8[:, ::1], u8[:, ::1], u8[:, ::1], u8[:, ::1], i8, i8)")
def _beyond_chaining(
    vertices: Array, closures: Array, ifs: Array, thens: Array, axioms: int, count: int
) -> Array:
    """Append V ⇒ β(V) less what the axioms (ω) and earlier rules (τ) give, if anything is left.

    The first `axioms` of the `count` rows of `ifs` and `thens` are the axioms.
    """
    width = vertices.shape[1]
    kept = np.zeros(len(vertices), np.bool_)
    reached = np.empty(width, np.uint64)

    def chain(rules: int, aim: Array) -> bool:
        """Extend `reached` by the first so many rules, and say whether it comes to hold `aim`."""
        grown = True
        while grown:
            grown, short = False, np.uint64(0)
            for w in range(width):
                short |= aim[w] & ~reached[w]
            if short == 0:
                return True
            for r in range(rules):
                lacking = np.uint64(0)
                for w in range(width):
                    lacking |= ifs[r, w] & ~reached[w]
                for w in range(width if lacking == 0 else 0):
                    grown |= (thens[r, w] & ~reached[w]) != 0
                    reached[w] |= thens[r, w]
        return False

    single = np.zeros(width, np.uint64)
    for v in range(len(vertices)):
        for w in range(width):
            reached[w] = vertices[v, w]
        if chain(count, closures[v]):
            continue
        for w in range(width):
            ifs[count, w], thens[count, w] = vertices[v, w], closures[v, w] & ~reached[w]
        # ω again, within the conclusion: `x > 3` need not be followed by `x > 2`.
        for item in range(64 * width):
            word, bit = item // 64, np.uint64(1) << np.uint64(item % 64)
            if thens[count, word] & bit:
                for w in range(width):
                    single[w] = bit if w == word else np.uint64(0)
                    reached[w] = (ifs[count, w] | thens[count, w]) & ~single[w]
                if chain(axioms, single):
                    thens[count, word] &= ~bit
        kept[v] = True
        count += 1
    return kept
