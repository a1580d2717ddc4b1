"""The count, and the chains that gave it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dimmix.plots import _style as style
from dimmix.plots._models import subject_of
from dimmix.plots._prior import count_prior, padded
from dimmix.text import listing

_FEWEST_COUNTS = 10
_MOST_BARS = 30
_MOST_POINTS = 600


def count(model: Any, name: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The prior and the posterior of the number of clusters, topics or features, side by side.

    ``name="n_components"`` shows S instead. Whiskers on bars are two Monte Carlo errors.
    """
    subject, posterior = subject_of(model), model.posterior_
    if name not in (None, posterior._count_name, "n_components"):
        raise ValueError(f"name must be {posterior._count_name!r} or 'n_components'; got {name!r}")
    pmf, errors = posterior.pmf(name), posterior.pmf_error(name)
    counts = _window(pmf, posterior._least_count)
    if name == "n_components":
        prior = model._fitted_parameters()["prior"].pmf(counts)
    else:
        prior = count_prior(model, int(counts[-1]))[counts]
    pmf, errors = padded(pmf, counts[-1])[counts], padded(errors, counts[-1])[counts]
    ax = style.axes(ax)
    if len(counts) > _MOST_BARS:
        edges = np.arange(counts[0], counts[-1] + 2) - 0.5
        ax.stairs(prior, edges, fill=True, color=style.GREY, label="prior")
        ax.stairs(pmf, edges, fill=True, color=style.BLUE, alpha=0.85, label="posterior")
        ax.stairs(prior, edges, color=style.GREY, linewidth=1.2)
    else:
        ax.bar(counts - 0.2, prior, 0.4, color=style.GREY, label="prior")
        ax.bar(counts + 0.2, pmf, 0.4, color=style.BLUE, label="posterior")
        seen = errors > 0
        low, high = (pmf - 2 * errors).clip(0), (pmf + 2 * errors).clip(max=1)
        ax.vlines(counts[seen] + 0.2, low[seen], high[seen], color=style.INK, linewidth=1)
    noun = "components, S" if name == "n_components" else f"{subject}s"
    ax.set(xlabel=f"number of {noun}", ylabel="probability")
    ax.set_xlim(counts[0] - 0.6, counts[-1] + 0.6)
    style.whole_ticks(ax.xaxis, 14 if counts[-1] < 100 else 8)
    ax.legend(
        frameon=False,
        fontsize="small",
        loc="upper right" if pmf.argmax() < len(pmf) / 2 else "upper left",
    )
    return ax


def trace(model: Any, name: str | None = None, *, ax: Axes | None = None) -> Axes:
    """One of ``posterior_.trace``, by default the count, with a line for each chain."""
    subject, posterior = subject_of(model), model.posterior_
    name = posterior._count_name if name is None else name
    if name not in posterior.trace:
        raise ValueError(f"the traces are {listing(list(posterior.trace), 20)}, not {name!r}")
    values = posterior.trace[name]
    draws = np.arange(0, posterior.n_draws, -(-posterior.n_draws // _MOST_POINTS))
    ax, is_count = style.axes(ax), values.dtype.kind == "i"
    for chain, line in enumerate(values[:, draws]):
        # Chains that sit on one count would hide each other.
        lift = is_count * 0.24 * ((chain + 0.5) / len(values) - 0.5)
        ax.plot(
            draws,
            line + lift,
            color=style.colour(chain),
            linewidth=0.7,
            alpha=0.75,
            marker="." if len(draws) == 1 else "",
            label=f"chain {chain}",
        )
    if is_count:
        style.whole_ticks(ax.yaxis, 6)
        ax.set_ylim(values[:, draws].min() - 0.6, values[:, draws].max() + 0.6)
    style.whole_ticks(ax.xaxis, 5)
    label = f"number of {subject}s" if name == posterior._count_name else name
    ax.set(xlabel="draw", ylabel=label)
    return ax


def _window(pmf: np.ndarray, lowest: int) -> np.ndarray:
    low, high = np.searchsorted(pmf.cumsum(), np.array([0.002, 0.995]) * pmf.sum())
    margin = 2 + high // 20
    first = lowest if low - margin < _FEWEST_COUNTS else low - margin
    return np.arange(first, max(high + margin + 1, first + _FEWEST_COUNTS))
