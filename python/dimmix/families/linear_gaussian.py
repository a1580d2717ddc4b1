"""The likelihood of the feature models."""

import numpy as np
from sklearn.base import BaseEstimator

from dimmix._core.features import LinearGaussianOptions
from dimmix.arguments import flag
from dimmix.families.base import number


class LinearGaussian(BaseEstimator):
    """A row is an intercept, plus the loadings of its features, plus normal noise.

    It serves `MFFM` and `IBP`. All columns share the two scales, so they should share a unit.

    Parameters
    ----------
    noise_scale, feature_scale : float or None
        The standard deviations of each cell's noise and of each loading, in the data's units.
        None learns one.
    intercept : bool
        False takes a row with no features to be 0.
    """

    def __init__(
        self,
        *,
        noise_scale: float | None = None,
        feature_scale: float | None = None,
        intercept: bool = True,
    ) -> None:
        self.noise_scale = noise_scale
        self.feature_scale = feature_scale
        self.intercept = intercept

    def _options(self) -> LinearGaussianOptions:
        return LinearGaussianOptions(
            number(self.noise_scale, "noise_scale"),
            number(self.feature_scale, "feature_scale"),
            flag(self.intercept, "intercept"),
        )

    def _idle_columns(self, values: np.ndarray) -> np.ndarray:
        """A mask of the columns that the intercept alone fits exactly. They would make the noise
        of the others look smaller than it is."""
        lowest, highest = np.fmin.reduce(values), np.fmax.reduce(values)
        idle = (lowest == highest) & (self.intercept | (lowest == 0))
        return np.asarray(idle & (self.noise_scale is None) & (~idle & ~np.isnan(lowest)).any())
