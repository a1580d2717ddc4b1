"""The draws of one chain, gathered over its rounds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One draw in full."""

    draw: int
    labels: np.ndarray
    weights: np.ndarray
    parameters: np.ndarray  # flat, in the family's stored form
    hyperparameters: np.ndarray
    new_share: float


@dataclass(eq=False)
class Record:
    """Traces of every draw; sizes and snapshots of an evenly thinned few."""

    n_draws: int = 0
    # Each holds a trace, and then room to grow, which takes no memory until it is written.
    buffers: dict[str, np.ndarray] = field(default_factory=dict)
    # For each cluster of each kept draw: the draw's number, and the cluster's size.
    size_draws: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    sizes: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    size_stride: int = 1
    snapshots: list[Snapshot] = field(default_factory=list)
    snapshot_stride: int = 1

    def extend(self, draws: dict[str, Any]) -> None:
        """Takes in what ``Chain.sample`` returned."""
        for name, is_count, values in draws["traces"]:
            self._append(name, _as_counts(values) if is_count else values)
        self.n_draws += len(values)
        if draws["size_stride"] != self.size_stride:
            self.size_stride = draws["size_stride"]
            kept = self.size_draws % self.size_stride == 0
            self.size_draws, self.sizes = self.size_draws[kept], self.sizes[kept]
        self.size_draws = np.concatenate([self.size_draws, draws["size_draws"]])
        self.sizes = np.concatenate([self.sizes, draws["sizes"]])
        self.snapshot_stride = draws["snapshot_stride"]
        self.snapshots = [one for one in self.snapshots if one.draw % self.snapshot_stride == 0]
        self.snapshots += [Snapshot(**fields) for fields in draws["snapshots"]]

    @property
    def names(self) -> list[str]:
        return list(self.buffers)

    def trace(self, name: str) -> np.ndarray:
        return self.buffers[name][: self.n_draws]

    def _append(self, name: str, values: np.ndarray) -> None:
        buffer, end = self.buffers.setdefault(name, values[:0]), self.n_draws + len(values)
        if end > len(buffer) or values.itemsize > buffer.itemsize:
            buffer = np.empty(end + end // 2, np.result_type(buffer, values))
            buffer[: self.n_draws] = self.trace(name)
            self.buffers[name] = buffer
        buffer[self.n_draws : end] = values


def stack_traces(records: list[Record], names: list[str]) -> dict[str, np.ndarray]:
    """(chain, draw) arrays, as long as the shortest chain.

    Records of that length go on as views of the result, so that no trace is held twice.
    """
    n_draws = min(record.n_draws for record in records)
    stacked = {}
    for name in names:
        stacked[name] = np.stack([record.trace(name)[:n_draws] for record in records])
        for record, row in zip(records, stacked[name], strict=True):
            if record.n_draws == n_draws:
                record.buffers[name] = row
    return stacked


def cut_to_shortest(records: list[Record]) -> None:
    """Drops the draws by which some chains were ahead when the run stopped."""
    n_draws = min(record.n_draws for record in records)
    for record in records:
        kept = np.searchsorted(record.size_draws, n_draws)
        record.n_draws = n_draws
        record.size_draws, record.sizes = record.size_draws[:kept], record.sizes[:kept]
        record.snapshots = [one for one in record.snapshots if one.draw < n_draws]


def _as_counts(values: np.ndarray) -> np.ndarray:
    if values.max(initial=0) < 2**31:
        return values.astype(np.int32)
    return values.clip(max=2.0**62).astype(np.int64)  # Only a heavy-tailed S gets here.
