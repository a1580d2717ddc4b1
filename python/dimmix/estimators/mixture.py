"""What MFM and DPM share, which is all but the prior on partitions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from dimmix import arguments as check
from dimmix._core import mixtures as core
from dimmix.estimators.base import Facts, Prepared
from dimmix.estimators.rows import RowClustering, log_total, normalised, read_rows
from dimmix.running.record import Record
from dimmix.summaries.clusters import cluster_summary

_MOST_SIMULATED_CELLS = 10**9


@dataclass(frozen=True)
class Process:
    """A prior on partitions, ready for a run."""

    prior: core.PartitionPrior
    text: str
    # p(S | n rows, t clusters), where it does not depend on the draw.
    components_pmf: Callable[[int, int], np.ndarray] | None = None


class Mixture(ClusterMixin, RowClustering, ABC):
    random_state: Any

    @abstractmethod
    def _process(self) -> Process: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        """Samples the posterior. ``X`` is (n_rows, n_columns); ``y`` is ignored."""
        return self._fit(X)

    def _prepare(self, *data: Any) -> Prepared:
        process, (sampler, split_merge) = self._process(), self._sampling()
        built, facts = read_rows(self, self.family, data[0])
        model = core.Mixture(process.prior, built, core.Sampler.__members__[sampler], split_merge)
        return Prepared(model, facts, facts["n_rows"] * self.n_features_in_)

    def _adopt(self, records: list[Record], n_warmup: int, facts: Facts) -> None:
        process = self._process()
        self._process_text = process.text
        given_count = process.components_pmf and partial(process.components_pmf, facts["n_rows"])
        self.posterior_ = self._adopt_clusters(records, n_warmup, facts, given_count)

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest of the fitted clusters for each row, as (n_rows,)."""
        return np.asarray(self._log_joint(X)[:-1].argmax(axis=0))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each cluster's probability, given that the row is in one, as (n_rows, n_clusters_)."""
        return normalised(self._log_joint(X)[:-1]).T

    def new_cluster_proba(self, X: Any) -> np.ndarray:
        """The probability that each row is in a cluster not seen in fitting, as (n_rows,)."""
        return np.asarray(normalised(self._log_joint(X))[-1])

    def score_samples(self, X: Any) -> np.ndarray:
        """The log posterior predictive density of each row, as (n_rows,)."""
        return log_total(self._log_joint(X))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Any, np.ndarray]:
        """Independent rows from the posterior predictive distribution, and their clusters.

        A row from a cluster not seen in fitting has the label -1. ``random_state`` defaults to the
        estimator's.
        """
        check_is_fitted(self)
        count = check.count(n_samples, "n_samples", 1, _MOST_SIMULATED_CELLS // self.n_features_in_)
        seed = check.seed(self.random_state if random_state is None else random_state)
        rows, labels = self._clusters.fitted().simulate(self._core_family(), count, seed)
        order = np.concatenate(
            [part.columns for _, part in self.family_._parts(self._schema.block())]
        )
        return self._schema.restore_rows(rows, order), labels.astype(np.intp)

    def summary(self) -> str:
        """How many clusters, how sure that is, how large and where they are, and whether to trust
        the run."""
        check_is_fitted(self)
        return cluster_summary(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
