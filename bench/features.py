"""The feature models against the plain collapsed sampler: ``python -m bench.features``.

The baseline is dimmix's own collapsed Gibbs, with rank-one updates but no search and no jumps.
Everything runs on one thread, and times are CPU times.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.datasets import load_digits

import dimmix as dm
from bench import feature_workloads as workloads
from dimmix._core import features as core
from dimmix._core.chains import Chain, Limits
from dimmix.text import table

Make = Callable[[int, int], workloads.Workload]

# Microseconds a row for the fastest of PyIBP, pgfa and GLFM, measured apart from this benchmark.
PEERS = {1_000: 95.0, 10_000: 170.0}
PLAIN = core.FeatureOptions(core.Sampler.collapsed, jumps=False, search=False)
DEFAULT = core.FeatureOptions(core.Sampler.auto, jumps=True)


def timed(action: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    started = time.process_time()
    return action(*arguments), time.process_time() - started


def new_chain(X: np.ndarray, options: core.FeatureOptions, seed: int) -> Chain:
    likelihood = core.LinearGaussianOptions(None, None, True)
    return core.FeatureModel(dm.MFFM()._process().prior, X, likelihood, options).chain(seed, 3)


def fit_ours(X: np.ndarray, seed: int) -> np.ndarray:
    return dm.MFFM(n_chains=1, n_draws=100, n_jobs=1, random_state=seed).fit(X).components_


def fit_plain(X: np.ndarray, seed: int, seconds: float) -> np.ndarray:
    """The loadings of the last draw after so long, from a start of six random features."""
    chain, end = new_chain(X, PLAIN, seed), time.process_time() + seconds
    while time.process_time() < end:
        chain.warm_up(Limits(5))
    parameters = chain.sample(Limits(1), 1)["snapshots"][0]["parameters"]
    return np.asarray(parameters.reshape(-1, X.shape[1])[1:])


def recovery_row(make: Make, n: int, n_seeds: int) -> list[str]:
    ours, plain, seconds = 0, 0, 0.0
    for seed in range(n_seeds):
        X, truth = make(n, seed)
        components, spent = timed(fit_ours, X, seed)
        ours += workloads.is_recovered(components, truth)
        plain += workloads.is_recovered(fit_plain(X, seed, spent), truth)
        seconds += spent / n_seeds
    return [make.__name__, f"{n:,}", f"{seconds:.3f}", f"{ours}/{n_seeds}", f"{plain}/{n_seeds}"]


def recovery(cases: list[tuple[Make, int]], n_seeds: int) -> list[list[str]]:
    fit_ours(workloads.block_images(20)[0], 0)  # so that imports are not timed
    header = ["workload", "rows", "s a fit", "right", "plain, in that time"]
    return [header, *(recovery_row(make, n, n_seeds) for make, n in cases)]


def blocks(n_seeds: int) -> list[list[str]]:
    return recovery([(workloads.block_images, n) for n in (100, 1_000, 10_000)], n_seeds)


def others(n_seeds: int) -> list[list[str]]:
    makers = (workloads.overlapping, workloads.signed, workloads.rare)
    return recovery([(make, 1_000) for make in makers], n_seeds)


def sweep_costs(n: int, seed: int) -> list[float]:
    """Microseconds a row for our sweep and for the plain one, both from the same four features."""
    X, n_sweeps = workloads.block_images(n, seed)[0], max(300_000 // n, 2)
    ours, plain = new_chain(X, DEFAULT, seed), new_chain(X, PLAIN, seed)
    ours.warm_up(Limits(1))
    plain.restore(ours.save() | {"n_jumps": np.array([0]), "n_collapsed_rows": np.array([n])})
    return [1e6 * timed(one.warm_up, Limits(n_sweeps))[1] / n_sweeps / n for one in (ours, plain)]


def sweeps(n_seeds: int) -> list[list[str]]:
    rows = [["rows", "µs a row", "plain", "plain / ours", "peers / ours"]]
    for n in (100, 1_000, 10_000, 100_000, 1_000_000):
        ours, plain = np.median([sweep_costs(n, seed) for seed in range(min(n_seeds, 3))], axis=0)
        peers = f"{PEERS[n] / ours:.0f}" if n in PEERS else ""
        rows.append([f"{n:,}", f"{ours:.2f}", f"{plain:.2f}", f"{plain / ours:.1f}", peers])
    return rows


def digits(n_seeds: int) -> list[list[str]]:
    """The root mean square error in a fifth of the pixels, which are hidden."""
    images = load_digits().data
    rows = [["seed", "features", "s", "error", "column means", "ours / means"]]
    for seed in range(min(n_seeds, 3)):
        hidden = np.random.default_rng(seed).random(images.shape) < 0.2
        X = np.where(hidden, np.nan, images)
        model = dm.MFFM(n_chains=1, n_warmup=100, n_draws=50, n_jobs=1, random_state=seed)
        seconds = timed(model.fit, X)[1]
        guesses = model.inverse_transform(model.transform(X)), np.nanmean(X, axis=0)
        ours, means = (np.sqrt(np.mean((guess - images)[hidden] ** 2)) for guess in guesses)
        figures = (f"{figure:.2f}" for figure in (seconds, ours, means, ours / means))
        rows.append([str(seed), str(model.n_features_), *figures])
    return rows


def main() -> None:
    parts = {part.__name__: part for part in (blocks, others, sweeps, digits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        print(name, *table(parts[name](arguments.seeds)), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
