"""The posterior of a model that puts rows in clusters."""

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
        _require_room(len(chosen))
        together = np.zeros((len(chosen), len(chosen)), dtype=np.float32)
        per_batch = max(2048 // max(len(one.weights) for one in snapshots), 1)
        for first in range(0, len(snapshots), per_batch):
            batch = [one.labels[chosen] for one in snapshots[first : first + per_batch]]
            members = np.hstack([labels[:, None] == np.unique(labels) for labels in batch])
            indicators = members.astype(np.float32)
            together += indicators @ indicators.T
        return np.divide(together, len(snapshots), dtype=float)

    def _padded(self, part: Callable[[Any], np.ndarray], fill: float) -> np.ndarray:
        widest = max(len(one.weights) for chain in self._snapshots for one in chain)
        rest = part(self._snapshots[0][0]).shape[1:]
        padded = np.full((self.n_chains, len(self._snapshots[0]), widest, *rest), fill)
        for chain, snapshots in enumerate(self._snapshots):
            for at, one in enumerate(snapshots):
                padded[chain, at, : len(one.weights)] = part(one)
        return padded


def _require_room(n_rows: int) -> None:
    allowed = memory_limit() / 4
    if 8 * n_rows**2 > allowed:
        raise MemoryError(
            f"the similarity of {n_rows:,} rows would take {8 * n_rows**2 / 1e9:,.0f} GB; "
            f"choose at most {int((allowed / 8) ** 0.5):,} of them with rows="
        )
