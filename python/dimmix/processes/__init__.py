"""The priors by themselves: their probabilities, their implied counts, and draws from them."""

from dimmix.processes._partitions import DP, MF, DiscreteMeasure

__all__ = ["DP", "MF", "DiscreteMeasure"]
