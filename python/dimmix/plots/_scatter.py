"""The rows, coloured by cluster."""

from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import softmax

from dimmix.plots import _style as style
from dimmix.plots._models import Subject, require
from dimmix.plots._rows import SURE, Column, Rows, are_far, jitter, ranked_columns
from dimmix.text import counted

_MOST_CANDIDATES = 8
_MOST_NUMBERED = 16


def clusters(model: Any, X: Any = None, *, columns: Any = None, ax: Axes | None = None) -> Axes:
    """The rows in two columns, coloured by cluster. Those that are under 80% sure are hollow.

    ``columns`` is one or two names or positions. By default they are the pair that parts the
    clusters best or, of more than eight columns of numbers, the first two principal components.
    Without ``X``, the rows are the model's own sample of its training rows.
    """
    require(model, Subject.CLUSTER, "clusters")
    chosen = None
    if columns is not None:
        chosen = [
            Column.of(model, one) for one in ([columns] if np.ndim(columns) == 0 else columns)
        ]
        if len(chosen) not in (1, 2):
            raise ValueError(f"columns must name one or two columns; got {len(chosen)}")
    return draw_clusters(model, Rows.of(model, X), chosen, style.axes(ax))


def draw_clusters(model: Any, rows: Rows, columns: list[Column] | None, ax: Axes) -> Axes:
    if columns is None:
        ranked = ranked_columns(model)
        numeric = [column for column in ranked if not column.levels]
        if len(numeric) > _MOST_CANDIDATES:
            return _draw_components(rows, numeric, ax)
        columns = _best_pair(rows, numeric) if len(numeric) > 1 else ranked[:2]
    if len(columns) == 1:
        return draw_strips(model, rows, columns[0], ax)
    x, y = (_coordinates(rows, column, seed) for seed, column in enumerate(columns))
    _draw_points(rows, x, y, ax)
    _number_clusters(rows.labels, x, y, ax)
    _label(ax.xaxis, columns[0], x)
    _label(ax.yaxis, columns[1], y)
    return ax


def draw_strips(model: Any, rows: Rows, column: Column, ax: Axes, *, terse: bool = False) -> Axes:
    """One column, with a strip for each cluster."""
    x = _coordinates(rows, column, 1)
    _draw_points(rows, x, rows.labels + jitter(len(x)), ax, terse=terse)
    _label(ax.xaxis, column, x)
    style.whole_ticks(ax.yaxis, 12)
    ax.set(ylabel="cluster", ylim=(model.n_clusters_ - 0.5, -0.5))
    return ax


def _coordinates(rows: Rows, column: Column, seed: int) -> np.ndarray:
    values = rows.values[:, column.at]
    return values + jitter(len(values), seed) if column.levels else values


def _label(axis: Any, column: Column, values: np.ndarray) -> None:
    style.name_axis(axis, column.name)
    if column.levels:
        lean = style.slanted(column.levels) if axis.axis_name == "x" else {}
        style.name_ticks(axis, column.levels, **lean)
    elif not (values != values.round())[~np.isnan(values)].any():
        style.whole_ticks(axis, 7)


def _draw_points(
    rows: Rows, x: np.ndarray, y: np.ndarray, ax: Axes, *, terse: bool = False
) -> None:
    """With ``terse``, the note above tells only of rows that are off the axes."""
    present, is_sure = ~np.isnan(x + y), rows.certainty >= SURE
    fills, size = style.colours(rows.labels), float(np.clip(7000 / len(x), 7, 22))
    sure, unsure = present & is_sure, present & ~is_sure
    ax.scatter(x[sure], y[sure], size, fills[sure], linewidths=0, alpha=0.8, rasterized=True)
    notes = []
    if unsure.any():
        hollow: dict[str, Any] = {"facecolors": "white", "edgecolors": fills[unsure]}
        ax.scatter(x[unsure], y[unsure], 1.4 * size, linewidths=1.1, rasterized=True, **hollow)
        notes.append(f"○ under {SURE:.0%} sure")
    if len(x) < rows.n_all:
        notes.append(f"{len(x):,} of {rows.n_all:,} rows")
    if not present.all():
        notes.append(f"{counted(int((~present).sum()), 'row')} missing")
    if terse:
        notes.clear()
    if (far := present & (are_far(x) | are_far(y))).any() and (near := present & ~far).any():
        ax.ignore_existing_data_limits = True
        ax.update_datalim(np.column_stack([x[near], y[near]]))
        ax.autoscale_view()
        notes.append(f"{counted(int(far.sum()), 'row')} far off the axes")
    style.note(ax, "  ·  ".join(notes))


def _number_clusters(labels: np.ndarray, x: np.ndarray, y: np.ndarray, ax: Axes) -> None:
    present = ~np.isnan(x + y)
    for cluster in np.unique(labels[present & (labels < _MOST_NUMBERED)]):
        members = present & (labels == cluster)
        edge = style.colour(cluster)
        ax.annotate(
            str(cluster),
            (float(np.median(x[members])), float(np.median(y[members]))),
            # A badge would hide the whole of a tiny cluster.
            xytext=(0, 0) if members.sum() > 5 else (10, 10),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize="small",
            fontweight="bold",
            bbox={"boxstyle": "circle,pad=0.25", "fc": "white", "ec": edge, "alpha": 0.9},
        )


def _standardised(values: np.ndarray) -> np.ndarray:
    """With missing cells at the column's mean."""
    masked = np.ma.masked_invalid(values)
    centred = (masked - masked.mean(axis=0)).filled(0)
    deviations = centred.std(axis=0)
    return np.asarray(centred / np.where(deviations > 0, deviations, 1))


def _best_pair(rows: Rows, columns: list[Column]) -> list[Column]:
    """The pair in which rows lie most clearly nearest to their own cluster's centre."""
    values = _standardised(rows.values[:, [column.at for column in columns]])
    _, labels, sizes = np.unique(rows.labels, return_inverse=True, return_counts=True)
    centres = np.zeros((len(sizes), len(columns)))
    np.add.at(centres, labels, values / sizes[labels, None])
    within = (values - centres[labels]).T @ (values - centres[labels]) / len(values)

    def clarity(pair: tuple[int, int]) -> float:
        """The mean probability of a row's own cluster, by linear discriminants."""
        spread = within[np.ix_(pair, pair)] + 1e-6 * np.eye(2)
        slopes = np.linalg.solve(spread, centres[:, pair].T)
        scores = values[:, pair] @ slopes - (centres[:, pair].T * slopes).sum(axis=0) / 2
        return round(float(softmax(scores, axis=1)[np.arange(len(labels)), labels].mean()), 3)

    best = max(combinations(range(len(columns)), 2), key=clarity)
    return sorted((columns[at] for at in best), key=lambda column: column.position)


def _draw_components(rows: Rows, columns: list[Column], ax: Axes) -> Axes:
    from sklearn.utils.extmath import randomized_svd

    values = _standardised(rows.values[:, [column.at for column in columns]])
    left, lengths, _ = randomized_svd(np.pad(values, [(0, 1), (0, 0)]), 2, random_state=0)
    x, y = (left[:-1] * lengths).T
    _draw_points(rows, x, y, ax)
    _number_clusters(rows.labels, x, y, ax)
    shares = lengths**2 / max((values**2).sum(), 1e-300)
    ax.set_xlabel(f"principal component 1 ({shares[0]:.0%} of the variance)")
    ax.set_ylabel(f"component 2 ({shares[1]:.0%})")
    return ax
