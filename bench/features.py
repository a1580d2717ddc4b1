"""The feature models against the plain collapsed sampler.

The baseline is dimmix's own collapsed Gibbs, with rank-one updates but no search and no jumps.
Everything runs on one thread, and times are CPU times.
"""

import time
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.datasets import load_digits

import dimmix as dm
from bench import feature_workloads as workloads
from bench.measure import ONE_CHAIN, SEEDS, show_parts, timed
from dimmix._core import features as core
from dimmix._core.chains import Chain, Limits

Make = Callable[[int, int], workloads.Workload]
Rows = Iterator[list[str]]
N_SEEDS = 20

# Microseconds a row for the fastest of PyIBP, pgfa and GLFM, measured apart from this benchmark.
PEERS = {1_000: 95.0, 10_000: 170.0}
PLAIN = core.FeatureOptions(core.Sampler.collapsed, jumps=False, search=False)
DEFAULT = core.FeatureOptions(core.Sampler.auto, jumps=True)


def new_chain(X: np.ndarray, options: core.FeatureOptions, seed: int) -> Chain:
    likelihood = core.LinearGaussianOptions(None, None, True)
    return core.FeatureModel(dm.MFFM()._process().prior, X, likelihood, options).chain(seed, 3)


def fit_ours(X: np.ndarray, seed: int) -> np.ndarray:
    return dm.MFFM(n_draws=100, random_state=seed, **ONE_CHAIN).fit(X).components_


def fit_plain(X: np.ndarray, seed: int, seconds: float) -> np.ndarray:
    """The loadings of the last draw after so long, from a start of six random features."""
    chain, end = new_chain(X, PLAIN, seed), time.process_time() + seconds
    while time.process_time() < end:
        chain.warm_up(Limits(5))
    parameters = chain.sample(Limits(1), 1)["snapshots"][0]["parameters"]
    return np.asarray(parameters.reshape(-1, X.shape[1])[1:])


def recovery_row(make: Make, n: int) -> list[str]:
    ours, plain, seconds = 0, 0, 0.0
    for seed in range(N_SEEDS):
        X, truth = make(n, seed)
        components, spent = timed(fit_ours, X, seed)
        ours += workloads.is_recovered(components, truth)
        plain += workloads.is_recovered(fit_plain(X, seed, spent), truth)
        seconds += spent / N_SEEDS
    return [make.__name__, f"{n:,}", f"{seconds:.3f}", f"{ours}/{N_SEEDS}", f"{plain}/{N_SEEDS}"]


def recovery() -> Rows:
    """Seeds on which a fit ends with exactly the true features."""
    yield ["workload", "rows", "s a fit", "right", "plain, in that time"]
    fit_ours(workloads.block_images(20)[0], 0)  # Imports are not timed.
    for n in (100, 1_000, 10_000):
        yield recovery_row(workloads.block_images, n)
    for make in (workloads.overlapping, workloads.signed, workloads.rare):
        yield recovery_row(make, 1_000)


def sweep_costs(n: int, seed: int) -> list[float]:
    """Microseconds a row for our sweep and for the plain one, both from the same four features."""
    X, n_sweeps = workloads.block_images(n, seed)[0], max(300_000 // n, 2)
    ours, plain = new_chain(X, DEFAULT, seed), new_chain(X, PLAIN, seed)
    ours.warm_up(Limits(1))
    plain.restore(ours.save() | {"n_jumps": np.array([0]), "n_collapsed_rows": np.array([n])})
    return [1e6 * timed(one.warm_up, Limits(n_sweeps))[1] / n_sweeps / n for one in (ours, plain)]


def sweeps() -> Rows:
    """One sweep, at four features."""
    yield ["rows", "µs a row", "plain", "plain / ours", "peers / ours"]
    for n in (100, 1_000, 10_000, 100_000, 1_000_000):
        ours, plain = np.median([sweep_costs(n, seed) for seed in SEEDS], axis=0)
        peers = f"{PEERS[n] / ours:.0f}" if n in PEERS else ""
        yield [f"{n:,}", f"{ours:.2f}", f"{plain:.2f}", f"{plain / ours:.1f}", peers]


def digits() -> Rows:
    """The root mean square error in a fifth of the pixels, which are hidden."""
    images = load_digits().data
    yield ["seed", "features", "s", "error", "column means", "ours / means"]
    for seed in SEEDS:
        hidden = np.random.default_rng(seed).random(images.shape) < 0.2
        X = np.where(hidden, np.nan, images)
        model = dm.MFFM(n_warmup=100, n_draws=50, random_state=seed, **ONE_CHAIN)
        seconds = timed(model.fit, X)[1]
        guesses = model.inverse_transform(model.transform(X)), np.nanmean(X, axis=0)
        ours, means = (np.sqrt(np.mean((guess - images)[hidden] ** 2)) for guess in guesses)
        figures = (f"{figure:.2f}" for figure in (seconds, ours, means, ours / means))
        yield [str(seed), str(model.n_features_), *figures]


def main(*wanted: str) -> None:
    show_parts([recovery, sweeps, digits], wanted)
