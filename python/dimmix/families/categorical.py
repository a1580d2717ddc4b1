"""Latent classes."""

import numpy as np

from dimmix._core import tables
from dimmix.families.base import Block, Built, Family, Kind, number
from dimmix.families.whole import build_on_whole_numbers

_HIGHEST = 3  # its place among a column's scales


class Categorical(Family):
    """Categorical columns, binary ones included, that are independent within a cluster.

    In each column a cluster has probabilities ``~ Dirichlet(concentration, ..., concentration)``
    over the levels. The fitted ``probabilities_`` are (cluster, column, level), padded with zeros.

    Parameters
    ----------
    concentration : number
        The pseudo-count of each level. By default they are 1 on average, and in a column whose
        levels are about equally common they are tilted, so that many tiny clusters cannot imitate
        one.
    """

    def __init__(self, *, concentration: float | None = None) -> None:
        self.concentration = concentration

    def _kind(self) -> Kind:
        return Kind.CATEGORIES

    def _build(self, block: Block) -> Built:
        concentration = number(self.concentration, "concentration")
        return build_on_whole_numbers(
            block, lambda codes: tables.categorical(codes, block.scales, concentration)
        )

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        highest = scales[:, _HIGHEST].astype(int)
        is_level = np.arange(highest.max() + 1) <= highest[:, None]
        probabilities = np.zeros((*stored.shape[:-1], *is_level.shape))
        probabilities[..., is_level] = stored
        return {"probabilities": probabilities}

    def _describe(self) -> str:
        return "latent classes of categorical columns"
