"""How each group of rows divides among the fitted clusters."""

from dataclasses import dataclass

import numpy as np

from dimmix.posterior.clusters import Clusters


@dataclass(frozen=True, eq=False)
class Groups:
    names: np.ndarray
    counts: np.ndarray  # (group, cluster): the expected number of rows
    weights: np.ndarray  # in the measure from which groups draw their clusters

    @classmethod
    def estimate(cls, clusters: Clusters, codes: np.ndarray, names: np.ndarray) -> "Groups":
        """``codes`` gives each row's group, as a position in ``names``."""
        n_clusters, n_draws = int(clusters.labels.max()) + 1, len(clusters.draws)
        counts, weights = np.zeros(len(names) * n_clusters), np.zeros(n_clusters)
        starts = codes * n_clusters
        for draw, alignment in zip(clusters.draws, clusters.alignments, strict=True):
            homes = alignment["homes"]
            counts += np.bincount(starts + homes.take(draw.labels), minlength=len(counts))
            weights += np.bincount(homes, draw.weights, n_clusters) * (1 - draw.new_share)
        return cls(names, counts.reshape(-1, n_clusters) / n_draws, weights / n_draws)

    @property
    def sizes(self) -> np.ndarray:
        return np.asarray(self.counts.sum(axis=1).round())

    @property
    def shares(self) -> np.ndarray:
        return np.asarray(self.counts / self.counts.sum(axis=1, keepdims=True))

    def largest(self, most: int) -> np.ndarray:
        """Their positions, in order."""
        return np.sort(np.argsort(-self.sizes, kind="stable")[:most])

    def log_lifts(self, names: np.ndarray, strength: float) -> np.ndarray:
        """What being in each named group adds to each cluster's log weight, and last to a new
        cluster's. A group that fitting never saw adds nothing."""
        import pandas as pd

        wanted = names.astype(str) if self.names.dtype.kind == "U" else names
        places = pd.Index(self.names).get_indexer(pd.Index(wanted))
        counts = np.where(places[:, None] < 0, 0, self.counts[places])
        # A group's own rows add to its prior masses, and so dilute all the others.
        masses = strength * np.maximum(self.weights, 1e-300)
        lifts = np.log1p(np.pad(counts / masses, [(0, 0), (0, 1)]))
        return np.asarray(lifts - np.log1p(counts.sum(axis=1, keepdims=True) / strength))
