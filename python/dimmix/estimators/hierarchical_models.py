"""The hierarchical mixture of finite mixtures, and its twin the hierarchical Dirichlet process."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
from scipy import stats

from dimmix import priors
from dimmix._core.franchise import GroupLaw
from dimmix._core.mixtures import PartitionPrior
from dimmix._core.processes import CountPrior, PartitionLaw
from dimmix.estimators.hierarchical import Hierarchical, Levels
from dimmix.families.base import Family

_LEAST_STRENGTH = 1e-3

_SHARED_DOCUMENTATION = """\
    family : a family or None
        For counts, `Multinomial`. For rows in groups, None chooses from the data.
    n_chains, n_jobs, n_warmup, n_draws, thin, max_time, split_merge, random_state, checkpoint,
    progress
        As in `MFM`. A chain runs on one thread.
    sampler : "auto"

    Attributes
    ----------
    n_clusters_ : int
        The number of topics or clusters. ``posterior_.pmf("n_clusters")`` says how sure it is.
    weights_ : (n_clusters_,)
        Each one's share of the tokens or rows, in falling order.
    components_ : (n_clusters_, n_words)
        Topics only: each word's probability, averaged over aligned draws.
    labels_ : (n_rows,)
    groups_ : (n_groups,)
    group_weights_ : (n_groups, n_clusters_)
        Grouped rows only: each row's cluster, the groups' names, and each cluster's expected share
        of each group's rows. The clusters' parameters, such as ``means_``, are as in `MFM`.
    family_ : the family that was used
    posterior_ : TopicPosterior or PartitionPosterior
    converged_ : bool
"""


class HMFM(Hierarchical):
    __doc__ = f"""A hierarchical mixture of finite mixtures: topics, or clusters that groups share.

    There are ``S ~ prior`` components, with overall weights ``~ Dirichlet(gamma, ..., gamma)``.
    Each document or group draws ``S_j ~ group_prior`` of them by those weights, with replacement,
    and mixes them with weights ``~ Dirichlet(group_gamma, ..., group_gamma)``.

    Parameters
    ----------
    prior : a frozen scipy.stats distribution on 1, 2, ..., default ``geom(0.1)``
    gamma : float, or a frozen ``scipy.stats.gamma`` to learn it
    group_prior : a frozen scipy.stats distribution on 1, 2, ..., default ``poisson(50, loc=1)``
    group_gamma : float or a frozen ``scipy.stats.gamma``, default ``gamma(1)``
{_SHARED_DOCUMENTATION}"""

    prior: Any
    gamma: Any
    group_prior: Any
    group_gamma: Any

    def __init__(
        self,
        *,
        family: Family | None = None,
        prior: Any = None,
        gamma: Any = 1.0,
        group_prior: Any = None,
        group_gamma: Any = None,
        n_chains: int = 4,
        n_jobs: int | None = -1,
        n_warmup: int | None = None,
        n_draws: int | None = None,
        thin: int = 1,
        max_time: float | None = None,
        sampler: str = "auto",
        split_merge: bool = True,
        random_state: Any = None,
        checkpoint: str | PathLike[str] | None = None,
        progress: bool | str = "auto",
    ) -> None:
        self._keep(locals())

    def _priors(self) -> dict[str, Any]:
        group_prior = stats.poisson(50, loc=1) if self.group_prior is None else self.group_prior
        return {
            "prior": stats.geom(0.1) if self.prior is None else self.prior,
            "group_prior": group_prior,
            "group_gamma": stats.gamma(1) if self.group_gamma is None else self.group_gamma,
        }

    def _levels(self) -> Levels:
        prior, group_prior, given = self._priors().values()
        gamma = priors.concentration(self.gamma, name="gamma")
        group_gamma = priors.concentration(given, name="group_gamma")

        def strength(trace: Mapping[str, np.ndarray]) -> float:
            each = float(np.median(trace.get("group_gamma", group_gamma.value)))
            return max(each * (_median(counts) - 1) / (each + 1), _LEAST_STRENGTH)

        top = _finite_law(priors.count_prior(prior), gamma.value, "prior")
        counts = priors.count_prior(group_prior, name="group_prior")
        return Levels(
            PartitionPrior(top, gamma.learned, False),
            GroupLaw(_finite_law(counts, group_gamma.value, "group_prior"), group_gamma.learned),
            f"HMFM with prior {priors.count_prior_text(prior)}, "
            f"gamma {priors.concentration_text(self.gamma)}, "
            f"group_prior {priors.count_prior_text(group_prior)} "
            f"and group_gamma {priors.concentration_text(given)}",
            strength,
        )


class HDP(Hierarchical):
    __doc__ = f"""A hierarchical Dirichlet process mixture (Teh, Jordan, Beal and Blei 2006).

    It suits prediction. It expects a few tiny topics or clusters beside the real ones, so `HMFM`
    is the model for counting.

    Parameters
    ----------
    alpha : float or a frozen ``scipy.stats.gamma``, default ``gamma(1, scale=5)``
        The concentration of the overall weights.
    group_alpha : float or a frozen ``scipy.stats.gamma``, default ``gamma(1, scale=5)``
        The concentration of each document's or group's weights about the overall ones.
{_SHARED_DOCUMENTATION}"""

    alpha: Any
    group_alpha: Any

    def __init__(
        self,
        *,
        family: Family | None = None,
        alpha: Any = None,
        group_alpha: Any = None,
        n_chains: int = 4,
        n_jobs: int | None = -1,
        n_warmup: int | None = None,
        n_draws: int | None = None,
        thin: int = 1,
        max_time: float | None = None,
        sampler: str = "auto",
        split_merge: bool = True,
        random_state: Any = None,
        checkpoint: str | PathLike[str] | None = None,
        progress: bool | str = "auto",
    ) -> None:
        self._keep(locals())

    def _priors(self) -> dict[str, Any]:
        return {
            name: stats.gamma(1, scale=5) if given is None else given
            for name, given in (("alpha", self.alpha), ("group_alpha", self.group_alpha))
        }

    def _levels(self) -> Levels:
        top, group = self._priors().values()
        alpha = priors.concentration(top, name="alpha")
        group_alpha = priors.concentration(group, name="group_alpha")
        return Levels(
            PartitionPrior(PartitionLaw.dirichlet(alpha.value, 0), alpha.learned, False),
            GroupLaw(PartitionLaw.dirichlet(group_alpha.value, 0), group_alpha.learned),
            f"HDP with alpha {priors.concentration_text(top)} "
            f"and group_alpha {priors.concentration_text(group)}",
            lambda trace: float(np.median(trace.get("group_alpha", group_alpha.value))),
        )


def _finite_law(counts: CountPrior, gamma: float, name: str) -> PartitionLaw:
    if counts.lowest < 1:
        raise ValueError(
            f"{name} puts mass on 0, but there must be a component; shift it with loc=1"
        )
    return PartitionLaw.finite_mixture(counts, gamma)


def _median(counts: CountPrior) -> float:
    """Or a thousand past the least count, if that is less."""
    values = counts.lowest + np.arange(1000)
    below = np.cumsum(np.exp([counts.log_pmf(value) for value in values])) < 0.5
    return float(counts.lowest + below.sum())
