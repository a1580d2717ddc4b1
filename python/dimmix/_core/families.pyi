import numpy as np

def measure_columns(values: np.ndarray, /) -> np.ndarray: ...

class Rounding:
    step: float
    coarser_steps: list[float]
    censored_below: float | None
    censored_above: float | None

class RealColumns:
    def __init__(self, values: np.ndarray, steps: list[float], scales: np.ndarray, /) -> None: ...
    @property
    def rounding(self) -> list[Rounding]: ...

class Family:
    @property
    def stored_size(self) -> int: ...
    def log_evidence(self, rows: np.ndarray, /) -> float: ...

def gaussian(
    data: RealColumns,
    diagonal: bool,
    mean: list[float],
    mean_precision: float | None,
    dof: float | None,
    scale: list[float],
    /,
) -> Family: ...
def student(
    data: RealColumns,
    diagonal: bool,
    mean: list[float],
    mean_precision: float | None,
    dof: float | None,
    scale: list[float],
    tail_dof: float | None,
    /,
) -> Family: ...
def known_covariance(
    data: RealColumns, covariance: list[float], mean: list[float], mean_precision: float | None, /
) -> Family: ...
def independent_gaussian(
    data: RealColumns,
    diagonal: bool,
    mean: list[float],
    mean_precision: list[float],
    dof: float | None,
    scale: list[float],
    /,
) -> Family: ...
