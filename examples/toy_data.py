"""The studies' data, whose clusters, topics and features are known."""

import numpy as np

import dimmix as dm

# The slides' examples, by their number of components: the means, and the variance of each.
NORMALS = {1: ([0], 1.0), 2: ([0, 6], 1.0), 5: ([-8, -4, 0, 4, 8], 0.5)}
NAMES = {1: "one normal", 2: "two normals", 5: "five normals"}


def normals(k: int, n: int, seed: int) -> np.ndarray:
    """(n, 1), from k components of equal weight."""
    means, variance = NORMALS[k]
    rng = np.random.default_rng([k, n, seed])
    return rng.normal(rng.choice(means, n), np.sqrt(variance))[:, None]


def bars(n: int, rng: np.random.Generator) -> np.ndarray:
    """Counts of n documents of 100 tokens. The 25 words fill a square, whose rows and columns are
    the ten topics."""
    lines = np.eye(5)
    topics = np.vstack([lines.repeat(5, axis=1), np.tile(lines, 5)]) / 5
    return rng.multinomial(100, rng.dirichlet(np.ones(10), n) @ topics)


def shapes(n: int, rng: np.random.Generator, share: float = 0.5, noise: float = 0.5) -> np.ndarray:
    """(n, 36): images of 6 × 6 pixels, in which each corner may show a shape of its own."""
    corners = np.eye(4).reshape(4, 2, 2)
    drawn = ["010111010", "111101111", "100110111", "111010010"]
    patterns = np.array([list(map(int, shape)) for shape in drawn]).reshape(4, 3, 3)
    images = np.array([np.kron(*pair).ravel() for pair in zip(corners, patterns, strict=True)])
    return (rng.random((n, 4)) < share) @ images + rng.normal(0, noise, (n, 36))


def endless_normals(n: int, rng: np.random.Generator) -> np.ndarray:
    """(n, 1), from a mixture drawn from the DPM's own prior, whose tiny clusters are real."""
    labels = dm.processes.DP(alpha=1).sample(n, random_state=rng)
    deviations = rng.gamma(2, size=labels.max() + 1) ** -0.5
    return rng.normal(rng.normal(0, 5 * deviations)[labels], deviations[labels])[:, None]
