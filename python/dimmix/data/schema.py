"""Which of the training data's columns a model uses, and how."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from dimmix._core import families as core
from dimmix.data.redundancy import Relation, find_relations
from dimmix.families.base import Block
from dimmix.text import listing


@dataclass(frozen=True, eq=False)
class Schema:
    names: list[str]  # of every input column
    relations: list[Relation]  # the columns that are set aside
    scales: np.ndarray  # of the others

    @classmethod
    def learn(cls, values: np.ndarray, names: list[str], *, set_aside: bool) -> "Schema":
        precision = float(np.finfo(values.dtype).eps)
        values = values.astype(float, copy=False)
        scales = core.measure_columns(values)
        relations = find_relations(values, scales, precision) if set_aside else []
        return cls(names, relations, np.delete(scales, [r.column for r in relations], axis=0))

    def describe(self) -> dict[str, Any]:
        """As JSON values and NumPy arrays, for `restore`."""
        return asdict(self)

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Schema":
        relations = [Relation(**fields) for fields in description["relations"]]
        arguments: dict[str, Any] = description | {"relations": relations}
        return cls(**arguments)

    @property
    def used(self) -> np.ndarray:
        return np.delete(np.arange(len(self.names)), [r.column for r in self.relations])

    @property
    def used_names(self) -> list[str]:
        return [self.names[column] for column in self.used]

    def block(self, values: np.ndarray | None = None, *, is_training: bool = False) -> Block:
        """With no values, one typical row, for a family that is only to hold the model."""
        if values is None:
            values = self.scales[None, :, 0]
        elif self.relations:
            values = values[:, self.used]
        return Block(values, self.scales, self.used_names, is_training)

    def set_aside(self) -> dict[str, str]:
        """The reason for each column that is not used."""
        reasons = {}
        for relation in self.relations:
            sources = [self.names[source] for source in relation.sources]
            reason = f"follows from {listing(sources)}" if sources else "constant"
            reasons[self.names[relation.column]] = reason
        return reasons

    def restore_rows(self, rows: np.ndarray) -> np.ndarray:
        """Points in the used columns, along the last axis, as points in all."""
        if not self.relations:
            return rows
        matrix, intercepts = self._restoration()
        return np.asarray(rows @ matrix + intercepts)

    def restore_parameters(self, parameters: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Means and covariances over all the input's columns."""
        if not self.relations:
            return parameters
        matrix, _ = self._restoration()
        means, covariances = parameters["means"], parameters["covariances"]
        is_full = covariances.ndim > means.ndim
        covariances = matrix.T @ covariances @ matrix if is_full else covariances @ matrix**2
        return parameters | {"means": self.restore_rows(means), "covariances": covariances}

    def _restoration(self) -> tuple[np.ndarray, np.ndarray]:
        matrix, intercepts = np.eye(len(self.names)), np.zeros(len(self.names))
        for relation in self.relations:
            matrix[relation.sources, relation.column] = relation.slopes
            intercepts[relation.column] = relation.intercept
        return matrix[self.used], intercepts


def checked_values(estimator: Any, X: Any, *, reset: bool) -> tuple[np.ndarray, list[str]]:
    """The data as finite floats, and the columns' names."""
    if reset and getattr(X, "shape", None) and X.shape[0] == 0:
        raise ValueError(f"the data have no rows (shape={X.shape})")
    values = validate_data(
        estimator, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
    )
    given = getattr(estimator, "feature_names_in_", None)
    names = [f"column {at}" for at in range(values.shape[1])] if given is None else list(given)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        value = values[row, column]
        place = names[column] if given is None else f"column {names[column]!r}"
        kind = "missing (NaN)" if np.isnan(value) else f"infinite ({value})"
        raise ValueError(f"row {row}, {place} is {kind}")
    return values, names
