"""The family that ``family=None`` means."""

from dataclasses import replace

import numpy as np

from dimmix._core import mixtures
from dimmix._core.chains import Limits
from dimmix._core.processes import CountPrior, PartitionLaw
from dimmix.data.tables import Cells
from dimmix.families.base import Block, Family, Kind
from dimmix.families.categorical import Categorical
from dimmix.families.columns import Columns
from dimmix.families.gaussian import Gaussian, StudentT

_ALWAYS_FULL = 12  # columns
_CHEAPLY_FULL = 50
_MOST_FULL = 2000
_TRIAL_ROWS = 2000


def choose_kinds(cells: Cells) -> list[Kind | None]:
    """Text, booleans, pandas' categories and numbers that take two values are categories."""
    values = cells.values
    # The first rows rule out nearly every other column.
    is_binary = _has_two_values(values[:64], or_fewer=True) & (len(values) > 4)
    is_binary[is_binary] = _has_two_values(values[:, is_binary], or_fewer=False)
    return [
        Kind.CATEGORIES if is_binary[column] or column in cells.levels else Kind.SELF_SCALED
        for column in range(values.shape[1])
    ]


def choose_family(block: Block, kinds: list[Kind | None]) -> Family:
    is_real = np.array([kinds[column] is Kind.SELF_SCALED for column in block.columns])
    if not is_real.any():
        return Categorical()
    real = block if is_real.all() else block.part(np.flatnonzero(is_real))
    family = StudentT("full" if _suits_full_covariances(real) else "diag")
    if is_real.all():
        return family
    categories = block.columns[~is_real].tolist()
    return Columns([(real.columns.tolist(), family), (categories, Categorical())])


def _has_two_values(values: np.ndarray, *, or_fewer: bool) -> np.ndarray:
    lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
    has_no_third = ~((values > lowest) & (values < highest)).any(axis=0)
    return np.asarray(has_no_third & (or_fewer | (lowest < highest)))


def _suits_full_covariances(block: Block) -> bool:
    """Diagonal covariances cut a correlated cluster in pieces, and full ones cannot see clusters
    that have too few rows for their entries. Between the clear cases, the evidence decides."""
    n, d = block.values.shape
    if d <= _ALWAYS_FULL or (d <= _CHEAPLY_FULL and 2 * n >= d * d):
        return True
    if n <= 2 * d or d > _MOST_FULL:
        return False
    rows = block.values[:: max(n // max(_TRIAL_ROWS, 10 * d), 1)]
    rows = np.where(np.isnan(rows), block.scales[:, 4], rows)
    trial = replace(block, values=rows, is_training=False)
    labels = _quick_clusters(trial, "diag")
    rivals = [labels, _quick_clusters(trial, "full") if d <= _CHEAPLY_FULL else 0 * labels]
    best_full = max(_log_evidence(trial, rival, "full") for rival in rivals)
    return best_full > _log_evidence(trial, labels, "diag")


def _quick_clusters(block: Block, covariance: str) -> np.ndarray:
    law = PartitionLaw.finite_mixture(CountPrior.uniform(1, 31, 0), 1)
    family = Gaussian(covariance)._build(block).core
    sampler = mixtures.Sampler.__members__["blocked"]
    chain = mixtures.Mixture(
        mixtures.PartitionPrior(law, None, False), family, sampler, False
    ).chain(0, 0)
    chain.warm_up(Limits(0))
    return np.asarray(chain.sample(Limits(1), 1)["snapshots"][0]["labels"])


def _log_evidence(block: Block, labels: np.ndarray, covariance: str) -> float:
    """Of the rows and their clusters, with the prior's scale set to the pooled variances."""
    clusters = [np.flatnonzero(labels == cluster) for cluster in np.unique(labels)]
    shares = np.array(list(map(len, clusters))) / len(labels)
    pooled = shares @ [block.values[rows].var(axis=0) for rows in clusters]
    scale = pooled + 1e-10 * block.scales[:, 1] ** 2
    family = Gaussian(covariance, mean_precision=0.01, scale=scale)._build(block).core
    return float(sum(map(family.log_evidence, clusters)) + len(labels) * shares @ np.log(shares))
