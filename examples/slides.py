"""The three examples in Miller and Harrison's slides: the count of clusters as n grows."""

from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from normal_runs import DELTA, plan, prior, runs
from study import BLUE, GREY, INK, RED, Study, command_line, plus_minus, table
from toy_data import NAMES

ALPHAS = {"DPM": 1.0, "MFM": None}


class Cell(NamedTuple):
    """One model, example and n. The arrays are (data set, T or T_δ, count)."""

    pmfs: np.ndarray
    errors: np.ndarray
    n_draws: list[int]
    n_converged: int

    @classmethod
    def of(cls, study: Study, model: str, k: int, n: int) -> "Cell":
        each = runs(study, ALPHAS[model], k, n)
        pmfs, errors = (np.array([one[key] for one in each]) for key in ("pmf", "error"))
        n_converged = sum(one["converged"] for one in each)
        return cls(pmfs, errors, [one["trace"].size for one in each], n_converged)

    @property
    def error(self) -> float:
        """The largest Monte Carlo error of a mean over the data sets."""
        return float(np.linalg.norm(self.errors, axis=0).max() / len(self.errors))


Cells = dict[tuple[str, int, int], Cell]


def figure(cells: Cells, k: int, sizes: list[int]) -> Figure:
    figure = Figure((9, 3.9))
    grid = figure.subplots(2, len(sizes), sharex=True, sharey=True)
    counts, curves = np.arange(1, 21), {}
    for row, model, colour in zip(grid, ALPHAS, (RED, BLUE), strict=True):
        row[0].set_ylabel(f"{model}\nprobability")
        for ax, n in zip(row, sizes, strict=True):
            means = cells[model, k, n].pmfs.mean(axis=0)[:, counts]
            every, large = np.where(means < 0.001, np.nan, means)
            truth = ax.axvline(k, color=INK, linewidth=0.6, linestyle=":")
            bars = ax.bar(counts, prior(ALPHAS[model], n)[counts], color=GREY, alpha=0.7)
            (curves[model],) = ax.plot(counts, every, "o-", color=colour, markersize=3)
            (stars,) = ax.plot(counts, large, "*", color=INK, markeredgewidth=0, markersize=6)
            ax.set(xlim=(0, 21), ylim=(-0.03, 1.03), xticks=[1, 5, 10, 15, 20])
    for top, bottom, n in zip(*grid, sizes, strict=True):
        top.set_title(f"n = {n:,}")
        bottom.set_xlabel("clusters")
    keys = {"prior of $T_n$": bars}
    keys |= {f"{model}: posterior of $T_n$": curve for model, curve in curves.items()}
    keys |= {rf"posterior of $T_{{n,\delta}}$, $\delta$ = {DELTA}": stars, "true count": truth}
    layout = {"ncols": 5, "fontsize": 9, "columnspacing": 1.2, "handletextpad": 0.5}
    figure.legend(keys.values(), keys, loc="outside lower center", **layout)
    figure.suptitle(NAMES[k].capitalize(), x=0.01, ha="left", weight="bold", fontsize=11)
    return figure


def main(study: Study) -> Cells:
    sizes = list(plan(study)[0])
    cells = {key: Cell.of(study, *key) for key in product(ALPHAS, NAMES, sizes)}
    for k, name in NAMES.items():
        study.draw(name.replace(" ", "-"), figure, cells, k, sizes)

    rows = []
    for k, model, (at, count) in product(NAMES, ALPHAS, enumerate(["T", "T<sub>δ</sub>"])):
        chances = (plus_minus(cells[model, k, n].pmfs[:, at, k], ".3f") for n in sizes)
        rows.append([NAMES[k], f"{model}, {count}", *chances])
    table(["data", "count", *(f"n = {n:,}" for n in sizes)], rows)

    rows = []
    for n in sizes:
        alike = [cells[model, k, n] for model, k in product(ALPHAS, NAMES)]
        draws = np.ravel([cell.n_draws for cell in alike])
        error = max(cell.error for cell in alike)
        converged = f"{sum(cell.n_converged for cell in alike)} of {len(draws)}"
        rows.append([f"{n:,}", f"{draws.min():,} to {draws.max():,}", f"{error:.4f}", converged])
    table(["n", "draws a run", "largest Monte Carlo error of a mean", "converged"], rows)
    return cells


if __name__ == "__main__":
    main(command_line(__doc__))
