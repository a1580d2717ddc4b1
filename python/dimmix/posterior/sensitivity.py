"""The posterior of the count under another prior on S, from the draws at hand.

The prior on S is one factor of the joint density, so weighting each draw by the ratio of the new
prior to the old at its S gives the new posterior, as far as the draws reach.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp
from sklearn.utils.validation import check_is_fitted

from dimmix import priors
from dimmix.posterior.diagnostics import effective_size
from dimmix.posterior.posterior import LONGEST_PMF

_FEWEST_DRAWS = 100
_MOST_UNSEEN = 0.05
_MOST_EXCLUDED = 1e-3


@dataclass(frozen=True, eq=False)
class Reweighted:
    """
    Attributes
    ----------
    pmf : array indexed by the count
        All NaN if the new prior allows none of the draws.
    effective_draws : float
        About how many independent draws it rests on.
    fault : str or None
        Why the draws cannot support it, if they cannot. Fit again with that prior.
    """

    pmf: np.ndarray
    effective_draws: float
    fault: str | None


def reweight(model: Any, prior: Any) -> Reweighted:
    """The number of clusters, topics or features that a fitted MFM, HMFM or MFFM would have found
    under ``prior``, a frozen ``scipy.stats`` distribution."""
    check_is_fitted(model)
    posterior, fitted = model.posterior_, model._fitted_parameters().get("prior")
    if fitted is None:
        raise ValueError(f"{type(model).__name__} has no S, so it has no prior on S to change")
    counts, components = posterior.trace[posterior._count_name], posterior.trace["n_components"]
    if priors.count_prior(prior).lowest < posterior._least_count:
        raise ValueError("prior puts mass on 0, but there must be a component; shift it with loc=1")
    seen, places = np.unique(components.ravel(), return_inverse=True)
    log_ratios = (prior.logpmf(seen) - fitted.logpmf(seen))[places]
    if log_ratios.max() == -np.inf:
        return Reweighted(np.full(counts.max() + 1, np.nan), 0.0, "it allows none of the draws")
    log_mean = logsumexp(log_ratios) - math.log(counts.size)
    weights = np.exp(log_ratios - log_mean)
    # Uneven weights cost draws (Kish 1965), on top of those that autocorrelation costs.
    independent = float(np.fmin.reduce([*map(effective_size, (counts, components)), counts.size]))
    effective = independent / float(np.mean(weights**2))
    if posterior.verdict.fault:
        fault: str | None = "the run has not converged"
    elif effective < _FEWEST_DRAWS:
        fault = (
            f"too few draws suit it (in effect {math.floor(effective)}, of {_FEWEST_DRAWS} needed)"
        )
    else:
        fault = _blind_spot(prior, fitted, seen, log_mean + math.log(independent))
    return Reweighted(np.bincount(counts.ravel(), weights) / counts.size, effective, fault)


def other_priors(model: Any) -> dict[str, Any]:
    """A spread of priors in common use, each under a few words on what it expects."""
    from scipy import stats

    lowest = model.posterior_._least_count
    top = max(30, 10 * math.ceil(np.median(model.posterior_.trace["n_components"]) / 5))
    return {
        "Expects very few": stats.poisson(1, loc=lowest),
        "Expects few": stats.geom(0.3, loc=lowest - 1),
        "Expects few, but allows many": stats.betanbinom(1, 4, 3, loc=lowest),
        "Expects about ten": stats.poisson(10 - lowest, loc=lowest),
        f"Any number up to {top:,}": stats.randint(lowest, top + 1),
        "Expects many": stats.geom(float(f"{1.5 / top:.1g}"), loc=lowest - 1),
    }


def _blind_spot(prior: Any, fitted: Any, seen: np.ndarray, log_total: float) -> str | None:
    """Even weights prove nothing about values of S that no draw has. One that the chains just
    missed would have been worth about one independent draw."""
    every = np.arange(min(seen[-1] + 1, LONGEST_PMF) + 1)
    unseen = np.setdiff1d(every, seen)
    old, new = fitted.logpmf(unseen), prior.logpmf(unseen)
    allowed = old > -np.inf
    if np.exp(new[~allowed]).sum() > _MOST_EXCLUDED:
        return f"it allows S = {unseen[~allowed][new[~allowed].argmax()]}, which the fit ruled out"
    log_ratios = new[allowed] - old[allowed]
    if log_ratios.max(initial=-np.inf) - log_total > math.log(_MOST_UNSEEN):
        return f"it favours S = {unseen[allowed][log_ratios.argmax()]}, where there are no draws"
    return None
