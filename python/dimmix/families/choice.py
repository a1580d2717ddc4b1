"""The family that ``family=None`` means."""

from dimmix.families.base import Family
from dimmix.families.gaussian import Gaussian


def choose_family(n_rows: int, n_columns: int) -> Family:
    """Full covariances, unless there are too few rows to estimate them."""
    return Gaussian("full" if 2 * n_rows >= n_columns**2 else "diag")
