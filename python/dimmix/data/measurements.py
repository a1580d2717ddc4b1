"""What a feature model takes: a table of numbers that share a unit."""

from typing import Any

import numpy as np

from dimmix.data.sample import sampled_rows
from dimmix.data.schema import are_numbers
from dimmix.data.tables import Cells

# Times the typical column's standard deviation, from which a column's unit is in doubt.
_DOMINANT = 4


def measurements(cells: Cells) -> np.ndarray:
    """The cells as numbers, with NaN in the columns that were left out."""
    values = cells.values.astype(float, copy=bool(cells.levels))
    for column, levels in cells.levels.items():
        if not are_numbers(levels):
            raise ValueError(
                f"{cells.place(column)} holds categories, such as {levels[0]!r}, but a feature "
                "model takes numbers; drop it, or code it with pandas.get_dummies"
            )
        known = ~np.isnan(values[:, column])
        values[known, column] = np.array(levels, dtype=float)[values[known, column].astype(int)]
    for column in np.flatnonzero(np.isnan(np.fmax.reduce(values))).tolist():
        if cells.left_out.get(column, "empty") == "empty":
            raise ValueError(f"{cells.place(column)} has no values")
    return values


def unit_notes(values: np.ndarray, names: Any) -> list[str]:
    """A column in a smaller unit than the rest would have its own digits taken for features."""
    sample = np.ma.masked_invalid(values[sampled_rows(*values.shape)])
    deviations = sample.std(axis=0).filled(0)
    typical = np.quantile(deviations, 0.5, method="lower")
    if not deviations.max() > _DOMINANT * typical > 0:
        return []
    return [
        f"{names[deviations.argmax()]} varies {deviations.max() / typical:,.0f} times as much as "
        "the typical column, but all share one noise scale. If their units differ, standardise "
        "them (--standardise)"
    ]
