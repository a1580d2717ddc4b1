"""Priors on binary feature matrices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimmix import arguments as check
from dimmix import priors
from dimmix._core.features import FeatureLaw
from dimmix.arguments import RandomState
from dimmix.processes._process import Process


class FeatureProcess(Process[FeatureLaw]):
    """What `FiniteFeatures` and `IndianBuffet` share. ``n`` rows use ``t`` features."""

    def log_prob(self, Z: ArrayLike) -> float:
        """The log probability of a row-by-feature matrix of 0 and 1, with its columns in this
        order. Columns of zeros are ignored."""
        matrix = np.asarray(Z)
        if matrix.ndim != 2:
            raise ValueError(f"Z must be a matrix of rows by features; got shape {matrix.shape}")
        if len(others := np.argwhere((matrix != 0) & (matrix != 1))):
            row, column = others[0]
            raise ValueError(
                f"Z must hold only 0 and 1; row {row}, column {column} is {matrix[row, column]}"
            )
        sizes = np.count_nonzero(matrix, axis=0)
        return self._law.log_prob(len(matrix), sizes[sizes > 0])

    def n_features_pmf(self, n: int, *, max_features: int | None = None) -> NDArray[np.float64]:
        """The prior on the number of features that ``n`` rows use, indexed by that number.

        The array ends at ``max_features``. By default it ends where less than 1e-12 of the
        probability lies beyond, but under ``zipf`` or ``betanbinom`` at 10,000 at the latest.
        """
        last = check.optional_count(max_features, "max_features")
        return self._law.n_features_pmf(check.count(n, "n"), last)

    def sample(self, n: int, random_state: RandomState = None) -> NDArray[np.int64]:
        """An (n, t) matrix from the buffet process. Its columns are in random order, so it comes
        up with the probability that `log_prob` gives."""
        columns = self._law.draw_columns(check.count(n, "n"), check.seed(random_state))
        return columns.T.astype(np.int64, order="C")


class FiniteFeatures(FeatureProcess):
    """S ~ ``prior``; each of S features has a probability ~ Beta(a, b), with which each row has it.

    ``prior`` is a frozen ``scipy.stats`` distribution on 0, 1, 2, ...
    """

    def __init__(self, prior: Any, a: float = 3.0, b: float = 3.0) -> None:
        self._prior, self._a, self._b = prior, check.number(a, "a"), check.number(b, "b")
        described = priors.describe_count_prior(prior)
        if described["family"] == "poisson" and described["loc"] == 0:
            super().__init__(FeatureLaw.poisson(described["shapes"][0], self._a, self._b))
        else:
            super().__init__(FeatureLaw.finite(priors.count_prior(prior), self._a, self._b))

    @property
    def prior(self) -> Any:
        return self._prior

    @property
    def a(self) -> float:
        return self._a

    @property
    def b(self) -> float:
        return self._b

    def n_components_pmf(
        self, n: int, t: int, *, max_components: int | None = None
    ) -> NDArray[np.float64]:
        """p(S = s | ``n`` rows use ``t`` features), indexed by s.

        The array ends at ``max_components``, or where less than 1e-12 lies beyond.
        """
        last = check.optional_count(max_components, "max_components")
        return self._law.n_components_pmf(check.count(n, "n"), check.count(t, "t"), last)

    def _precise_log_v(self, n: int, t: int, digits: int) -> Any:
        from dimmix.processes._precise_features import finite_features_log_v

        return finite_features_log_v(self._law, self.prior, self.a, self.b, n, t, digits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.prior, self.a, self.b)

    def __repr__(self) -> str:
        return f"FiniteFeatures({priors.count_prior_text(self.prior)}, a={self.a:g}, b={self.b:g})"


class IndianBuffet(FeatureProcess):
    """The Indian buffet process: row i takes a feature that m earlier rows have with probability
    m / i, and Poisson(``alpha`` / i) new ones."""

    def __init__(self, alpha: float) -> None:
        self._alpha = check.number(alpha, "alpha")
        super().__init__(FeatureLaw.buffet(self._alpha))

    @property
    def alpha(self) -> float:
        return self._alpha

    def _precise_log_v(self, n: int, t: int, digits: int) -> Any:
        from dimmix.processes._precise_features import buffet_log_v

        return buffet_log_v(self.alpha, n, t, digits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.alpha,)

    def __repr__(self) -> str:
        return f"IndianBuffet(alpha={self.alpha:g})"
