"""Columns that say nothing new: constant ones, and linear functions of earlier ones.

They leave a direction with no variance, which a family that learns its scales would take for
overwhelming evidence that all rows belong together.
"""

from dataclasses import dataclass

import numpy as np

# Collinearity means something only where distinct rows far outnumber columns.
ROWS_PER_COLUMN = 4
LEAST_ROWS = 12
_TOLERANCE = 1e-6  # of the column's standard deviation
_SAMPLE_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Relation:
    """``column = intercept + values[:, sources] @ slopes``."""

    column: int
    intercept: float
    sources: np.ndarray
    slopes: np.ndarray

    def apply(self, values: np.ndarray) -> np.ndarray:
        return np.asarray(self.intercept + values[..., self.sources] @ self.slopes)


def find_relations(values: np.ndarray, scales: np.ndarray, precision: float) -> list[Relation]:
    """``precision`` is the relative error with which the values were stored."""
    _, _, lowest, highest, median, spread = scales.T
    varying = np.flatnonzero(highest > lowest)
    relations = [
        Relation(int(column), float(lowest[column]), varying[:0], np.empty(0))
        for column in np.flatnonzero(highest == lowest)
    ]
    needed = ROWS_PER_COLUMN * len(varying) + LEAST_ROWS
    if len(varying) <= 1 or len(values) < needed:
        return relations
    sample = values[:: max(len(values) // max(_SAMPLE_ROWS, 2 * needed), 1), varying]
    # One huge outlier would make any two columns look collinear. Incomplete rows go too.
    sample = sample[(abs(sample - median[varying]) < 1e3 * spread[varying]).all(axis=1)]
    if len(np.unique(sample @ (1 / spread[varying] / (np.pi + varying)))) < needed:
        return relations
    deviation = sample.std(axis=0)
    deviation = np.where(deviation > 0, deviation, spread[varying])
    centre = sample.mean(axis=0)
    noise = np.max(precision * abs(sample).max(axis=0) / deviation)
    tolerance = _TOLERANCE + min(4 * noise, 1e-2)
    for at, sources, slopes in _dependent_columns((sample - centre) / deviation, tolerance):
        scaled = slopes * deviation[at] / deviation[sources]
        intercept = centre[at] - centre[sources] @ scaled
        relation = Relation(int(varying[at]), float(intercept), varying[sources], scaled)
        if _holds_everywhere(relation, values, 10 * tolerance, deviation[at]):
            relations.append(relation)
    return relations


def _dependent_columns(
    standard: np.ndarray, tolerance: float
) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """Cholesky's factorisation, skipping each column that the kept ones before it explain."""
    correlations = standard.T @ standard / len(standard)
    try:
        if np.linalg.cholesky(correlations).diagonal().min() > tolerance:
            return []
    except np.linalg.LinAlgError:
        pass
    inverse_root = np.zeros_like(correlations)
    kept: list[int] = []
    dependent = []
    for column in range(len(correlations)):
        known = inverse_root[: len(kept), : len(kept)]
        explained = known @ correlations[kept, column]
        slopes = explained @ known
        residual = np.sqrt(max(correlations[column, column] - explained @ explained, 0))
        if residual > tolerance:
            inverse_root[len(kept), : len(kept) + 1] = np.append(-slopes, 1) / residual
            kept.append(column)
        else:
            matters = abs(slopes) > tolerance
            dependent.append((column, np.array(kept, dtype=int)[matters], slopes[matters]))
    return dependent


def _holds_everywhere(
    relation: Relation, values: np.ndarray, tolerance: float, deviation: float
) -> bool:
    found = values[:, relation.column]
    reach = deviation + abs(found - np.nanmedian(found))
    return not (abs(found - relation.apply(values)) > tolerance * reach).any()
