"""Synthetic mixtures. Each function returns the rows and their true clusters."""

import numpy as np
from numpy.typing import ArrayLike

Labelled = tuple[np.ndarray, np.ndarray]


def normal_mixture(
    n_rows: int, seed: int, weights: ArrayLike, means: ArrayLike, covariances: ArrayLike
) -> Labelled:
    rng = np.random.default_rng(seed)
    centres, roots = np.asarray(means, dtype=float), np.linalg.cholesky(covariances)
    truth = rng.choice(len(centres), n_rows, p=np.asarray(weights))
    rows = rng.standard_normal((n_rows, centres.shape[1]))
    for cluster, root in enumerate(roots):
        members = np.flatnonzero(truth == cluster)
        rows[members] = rows[members] @ root.T + centres[cluster]
    return rows, truth


def one_normal(n_rows: int, seed: int = 0) -> Labelled:
    return normal_mixture(n_rows, seed, [1], [[0]], np.ones((1, 1, 1)))


def five_normals(n_rows: int, seed: int = 0) -> Labelled:
    """The five-component example of Miller and Harrison's slides (2012)."""
    means = np.arange(-8, 9, 4)[:, None]
    return normal_mixture(n_rows, seed, np.full(5, 0.2), means, np.full((5, 1, 1), 0.5))


def three_ellipses(n_rows: int, seed: int = 0) -> Labelled:
    """Three overlapping clusters in the plane, from Miller and Harrison (2018)."""
    covariances = [[[1, 0], [0, 1]], [[1.35, 1.15], [1.15, 1.35]], [[3, 0], [0, 0.1]]]
    return normal_mixture(n_rows, seed, [0.45, 0.3, 0.25], [[4, 4], [7, 4], [6, 2]], covariances)


def rotated_blobs(n_rows: int, seed: int = 0, d: int = 10, k: int = 8) -> Labelled:
    """Equal clusters with random axes, and variances from 0.3 to 3 along them."""
    rng = np.random.default_rng([seed, 1])
    axes, _ = np.linalg.qr(rng.standard_normal((k, d, d)))
    variances = np.exp(rng.uniform(np.log(0.3), np.log(3), (k, 1, d)))
    means = 1.5 * rng.standard_normal((k, d))
    return normal_mixture(n_rows, seed, np.full(k, 1 / k), means, (axes * variances) @ axes.mT)


def wide_blobs(n_rows: int, seed: int = 0, d: int = 200, k: int = 3) -> Labelled:
    """Equal clusters in many independent columns, none of which tells them apart by itself."""
    rng = np.random.default_rng([seed, 1])
    deviations = rng.uniform(0.7, 1.3, (k, d, 1))
    means = 0.4 * rng.standard_normal((k, d))
    return normal_mixture(n_rows, seed, np.full(k, 1 / k), means, deviations**2 * np.eye(d))
