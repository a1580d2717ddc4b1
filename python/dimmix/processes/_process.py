"""What the priors on partitions and on feature matrices share."""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from dimmix import arguments as check
from dimmix._core.features import FeatureLaw
from dimmix._core.processes import PartitionLaw

MOST_DIGITS = 500

Law = TypeVar("Law", PartitionLaw, FeatureLaw)


class Process(ABC, Generic[Law]):
    def __init__(self, law: Law) -> None:
        self._law: Law = law

    def log_v(self, n: int, t: int, digits: int | None = None) -> Any:
        """The log of v_n(t): the part of a partition's or a matrix's probability that ignores the
        sizes of its ``t`` clusters or features.

        It is a float, or with ``digits`` an mpmath number that has so many significant digits.
        """
        n, t = check.count(n, "n"), check.count(t, "t")
        value = self._law.log_v(n, t)
        if digits is None:
            return value
        import mpmath

        digits = check.count(digits, "digits", 1, MOST_DIGITS)
        precise = self._precise_log_v(n, t, digits) if n > 0 and value > -np.inf else value
        return mpmath.mpf(precise, dps=digits)

    @abstractmethod
    def _precise_log_v(self, n: int, t: int, digits: int) -> Any: ...
