"""Checks on the arguments that the processes share."""

from typing import Any

import numpy as np

from dimmix.priors import is_number

RandomState = int | np.random.Generator | np.random.RandomState | None

MOST_COUNT = 10**12


def number(value: Any, name: str) -> float:
    if not is_number(value):
        raise TypeError(f"{name} must be a number; got {value!r}")
    return float(value)


def count(value: Any, name: str, *, low: int = 0, high: int = MOST_COUNT) -> int:
    """A whole number. Floats such as ``1e6`` pass."""
    if not is_number(value):
        raise TypeError(f"{name} must be a whole number; got {value!r}")
    if not low <= value <= high or value != int(value):
        raise ValueError(f"{name} must be a whole number from {low} to {high:,}; got {value}")
    return int(value)


def optional_count(value: Any, name: str) -> int | None:
    return None if value is None else count(value, name)


def generator(random_state: RandomState) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**32, size=4, dtype=np.uint32))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            "random_state must be None, a non-negative integer or a NumPy generator; "
            f"got {random_state!r}"
        ) from None


def seed(random_state: RandomState) -> int:
    """A seed for the core's generator."""
    return int(generator(random_state).integers(2**64, dtype=np.uint64))


def cluster_sizes(labels: Any) -> np.ndarray:
    import pandas as pd

    if np.ndim(labels) != 1:
        raise ValueError(f"labels must be one-dimensional; got shape {np.shape(labels)}")
    codes, _ = pd.Series(labels).factorize()
    if (codes < 0).any():
        raise ValueError(f"the label at position {np.argmax(codes < 0)} is missing")
    return np.bincount(codes)
