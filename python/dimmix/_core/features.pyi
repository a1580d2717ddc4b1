import enum

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimmix._core.chains import Chain
from dimmix._core.processes import CountPrior

class FeatureLaw:
    @staticmethod
    def finite(prior: CountPrior, a: float, b: float, /) -> FeatureLaw: ...
    @staticmethod
    def poisson(mean: float, a: float, b: float, /) -> FeatureLaw: ...
    @staticmethod
    def buffet(alpha: float, /) -> FeatureLaw: ...
    def log_v(self, n: int, t: int, /) -> float: ...
    def log_prob(self, n: int, sizes: ArrayLike, /) -> float: ...
    def series_pieces(
        self, n: int, t: int, depth: float, /
    ) -> list[tuple[float, float, float]]: ...
    def n_features_pmf(self, n: int, last: int | None, /) -> NDArray[np.float64]: ...
    def n_components_pmf(self, n: int, t: int, last: int | None, /) -> NDArray[np.float64]: ...
    def draw_columns(self, n: int, seed: int, /) -> NDArray[np.uint8]: ...

class Sampler(enum.Enum):
    auto = 0
    collapsed = 1
    blocked = 2

class FeatureOptions:
    def __init__(self, sampler: Sampler, jumps: bool, search: bool = True) -> None: ...

class LinearGaussianOptions:
    def __init__(
        self, noise_scale: float | None, feature_scale: float | None, intercept: bool, /
    ) -> None: ...

class FeaturePrior:
    def __init__(self, law: FeatureLaw, alpha: tuple[float, float] | None, /) -> None: ...

class FeatureModel:
    def __init__(
        self,
        prior: FeaturePrior,
        values: np.ndarray,
        family: LinearGaussianOptions,
        options: FeatureOptions,
        /,
    ) -> None: ...
    def chain(self, seed: int, number: int, /) -> Chain: ...

def infer(
    values: np.ndarray,
    intercept: np.ndarray,
    loadings: np.ndarray,
    shares: np.ndarray,
    noise_scale: float,
    n_threads: int,
    /,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
