import numpy as np

from dimmix._core.families import Family

def multinomial(
    values: np.ndarray, concentration: float | None, row_total: float | None = None
) -> Family: ...
def categorical(
    values: np.ndarray, scales: np.ndarray, concentration: float | None, /
) -> Family: ...
def poisson(
    values: np.ndarray, scales: np.ndarray, shape: list[float], rate: list[float], /
) -> Family: ...
def columns(families: list[Family], /) -> Family: ...
