"""The three examples in Miller and Harrison's slides: the count of clusters as n grows."""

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
    counts = np.arange(1, 21)
    for row, model, colour in zip(grid, ALPHAS, (RED, BLUE), strict=True):
        row[0].set_ylabel(f"{model}\nprobability")
        for ax, n in zip(row, sizes, strict=True):
            every, large = cells[model, k, n].pmfs.mean(axis=0)[:, counts]
            ax.axvline(k, color=INK, linewidth=0.6, linestyle=":", label="true count")
            ax.bar(
                counts,
                prior(ALPHAS[model], n)[counts],
                color=GREY,
                alpha=0.7,
                label="prior of $T_n$",
            )
            ax.plot(
                counts,
                every,
                "o-",
                color=colour,
                markersize=3,
                label=f"{model}: posterior of $T_n$",
            )
            label = rf"posterior of $T_{{n,\delta}}$, $\delta$ = {DELTA}"
            ax.plot(counts, large, "*", color=INK, markeredgewidth=0, markersize=6, label=label)
            ax.set(xlim=(0, 21), ylim=(-0.02, 1.02), xticks=[1, 5, 10, 15, 20])
    for top, bottom, n in zip(*grid, sizes, strict=True):
        top.set_title(f"n = {n:,}")
        bottom.set_xlabel("clusters")
    keys = {
        name: key
        for ax in grid[:, 0]
        for key, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    order = sorted(keys, key=lambda name: ("prior" not in name, ":" not in name))
    figure.legend(
        [keys[name] for name in order],
        order,
        loc="outside lower center",
        ncols=5,
        fontsize=9,
        columnspacing=1.2,
        handletextpad=0.5,
    )
    figure.suptitle(NAMES[k].capitalize(), x=0.01, ha="left", weight="bold", fontsize=11)
    return figure


def main(study: Study) -> Cells:
    sizes = list(plan(study)[0])
    cells = {
        (model, k, n): Cell.of(study, model, k, n) for k in NAMES for model in ALPHAS for n in sizes
    }
    for k, name in NAMES.items():
        study.draw(name.replace(" ", "-"), figure, cells, k, sizes)
    table(
        ["probability of the true count", "", *(f"n = {n:,}" for n in sizes)],
        (
            [
                NAMES[k],
                f"{model}, {count}",
                *(plus_minus(cells[model, k, n].pmfs[:, at, k]) for n in sizes),
            ]
            for k in NAMES
            for model, at, count in [
                ("DPM", 0, "T"),
                ("DPM", 1, "T_δ"),
                ("MFM", 0, "T"),
                ("MFM", 1, "T_δ"),
            ]
        ),
    )
    rows = []
    for n in sizes:
        alike = [cell for key, cell in cells.items() if key[2] == n]
        draws = np.ravel([cell.n_draws for cell in alike])
        rows.append(
            [
                f"{n:,}",
                f"{draws.min():,} to {draws.max():,}",
                f"{max(cell.error for cell in alike):.4f}",
                f"{sum(cell.n_converged for cell in alike)} of {len(draws)}",
            ]
        )
    table(["n", "draws a run", "largest Monte Carlo error of a mean", "converged"], rows)
    return cells


if __name__ == "__main__":
    main(command_line(__doc__))
