"""Data with known latent features. Each workload returns the data and the true loadings."""

import numpy as np

Workload = tuple[np.ndarray, np.ndarray]

_SHAPES = """
.#.###
####.#
.#.###
#..###
##..#.
###.#.
"""


def block_images(n: int, seed: int = 0, noise: float = 0.5) -> Workload:
    """Images of 6 by 6 pixels. Each quadrant shows its own shape half the time."""
    picture = np.array([[pixel == "#" for pixel in line] for line in _SHAPES.split()]).ravel()
    quadrants = np.kron([[0, 1], [2, 3]], np.ones((3, 3))).ravel()
    shapes = (picture & (quadrants == np.arange(4)[:, None])).astype(float)
    rng = np.random.default_rng(seed)
    shown = rng.integers(0, 2, (n, 4))
    return shown @ shapes + noise * rng.standard_normal((n, 36)), shapes


def _rows(
    n: int, rng: np.random.Generator, loadings: np.ndarray, share: float, noise: float
) -> Workload:
    used = rng.random((n, len(loadings))) < share
    return used @ loadings + noise * rng.standard_normal((n, loadings.shape[1])), loadings


def overlapping(n: int, seed: int = 0, noise: float = 0.5) -> Workload:
    """Five features of 18 pixels among 36, so that any two share about half of theirs."""
    rng = np.random.default_rng(seed)
    return _rows(n, rng, rng.permuted(np.tile([0.0, 1.0], (5, 18)), axis=1), 0.5, noise)


def signed(n: int, seed: int = 0, noise: float = 0.5, k: int = 6, share: float = 0.4) -> Workload:
    """Standard normal loadings on 36 columns."""
    rng = np.random.default_rng(seed)
    return _rows(n, rng, rng.standard_normal((k, 36)), share, noise)


def rare(n: int, seed: int = 0, noise: float = 0.5) -> Workload:
    """The four shapes, each in a tenth of the rows."""
    return _rows(n, np.random.default_rng(seed), block_images(1)[1], 0.1, noise)


def is_recovered(components: np.ndarray, truth: np.ndarray) -> bool:
    """Whether the features are the true ones and no others, each up to its complement.

    Each must be within half its length of a true one. Sums and differences are further.
    """
    if len(components) != len(truth):
        return False
    gaps = [np.linalg.norm(truth[:, None] - sign * components, axis=2) for sign in (1, -1)]
    is_close = np.minimum(*gaps) < 0.5 * np.linalg.norm(truth, axis=1, keepdims=True)
    return bool(is_close.any(axis=0).all() and is_close.any(axis=1).all())
