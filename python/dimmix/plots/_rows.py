"""The rows that a plot shows: a bounded number, with their clusters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from dimmix.arguments import column_position
from dimmix.data.sample import sampled_rows
from dimmix.summaries.profiles import column_profiles

SURE = 0.8  # A row whose cluster is less likely than this is marked as uncertain.
_FEWEST_OF_A_CLUSTER = 10
_FAR = 20  # times the range of the middle 80%


@dataclass(frozen=True, eq=False)
class Rows:
    values: np.ndarray  # (row, used column), with categories as positions in their levels
    labels: np.ndarray
    certainty: np.ndarray  # the probability of each row's label
    n_random: int  # The first so many are a fair sample; the rest stand for small clusters.
    n_all: int

    @classmethod
    def of(cls, model: Any, X: Any = None) -> "Rows":
        """From the model's own sample of its training rows, or from ``X``."""
        facts = model._outcome.setting.facts
        kept = facts["sample_rows"]
        if X is None:
            return cls._of_training(model, facts["sample_values"], kept, len(kept))
        values = model._schema.encode(model._schema.new_cells(model, X))
        if len(values) == facts["n_rows"] and np.array_equal(
            values[kept], facts["sample_values"], equal_nan=True
        ):
            rows = np.concatenate([kept, _of_small_clusters(model.labels_, kept)])
            return cls._of_training(model, values[rows], rows, len(kept))
        shown = values[sampled_rows(*values.shape)]
        shares = _probabilities(model, shown)
        return cls(shown, shares.argmax(axis=0), shares.max(axis=0), len(shown), len(values))

    @classmethod
    def _of_training(
        cls, model: Any, values: np.ndarray, rows: np.ndarray, n_random: int
    ) -> "Rows":
        labels, clusters = model.labels_[rows], model._clusters
        if hasattr(model, "groups_"):  # The draws know what each row's group says of it.
            pairs = zip(clusters.draws, clusters.alignments, strict=True)
            homes = np.array([aligned["homes"][draw.labels[rows]] for draw, aligned in pairs])
            certainty = (homes == labels).mean(axis=0)
        else:
            certainty = _probabilities(model, values)[labels, np.arange(len(rows))]
        return cls(values, labels, certainty, n_random, len(model.labels_))


@dataclass(frozen=True)
class Column:
    name: str
    position: int  # in the user's table
    at: int  # among the used columns
    levels: list[Any] | None

    @classmethod
    def of(cls, model: Any, column: Any) -> "Column":
        """By its name, or its position in the user's table."""
        schema = model._schema
        position = column_position(column, schema.names)
        name = schema.names[position]
        if reason := schema.reasons[position]:
            raise ValueError(f"the model set {name!r} aside ({reason})")
        at = int(np.searchsorted(schema.used, position))
        return cls(name, position, at, schema.levels[position])


def ranked_columns(model: Any) -> list[Column]:
    """Those that differ most between the clusters come first."""
    schema = model._schema
    places = {int(position): at for at, position in enumerate(schema.used)}
    return [
        Column(one.name, one.position, places[one.position], schema.levels[one.position])
        for one in column_profiles(model)
    ]


def family_holding(model: Any, values: np.ndarray) -> Any:
    """The core's family, for rows that are already coded."""
    return model.family_._build(replace(model._schema.block(), values=values)).core


def are_far(values: np.ndarray) -> np.ndarray:
    """A mask of values, such as -9999, that would squeeze all the others into a line."""
    if np.isnan(values).all():
        return np.zeros(len(values), dtype=bool)
    low, high = np.nanquantile(values, [0.1, 0.9])
    return np.asarray((low < high) & (np.fmax(low - values, values - high) > _FAR * (high - low)))


def jitter(n_points: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-0.3, 0.3, n_points)


def _probabilities(model: Any, values: np.ndarray) -> np.ndarray:
    """(cluster, row), as ``predict_proba`` gives them."""
    log_joint = model._clusters.fitted().log_joint_densities(family_holding(model, values), 1)
    return np.asarray(softmax(log_joint[:-1], axis=0))


def _of_small_clusters(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    seen = np.bincount(labels[kept], minlength=labels.max() + 1)
    rows = np.setdiff1d(np.flatnonzero((seen < _FEWEST_OF_A_CLUSTER)[labels]), kept)
    rows = rows[np.argsort(labels[rows], kind="stable")]
    ranks = np.arange(len(rows)) - np.searchsorted(labels[rows], labels[rows])
    return np.asarray(rows[ranks < _FEWEST_OF_A_CLUSTER])
