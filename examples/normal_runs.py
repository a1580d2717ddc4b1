"""The runs on the slides' examples, which two studies read."""

import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from study import Study
from toy_data import normals

import dimmix as dm

# σ² ~ InverseGamma(2, 1), and μ ~ N(0, 25 σ²).
BASE = dm.Gaussian(mean=0, mean_precision=1 / 25, dof=4, scale=2, resolution=0)
PRIOR_ON_S = stats.poisson(1, loc=1)
DELTA = 0.01
LONGEST = 40  # Every pmf has this length.


class Protocol(NamedTuple):
    """With ``most_error``, the chains go on until no probability has a larger Monte Carlo error."""

    n_chains: int
    n_warmup: int
    n_draws: int
    most_error: float | None = None


def plan(study: Study) -> tuple[dict[int, Protocol], range]:
    """The protocol for each n, and the seeds of the data sets."""
    if study.quick:
        return {100: Protocol(1, 300, 3000), 2000: Protocol(2, 200, 500, 0.025)}, range(2)
    protocols = dict.fromkeys([50, 250, 1000], Protocol(1, 10_000, 100_000))  # the slides'
    # A short run can miss rare, long visits to two large twins, and so understate its error.
    protocols[10_000] = Protocol(4, 500, 5000, 0.01)
    protocols[100_000] = Protocol(4, 500, 2500, 0.02)
    return protocols, range(5)


def padded(pmf: np.ndarray) -> np.ndarray:
    return np.pad(pmf[:LONGEST], (0, max(LONGEST - len(pmf), 0)))


def prior(alpha: float | None, n: int) -> np.ndarray:
    """Of T, under the DPM with this alpha, or under the MFM for None."""
    process = dm.processes.MF(PRIOR_ON_S) if alpha is None else dm.processes.DP(alpha)
    return padded(process.n_clusters_pmf(n))


def run(alpha: float | None, k: int, n: int, seed: int, protocol: Protocol) -> dict[str, Any]:
    """``pmf`` and ``error`` have a row for T, and one for the clusters with a share of DELTA."""
    model = dm.MFM(prior=PRIOR_ON_S, gamma=1) if alpha is None else dm.DPM(alpha=alpha)
    n_chains, n_warmup, n_draws, most_error = protocol
    model.set_params(family=BASE, n_chains=n_chains, n_warmup=n_warmup, random_state=seed, n_jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        if most_error:  # A checkpoint lets a finished run go on.
            model.set_params(checkpoint=Path(folder) / "run.dimmix")
        while True:
            posterior = model.set_params(n_draws=n_draws).fit(normals(k, n, seed)).posterior_
            error = np.array([padded(posterior.pmf_error(min_share=δ)) for δ in (0, DELTA)])
            if not most_error or error.max() <= most_error:
                break
            n_draws = math.ceil(n_draws * np.clip((error.max() / most_error) ** 2, 1.25, 3))
    return {
        "pmf": np.array([padded(posterior.pmf(min_share=δ)) for δ in (0, DELTA)]),
        "error": error,
        "trace": posterior.trace["n_clusters"].astype(np.int8),
        "r_hat": posterior.diagnostics()["r_hat"].to_dict(),
        "converged": model.converged_,
    }


def runs(study: Study, alpha: float | None, k: int, n: int) -> list[dict[str, Any]]:
    """One for each data set."""
    protocols, seeds = plan(study)
    return [study.kept(run, alpha, k, n, seed, protocols[n]) for seed in seeds]
