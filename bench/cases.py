"""Every model and family, each with data of any size, apart from the workloads of the targets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

import dimmix as dm

SIZES = (200, 5000, 50_000)  # rows: small, usual, and ten times that
_SHARES = np.array([0.4, 0.25, 0.18, 0.12, 0.05])
N_GROUPS = 20


@dataclass(frozen=True)
class Data:
    X: Any
    more: dict[str, Any] = field(default_factory=dict)  # the keywords of fit


@dataclass(frozen=True)
class Case:
    model: Callable[..., Any]
    data: Callable[[int], Data]
    sizes: tuple[int, ...] = SIZES


def _clusters(n_rows: int) -> tuple[np.random.Generator, np.ndarray]:
    """A generator that does not depend on the size, and each row's cluster."""
    truth = np.random.default_rng(n_rows).choice(len(_SHARES), n_rows, p=_SHARES)
    return np.random.default_rng(2027), truth


def _measurements(rng: np.random.Generator, truth: np.ndarray, d: int = 6) -> np.ndarray:
    """Correlated columns, in unlike units."""
    centres = rng.normal(0, 2.5, (len(_SHARES), d))
    roots = 0.7 * np.eye(d) + rng.normal(0, 0.25, (len(_SHARES), d, d))
    noise = np.einsum("nij,nj->ni", roots[truth], rng.standard_normal((len(truth), d)))
    return (centres[truth] + noise + 20) * 3.0 ** (np.arange(d) % 4)


def measurements(n_rows: int) -> Data:
    return Data(_measurements(*_clusters(n_rows)))


def spheres(n_rows: int, d: int = 60) -> Data:
    rng, truth = _clusters(n_rows)
    centres = rng.normal(0, 6 / np.sqrt(d), (len(_SHARES), d))
    return Data(centres[truth] + rng.standard_normal((n_rows, d)))


def heavy_tails(n_rows: int) -> Data:
    rng, truth = _clusters(n_rows)
    centres = rng.normal(0, 4, (len(_SHARES), 6))
    spreads = np.sqrt(5 / rng.chisquare(5, (n_rows, 1)))
    return Data(centres[truth] + spreads * rng.standard_normal((n_rows, 6)))


def with_gaps(make: Callable[[int], Data], n_rows: int) -> Data:
    X = make(n_rows).X
    return Data(np.where(np.random.default_rng(1).random(X.shape) < 0.1, np.nan, X))


def rounded(n_rows: int) -> Data:
    return Data(measurements(n_rows).X.round())


def censored(n_rows: int) -> Data:
    X = measurements(n_rows).X
    X[:, 0] = X[:, 0].clip(np.quantile(X[:, 0], 0.15))
    return Data(X)


def _answers(rng: np.random.Generator, truth: np.ndarray, d: int) -> np.ndarray:
    below = rng.dirichlet(np.full(4, 0.5), (len(_SHARES), d)).cumsum(axis=2)
    return np.asarray((rng.random((len(truth), d, 1)) > below[truth, :, :3]).sum(axis=2))


def answers(n_rows: int) -> Data:
    """Fifteen questions with four answers each."""
    return Data(_answers(*_clusters(n_rows), 15))


def events(n_rows: int) -> Data:
    rng, truth = _clusters(n_rows)
    return Data(rng.poisson(rng.gamma(2, 3, (len(_SHARES), 10))[truth]))


def baskets(n_rows: int) -> Data:
    """Thirty items each, of a hundred kinds."""
    rng, truth = _clusters(n_rows)
    return Data(rng.multinomial(30, rng.dirichlet(np.full(100, 0.3), len(_SHARES))[truth]))


def mixed_table(n_rows: int) -> Data:
    """Measurements to two decimals, words, and an identifier."""
    rng, truth = _clusters(n_rows)
    words = np.array(["north", "south", "east", "west"])[_answers(rng, truth, 3)]
    table = pd.DataFrame(_measurements(rng, truth).round(2)).add_prefix("measure ")
    table[["born", "lives", "works"]] = words
    return Data(table.assign(id=[f"R{row:07}" for row in range(n_rows)]))


