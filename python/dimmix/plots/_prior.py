"""A model's prior on the count that it reports, for data of the size that it was fitted to."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import stats

from dimmix.arguments import is_number
from dimmix.processes import DP, MF, FiniteFeatures, IndianBuffet

_QUANTILES = (np.arange(64) + 0.5) / 64
_MOST_GROUP_SIZES = 8


def count_prior(model: Any, last: int) -> np.ndarray:
    """The probabilities of the counts 0 to ``last``.

    They are exact, except that a learned concentration is averaged over its prior's quantiles, and
    a hierarchical model's number of tables is simulated.
    """
    given, facts = model._fitted_parameters(), model._outcome.setting.facts
    n = model.posterior_._total_size
    if "a" in given:
        law = FiniteFeatures(given["prior"], given["a"], given["b"])
        pmfs = [law.n_features_pmf(n, max_features=last)]
    elif "n_features" in model.posterior_.trace:
        buffets = map(IndianBuffet, _values(given["alpha"]))
        pmfs = [buffet.n_features_pmf(n, max_features=last) for buffet in buffets]
    elif given.get("dynamic"):
        pmfs = _dynamic(given["prior"], given["gamma"], n, last)
    elif "n_tables" in model.posterior_.trace:
        sizes = np.bincount(facts["groups"]) if "groups" in facts else facts["document_lengths"]
        tables = _n_tables(_laws(given, "group_"), sizes[sizes > 0])
        pairs = zip(_cycled(_laws(given)), tables, strict=True)
        pmfs = [top.n_clusters_pmf(m, max_clusters=last) for top, m in pairs]
    else:
        pmfs = [law.n_clusters_pmf(n, max_clusters=last) for law in _laws(given)]
    return np.asarray(np.mean([padded(pmf, last) for pmf in pmfs], axis=0))


def padded(pmf: np.ndarray, last: int) -> np.ndarray:
    return np.pad(pmf[: last + 1], (0, max(last + 1 - len(pmf), 0)))


def _values(concentration: Any) -> list[float]:
    """Equally likely values."""
    if is_number(concentration):
        return [concentration]
    return list(concentration.ppf(_QUANTILES).clip(1e-8, 1e8))


def _laws(given: dict[str, Any], level: str = "") -> list[Any]:
    if f"{level}prior" in given:
        return [MF(given[f"{level}prior"], gamma) for gamma in _values(given[f"{level}gamma"])]
    return [DP(alpha, given.get("discount", 0)) for alpha in _values(given[f"{level}alpha"])]


def _cycled(items: list[Any]) -> list[Any]:
    """One for each quantile, in an order that is unrelated to theirs."""
    return [items[27 * at % len(items)] for at in range(len(_QUANTILES))]


def _dynamic(prior: Any, gamma: Any, n: int, last: int) -> list[np.ndarray]:
    """Given S, the model is an MFM whose S is certain. S is drawn at its quantiles too."""
    counts = prior.ppf((np.arange(4 * len(_QUANTILES)) + 0.5) / (4 * len(_QUANTILES)))
    pairs = list(zip(counts.clip(1, 1e9).astype(int), 4 * _cycled(_values(gamma)), strict=True))
    pmfs = {
        (s, total): MF(stats.randint(s, s + 1), total / s).n_clusters_pmf(n, max_clusters=last)
        for s, total in set(pairs)
    }
    return [pmfs[pair] for pair in pairs]


def _n_tables(laws: list[Any], sizes: np.ndarray) -> list[int]:
    """A draw for each quantile. Groups of about one size are all given that size."""
    rng = np.random.default_rng(0)
    n_of_size: Counter[int] = Counter()
    for band in np.array_split(np.sort(sizes), min(len(sizes), _MOST_GROUP_SIZES)):
        n_of_size[int(np.median(band))] += len(band)
    totals = np.zeros((len(laws), len(_QUANTILES) // len(laws)), dtype=int)
    for law, draws in zip(laws, totals, strict=True):
        for size, n_groups in n_of_size.items():
            pmf = _whole_pmf(law, size)
            draws += rng.multinomial(n_groups, pmf, len(draws)) @ np.arange(len(pmf))
    return list(totals.ravel().tolist())


def _whole_pmf(law: Any, n: int) -> np.ndarray:
    """Without the far tail, which would be nearly all the work."""
    last = 96
    while (pmf := law.n_clusters_pmf(n, max_clusters=last)).sum() < 1 - 1e-4 and last < n:
        last *= 2
    return np.asarray(pmf / pmf.sum())
