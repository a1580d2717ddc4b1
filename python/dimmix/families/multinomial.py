"""Counts over a fixed set of words or kinds."""

from typing import Any

import numpy as np

from dimmix import priors
from dimmix._core import tables
from dimmix.families.base import Block, Built, Family, number
from dimmix.families.whole import build_on_whole_numbers

# Most of a topic's mass is on few words, so the prior leans well below 1.
_LEARNED_SMOOTHING = priors.Concentration(0.1, shape=1.0, rate=10.0)


class Multinomial(Family):
    """Each topic or cluster has probabilities ``~ Dirichlet(concentration, ..., concentration)``
    over the columns, from which counts are drawn.

    Parameters
    ----------
    concentration : float or None
        The smoothing of each word. Topic models learn it by default, under the prior
        ``scipy.stats.gamma(1, scale=0.1)``, and also take another such prior. For clusters of
        whole rows the default is 1 / √(number of columns).
    """

    def __init__(self, *, concentration: Any = None) -> None:
        self.concentration = concentration

    def _smoothing(self) -> priors.Concentration:
        if self.concentration is None:
            return _LEARNED_SMOOTHING
        return priors.concentration(self.concentration, name="concentration")

    def _build(self, block: Block) -> Built:
        concentration = number(self.concentration, "concentration")
        total = max(round(float(block.scales[:, 0].sum())), 1)  # of a simulated row
        return build_on_whole_numbers(
            block, lambda counts: tables.multinomial(counts, concentration, total)
        )

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        return {"components": stored}

    def _describe(self) -> str:
        if self.concentration is None:
            return "multinomial counts"
        return f"multinomial counts, with smoothing {priors.concentration_text(self.concentration)}"
