"""A point estimate of the clusters, and the draws aligned to it."""

from dataclasses import dataclass

import numpy as np

from dimmix._core import mixtures as core
from dimmix.posterior.posterior import Posterior
from dimmix.running.record import Snapshot

_MOST_DRAWS = 256


@dataclass(frozen=True, eq=False)
class Clusters:
    labels: np.ndarray  # by least expected variation of information, numbered by falling size
    draws: list[Snapshot]
    alignments: list[dict[str, np.ndarray]]

    @classmethod
    def estimate(cls, posterior: Posterior) -> "Clusters":
        draws = posterior._spaced_snapshots(_MOST_DRAWS)
        labels = core.point_estimate([draw.labels for draw in draws])
        return cls(labels, draws, [core.align(draw.labels, labels) for draw in draws])

    def fitted(self) -> core.FittedMixture:
        fitted = core.FittedMixture(len(self.alignments[0]["hosts"]))
        for draw, alignment in zip(self.draws, self.alignments, strict=True):
            fitted.add(draw, alignment)
        return fitted
