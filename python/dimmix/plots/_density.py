"""What the model predicts for one column, against what the rows hold."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dimmix.arguments import is_number
from dimmix.plots import _style as style
from dimmix.plots._marginals import marginal_densities
from dimmix.plots._models import Subject, require
from dimmix.plots._rows import Column, Rows, are_far, family_holding, ranked_columns
from dimmix.text import counted

_GRID_POINTS = 240
_MOST_LEVELS = 30
_MOST_BINS = 80


def density(
    model: Any, X: Any = None, *, column: Any = None, level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """The posterior predictive density of one column, over a histogram of the rows.

    The band holds the density with probability ``level`` at each point. Counts and categories have
    probabilities in place of a density. By default the column is the one of numbers that differs
    most between the clusters. For rows in groups, clusters weigh as they do in all groups together.
    """
    require(model, Subject.CLUSTER, "density")
    if not (is_number(level) and 0 < level < 1):
        raise ValueError(f"level must be between 0 and 1; got {level!r}")
    chosen = default_column(model) if column is None else Column.of(model, column)
    if not _takes_missing_cells(model):
        raise ValueError("the family takes no missing cells, so other columns cannot be summed out")
    if chosen is None or not has_density(model, chosen):
        raise ValueError("a multinomial column has no density of its own: it depends on row totals")
    return draw_density(model, Rows.of(model, X), chosen, level, style.axes(ax))


def default_column(model: Any) -> Column | None:
    if not _takes_missing_cells(model):
        return None
    columns = [column for column in ranked_columns(model) if has_density(model, column)]
    return min(columns, key=lambda column: bool(column.levels), default=None)


def has_density(model: Any, column: Column) -> bool:
    return not _has_parameter(model, "components_", column)


def _takes_missing_cells(model: Any) -> bool:
    """Or has no need to. Only a user's own family may refuse them."""
    width = len(model._schema.used)
    try:
        return width == 1 or bool(family_holding(model, np.full((1, width), np.nan)))
    except ValueError:
        return False


def draw_density(model: Any, rows: Rows, column: Column, level: float, ax: Axes) -> Axes:
    values = rows.values[: rows.n_random, column.at]
    values = values[~np.isnan(values)]
    n_values = len(values)
    if not column.levels and (far := are_far(values)).any():
        values = values[~far]
        style.note(ax, f"{counted(int(far.sum()), 'row')} far off the axis")
    is_count = _has_parameter(model, "rates_", column)
    grid = _grid(model, values, column, is_count=is_count)
    curves = marginal_densities(model, column, grid)
    mean, (low, high) = (
        curves.mean(axis=0),
        np.quantile(curves, [0.5 - level / 2, 0.5 + level / 2], 0),
    )
    band = f"{100 * level:g}% band"
    if column.levels:
        names = [column.levels[int(code)] for code in grid]
        seen = np.bincount(values.astype(int), minlength=len(column.levels))[grid.astype(int)]
        places = np.arange(len(grid))
        ax.bar(places, seen / max(len(values), 1), color=style.GREY, alpha=0.7, label="data")
        ax.vlines(places, low, high, color=style.BLUE, alpha=0.4, linewidth=5, label=band)
        ax.plot(places, mean, "o", color=style.BLUE, label="predicted")
        style.name_ticks(ax.xaxis, names, **style.slanted(names))
    else:
        if len(values):
            heights, edges = np.histogram(values, _edges(values, grid), density=True)
            heights *= len(values) / n_values
            ax.stairs(heights, edges, fill=True, color=style.GREY, alpha=0.7, label="data")
        ax.fill_between(grid, low, high, color=style.BLUE, alpha=0.25, linewidth=0, label=band)
        marker = "." if is_count and len(grid) < _MOST_BINS else ""
        ax.plot(grid, mean, color=style.BLUE, marker=marker, label="predicted")
        ax.margins(x=0)
    style.name_axis(ax.xaxis, column.name)
    ax.set_ylabel("probability" if column.levels or is_count else "density")
    ax.set_ylim(0, 1.1 * ax.get_ylim()[1])
    ax.legend(
        frameon=False,
        fontsize="small",
        loc="upper right",
        ncols=3,
        columnspacing=0.8,
        handlelength=1.2,
        borderaxespad=0,
    )
    return ax


def _has_parameter(model: Any, name: str, column: Column) -> bool:
    return hasattr(model, name) and not np.isnan(getattr(model, name)[0, column.position])


def _grid(model: Any, values: np.ndarray, column: Column, *, is_count: bool) -> np.ndarray:
    if column.levels:
        shares = model.weights_ @ model.probabilities_[:, column.position, : len(column.levels)]
        return np.sort(np.argsort(-shares, kind="stable")[:_MOST_LEVELS]).astype(float)
    marks = values if len(values) else model.means_[:, column.position]
    low, high = marks.min(), marks.max()
    margin = 0.1 * (high - low) or 0.1 * abs(high) or 1.0
    # Quantiles keep a narrow peak from falling between the points.
    even = np.linspace(low - margin, high + margin, _GRID_POINTS)
    grid = np.union1d(even, np.quantile(marks, np.linspace(0, 1, _GRID_POINTS // 2)))
    return np.unique(grid.round().clip(0)) if is_count else grid


def _edges(values: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Each bin holds as many of a rounded column's possible values as the next."""
    distinct = np.unique(values)
    if len(distinct) == 1:
        return np.asarray(distinct + np.array([-0.02, 0.02]) * np.ptp(grid))
    span, step = np.ptp(distinct), np.diff(distinct).min()
    width = max(span / min(max(2 * len(values) ** 0.5, 25), _MOST_BINS), step)
    if step > 1e-6 * width:
        width = step * round(width / step)
    return np.asarray(distinct[0] - step / 2 + width * np.arange((span + step / 2) // width + 2))
