"""Exact inference in a discrete tree, in log space, with missing values summed out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, offsets_of
from rulesys.examples.coding import MISSING
from rulesys.kernels import kernel


@dataclass(frozen=True, eq=False)
class Tables:
    """Every node's table end to end, [cells, classes]. Parents come before their children."""

    entries: Array
    offsets: Array
    sizes: Array
    parents: Array

    @staticmethod
    def of(tables: Sequence[Array], parents: Sequence[int]) -> "Tables":
        flat = [table.reshape(-1, table.shape[2]) for table in tables]
        sizes = np.array([table.shape[1] for table in tables], np.int64)
        return Tables(
            np.vstack(flat).astype(np.float64),
            offsets_of([len(f) for f in flat]),
            sizes,
            np.array(parents, np.int64),
        )

    def split(self, entries: Array) -> list[Array]:
        parts = np.split(entries, self.offsets[1:-1])
        return [
            part.reshape(-1, size, entries.shape[1])
            for part, size in zip(parts, self.sizes, strict=True)
        ]

    def likelihood(self, codes: Array) -> Array:
        """log P(what is known | class), [rows, classes]."""
        return self._run(codes, np.zeros(len(self.sizes), np.int64))[:, 0]

    def terms(self, codes: Array) -> Array:
        """The same as [rows, nodes, classes]. A missing node is credited with what lies below."""
        return self._run(codes, np.arange(len(self.sizes)))

    def _run(self, codes: Array, slots: Array) -> Array:
        out = np.zeros((codes.shape[1], slots.max() + 1, self.entries.shape[1]))
        _upward(
            np.ascontiguousarray(codes),
            self.entries,
            self.offsets,
            self.sizes,
            self.parents,
            slots,
            out,
        )
        return out


@kernel("void(u2[:, ::1], f8[:, ::1], i8[::1], i8[::1], i8[::1], i8[::1], f8[:, :, ::1])")
def _upward(
    codes: Array,
    entries: Array,
    offsets: Array,
    sizes: Array,
    parents: Array,
    slots: Array,
    out: Array,
) -> None:
    """From the leaves up. A missing node gathers its children's evidence for each of its values."""
    nodes, class_count = len(sizes), np.uint64(entries.shape[1])
    gathered = np.zeros((nodes, sizes.max(), entries.shape[1]))
    has_evidence = np.zeros(nodes, np.bool_)
    for row in range(codes.shape[1]):
        for node in range(nodes - 1, -1, -1):
            code, parent, size = codes[node, row], parents[node], sizes[node]
            given = codes[parent, row] if parent >= 0 else 0
            if code != MISSING and given != MISSING:
                cell, slot = np.uint64(offsets[node] + given * size + code), np.uint64(slots[node])
                for k in range(class_count):
                    out[row, slot, k] += entries[cell, k]
                continue
            if code == MISSING and not has_evidence[node]:
                continue
            for value in range(sizes[parent] if given == MISSING else 1):
                first = offsets[node] + (value if given == MISSING else given) * size
                for k in range(class_count):
                    if code != MISSING:
                        message = entries[first + code, k]
                    else:
                        top, total = -np.inf, 0.0
                        for x in range(size):
                            top = max(top, entries[first + x, k] + gathered[node, x, k])
                        for x in range(size):
                            total += np.exp(entries[first + x, k] + gathered[node, x, k] - top)
                        message = top + np.log(total)
                    if given != MISSING:
                        out[row, slots[node], k] += message
                    else:
                        gathered[parent, value, k] = message + (
                            gathered[parent, value, k] if has_evidence[parent] else 0.0
                        )
            has_evidence[node] = False
            if given == MISSING:
                has_evidence[parent] = True
