"""The priors by themselves: their probabilities, their implied counts, and draws from them."""

from dimmix.processes._features import FiniteFeatures, IndianBuffet
from dimmix.processes._franchise import Franchise, Seating
from dimmix.processes._partitions import DP, MF, DiscreteMeasure

__all__ = ["DP", "MF", "DiscreteMeasure", "FiniteFeatures", "Franchise", "IndianBuffet", "Seating"]
