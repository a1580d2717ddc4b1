"""The cost of one Gibbs sweep, with no splits or merges, once the clusters have been found."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import dimmix as dm
from bench import r_peers, workloads
from bench.measure import SEEDS, figure, show, timed, times
from bench.mixing import RECORDED, matching_model

WORKLOADS = (workloads.five_normals, workloads.three_ellipses, workloads.rotated_blobs)


def nanoseconds_per_row(make: Callable[..., dm.MFM], rows: np.ndarray, n_sweeps: int) -> float:
    """The difference of two fits, which leaves out all but the sweeps."""
    settings = {"split_merge": False, "n_chains": 1, "n_jobs": 1, "n_draws": 1, "random_state": 0}
    short, long = (
        timed(partial(make(n_warmup=0, thin=thin, **settings).fit, rows))[1]
        for thin in (1, n_sweeps + 1)
    )
    return 1e9 * (long - short) / n_sweeps / len(rows)


def _beside_peers() -> Iterator[list[str]]:
    for workload in WORKLOADS:
        name, costs = f"{workload.__name__}(10_000)", []
        for seed in SEEDS:
            rows, _ = workload(10_000, seed)
            bayesm = r_peers.bayesm_seconds_per_sweep(rows)
            makers = [
                (partial(dm.MFM, sampler="blocked"), 3000),
                (partial(dm.MFM, sampler="collapsed"), 300),
                (partial(matching_model, rows, sampler="collapsed"), 300),
            ]
            ours = [nanoseconds_per_row(make, rows, n_sweeps) for make, n_sweeps in makers]
            costs.append([*ours, np.nan if bayesm is None else 1e9 * bayesm / len(rows)])
        blocked, collapsed, matching, bayesm = np.median(costs, axis=0)
        julia = RECORDED["gibbs_nanoseconds_per_row"][name]
        ratio = None if np.isnan(bayesm) else bayesm / blocked
        yield [
            name,
            *(figure(blocked), figure(ratio and bayesm), times(ratio)),
            f"{figure(collapsed)}, {figure(matching)}",
            figure(julia),
            f"{times(julia / collapsed)}, {times(julia / matching)}",
        ]


def _over_shapes() -> Iterator[list[str]]:
    shapes = [("full", d, k) for d, k in [(3, 1), (3, 8), (30, 8), (100, 4), (16, 50), (16, 200)]]
    for covariance, d, k in [*shapes, ("diag", 200, 3), ("diag", 1000, 8), ("diag", 100, 200)]:
        rng = np.random.default_rng(0)
        rows = (
            rng.standard_normal((20_000, d))
            + 3 * rng.standard_normal((k, d))[np.arange(20_000) % k]
        )
        make = partial(dm.MFM, family=dm.Gaussian(covariance))
        n_sweeps = int(np.clip(3e6 / (k * d * (d if covariance == "full" else 4)), 30, 1000))
        blocked = nanoseconds_per_row(partial(make, sampler="blocked"), rows, n_sweeps)
        collapsed = nanoseconds_per_row(partial(make, sampler="collapsed"), rows, n_sweeps // 5)
        yield [covariance, str(d), str(k), figure(blocked), figure(collapsed)]


def main() -> None:
    header = ["workload", "blocked", "bayesm", "ratio", "collapsed: default prior, the peer's"]
    header += ["BayesianMixtures.jl, as recorded", "ratio"]
    show("Nanoseconds per row per sweep", header, _beside_peers())
    header = ["covariance", "columns", "clusters", "blocked", "collapsed"]
    show("The same on 20,000 rows of other shapes", header, _over_shapes())
