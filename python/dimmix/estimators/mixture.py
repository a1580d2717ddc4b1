"""What MFM and DPM share, which is all but the prior on partitions."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.utils.validation import check_is_fitted

from dimmix._core import mixtures as core
from dimmix.data.schema import Schema
from dimmix.estimators.base import ChainEstimator, Facts, Prepared
from dimmix.estimators.parameters import unpack_parameters
from dimmix.estimators.rows import read_new_rows, read_rows
from dimmix.families.base import Family
from dimmix.posterior.clusters import Clusters
from dimmix.posterior.partitions import PartitionPosterior
from dimmix.running.record import Record
from dimmix.running.settings import count_cores, seed_of, whole_number
from dimmix.summaries import mixture_summary

_MOST_SIMULATED_CELLS = 10**9


@dataclass(frozen=True)
class Process:
    """A prior on partitions, ready for a run."""

    prior: core.PartitionPrior
    text: str
    # p(S | n rows, t clusters), where it does not depend on the draw.
    components_pmf: Callable[[int, int], np.ndarray] | None = None


class Mixture(ClusterMixin, ChainEstimator, ABC):
    family: Family | None
    sampler: str
    split_merge: bool
    n_jobs: int | None
    random_state: Any
    posterior_: PartitionPosterior

    @abstractmethod
    def _process(self) -> Process: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        """Samples the posterior. ``X`` is (n_rows, n_columns); ``y`` is ignored."""
        return self._fit(X)

    def _prepare(self, *data: Any) -> Prepared:
        process, sampler = self._process(), self._sampler()
        built, facts = read_rows(self, self.family, data[0])
        model = core.Mixture(process.prior, built, sampler, self.split_merge)
        return Prepared(model, facts, facts["n_rows"] * self.n_features_in_)

    def _adopt(self, records: list[Record], n_warmup: int, facts: Facts) -> None:
        process, n_rows = self._process(), facts["n_rows"]
        self.family_: Family = facts["family"]
        self._schema: Schema = facts["schema"]
        self._process_text, self._notes = process.text, facts["notes"]
        unpack = partial(unpack_parameters, self.family_, self._schema)
        given_count = process.components_pmf
        posterior = PartitionPosterior(
            records,
            n_warmup=n_warmup,
            total_size=n_rows,
            components_given_count=given_count and partial(given_count, n_rows),
            unpack=unpack,
        )
        self._clusters = Clusters.estimate(posterior)
        self.labels_ = self._clusters.labels.astype(np.intp)
        self.weights_ = np.bincount(self.labels_) / n_rows
        self.n_clusters_ = len(self.weights_)
        family = self.family_._build(self._schema.block()).core
        for name, parameter in unpack(self._clusters.fitted().cluster_parameters(family)).items():
            setattr(self, f"{name}_", parameter)
        self.posterior_ = posterior

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest of the fitted clusters for each row, as (n_rows,)."""
        return np.asarray(self._log_joint(X)[:-1].argmax(axis=0))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each cluster's probability, given that the row is in one, as (n_rows, n_clusters_)."""
        return _normalised(self._log_joint(X)[:-1]).T

    def new_cluster_proba(self, X: Any) -> np.ndarray:
        """The probability that each row is in a cluster not seen in fitting, as (n_rows,)."""
        return np.asarray(_normalised(self._log_joint(X))[-1])

    def score_samples(self, X: Any) -> np.ndarray:
        """The log posterior predictive density of each row, as (n_rows,)."""
        log_joint = self._log_joint(X)
        top = log_joint.max(axis=0)
        return np.asarray(top + np.log(np.exp(log_joint - top).sum(axis=0)))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Any, np.ndarray]:
        """Independent rows from the posterior predictive distribution, and their clusters.

        A row from a cluster not seen in fitting has the label -1. ``random_state`` defaults to the
        estimator's.
        """
        check_is_fitted(self)
        count = whole_number(
            n_samples, "n_samples", 1, _MOST_SIMULATED_CELLS // self.n_features_in_
        )
        seed = seed_of(self.random_state if random_state is None else random_state)
        family = self.family_._build(self._schema.block()).core
        rows, labels = self._clusters.fitted().simulate(family, count, seed)
        order = np.concatenate(
            [part.columns for _, part in self.family_._parts(self._schema.block())]
        )
        return self._schema.restore_rows(rows, order), labels.astype(np.intp)

    def summary(self) -> str:
        """How many clusters, how sure that is, how large and where they are, and whether to trust
        the run."""
        check_is_fitted(self)
        return mixture_summary(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _sampler(self) -> core.Sampler:
        if not isinstance(self.split_merge, bool | np.bool_):
            raise ValueError(f"split_merge must be True or False; got {self.split_merge!r}")
        if self.sampler not in ("auto", "collapsed", "blocked"):
            raise ValueError(
                f"sampler must be 'auto', 'collapsed' or 'blocked'; got {self.sampler!r}"
            )
        return core.Sampler.__members__[self.sampler]

    def _log_joint(self, X: Any) -> np.ndarray:
        """(cluster, row), with a new cluster last."""
        check_is_fitted(self)
        family = read_new_rows(self, self.family_, self._schema, X)
        return self._clusters.fitted().log_joint_densities(family, count_cores(self.n_jobs))


def _normalised(logs: np.ndarray) -> np.ndarray:
    shares = np.exp(logs - logs.max(axis=0))
    return np.asarray(shares / shares.sum(axis=0))
