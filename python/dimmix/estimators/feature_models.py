"""The mixture of finite feature models, and its twin the Indian buffet process."""

from os import PathLike
from typing import Any

from scipy import stats

from dimmix import priors
from dimmix._core.features import FeatureLaw, FeaturePrior
from dimmix.arguments import number
from dimmix.estimators.features import FeatureEstimator, Process
from dimmix.families.linear_gaussian import LinearGaussian
from dimmix.processes import FiniteFeatures

_SHARED_DOCUMENTATION = """\
    n_chains, n_jobs, n_warmup, n_draws, thin, max_time, random_state, checkpoint, progress
        As for `MFM`.
    sampler : "auto", "collapsed" or "blocked"
        All target the same posterior.
    split_merge : bool
        False leaves plain Gibbs sweeps after the search, for comparison.

    Attributes
    ----------
    n_features_ : int
        The number of features that last from draw to draw. ``posterior_.pmf("n_features")`` says
        how sure the count is.
    components_ : (n_features_, n_columns)
        What each feature adds to a row, in the data's units, by falling share of the rows.
        With an intercept, a feature and its complement fit alike. This is the side that fewer rows
        are on or, if each has over a third of them, the side whose loadings sum above 0.
    intercept_ : (n_columns,)
        A row with no features.
    assignments_ : (n_rows, n_features_)
        1 where a row more likely than not has a feature, and otherwise 0.
    weights_ : (n_features_,)
        The probability that a new row has each feature.
    noise_scale_, feature_scale_ : float
        As given, or their posterior means.
    family_ : the family that was used
    posterior_ : FeaturePosterior
    converged_ : bool
"""


class MFFM(FeatureEstimator):
    __doc__ = f"""Miller's mixture of finite feature models.

    ``S ~ prior``; each of the S features has a probability ``~ Beta(a, b)``, with which each row
    has it; and a row is the sum of its features' loadings, plus noise.

    Parameters
    ----------
    family : LinearGaussian or None
        None learns both scales, with an intercept.
    prior : a frozen scipy.stats distribution on 0, 1, 2, ..., default ``geom(0.1, loc=-1)``
    a, b : float
{_SHARED_DOCUMENTATION}"""

    prior: Any
    a: float
    b: float

    def __init__(
        self,
        *,
        family: LinearGaussian | None = None,
        prior: Any = None,
        a: float = 3.0,
        b: float = 3.0,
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
        return {"prior": stats.geom(0.1, loc=-1) if self.prior is None else self.prior}

    def _process(self) -> Process:
        prior, a, b = self._priors()["prior"], number(self.a, "a"), number(self.b, "b")
        return Process(
            FeaturePrior(FiniteFeatures(prior, a, b)._law, None),
            f"MFFM with prior {priors.count_prior_text(prior)}, a {a:g} and b {b:g}",
            a,
            b,
            FiniteFeatures(prior, a, b).n_components_pmf,
        )


class IBP(FeatureEstimator):
    __doc__ = f"""A latent feature model under the Indian buffet process.

    However many rows there are, it expects a few features that only one or two of them use, beside
    the real ones. `MFFM` is the model for counting.

    Parameters
    ----------
    family : LinearGaussian or None
        None learns both scales, with an intercept.
    alpha : float, or a frozen ``scipy.stats.gamma`` to learn it, default ``gamma(1)``
{_SHARED_DOCUMENTATION}"""

    alpha: Any

    def __init__(
        self,
        *,
        family: LinearGaussian | None = None,
        alpha: Any = None,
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
        return {"alpha": stats.gamma(1) if self.alpha is None else self.alpha}

    def _process(self) -> Process:
        given = self._priors()["alpha"]
        alpha = priors.concentration(given, name="alpha")
        return Process(
            FeaturePrior(FeatureLaw.buffet(alpha.value), alpha.learned),
            f"IBP with alpha {priors.concentration_text(given)}",
        )
