"""The DPM's prior on the count diverges, but that is not why it keeps extra clusters."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from normal_runs import LONGEST, plan, prior, runs
from scipy import stats
from study import BLUE, GREEN, ORANGE, RED, Study, command_line, mean_and_error, plus_minus, table
from toy_data import NAMES

import dimmix as dm

N_BATCHES = 20


class Reweighted(NamedTuple):
    """For each data set, the probability of the true count, and how far to trust it."""

    chance: np.ndarray
    error: np.ndarray
    visits: np.ndarray  # the times that the chains arrived at the true count
    efficiency: np.ndarray  # the share of the draws' worth that uneven weights leave (Kish's)


def reweighted(study: Study, alpha: float, k: int, n: int) -> Reweighted:
    """The DPM, given the MFM's prior on T.

    Alpha enters the DPM's law of partitions only through T, so every alpha leads to the same model.
    """
    rows = []
    for run in runs(study, alpha, k, n):
        trace = run["trace"].clip(max=LONGEST - 1)
        weights = prior(None, n)[trace] / prior(alpha, n)[trace]
        weights /= weights.mean()
        chance = np.mean(weights * (trace == k))
        # Batch means of the ratio's linear part allow for the weights and the autocorrelation.
        batches = np.array_split((weights * ((trace == k) - chance)).ravel(), N_BATCHES)
        error = mean_and_error([batch.mean() for batch in batches])[1]
        visits = np.sum((trace[:, 1:] == k) & (trace[:, :-1] != k))
        rows.append((chance, error, visits, 1 / np.mean(weights**2)))
    return Reweighted(*np.transpose(rows))


def prior_and_poisson(n: int) -> tuple[np.ndarray, np.ndarray]:
    exact = dm.processes.DP(alpha=1).n_clusters_pmf(n, max_clusters=100)
    return np.pad(exact, (0, 101 - len(exact))), stats.poisson(np.log(n), loc=1).pmf(range(101))


def prior_figure(sizes: list[int]) -> Figure:
    figure = Figure((9, 2.8))
    ax = figure.subplots()
    for n, colour in zip(sizes, (ORANGE, RED, GREEN, BLUE), strict=True):
        exact, poisson = prior_and_poisson(n)
        counts = np.flatnonzero(poisson > 0.001)
        ax.plot(counts, exact[counts], "o", color=colour)
        ax.plot(counts, poisson[counts], color=colour, linewidth=1)
        name = f"$n = 10^{{{round(np.log10(n))}}}$"
        ax.text(exact.argmax() + 1, exact.max() + 0.012, name, color=colour)
    ax.plot([], "o", color="black", label=r"exact, $\alpha$ = 1")
    ax.plot([], color="black", linewidth=1, label=r"Poisson($t - 1 \mid \log n$)")
    ax.set(
        xlabel="clusters, $t$", ylabel="the DPM's prior on $T_n$", xlim=(0, 46), ylim=(-0.01, 0.38)
    )
    ax.legend()
    return figure


def posterior_figure(chances: dict[str, np.ndarray], sizes: list[int]) -> Figure:
    figure = Figure((9, 3.2))
    axes = figure.subplots(1, len(NAMES), sharey=True)
    for at, (ax, name) in enumerate(zip(axes, NAMES.values(), strict=True)):
        for (label, values), colour in zip(chances.items(), (BLUE, ORANGE, RED), strict=True):
            mean, error = mean_and_error(values[at].T)
            ax.errorbar(sizes, mean, error, fmt="o-", color=colour, label=label)
        ax.set(title=name, xscale="log", xlabel="n", ylim=(-0.02, 1))
    axes[0].set_ylabel("probability of the true count")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def compare_priors(study: Study) -> None:
    sizes = [10**power for power in (1, 3, 6, 12)]
    study.draw("dpm-prior", prior_figure, sizes)
    rows = []
    for n in sizes:
        exact, poisson = prior_and_poisson(n)
        means = [pmf @ np.arange(len(pmf)) for pmf in (exact, poisson)]
        numbers = *means, np.abs(exact - poisson).sum() / 2, *exact[[2, 5]] / poisson[[2, 5]]
        rows.append([f"{n:.0e}", *(f"{number:.2f}" for number in numbers)])
    table(["n", "mean", "Poisson's", "total variation", "ratio at t = 2", "at t = 5"], rows)


def main(study: Study) -> dict[str, np.ndarray]:
    """Each model's probabilities of the true count, as (example, n, data set)."""
    compare_priors(study)
    sizes = list(plan(study)[0])
    heads = [f"n = {n:,}" for n in sizes]

    def everywhere(measure: Callable[[int, int], Any]) -> np.ndarray:
        return np.array([[measure(k, n) for n in sizes] for k in NAMES])

    def plain(alpha: float | None) -> np.ndarray:
        return everywhere(lambda k, n: [run["pmf"][0, k] for run in runs(study, alpha, k, n)])

    # Under alpha = 1 the true count is rare at large n. Under 1 / log n it is common.
    best = everywhere(lambda k, n: reweighted(study, 1 / math.log(n), k, n))
    check = everywhere(lambda k, n: reweighted(study, 1.0, k, n))
    best, check = (Reweighted(*np.moveaxis(one, 2, 0)) for one in (best, check))
    chances = {"MFM": plain(None), "DPM, reweighted": best.chance, "DPM": plain(1.0)}
    study.draw("dpm-reweighted", posterior_figure, chances, sizes)
    rows = zip(NAMES.values(), best.chance, strict=True)
    table(["DPM, reweighted", *heads], ([name, *map(plus_minus, row)] for name, row in rows))

    checks, runs_of_n = {}, (0, 2)
    for name, one in [("α = 1 / log n", best), ("α = 1", check)]:
        checks[f"{name}: fewest visits to the true count"] = one.visits.min(runs_of_n), ",.0f"
        checks[f"{name}: least efficiency of the weights"] = one.efficiency.min(runs_of_n), ".3f"
        checks[f"{name}: largest Monte Carlo error"] = one.error.max(runs_of_n), ".3f"
    gaps = (best.chance - check.chance) / np.hypot(best.error, check.error)
    checks["root mean square of their gap, in errors"] = (gaps**2).mean(runs_of_n) ** 0.5, ".1f"
    lines = ([name, *(f"{x:{form}}" for x in row)] for name, (row, form) in checks.items())
    table(["over all runs", *heads], lines)
    return chances


if __name__ == "__main__":
    main(command_line(__doc__))
