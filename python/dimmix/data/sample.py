"""The few rows that stand for a table in plots."""

import numpy as np

_MOST_ROWS = 2000
_MOST_CELLS = 200_000
_FEWEST_ROWS = 100


def sampled_rows(n_rows: int, n_columns: int) -> np.ndarray:
    """Positions in order: all, or a random choice that is the same every time."""
    size = min(n_rows, _MOST_ROWS, max(_MOST_CELLS // n_columns, _FEWEST_ROWS))
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
