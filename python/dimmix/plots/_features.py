"""Latent features, and the rows that have them."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dimmix.plots import _style as style
from dimmix.plots._models import Subject, require

_MOST_IMAGES = 48
_MOST_NAMED = 40
_MOST_ROWS = 1000
_SMALLEST_SIDE = 5


def features(model: Any, *, shape: Any = "auto", ax: Axes | None = None) -> Axes:
    """What each feature adds to a row: red above 0, and blue below.

    With ``shape=(height, width)`` each is an image, and with None a row of a table. "auto" takes
    unnamed columns for a square image if they number 25, 36, 49 and so on.
    """
    require(model, Subject.FEATURE, "features")
    loadings, sides = model.components_, _sides(model, shape)
    ax = style.axes(ax)
    if len(loadings) == 0:
        return _say_none(ax)
    limit = float(np.abs(loadings).max()) or 1.0
    scale: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    if sides is None:
        image = ax.imshow(loadings, aspect="auto", **scale)
        if hasattr(model, "feature_names_in_") and loadings.shape[1] <= _MOST_NAMED:
            names = model.feature_names_in_
            style.name_ticks(ax.xaxis, names, **style.slanted(names))
        else:
            style.whole_ticks(ax.xaxis)
            ax.set_xlabel("column")
        style.whole_ticks(ax.yaxis, 20)
        ax.set_ylabel("feature")
    else:
        image = ax.imshow(_mosaic(model, sides, ax), interpolation="nearest", **scale)
        ax.set_axis_off()
    ax.figure.colorbar(image, ax=ax, label="loading", shrink=0.8)
    return ax


def assignments(model: Any, *, ax: Axes | None = None) -> Axes:
    """Which rows have which features, with rows that are alike together."""
    require(model, Subject.FEATURE, "assignments")
    ax, n_rows = style.axes(ax), len(model.assignments_)
    if model.n_features_ == 0:
        return _say_none(ax)
    chosen = np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_ROWS), replace=False)
    matrix = model.assignments_[chosen].T
    ordered = matrix[:, np.lexsort(matrix[::-1])[::-1]]
    ax.imshow(ordered, cmap="Blues", vmin=0, vmax=1.3, aspect="auto", interpolation="nearest")
    style.whole_ticks(ax.xaxis)
    style.whole_ticks(ax.yaxis, 20)
    ax.set(xlabel="rows, sorted by their features", ylabel="feature")
    if len(chosen) < n_rows:
        style.note(ax, f"{len(chosen):,} of {n_rows:,} rows")
    return ax


def _sides(model: Any, shape: Any) -> tuple[int, int] | None:
    n_columns = model.n_features_in_
    if shape is None:
        return None
    if isinstance(shape, str) and shape == "auto":
        side = math.isqrt(n_columns)
        is_square = side >= _SMALLEST_SIDE and side**2 == n_columns
        return (side, side) if is_square and not hasattr(model, "feature_names_in_") else None
    sides = np.asarray(shape)
    if (
        sides.shape != (2,)
        or sides.dtype.kind != "i"
        or sides.min() < 1
        or sides.prod() != n_columns
    ):
        raise ValueError(f"shape must be (height, width) of {n_columns} columns; got {shape!r}")
    return int(sides[0]), int(sides[1])


def _mosaic(model: Any, sides: tuple[int, int], ax: Axes) -> np.ndarray:
    """The images in rows, with NaN between them. It also frames and names each."""
    from matplotlib.patches import Rectangle

    shown, (height, width) = model.components_[:_MOST_IMAGES], sides
    across = min(len(shown), math.ceil(math.sqrt(3 * len(shown) * height / width)))
    gap = math.ceil(max(height, width) / 4)
    down = math.ceil(len(shown) / across)
    mosaic = np.full((down * (height + gap), across * (width + gap) - gap), np.nan)
    for feature, loadings in enumerate(shown):
        top, left = feature // across * (height + gap) + gap, feature % across * (width + gap)
        mosaic[top : top + height, left : left + width] = loadings.reshape(sides)
        corner = (left - 0.5, top - 0.5)
        ax.add_patch(Rectangle(corner, width, height, fill=False, color=style.GREY, clip_on=False))
        ax.text(*corner, str(feature), va="bottom", fontsize="small")
    if len(shown) < model.n_features_:
        style.note(ax, f"the commonest {len(shown)} of {model.n_features_:,} features")
    return mosaic


def _say_none(ax: Axes) -> Axes:
    ax.text(0.5, 0.5, "no features", ha="center", va="center", transform=ax.transAxes)
    ax.set_axis_off()
    return ax
