"""What is in each cluster, and how firmly its rows hold together."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dimmix.plots import _style as style
from dimmix.plots._models import Subject, require
from dimmix.plots._rows import Column, Rows, ranked_columns
from dimmix.plots._scatter import draw_strips

_MOST_ROWS = 400
_MOST_NUMBERS = 12
_MOST_GROUPS = 30
_MOST_CLUSTERS = 10
# Unlike the clusters' colours, so that a category is not taken for one.
_LEVEL_COLOURS = ("#2d3e50", "#8fb3c9", "#e3c587", "#a1573f", "#5f8a6b", "#b9a3c9", "#d98c8c")


def profile(model: Any, X: Any = None, *, column: Any = None, ax: Axes | None = None) -> Axes:
    """One column, cluster by cluster: the rows' values, or each category's probability.

    By default it is the column that differs most between the clusters.
    """
    require(model, Subject.CLUSTER, "profile")
    chosen = ranked_columns(model)[0] if column is None else Column.of(model, column)
    return draw_profile(model, Rows.of(model, X), chosen, style.axes(ax))


def draw_profile(model: Any, rows: Rows, column: Column, ax: Axes, *, terse: bool = False) -> Axes:
    if not column.levels:
        return draw_strips(model, rows, column, ax, terse=terse)
    shares = model.probabilities_[:, column.position, : len(column.levels)]
    shown = np.sort(np.argsort(-(model.weights_ @ shares), kind="stable")[: len(_LEVEL_COLOURS)])
    names = [column.levels[at] for at in shown]
    _stack(ax, shares, shown, names, list(_LEVEL_COLOURS[: len(shown)]))
    style.name_axis(ax.xaxis, column.name)
    style.whole_ticks(ax.yaxis, 12)
    ax.set_ylabel("cluster")
    return ax


def similarity(model: Any, rows: Any = None, *, ax: Axes | None = None) -> Axes:
    """The probability that two rows share a cluster, with the rows in order of cluster.

    ``rows`` is any NumPy index of the training rows. By default it is up to 400, evenly from the
    clusters by their sizes.
    """
    require(model, Subject.CLUSTER, "similarity")
    n_rows = len(model.labels_)
    if rows is None:
        spaced = np.linspace(0, n_rows - 1, min(n_rows, _MOST_ROWS)).round().astype(int)
        rows = np.argsort(model.labels_, kind="stable")[spaced]
    chosen = np.arange(n_rows)[rows].ravel()
    if len(chosen) == 0:
        raise ValueError("rows chooses no row")
    matrix, labels = model.posterior_.similarity(chosen), model.labels_[chosen]
    # Within a block, rows that lean to an earlier cluster come first.
    order = np.lexsort([matrix @ labels / matrix.sum(axis=1), labels])
    ax = style.axes(ax)
    image = ax.imshow(matrix[np.ix_(order, order)], cmap="Blues", vmin=0, vmax=1)
    ax.figure.colorbar(image, ax=ax, label="probability of sharing a cluster", shrink=0.85)
    found, sizes = np.unique(labels, return_counts=True)
    middles = sizes.cumsum() - sizes / 2 - 0.5
    # Blocks that are too close for a number each give it to the first.
    _, roomy = np.unique(middles * _MOST_NUMBERS // len(labels), return_index=True)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(middles[roomy], list(map(str, found[roomy])), fontsize="small")
    ax.spines[:].set_visible(True)
    ax.set_xlabel("rows, by cluster")
    if len(chosen) < n_rows:
        style.note(ax, f"{len(chosen):,} of {n_rows:,} rows")
    return ax


def groups(model: Any, *, ax: Axes | None = None) -> Axes:
    """Each cluster's share of each group, for a model of rows in groups; of many, the largest."""
    require(model, Subject.CLUSTER, "groups")
    if not hasattr(model, "groups_"):
        raise ValueError("plots.groups needs an HMFM or HDP that was fitted with groups=")
    largest = model._groups.largest(_MOST_GROUPS)
    shown = np.arange(min(model.n_clusters_, _MOST_CLUSTERS))
    names = [f"cluster {cluster}" for cluster in shown]
    ax = style.axes(ax)
    _stack(ax, model.group_weights_[largest], shown, names, list(style.colours(shown)))
    style.name_ticks(ax.yaxis, model.groups_[largest].tolist())
    ax.set_xlabel("share of the group's rows")
    if len(largest) < len(model.groups_):
        style.note(ax, f"the largest {len(largest)} of {len(model.groups_):,} groups")
    return ax


def _stack(
    ax: Axes, shares: np.ndarray, shown: np.ndarray, names: list[Any], fills: list[str]
) -> None:
    """The parts that are not ``shown`` are pooled."""
    parts = shares[:, shown]
    if len(shown) < shares.shape[1]:
        parts = np.column_stack([parts, 1 - parts.sum(axis=1)])
        names, fills = [*names, "others"], [*fills, style.GREY]
    style.stacked_shares(ax, parts, names, fills)
