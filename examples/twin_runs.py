"""The four comparisons of a dimension mixture with its twin, and what is measured in each run."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import toy_data
from normal_runs import BASE
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import dimmix as dm

TINY = 0.02  # A group is tiny if it has a smaller share of the rows or tokens.


class Comparison(NamedTuple):
    data: Callable[[int, np.random.Generator], np.ndarray]
    models: dict[str, Any]  # The first is the dimension mixture, and the last is its twin.
    sweeps: dict[int, int]  # in each chain, for each size
    n_sets: int
    n_held_out: int
    unit: str = "row"


def five_normals(n: int, rng: np.random.Generator) -> np.ndarray:
    return toy_data.normals(5, n, int(rng.integers(2**31)))


MIXTURES = {
    "MFM": dm.MFM(family=BASE),
    "DPM, α learned": dm.DPM(family=BASE, alpha=stats.gamma(1)),
    "DPM, α = 1": dm.DPM(family=BASE, alpha=1),
}
TOPICS = {"HMFM": dm.HMFM(group_prior=stats.poisson(50, loc=1)), "HDP": dm.HDP()}
NO_INTERCEPT = dm.LinearGaussian(intercept=False)
FEATURES = {
    "MFFM": dm.MFFM(family=NO_INTERCEPT),
    "MFFM, a = b = 1": dm.MFFM(family=NO_INTERCEPT, a=1, b=1),
    "IBP": dm.IBP(family=NO_INTERCEPT),
}
ROWS = {100: 9000, 1000: 6000, 10_000: 3000}
COMPARISONS = {
    "five normals": Comparison(five_normals, MIXTURES, ROWS, 20, 10_000),
    "endless normals": Comparison(toy_data.endless_normals, MIXTURES, ROWS, 20, 10_000),
    "ten bars": Comparison(
        toy_data.bars, TOPICS, {50: 7500, 200: 4500, 500: 3000}, 8, 1000, "token"
    ),
    "four shapes": Comparison(
        toy_data.shapes, FEATURES, {100: 6000, 1000: 3000, 10_000: 900}, 8, 2000
    ),
}


def run(name: str, label: str, n: int, seed: int, sweeps: int, n_held_out: int) -> dict[str, Any]:
    """Two chains, a third of which is warm-up. All models get the same data."""
    rows = COMPARISONS[name].data(n + n_held_out, np.random.default_rng([n, seed]))
    model = clone(COMPARISONS[name].models[label])
    model.set_params(n_chains=2, n_warmup=sweeps // 3, n_draws=sweeps - sweeps // 3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Counted below.
        posterior = model.set_params(random_state=seed, n_jobs=1).fit(rows[:n]).posterior_
    has_features = isinstance(model, dm.MFFM | dm.IBP)
    counts = posterior.trace["n_features" if has_features else "n_clusters"]
    large = posterior.pmf(min_share=TINY)
    first, second = np.array_split(counts, 2, axis=1)
    result = {
        "score": score(model, rows[n:]),
        "large": large @ np.arange(len(large)),
        "tiny": counts.mean() - large @ np.arange(len(large)),
        "drift": second.mean() - first.mean(),
        "converged": model.converged_,
    }
    if has_features:
        draw = posterior.draws[0][-1]
        result["last draw"] = draw.components, draw.sizes
    elif isinstance(model, dm.HMFM | dm.HDP):
        sizes = np.bincount(posterior.labels[0, -1])
        result["last draw"] = posterior.parameters["components"][0, -1, : len(sizes)], sizes
    return result


def score(model: Any, rows: np.ndarray) -> float:
    """The mean log posterior predictive density of a row, or probability of a token.

    For topics and features ``model.score`` plugs in one estimate. That would hide what tiny groups
    do, and its error can exceed the gap between the twins.
    """
    if isinstance(model, dm.HMFM | dm.HDP):
        return topic_score(model, rows)
    if isinstance(model, dm.MFFM | dm.IBP):
        return feature_score(model, rows)
    return model.score(rows)


def topic_score(model: Any, counts: np.ndarray, n_mixes: int = 1500) -> float:
    """Averages each document's likelihood over draws, and over mixes from each draw's prior."""
    posterior, rng = model.posterior_, np.random.default_rng(0)
    all_weights, all_topics = posterior.weights, posterior.parameters["components"]
    likelihoods = []
    for chain, kept in np.ndindex(all_weights.shape[:2]):
        used, at = all_weights[chain, kept] > 0, posterior.kept_draws[kept]
        weights = all_weights[chain, kept, used] / all_weights[chain, kept].sum()
        if isinstance(model, dm.HDP):
            masses = np.tile(posterior.trace["group_alpha"][chain, at] * weights, (n_mixes, 1))
        else:
            atoms = rng.multinomial(model.group_prior.rvs(n_mixes, random_state=rng), weights)
            masses = posterior.trace["group_gamma"][chain, at] * atoms
        words = rng.gamma(masses) @ all_topics[chain, kept, used]
        # A Dirichlet draw is independent of its total, so those that underflow can be dropped.
        words = words[words.sum(axis=1) > 1e-200]
        logs = counts @ np.log(words / words.sum(axis=1, keepdims=True)).T
        likelihoods.append(np.exp(logs).mean(axis=1))
    return float(np.log(np.mean(likelihoods, axis=0)).sum() / counts.sum())


def feature_score(model: Any, rows: np.ndarray) -> float:
    """Averages over draws, with all their features and up to two new ones."""
    posterior, new = model.posterior_, np.arange(3)
    densities = []
    for chain, draws in enumerate(posterior.draws):
        for at, draw in list(zip(posterior.kept_draws, draws, strict=True))[::2]:
            n, t = draw.n_rows, len(draw.sizes)
            if isinstance(model, dm.IBP):
                chances = draw.sizes / (n + 1)
                of_new = stats.poisson.pmf(new, posterior.trace["alpha"][chain, at] / (n + 1))
            else:
                total, unused = (
                    model.a + model.b + n,
                    posterior.trace["n_components"][chain, at] - t,
                )
                chances = (model.a + draw.sizes) / total
                of_new = stats.binom.pmf(new, unused, model.a / total)
            patterns = (np.arange(2**t)[:, None] >> np.arange(t)) & 1
            of_pattern = np.where(patterns, chances, 1 - chances).prod(axis=1)
            squares = cdist(patterns @ draw.components, rows, "sqeuclidean")
            variances = (draw.noise_scale**2 + new * draw.feature_scale**2)[:, None, None]
            logs = -(squares / variances + rows.shape[1] * np.log(2 * np.pi * variances)) / 2
            densities.append(np.log(np.tensordot(np.outer(of_new, of_pattern), np.exp(logs))))
    return float(np.mean(logsumexp(densities, axis=0) - np.log(len(densities))))
