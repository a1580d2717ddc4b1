"""The poster's claims: a dimension mixture predicts as its twin does, with fewer tiny groups."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from study import BLUE, ORANGE, RED, SKY, Study, command_line, mean_and_error, plus_minus, table
from twin_runs import COMPARISONS, TINY, run

# By comparison, size and model: each measure's values, one for each data set.
Results = dict[str, dict[int, dict[str, dict[str, Any]]]]
COLOURS = dict.fromkeys(["MFM", "HMFM", "MFFM"], BLUE)
COLOURS |= {"MFFM, a = b = 1": SKY, "DPM, α learned": ORANGE}


def measure(study: Study, name: str) -> dict[int, dict[str, dict[str, Any]]]:
    _, models, sweeps, n_sets, n_held_out, _ = COMPARISONS[name]
    if study.quick:
        n = sorted(sweeps)[name != "ten bars"]
        sweeps, n_sets, n_held_out = {n: sweeps[n] // 8}, 2, 200
    results: dict[int, dict[str, dict[str, Any]]] = {n: {} for n in sweeps}
    for n, length in sweeps.items():
        for label in models:
            each = [
                study.kept(run, name, label, n, seed, length, n_held_out) for seed in range(n_sets)
            ]
            results[n][label] = {key: [one[key] for one in each] for key in each[0]}
    return results


def gap(models: dict[str, dict[str, Any]], label: str, key: str) -> np.ndarray:
    """Paired differences from the first model."""
    return np.subtract(models[label][key], next(iter(models.values()))[key])


def curve(ax: Axes, values: list[Any], label: str, shift: float) -> None:
    """The mean at each size, with two standard errors."""
    mean, error = mean_and_error(np.transpose(values))
    style = {"color": COLOURS.get(label, RED), "label": label, "clip_on": False}
    ax.errorbar(np.arange(len(values)) + shift, mean, 2 * error, fmt="o-", **style)


def claims_figure(results: Results) -> Figure:
    figure = Figure((10, 5))
    grid = figure.subplots(2, len(results), sharex="col")
    for (above, below), (name, by_size) in zip(grid.T, results.items(), strict=True):
        above.set_title(name, weight="bold")
        above.axhline(0, color=BLUE)
        for at, label in enumerate(COMPARISONS[name].models):
            shift = 0.06 * (at - 1)
            curve(below, [one[label]["tiny"] for one in by_size.values()], label, shift)
            if at:
                gaps = [1000 * gap(one, label, "score") for one in by_size.values()]
                curve(above, gaps, label, shift)
        below.set_xticks(range(len(by_size)), [f"{n:,}" for n in by_size])
        below.set_xlabel("documents" if COMPARISONS[name].unit == "token" else "rows")
        below.set_ylim(0, 1.45 * below.get_ylim()[1])
        below.margins(x=0.12)
        below.legend(loc="upper left", fontsize=9, borderaxespad=0.1, labelspacing=0.2)
    grid[0, 0].set_ylabel("gap in held-out score\n(millinats)")
    grid[1, 0].set_ylabel(f"tiny groups\n(share under {TINY:.0%})")
    figure.align_ylabels()
    return figure


def draws_figure(results: Results) -> Figure:
    """The last draw of the first chain, on the first data set of the middle size."""
    rows = []
    for name in ("ten bars", "four shapes"):
        models = list(results[name].values())[len(results[name]) // 2]
        first, *_, twin = models
        rows += [(label, *models[label]["last draw"][0]) for label in (first, twin)]
    width = max(len(sizes) for *_, sizes in rows)
    figure = Figure((10, 4 * (10 / (width + 1) + 0.25)))
    for axes, (label, images, sizes) in zip(figure.subplots(4, width), rows, strict=True):
        side = round(images.shape[1] ** 0.5)
        for ax, at in zip(axes, np.argsort(-sizes), strict=False):
            limits = {"vmin": 0, "vmax": 0.25} if side == 5 else {"vmin": -1.2, "vmax": 1.2}
            ax.imshow(images[at].reshape(side, side), "Greys" if side == 5 else "RdGy", **limits)
            ax.set(xticks=[], yticks=[])
            ax.set_xlabel(f"{sizes[at]:,}", fontsize=8, labelpad=2)
            ax.spines[:].set(visible=True, color="0.7")
        for ax in axes[len(sizes) :]:
            ax.set_axis_off()
        axes[0].set_ylabel(label, rotation=0, ha="right", va="center")
    return figure


def line(models: dict[str, dict[str, Any]], label: str) -> dict[str, str]:
    one, is_first = models[label], label == next(iter(models))
    return {
        "model": label,
        "score": f"{np.mean(one['score']):.4f}".replace("-", "−"),
        "gap, millinats": ""
        if is_first
        else plus_minus(1000 * gap(models, label, "score"), "+.2f"),
        "large groups": f"{np.mean(one['large']):.2f}",
        "tiny groups": f"{np.mean(one['tiny']):.2f}",
        "gap": "" if is_first else plus_minus(gap(models, label, "tiny"), "+.2f"),
        "converged": f"{sum(one['converged'])} of {len(one['converged'])}",
        "drift": plus_minus(one["drift"], "+.2f"),
    }


def main(study: Study) -> Results:
    results = {name: measure(study, name) for name in COMPARISONS}
    study.draw("twins", claims_figure, results)
    study.draw("twins-draws", draws_figure, results)
    for name, sizes in results.items():
        lines = [{name: f"{n:,}"} | line(sizes[n], label) for n in sizes for label in sizes[n]]
        table(list(lines[0]), (list(one.values()) for one in lines))
    return results


if __name__ == "__main__":
    main(command_line(__doc__))
