import numpy as np

from dimmix._core.families import Family

def multinomial(
    values: np.ndarray, concentration: float | None, row_total: float | None = None
) -> Family: ...
