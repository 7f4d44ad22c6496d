"""Tree structures. Each function gives the nodes, parents first, with each node's parent."""

import itertools

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.kernels import kernel
from rulesys.learners.bayes.parameters import NO_PARENT, Counts

Tree = dict[int, int]
ROWS_A_CELL = 5
# In a forest, only so many of the most informative descriptors get arcs, and only those of so few
# symbols. More would find weaker arcs, in time and memory that grow with the square.
MOST_LINKED = 40
WIDEST_LINKED = 64


def information(counts: Array) -> float:
    """I(A; B | C) in nats, from counts [A, B, C]."""
    return _information(np.ascontiguousarray(counts, np.float64))


@kernel("f8(f8[:, :, ::1])")
def _information(counts: Array) -> float:
    nats, total = 0.0, 0.0
    of_a, of_b = np.empty(counts.shape[0]), np.empty(counts.shape[1])

    def n_log_n(count: float) -> float:
        return float(count * np.log(count)) if count > 1 else 0.0

    for c in range(counts.shape[2]):
        of_a[:], of_b[:] = 0, 0
        for a in range(len(of_a)):
            for b in range(len(of_b)):
                of_a[a] += counts[a, b, c]
                of_b[b] += counts[a, b, c]
                nats += n_log_n(counts[a, b, c])
        for margin in (of_a, of_b):
            for count in margin:
                nats -= n_log_n(count)
        nats, total = nats + n_log_n(of_a.sum()), total + of_a.sum()
    return nats / max(1.0, total)


def relevance(counts: Counts) -> Array:
    """I(C; X) for each descriptor."""
    return np.array(
        [information(counts.joint(node).transpose(1, 2, 0)) for node in range(len(counts.sizes))]
    )


def spanning_tree(weights: Array, root: int) -> Tree:
    """Prim's maximum spanning tree, directed away from the root."""
    tree = {root: NO_PARENT}
    best, nearest = weights[root].copy(), np.full(len(weights), root)
    for _ in range(len(weights) - 1):
        best[list(tree)] = -np.inf
        node = int(best.argmax())
        tree[node] = int(nearest[node])
        nearest[weights[node] > best] = node
        best = np.maximum(best, weights[node])
    return tree


def naive(counts: Counts) -> Tree:
    return dict.fromkeys(range(len(counts.sizes)), NO_PARENT)


def tan_cmi(counts: Counts) -> Tree:
    """§2.2: the tree of greatest I(Xᵢ; Xⱼ | C), rooted at the most informative descriptor."""
    weights = np.zeros((len(counts.sizes),) * 2)
    for a, b in itertools.combinations(range(len(weights)), 2):
        weights[a, b] = weights[b, a] = information(counts.joint(a, b))
    return spanning_tree(weights, int(relevance(counts).argmax()))


def forest(counts: Counts) -> Tree:
    """The same tree without the arcs that fit no better than Akaike's criterion asks."""
    ranked = np.argsort(-relevance(counts), kind="stable").tolist()
    linked = [node for node in ranked if counts.sizes[node] <= WIDEST_LINKED][:MOST_LINKED]
    gains = np.zeros((len(linked),) * 2)
    for (a, first), (b, second) in itertools.combinations(enumerate(linked), 2):
        joint = counts.joint(first, second)
        rows, columns = (
            np.maximum((joint.sum(axis=side) > 0).sum(axis=0) - 1, 0) for side in (0, 1)
        )
        gains[a, b] = gains[b, a] = joint.sum() * information(joint) - rows @ columns
    tree = {
        linked[node]: linked[parent]
        if parent != NO_PARENT and gains[node, parent] > 0
        else NO_PARENT
        for node, parent in (spanning_tree(gains, 0) if linked else {}).items()
    }
    return tree | {node: NO_PARENT for node in ranked if node not in tree}


def ordering(counts: Counts) -> list[int]:
    """Eq. 1: next, the descriptor of greatest I(C; X | those before it); ties go by I(C; X).

    Once the cells are too sparse to tell descriptors apart, only the last two chosen are given.
    """
    rows = len(counts.classes)
    sizes = np.arange(rows + 2.0)
    grower = np.diff(sizes * np.log(np.maximum(sizes, 1)))
    left = np.argsort(-relevance(counts).round(12), kind="stable").tolist()
    order, sparse = [left.pop(0)], False
    by_cell, fresh = np.arange(rows), np.arange(rows) == 0
    while left:
        if not sparse:
            by_cell, fresh = _refined(by_cell, fresh, counts.codes[order[-1]])
            sparse = len(order) > 1 and rows < ROWS_A_CELL * fresh.sum()
        if sparse:
            cell = counts.codes[order[-2]].astype(np.uint32) << 16 | counts.codes[order[-1]]
            by_cell = np.argsort(cell, kind="stable")
            fresh = np.append(True, np.diff(cell[by_cell]) != 0)
        starts, classes = np.append(np.flatnonzero(fresh), rows), counts.classes[by_cell]
        entropies = [
            _entropy_left(
                counts.codes[node][by_cell],
                counts.sizes[node],
                classes,
                starts,
                counts.class_count,
                grower,
            )
            for node in left
        ]
        order.append(left.pop(int(np.round(entropies, 6).argmin())))
    return order


