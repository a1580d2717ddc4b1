"""Counts of events."""

from typing import Any

import numpy as np

from dimmix._core import tables
from dimmix.families.base import Block, Built, Family, numbers
from dimmix.families.whole import build_on_whole_numbers


class Poisson(Family):
    """Columns of counts that are independent within a cluster.

    In each column a cluster has a mean ``λ ~ Gamma(shape, rate)``, and its counts are
    ``Poisson(λ)``. The fitted ``rates_`` are those means, as (cluster, column).

    Parameters
    ----------
    shape, rate : number or (n_columns,)
        What is left out makes the prior mean of λ half the column's highest count. If both are,
        the shape is 1/2.
    """

    def __init__(self, *, shape: Any = None, rate: Any = None) -> None:
        self.shape = shape
        self.rate = rate

    def _build(self, block: Block) -> Built:
        shape = numbers(self.shape, "shape", most_dimensions=1)
        rate = numbers(self.rate, "rate", most_dimensions=1)
        return build_on_whole_numbers(
            block, lambda counts: tables.poisson(counts, block.scales, shape, rate)
        )

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        return {"rates": stored}

    def _describe(self) -> str:
        return "Poisson counts"
