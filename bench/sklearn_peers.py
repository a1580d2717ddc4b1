"""The two ways in which scikit-learn's users find a number of clusters."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import BayesianGaussianMixture, GaussianMixture

MOST_COMPONENTS = 12


def best_by_bic(rows: np.ndarray, seed: int, covariance: str = "full") -> np.ndarray:
    fits = (
        GaussianMixture(count, covariance_type=covariance, random_state=seed).fit(rows)
        for count in range(1, MOST_COMPONENTS + 1)
    )
    return min(fits, key=lambda fit: fit.bic(rows)).predict(rows)


def variational(rows: np.ndarray, seed: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = BayesianGaussianMixture(n_components=MOST_COMPONENTS, random_state=seed)
        return model.fit_predict(rows)
