"""What the models that put rows in clusters share: reading the rows, and the fitted clusters."""

from abc import ABC
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from dimmix._core import families as core
from dimmix.data.sample import sampled_rows
from dimmix.data.schema import Schema
from dimmix.data.tables import Cells, training_cells
from dimmix.estimators.base import ChainEstimator, Facts
from dimmix.estimators.parameters import unpack_parameters
from dimmix.families.base import Family
from dimmix.families.choice import choose_family, choose_kinds
from dimmix.posterior.clusters import Clusters
from dimmix.posterior.partitions import PartitionPosterior
from dimmix.running.record import Record
from dimmix.running.settings import count_cores
from dimmix.text import counted


def read_rows(estimator: Any, family: Family | None, X: Any) -> tuple[core.Family, Facts]:
    """The facts are ``family`` (the one in use), ``schema``, ``notes``, ``n_rows`` and, for
    plots, ``sample_rows`` with their ``sample_values``."""
    if not (family is None or isinstance(family, Family)):
        raise TypeError(f"family must be None or a family, such as Gaussian(); got {family!r}")
    cells = training_cells(estimator, X, screen=family is None)
    kinds = choose_kinds(cells) if family is None else family._kinds(cells.names)
    schema = Schema.learn(cells, kinds)
    block = schema.block(cells, is_training=True)
    used: Family = choose_family(block, kinds) if family is None else clone(family)
    built = used._build(block)
    notes = list(built.notes)
    if n_missing := int(np.isnan(block.values).sum()):
        notes.append(f"The model allows for {counted(n_missing, 'missing cell')}")
    sample = sampled_rows(*block.values.shape)
    return built.core, {
        "family": used,
        "schema": schema,
        "notes": notes,
        "n_rows": len(block.values),
        "sample_rows": sample,
        "sample_values": block.values[sample],
    }


class RowClustering(ChainEstimator, ABC):
    family: Family | None
    family_: Family
    posterior_: PartitionPosterior

    def _adopt_clusters(
        self,
        records: list[Record],
        n_warmup: int,
        facts: Facts,
        components_given_count: Callable[[int], np.ndarray] | None = None,
    ) -> PartitionPosterior:
        """Sets the labels, weights and parameters, given the facts from `read_rows`."""
        self.family_, self._notes = facts["family"], facts["notes"]
        self._schema: Schema = facts["schema"]
        unpack = partial(unpack_parameters, self.family_, self._schema)
        posterior = PartitionPosterior(
            records,
            n_warmup=n_warmup,
            total_size=facts["n_rows"],
            components_given_count=components_given_count,
            unpack=unpack,
        )
        self._clusters = Clusters.estimate(posterior)
        self.labels_ = self._clusters.labels.astype(np.intp)
        self.weights_ = np.bincount(self.labels_) / facts["n_rows"]
        self.n_clusters_ = len(self.weights_)
        stored = self._clusters.fitted().cluster_parameters(self._core_family())
        for name, parameter in unpack(stored).items():
            setattr(self, f"{name}_", parameter)
        return posterior

    def _core_family(self, cells: Cells | None = None) -> core.Family:
        """Holding these new rows, or else only the model."""
        return self.family_._build(self._schema.block(cells)).core

    def _log_joint(self, X: Any) -> np.ndarray:
        """(cluster, row), with a new cluster last."""
        check_is_fitted(self)
        family = self._core_family(self._schema.new_cells(self, X))
        return self._clusters.fitted().log_joint_densities(family, count_cores(self.n_jobs))


def normalised(logs: np.ndarray) -> np.ndarray:
    return np.asarray(softmax(logs, axis=0))


def log_total(logs: np.ndarray) -> np.ndarray:
    """Over the first axis. SciPy's logsumexp takes several times as long."""
    top = logs.max(axis=0)
    return np.asarray(top + np.log(np.exp(logs - top).sum(axis=0)))
