"""Priors on partitions."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimmix import arguments as check
from dimmix import priors
from dimmix._core.processes import PartitionLaw
from dimmix.arguments import RandomState
from dimmix.processes._process import Process

TOLERANCE = 1e-12
MAX_ATOMS = 1_000_000


class DiscreteMeasure(NamedTuple):
    """A random measure, which puts ``weights[k]`` on ``atoms[k]``."""

    atoms: np.ndarray
    weights: NDArray[np.float64]


class PartitionProcess(Process[PartitionLaw]):
    """What `MF` and `DP` share. There are ``n`` points, in ``t`` clusters."""

    def new_cluster_weight(self, n: int, t: int) -> float:
        """The weight with which point ``n`` opens a cluster, when the others form ``t``."""
        n, t = check.count(n, "n"), check.count(t, "t")
        if t > n:
            raise ValueError(f"t cannot be above n, which is {n}; got {t}")
        return self._law.open_weight(n, t)

    def log_prob(self, labels: Any) -> float:
        """The log probability of the partition that ``labels`` make, whatever their names."""
        import pandas as pd

        if np.ndim(labels) != 1:
            raise ValueError(f"labels must be one-dimensional; got shape {np.shape(labels)}")
        codes, _ = pd.Series(labels).factorize()
        if (codes < 0).any():
            raise ValueError(f"the label at position {np.argmax(codes < 0)} is missing")
        return self._law.log_prob(np.bincount(codes))

    def n_clusters_pmf(self, n: int, *, max_clusters: int | None = None) -> NDArray[np.float64]:
        """The prior on the number of clusters among ``n`` points, indexed by that number.

        The array ends at ``max_clusters``. By default it ends at ``n``, or for ``n`` above 10,000,
        where less than 1e-12 of the probability lies beyond.
        """
        last = check.optional_count(max_clusters, "max_clusters")
        return self._law.n_clusters_pmf(check.count(n, "n"), last)

    def sample(self, n: int, random_state: RandomState = None) -> NDArray[np.int32]:
        """Labels of ``n`` points from the restaurant process, numbered in order of appearance."""
        return self._law.draw_labels(check.count(n, "n"), check.seed(random_state))

    def sample_weights(
        self,
        random_state: RandomState = None,
        *,
        tolerance: float = TOLERANCE,
        max_atoms: int = MAX_ATOMS,
    ) -> NDArray[np.float64]:
        """Mixture weights by stick-breaking, in the order broken.

        `MF` gives all its weights. `DP` goes on until less than ``tolerance`` of the stick is left.
        Both stop at ``max_atoms``, and ``1 - weights.sum()`` is what was left.
        """
        return self._law.draw_weights(
            check.number(tolerance, "tolerance"),
            check.count(max_atoms, "max_atoms", 1),
            check.seed(random_state),
        )

    def sample_measure(
        self,
        base: Any,
        random_state: RandomState = None,
        *,
        tolerance: float = TOLERANCE,
        max_atoms: int = MAX_ATOMS,
    ) -> DiscreteMeasure:
        """A random measure: `sample_weights`, on atoms drawn from ``base``.

        ``base`` is a frozen ``scipy.stats`` distribution, or a function ``base(rng, size)`` that
        returns ``size`` atoms from a NumPy generator.
        """
        if not (hasattr(base, "rvs") or callable(base)):
            raise TypeError(
                "base must be a frozen scipy.stats distribution, or a function of a generator "
                f"and a size; got {base!r}"
            )
        rng = check.generator(random_state)
        weights = self.sample_weights(rng, tolerance=tolerance, max_atoms=max_atoms)
        size = max(len(weights), 2)  # SciPy drops the first axis of a single multivariate draw
        draws = base.rvs(size=size, random_state=rng) if hasattr(base, "rvs") else base(rng, size)
        atoms = np.asarray(draws)
        if atoms.shape[:1] != (size,):
            raise ValueError(f"base was asked for {size} atoms, but gave shape {atoms.shape}")
        return DiscreteMeasure(atoms[: len(weights)], weights)


class MF(PartitionProcess):
    """The mixture of finite mixtures: S ~ ``prior``, then S weights ~ Dirichlet(γ, ..., γ).

    ``prior`` is a frozen ``scipy.stats`` distribution on 1, 2, ... A point joins a cluster of
    size m with weight m + γ.
    """

    def __init__(self, prior: Any, gamma: float = 1.0) -> None:
        self._prior = prior
        self._gamma = check.number(gamma, "gamma")
        super().__init__(PartitionLaw.finite_mixture(priors.count_prior(prior), self._gamma))

    @property
    def prior(self) -> Any:
        return self._prior

    @property
    def gamma(self) -> float:
        return self._gamma

    def n_components_pmf(
        self, n: int, t: int, *, max_components: int | None = None
    ) -> NDArray[np.float64]:
        """p(S = s | ``t`` clusters among ``n`` points), indexed by s.

        The array ends at ``max_components``. By default it ends where less than 1e-12 of the
        probability lies beyond, but under ``zipf`` or ``betanbinom`` at ``t`` + 1,000,000 at the
        latest. It is never rescaled, so ``1 - pmf.sum()`` is the probability beyond its end.
        """
        last = check.optional_count(max_components, "max_components")
        return self._law.n_components_pmf(check.count(n, "n"), check.count(t, "t"), last)

    def _precise_log_v(self, n: int, t: int, digits: int) -> Any:
        from dimmix.processes._precise_laws import finite_mixture_log_v

        return finite_mixture_log_v(self._law, self.prior, self.gamma, n, t, digits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.prior, self.gamma)

    def __repr__(self) -> str:
        return f"MF({priors.count_prior_text(self.prior)}, gamma={self.gamma:g})"


class DP(PartitionProcess):
    """The Dirichlet process, or with 0 < ``discount`` < 1 the Pitman-Yor process.

    A point joins a cluster of size m with weight m - ``discount``, and opens a new one with weight
    ``alpha`` + t ``discount``. ``alpha`` must be above -``discount``.
    """

    def __init__(self, alpha: float, discount: float = 0.0) -> None:
        self._alpha = check.number(alpha, "alpha")
        self._discount = check.number(discount, "discount")
        super().__init__(PartitionLaw.dirichlet(self._alpha, self._discount))

    @property
    def alpha(self) -> float:
        return self._alpha

    @property
    def discount(self) -> float:
        return self._discount

    def _precise_log_v(self, n: int, t: int, digits: int) -> Any:
        from dimmix.processes._precise_laws import pitman_yor_log_v

        return pitman_yor_log_v(self.alpha, self.discount, n, t, digits)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.alpha, self.discount)

    def __repr__(self) -> str:
        discount = f", discount={self.discount:g}" if self.discount else ""
        return f"DP(alpha={self.alpha:g}{discount})"
