"""The groups that a hierarchical model's rows are in."""

from typing import Any

import numpy as np


def checked_groups(groups: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group as a number from 0, and the groups' names in sorted order."""
    import pandas as pd

    values = np.asarray(groups, dtype=object if isinstance(groups, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        got = repr(groups) if values.ndim == 0 else f"shape {values.shape}"
        raise ValueError(f"groups must hold one label for each row; got {got}")
    if len(values) != n_rows:
        raise ValueError(f"groups has {len(values):,} labels, but X has {n_rows:,} rows")
    codes, names = pd.factorize(values, sort=True)
    if (codes < 0).any():
        raise ValueError(f"the group of row {np.argmax(codes < 0)} is missing")
    names = np.asarray(names)
    # Plain arrays can be stored without pickling.
    plain = np.array(names.tolist()) if names.dtype == object else names
    return codes, plain.astype(str) if plain.dtype == object else plain
