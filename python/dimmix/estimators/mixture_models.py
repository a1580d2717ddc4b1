"""The mixture of finite mixtures, and its twin the Dirichlet process mixture."""

from os import PathLike
from typing import Any

from scipy import stats

from dimmix import priors
from dimmix._core.mixtures import PartitionPrior
from dimmix._core.processes import PartitionLaw
from dimmix.arguments import flag, number
from dimmix.estimators.mixture import Mixture, Process
from dimmix.families.base import Family
from dimmix.processes import MF

_SHARED_DOCUMENTATION = """\
    n_chains : int
        Chains, from dispersed starts.
    n_jobs : int
        Cores to use; -1 is all. The draws do not depend on it.
    n_warmup, n_draws : int or None
        Sweeps of warm-up and draws, in each chain. None leaves it to the diagnostics, under a cap
        on counted work. A search for a good start always comes first.
    thin : int
        Sweeps per draw.
    max_time : float or None
        Seconds. Warm-up shrinks to fit, and the draws so far are kept.
    sampler : "auto", "collapsed" or "blocked"
        All target the same posterior.
    split_merge : bool
        False leaves plain Gibbs sweeps after the search, for comparison.
    random_state : int, NumPy generator or None
    checkpoint : path or None
        The run is saved there as it goes. Fitting again with the same data and settings goes on
        from it, and a larger ``n_draws`` extends it.
    progress : "auto" or bool
        "auto" shows a bar on a terminal or in a notebook, once a run has lasted 1.5 seconds.

    Attributes
    ----------
    n_clusters_ : int
        The number of clusters in ``labels_``. ``posterior_.pmf("n_clusters")`` says how sure it is.
    labels_ : (n_rows,)
        The partition of least expected variation of information, numbered by falling size.
    weights_ : (n_clusters_,)
        Each cluster's share of the rows.
    means_ : (n_clusters_, n_columns)
    covariances_ : (n_clusters_, n_columns, n_columns), or (n_clusters_, n_columns) if diagonal
        Posterior means, in the data's units.
    family_ : the family that was used
    posterior_ : PartitionPosterior
    converged_ : bool
"""


class MFM(Mixture):
    __doc__ = f"""A mixture of finite mixtures (Miller and Harrison 2018).

    ``S ~ prior``, the weights ``~ Dirichlet(gamma, ..., gamma)``, and each of the S components has
    its parameters from the family's prior.

    Parameters
    ----------
    family : a family or None
        None chooses from the data, and `summary` says what it chose.
    prior : a frozen scipy.stats distribution on 1, 2, ..., default ``geom(0.1)``
    gamma : float, or a frozen ``scipy.stats.gamma`` to learn it
    dynamic : bool
        True gives each of S components the parameter ``gamma / S``.
{_SHARED_DOCUMENTATION}"""

    prior: Any
    gamma: Any
    dynamic: bool

    def __init__(
        self,
        *,
        family: Family | None = None,
        prior: Any = None,
        gamma: Any = 1.0,
        dynamic: bool = False,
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
        return {"prior": stats.geom(0.1) if self.prior is None else self.prior}

    def _process(self) -> Process:
        prior, dynamic = self._priors()["prior"], flag(self.dynamic, "dynamic")
        gamma = priors.concentration(self.gamma, name="gamma")
        law = PartitionLaw.finite_mixture(priors.count_prior(prior), gamma.value)
        name = "dynamic MFM" if dynamic else "MFM"
        is_static = gamma.shape is None and not dynamic
        return Process(
            PartitionPrior(law, gamma.learned, dynamic),
            f"{name} with prior {priors.count_prior_text(prior)} "
            f"and gamma {priors.concentration_text(self.gamma)}",
            MF(prior, gamma.value).n_components_pmf if is_static else None,
        )


class DPM(Mixture):
    __doc__ = f"""A Dirichlet process mixture or, with a discount, a Pitman-Yor mixture.

    It suits density estimation. Its number of clusters is not consistent: however many rows there
    are, it expects a few tiny clusters beside the real ones. `MFM` is the model for counting.

    Parameters
    ----------
    family : a family or None
        None chooses from the data, and `summary` says what it chose.
    alpha : float, or a frozen ``scipy.stats.gamma`` to learn it
    discount : float, at least 0 and below 1
{_SHARED_DOCUMENTATION}"""

    alpha: Any
    discount: float

    def __init__(
        self,
        *,
        family: Family | None = None,
        alpha: Any = 1.0,
        discount: float = 0.0,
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

    def _process(self) -> Process:
        alpha = priors.concentration(self.alpha, name="alpha")
        law = PartitionLaw.dirichlet(alpha.value, number(self.discount, "discount"))
        discount = f" and discount {self.discount:g}" if self.discount else ""
        return Process(
            PartitionPrior(law, alpha.learned, False),
            f"DPM with alpha {priors.concentration_text(self.alpha)}{discount}",
        )
