"""The posterior of a model that puts rows in clusters."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dimmix.posterior.posterior import Posterior
from dimmix.running.memory import memory_limit
from dimmix.running.record import Record

Unpack = Callable[[np.ndarray], dict[str, np.ndarray]]


class PartitionPosterior(Posterior):
    """Adds the draws that were kept in full. Their clusters are numbered afresh in each draw."""

    def __init__(self, records: list[Record], *, unpack: Unpack, **arguments: Any) -> None:
        super().__init__(records, **arguments)
        self._unpack = unpack

    @property
    def labels(self) -> np.ndarray:
        """(chain, kept draw, row). See `kept_draws`."""
        labels = np.array([[one.labels for one in chain] for chain in self._snapshots])
        return labels.astype(np.int16 if labels.max() < 2**15 else np.int32)

    @property
    def weights(self) -> np.ndarray:
        """(chain, kept draw, cluster): the occupied clusters' shares, then zeros."""
        return self._padded(lambda one: one.weights, 0.0)

    @property
    def parameters(self) -> dict[str, np.ndarray]:
        """(chain, kept draw, cluster, ...) for each of the family's parameters, padded with NaN."""
        return self._unpack(
            self._padded(lambda one: one.parameters.reshape(len(one.weights), -1), np.nan)
        )

    def similarity(self, rows: Any = None) -> np.ndarray:
        """The probability that two rows share a cluster, for all pairs of ``rows``.

        ``rows`` is any NumPy index; by default it is all of them. A matrix that would take more
        than a quarter of this machine's memory is refused.
        """
        snapshots = [one for chain in self._snapshots for one in chain]
        chosen = np.arange(len(snapshots[0].labels))[slice(None) if rows is None else rows].ravel()
        if len(chosen) > (most := math.isqrt(_room() // 8)):
            raise MemoryError(
                f"the similarity of {len(chosen):,} rows would take {8e-9 * len(chosen) ** 2:,.0f} "
                f"GB; choose at most {most:,} of them with rows="
            )
        # Rows that are together in every draw, as most usually are, are worked out once.
        by_row = np.column_stack([one.labels[chosen] for one in snapshots])
        histories = by_row.view(f"V{by_row.itemsize * len(snapshots)}").ravel()
        _, firsts, kinds = np.unique(histories, return_index=True, return_inverse=True)
        shares = _times_together(by_row[firsts].T) / len(snapshots)
        return np.asarray(shares.take(kinds, axis=1)[kinds])

    def _padded(self, part: Callable[[Any], np.ndarray], fill: float) -> np.ndarray:
        widest = max(len(one.weights) for chain in self._snapshots for one in chain)
        rest = part(self._snapshots[0][0]).shape[1:]
        shape = (self.n_chains, len(self._snapshots[0]), widest, *rest)
        if (size := 8 * math.prod(shape)) > _room():
            raise MemoryError(f"these draws, of shape {shape}, would take {size / 1e9:,.0f} GB")
        padded = np.full(shape, fill)
        for chain, snapshots in enumerate(self._snapshots):
            for at, one in enumerate(snapshots):
                padded[chain, at, : len(one.weights)] = part(one)
        return padded


def _room() -> int:
    """The bytes that one result may take."""
    return memory_limit() // 4


def _times_together(draws: np.ndarray) -> np.ndarray:
    together = np.zeros((draws.shape[1], draws.shape[1]))
    per_batch = max(2048 // (int(draws.max(initial=0)) + 1), 1)
    for first in range(0, len(draws), per_batch):
        batch = draws[first : first + per_batch]
        members = np.hstack([labels[:, None] == np.unique(labels) for labels in batch])
        indicators = members.astype(np.float32)
        together += indicators @ indicators.T
    return together
