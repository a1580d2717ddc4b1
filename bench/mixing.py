"""Effective draws of the number of clusters per CPU second, for a whole fit from Python."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats
from scipy import stats

import dimmix as dm
from bench import workloads
from bench.measure import SEEDS, figure, show, timed, times

# Neither peer is in a package registry. docs/performance.md says how they were measured.
RECORDED = json.loads(Path(__file__).with_name("recorded_peers.json").read_text())


def matching_model(rows: np.ndarray, **settings: object) -> dm.MFM:
    """The peers' priors: Richardson and Green's in one dimension, else Miller and Harrison's."""
    d = rows.shape[1]
    if d == 1:
        family = dm.IndependentGaussian(resolution=0)
        return dm.MFM(family=family, prior=stats.randint(1, 31), **settings)
    covariance = np.cov(rows.T, bias=True)
    family = dm.IndependentGaussian(
        mean=rows.mean(axis=0),
        mean_precision=np.linalg.inv(covariance),
        dof=d,
        scale=d * covariance,
        resolution=0,
    )
    return dm.MFM(family=family, **settings)


def draws_per_second(rows: np.ndarray, n_draws: int, seed: int) -> float:
    model = matching_model(rows, n_chains=1, n_jobs=1, n_draws=n_draws, random_state=seed)
    _, seconds = timed(lambda: model.fit(rows))
    return float(array_stats.ess(model.posterior_.trace["n_clusters"])) / seconds


def _rows() -> Iterator[list[str]]:
    for name, make, n_draws in [
        ("galaxy", lambda _: dm.datasets.galaxy(), 300_000),
        ("five_normals(1_000)", lambda seed: workloads.five_normals(1000, seed)[0], 60_000),
        ("five_normals(10_000)", lambda seed: workloads.five_normals(10_000, seed)[0], 10_000),
        ("three_ellipses(1_000)", lambda seed: workloads.three_ellipses(1000, seed)[0], 60_000),
    ]:
        ours = [draws_per_second(make(seed), n_draws, seed) for seed in SEEDS]
        peer, theirs = RECORDED["effective_draws_per_second"][name]
        ratios = np.divide(ours, theirs)
        spread = f"{figure(ratios.min())} to {figure(ratios.max())}"
        yield [
            name,
            figure(np.median(ours)),
            f"{peer} {figure(np.median(theirs))}",
            times(np.median(ratios)),
            spread,
        ]


def main() -> None:
    header = ["workload", "dimmix", "best peer, as recorded", "ratio", "over seeds"]
    show("Effective draws of the number of clusters per second", header, _rows())
    for seed in SEEDS:
        rows, _ = workloads.three_ellipses(10_000, seed)
        start = time.perf_counter()
        posterior = matching_model(rows, n_draws=5000, random_state=seed).fit(rows).posterior_
        seconds, counts = time.perf_counter() - start, posterior.trace["n_clusters"]
        print(
            f"\nthree_ellipses(10_000), seed {seed}: R-hat {posterior.verdict.r_hat:.3f} after "
            f"{seconds:.1f} s; the count changed {np.count_nonzero(np.diff(counts))} times"
        )
