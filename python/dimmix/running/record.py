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

    pieces: dict[str, list[np.ndarray]] = field(default_factory=dict)
    # For each cluster of each kept draw: the draw's number, and the cluster's size.
    size_draws: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    sizes: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    size_stride: int = 1
    snapshots: list[Snapshot] = field(default_factory=list)
    snapshot_stride: int = 1

    def extend(self, draws: dict[str, Any]) -> None:
        """Takes in what ``Chain.sample`` returned."""
        for name, is_count, values in draws["traces"]:
            self.pieces.setdefault(name, []).append(_as_counts(values) if is_count else values)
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
    def n_draws(self) -> int:
        return sum(map(len, self.pieces.get("log_joint", [])))

    def trace(self, name: str) -> np.ndarray:
        self.pieces[name] = [np.concatenate(self.pieces[name])]
        return self.pieces[name][0]


def stack_traces(records: list[Record], names: list[str]) -> dict[str, np.ndarray]:
    """(chain, draw) arrays, as long as the shortest chain."""
    n_draws = min(record.n_draws for record in records)
    return {name: np.stack([record.trace(name)[:n_draws] for record in records]) for name in names}


def _as_counts(values: np.ndarray) -> np.ndarray:
    if values.max(initial=0) < 2**31:
        return values.astype(np.int32)
    return values.clip(max=2.0**62).astype(np.int64)  # Only a heavy-tailed S gets here.