def grouped(n_rows: int) -> Data:
    rng = np.random.default_rng(2027)
    below = rng.dirichlet(4 * _SHARES, N_GROUPS).cumsum(axis=1)
    groups = np.arange(n_rows) % N_GROUPS
    truth = (np.random.default_rng(n_rows).random((n_rows, 1)) > below[groups, :-1]).sum(axis=1)
    return Data(_measurements(rng, truth), {"groups": groups})


def documents(n_documents: int) -> Data:
    """About 80 tokens each, from twelve topics on 2,000 words of very unequal frequency."""
    rng = np.random.default_rng(2027)
    frequencies = 1 / np.arange(10, 2010)
    topics = rng.dirichlet(150 * frequencies / frequencies.sum(), 12)
    mixes = rng.dirichlet(np.full(12, 0.2), n_documents)
    lengths = rng.poisson(rng.gamma(4, 20, n_documents))
    return Data(sparse.csr_array(rng.multinomial(lengths, mixes @ topics)))


def texts_of(counts: Any) -> list[str]:
    """With a made-up word for each column."""
    syllables = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]
    words = np.array([f"{first}{second}x" for first in syllables for second in syllables])
    tokens = words[counts.indices.repeat(counts.data)]
    return list(map(" ".join, np.split(tokens, counts.sum(axis=1).cumsum()[:-1])))


def sums_of_features(n_rows: int, k: int = 7, d: int = 24) -> Data:
    rng = np.random.default_rng(2027)
    loadings, shares = rng.standard_normal((k, d)), np.linspace(0.1, 0.45, k)
    return Data((rng.random((n_rows, k)) < shares) @ loadings + rng.normal(3, 0.6, (n_rows, d)))


def _mfm(family: Any) -> Callable[..., Any]:
    return partial(dm.MFM, family=family)


_CORPORA = (50, 500, 5000)
MIXTURES = {
    "MFM": Case(dm.MFM, measurements),
    "DPM": Case(dm.DPM, measurements),
    "dynamic": Case(partial(dm.MFM, dynamic=True), measurements),
    "Pitman-Yor": Case(partial(dm.DPM, discount=0.2), measurements),
    "Gaussian": Case(_mfm(dm.Gaussian()), measurements),
    "diagonal": Case(_mfm(dm.Gaussian("diag")), spheres),
    "known": Case(_mfm(dm.Gaussian(1.0)), partial(spheres, d=6)),
    "independent": Case(_mfm(dm.IndependentGaussian()), measurements),
    "wide": Case(dm.MFM, spheres),
    "heavy-tails": Case(dm.MFM, heavy_tails),
    "missing": Case(dm.MFM, partial(with_gaps, measurements)),
    "rounded": Case(dm.MFM, rounded),
    "censored": Case(dm.MFM, censored),
    "Categorical": Case(_mfm(dm.Categorical()), answers),
    "Poisson": Case(_mfm(dm.Poisson()), events),
    "Multinomial": Case(_mfm(dm.Multinomial()), baskets),
    "mixed": Case(dm.MFM, mixed_table),
}
CASES = MIXTURES | {
    "HMFM-rows": Case(dm.HMFM, grouped),
    "HDP-rows": Case(dm.HDP, grouped),
    "HMFM": Case(dm.HMFM, documents, _CORPORA),
    "HDP": Case(dm.HDP, documents, _CORPORA),
    "MFFM": Case(dm.MFFM, sums_of_features),
    "IBP": Case(dm.IBP, sums_of_features),
    "MFFM-missing": Case(dm.MFFM, partial(with_gaps, sums_of_features)),
    "MFFM-16": Case(dm.MFFM, partial(sums_of_features, k=16, d=48)),
}
