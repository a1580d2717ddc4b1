"""The contract between an estimator and a family."""

import enum
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from dimmix._core import families as core


class Kind(enum.Enum):
    """How a family takes a column."""

    NUMBERS = enum.auto()
    # Numbers whose scales it learns, so that a constant or collinear column would mislead it.
    SELF_SCALED = enum.auto()
    CATEGORIES = enum.auto()


@dataclass(frozen=True, eq=False)
class Block:
    """Some columns of the data, as a family receives them."""

    values: np.ndarray  # (row, column)
    scales: np.ndarray  # (column, field), measured on the training rows
    names: list[str]
    is_training: bool
    columns: np.ndarray  # their positions in the user's table
    all_names: list[str]  # of that table's columns

    def part(self, positions: np.ndarray) -> "Block":
        return replace(
            self,
            values=self.values[:, positions],
            scales=self.scales[positions],
            names=[self.names[at] for at in positions],
            columns=self.columns[positions],
        )


@dataclass(frozen=True, eq=False)
class Built:
    core: core.Family
    notes: list[str]  # what the family made of the training rows, for the summary


class Family(BaseEstimator, ABC):
    """A hyperparameter that is given is fixed; one left out is set from the data or learned."""

    @abstractmethod
    def _build(self, block: Block) -> Built:
        """The core's family, holding these rows."""

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        """A simple family's named parameters, from the core's stored form along the last axis."""
        return {}

    @abstractmethod
    def _describe(self) -> str:
        """A few words for the summary."""

    def _kind(self) -> Kind:
        return Kind.NUMBERS

    def _kinds(self, names: list[str]) -> list[Kind | None]:
        """For each of the user's columns; None for one that it does not model."""
        return [self._kind()] * len(names)

    def _parts(self, block: Block) -> list[tuple["Family", Block]]:
        """The simple families that make it up, each with its columns."""
        return [(self, block)]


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
