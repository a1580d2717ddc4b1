"""The posterior of a feature model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimmix.posterior.posterior import Posterior
from dimmix.running.record import Record, Snapshot


@dataclass(frozen=True, eq=False)
class FeatureDraw:
    """One draw in full, in the data's units. The order of its features means nothing, and with an
    intercept nor does which side of each is called 1."""

    components: np.ndarray  # (feature, column)
    intercept: np.ndarray  # (column,)
    weights: np.ndarray  # each feature's probability
    noise_scale: float
    feature_scale: float
    n_rows: int
    bits: np.ndarray  # (feature, byte): the assignments, eight rows to a byte

    @property
    def assignments(self) -> np.ndarray:
        """(row, feature), 0 or 1."""
        return np.unpackbits(self.bits, axis=1, count=self.n_rows, bitorder="little").T

    @property
    def sizes(self) -> np.ndarray:
        """The number of rows that have each feature."""
        return np.asarray(np.bitwise_count(self.bits).sum(axis=1, dtype=np.int64))


class FeaturePosterior(Posterior):
    """`pmf` takes ``"n_features"``, the default, and under MFFM ``"n_components"`` for S."""

    _least_count = 0

    def __init__(
        self, records: list[Record], *, used: np.ndarray, constants: np.ndarray, **shared: Any
    ) -> None:
        """``used`` masks the columns that the chains saw, and the others hold ``constants``."""
        super().__init__(records, **shared)
        self._used, self._constants = used, constants

    @property
    def draws(self) -> list[list[FeatureDraw]]:
        """For each chain, the draws that `kept_draws` numbers."""
        return [[self._unpack(snapshot) for snapshot in chain] for chain in self._snapshots]

    def _unpack(self, snapshot: Snapshot) -> FeatureDraw:
        n_features, n_rows = len(snapshot.weights), self._total_size
        loadings = np.zeros((n_features + 1, len(self._used)))
        loadings[:, self._used] = snapshot.parameters.reshape(n_features + 1, -1)
        loadings[0, ~self._used] = self._constants
        noise_scale, feature_scale = snapshot.hyperparameters
        return FeatureDraw(
            components=loadings[1:],
            intercept=loadings[0],
            weights=snapshot.weights,
            noise_scale=float(noise_scale),
            feature_scale=float(feature_scale),
            n_rows=n_rows,
            bits=snapshot.labels.reshape(n_features, -(-n_rows // 8)),
        )
