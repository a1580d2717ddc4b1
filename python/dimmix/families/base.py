"""The contract between an estimator and a family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from dimmix._core import families as core


@dataclass(frozen=True, eq=False)
class Block:
    """Some columns of the data, as a family receives them."""

    values: np.ndarray  # (row, column)
    scales: np.ndarray  # (column, field), measured on the training rows
    names: list[str]
    is_training: bool


@dataclass(frozen=True, eq=False)
class Built:
    core: core.Family
    notes: list[str]  # what the family made of the training rows, for the summary


class Family(BaseEstimator, ABC):
    """A hyperparameter that is given is fixed; one left out is set from the data or learned."""

    @abstractmethod
    def _build(self, block: Block) -> Built:
        """The core's family, holding these rows."""

    @abstractmethod
    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        """Named parameters, from the core's stored form along the last axis."""

    @abstractmethod
    def _describe(self) -> str:
        """A few words for the summary."""

    def _learns_scales(self) -> bool:
        """Whether a constant or collinear column would mislead it, and can be taken away."""
        return False


def numbers(value: Any, name: str, *, most_dimensions: int) -> list[float]:
    """A hyperparameter as a flat list, which is empty if it was left out."""
    if value is None:
        return []
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be numeric; got {value!r}") from None
    shapes = ["a number", "a number or a vector", "a number, a vector or a square matrix"]
    is_square = array.ndim < 2 or array.shape[0] == array.shape[1]
    if array.size == 0 or array.ndim > most_dimensions or not is_square:
        raise ValueError(f"{name} must be {shapes[most_dimensions]}; got shape {array.shape}")
    return list(array.ravel().tolist())


def number(value: Any, name: str) -> float | None:
    return next(iter(numbers(value, name, most_dimensions=0)), None)