def _refined(by_cell: Array, fresh: Array, codes: Array) -> tuple[Array, Array]:
    """Split cells by one more descriptor. Rows are in order of cell; `fresh` marks each first."""
    order = np.argsort(codes[by_cell], kind="stable")
    cell = np.cumsum(fresh)[order]
    by_cell = by_cell[order]
    return by_cell, np.append(True, (np.diff(cell) != 0) | (np.diff(codes[by_cell]) != 0))


@kernel("f8(u2[::1], i8, i4[::1], i8[::1], i8, f8[::1])")
def _entropy_left(
    codes: Array, size: int, classes: Array, starts: Array, class_count: int, grower: Array
) -> float:
    """n·H(C | cell, X), built up row by row: `grower[k]` is (k+1) log(k+1) - k log k."""
    seen = np.zeros(size + 1, np.uint32)
    seen_by_class = np.zeros((size + 1, class_count), np.uint32)
    codes = np.minimum(codes, np.uint16(size))
    total = 0.0
    for cell in range(len(starts) - 1):
        own_codes, own_classes = (
            codes[starts[cell] : starts[cell + 1]],
            classes[starts[cell] : starts[cell + 1]],
        )
        for n in range(len(own_codes)):
            code, class_index = own_codes[n], np.uint32(own_classes[n])
            total += grower[seen[code]] - grower[seen_by_class[code, class_index]]
            seen[code] += 1
            seen_by_class[code, class_index] += 1
        for n in range(len(own_codes)):
            seen[own_codes[n]] = seen_by_class[own_codes[n], np.uint32(own_classes[n])] = 0
    return total


def tan_omi(counts: Counts) -> Tree:
    """§2.3: in OMI's order, give each node the earlier one that classifies most examples right."""
    order = ordering(counts)
    alone = {node: counts.table(node) for node in order}

    def lookup(node: int, parent: int) -> tuple[Array, Array]:
        """A table by [class, cell] and each row's cell. A missing parent falls back on `alone`."""
        size, given = (
            int(counts.sizes[node]),
            0 if parent == NO_PARENT else int(counts.sizes[parent]),
        )
        table = np.zeros((given + 1, size + 1, counts.class_count), np.float32)
        table[given, :size] = alone[node]
        cells = np.minimum(counts.codes[node], size).astype(np.uint32)
        if given:
            table[:given, :size] = counts.table(node, parent, alone[node])
            cells += np.minimum(counts.codes[parent], given).astype(np.uint32) * np.uint32(size + 1)
        return np.ascontiguousarray(table.reshape(-1, counts.class_count).T), cells

    scores = np.repeat(counts.log_prior().astype(np.float32)[:, None], len(counts.classes), axis=1)
    for node in order:
        scores += np.take(*lookup(node, NO_PARENT), axis=1)
    tree = {order[0]: NO_PARENT}
    for at, node in enumerate(order[1:], 1):
        scores -= np.take(*lookup(node, NO_PARENT), axis=1)
        tree[node] = max(
            order[:at], key=lambda parent: _right(scores, *lookup(node, parent), counts.classes)
        )
        scores += np.take(*lookup(node, tree[node]), axis=1)
    return tree


@kernel("i8(f4[:, ::1], f4[:, ::1], u4[::1], i4[::1])")
def _right(scores: Array, table: Array, cells: Array, classes: Array) -> int:
    """How many rows are classified right once a table's entries are added to their scores."""
    right = 0
    own, rival = np.empty(1024, np.float32), np.empty(1024, np.float32)
    for start in range(0, len(classes), 1024):
        truth, where = classes[start : start + 1024], cells[start : start + 1024]
        own[:], rival[:] = 0, -np.inf
        for class_index in range(len(scores)):
            base, entries = scores[class_index, start:], table[class_index]
            for n in range(len(truth)):
                value = base[n] + entries[where[n]]
                own[n] += value if truth[n] == class_index else np.float32(0)
                rival[n] = max(rival[n], np.float32(-np.inf) if truth[n] == class_index else value)
        for n in range(len(truth)):
            right += own[n] > rival[n]
    return right


STRUCTURES = {"naive": naive, "tan-cmi": tan_cmi, "tan-omi": tan_omi}
