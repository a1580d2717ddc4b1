"""The priors by themselves. Each call is on a new object, so that no cache is warm."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import stats

from bench.measure import least_seconds, milliseconds, show
from dimmix.processes import DP, MF, FiniteFeatures, Franchise, IndianBuffet

_SIZES = (100, 10_000, 100_000)
_GEOMETRIC, _HEAVY = stats.geom(0.1), stats.betanbinom(1, 4, 3, loc=1)
Calls = dict[str, Callable[[Any, int], Any]]

_SHARED: Calls = {
    "log_v": lambda law, n: law.log_v(n, 7),
    "log_v, 50 digits": lambda law, n: law.log_v(n, 7, digits=50),
    "sample": lambda law, n: law.sample(n, 0),
}
_PARTITIONS: Calls = _SHARED | {
    "log_prob": lambda law, n: law.log_prob(np.arange(n) % 7),
    "n_clusters_pmf": lambda law, n: law.n_clusters_pmf(n),
    "sample_measure": lambda law, n: law.sample_measure(stats.norm, 0, max_atoms=n),
}
_FEATURES: Calls = _SHARED | {
    "log_prob": lambda law, n: law.log_prob(np.ones((n, 7))),
    "n_features_pmf": lambda law, n: law.n_features_pmf(n),
}
_COMPONENTS: Calls = {"n_components_pmf": lambda law, n: law.n_components_pmf(n, 7)}
_FRANCHISE: Calls = {
    "sample, then log_prob": lambda law, n: law.log_prob(law.sample([100] * (n // 100), 0))
}
_LAWS: dict[str, tuple[Callable[[], Any], Calls]] = {
    "MF, geom": (lambda: MF(_GEOMETRIC), _PARTITIONS | _COMPONENTS),
    "MF, betanbinom": (lambda: MF(_HEAVY), _PARTITIONS | _COMPONENTS),
    "DP": (lambda: DP(2), _PARTITIONS),
    "Pitman-Yor": (lambda: DP(2, 0.3), _PARTITIONS),
    "FiniteFeatures": (lambda: FiniteFeatures(_GEOMETRIC), _FEATURES | _COMPONENTS),
    "IndianBuffet": (lambda: IndianBuffet(2), _FEATURES),
    "Franchise": (lambda: Franchise(MF(_GEOMETRIC), DP(2)), _FRANCHISE),
}


def _seconds(make: Callable[[], Any], call: Callable[[Any, int], Any], n: int) -> float:
    return least_seconds(lambda: call(make(), n))


def _rows() -> Iterator[list[str]]:
    for name, (make, calls) in _LAWS.items():
        for method, call in calls.items():
            yield [name, method, *(milliseconds(_seconds(make, call, n)) for n in _SIZES)]


def main() -> None:
    show("CPU milliseconds", ["prior", "method", *(f"n = {n:,}" for n in _SIZES)], _rows())
