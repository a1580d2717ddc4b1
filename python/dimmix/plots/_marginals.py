"""One column's predictive density in each draw, with the other columns summed out."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import stats

from dimmix._core import mixtures as core
from dimmix.estimators.parameters import stored_parts, variances_of
from dimmix.families.base import Block, Family
from dimmix.families.gaussian import StudentT, _Normal
from dimmix.plots._rows import Column, family_holding
from dimmix.running.record import Snapshot

_MOST_SUMMED_COLUMNS = 12


def marginal_densities(model: Any, column: Column, grid: np.ndarray) -> np.ndarray:
    """(draw, point of ``grid``)."""
    draws, alignments = model._clusters.draws, model._clusters.alignments
    if hasattr(model, "groups_"):  # The draws' own weights are those of a new group.
        draws = [
            replace(draw, weights=alignment["sizes"] / len(draw.labels), new_share=0.0)
            for draw, alignment in zip(draws, alignments, strict=True)
        ]
    for simple, block, place in stored_parts(model.family_, model._schema):
        is_wide = isinstance(simple, _Normal) and len(block.columns) > _MOST_SUMMED_COLUMNS
        if is_wide and column.position in block.columns:
            at = list(block.columns).index(column.position)
            return np.array([_of_occupied(draw, simple, block, place, at, grid) for draw in draws])
    values = np.full((len(grid), len(model._schema.used)), np.nan)
    values[:, column.at] = grid
    family, curves = family_holding(model, values), []
    for draw, alignment in zip(draws, alignments, strict=True):
        mixture = core.FittedMixture(model.n_clusters_)
        mixture.add(draw, alignment)
        curves.append(np.exp(mixture.log_joint_densities(family, 1)).sum(axis=0))
    return np.array(curves)


def _of_occupied(
    draw: Snapshot, family: Family, block: Block, place: slice, at: int, grid: np.ndarray
) -> np.ndarray:
    """Summing out many missing cells is slow, and a normal or Student-t margin can be read off.
    That leaves out the small chance of a new cluster."""
    stored = draw.parameters.reshape(len(draw.weights), -1)[:, place]
    parameters = family._unpack(stored, block.scales)
    means = parameters["means"]
    variances = variances_of(means, parameters["covariances"])[:, at]
    inverse_dof = stored[0, -1] if isinstance(family, StudentT) else 0.0
    scales = np.sqrt(variances * (1 - 2 * inverse_dof))
    dof = 1 / inverse_dof if inverse_dof else np.inf
    return np.asarray(stats.t.pdf(grid[:, None], dof, means[:, at], scales) @ draw.weights)
