"""The DPM's prior on the count diverges, but that is not why it keeps extra clusters."""

import math
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from normal_runs import LONGEST, plan, prior, runs
from scipy import stats
from study import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    RED,
    Study,
    command_line,
    mean_and_error,
    plus_minus,
    table,
)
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
    ax, counts = figure.subplots(), np.arange(1, 43)
    for n, colour in zip(sizes, (ORANGE, RED, GREEN, BLUE), strict=True):
        exact, poisson = prior_and_poisson(n)
        ax.plot(counts, exact[counts], "o", color=colour)
        ax.plot(counts, poisson[counts], color=colour, linewidth=1)
        name = f"$n = 10^{{{round(np.log10(n))}}}$"
        ax.text(exact.argmax() + 1, exact.max() + 0.012, name, color=colour)
    ax.plot([], "o", color=INK, label=r"exact, $\alpha$ = 1")
    ax.plot([], color=INK, linewidth=1, label=r"Poisson($t - 1 \mid \log n$)")
    ax.set(
        xlabel="clusters, $t$", ylabel="the DPM's prior on $T_n$", xlim=(0, 43), ylim=(-0.01, 0.38)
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
    axes[0].set_ylabel("posterior probability of the true count")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def main(study: Study) -> dict[str, np.ndarray]:
    """Each model's probabilities of the true count, as (example, n, data set)."""
    vast = [10**power for power in (1, 3, 6, 12)]
    study.draw("dpm-prior", prior_figure, vast)
    rows = []
    for n in vast:
        exact, poisson = prior_and_poisson(n)
        means = (f"{pmf @ np.arange(101):.2f}" for pmf in (exact, poisson))
        distance = np.abs(exact - poisson).sum() / 2
        rows.append(
            [
                f"{n:.0e}",
                *means,
                f"{distance:.3f}",
                *(f"{exact[t] / poisson[t]:.2f}" for t in (2, 5)),
            ]
        )
    table(["n", "mean", "Poisson's", "total variation", "ratio at t = 2", "at t = 5"], rows)

    sizes = list(plan(study)[0])
    # Under alpha = 1 the true count is rare at large n. Under 1 / log n it is common.
    best, check = (
        np.array([[reweighted(study, alpha(n), k, n) for n in sizes] for k in NAMES]).transpose(
            2, 0, 1, 3
        )
        for alpha in (lambda n: 1 / math.log(n), lambda n: 1.0)
    )
    best, check = Reweighted(*best), Reweighted(*check)
    mfm, dpm = (
        np.array(
            [[[run["pmf"][0, k] for run in runs(study, alpha, k, n)] for n in sizes] for k in NAMES]
        )
        for alpha in (None, 1.0)
    )
    chances = {"MFM": mfm, "DPM with the MFM's prior on $T_n$": best.chance, "DPM": dpm}
    study.draw("dpm-reweighted", posterior_figure, chances, sizes)
    table(
        ["probability of the true count", "", *(f"n = {n:,}" for n in sizes)],
        (
            [name, label, *map(plus_minus, values[at])]
            for at, name in enumerate(NAMES.values())
            for label, values in [("MFM", mfm), ("DPM, reweighted", best.chance)]
        ),
    )
    rows = []
    for label, one in [("1 / log n", best), ("1", check)]:
        rows += [
            [
                label,
                "fewest visits to the true count",
                *(f"{x:,.0f}" for x in one.visits.min(axis=(0, 2))),
            ],
            [
                label,
                "least efficiency of the weights",
                *(f"{x:.2g}" for x in one.efficiency.min(axis=(0, 2))),
            ],
            [label, "largest Monte Carlo error", *(f"{x:.3f}" for x in one.error.max(axis=(0, 2)))],
        ]
    gaps = (best.chance - check.chance) / np.hypot(best.error, check.error)
    rows.append(
        [
            "both",
            "root mean square gap, in errors",
            *(f"{x:.1f}" for x in np.sqrt(np.mean(gaps**2, axis=(0, 2)))),
        ]
    )
    table(["α", "over all examples and data sets", *(f"n = {n:,}" for n in sizes)], rows)
    return chances


if __name__ == "__main__":
    main(command_line(__doc__))
