"""Checks on single arguments. Each returns the plain value, or raises an error that names it."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from dimmix.text import listing

RandomState = int | np.random.Generator | np.random.RandomState | None

MOST_COUNT = 10**12


class ArgumentError(ValueError, TypeError):
    """It is both, as scikit-learn's own error for a parameter is."""


def is_number(value: Any) -> bool:
    """Whether ``value`` is one real number. True and False are not."""
    return isinstance(value, Real) and not isinstance(value, bool)


def number(value: Any, name: str) -> float:
    if not is_number(value):
        raise ArgumentError(f"{name} must be a number; got {value!r}")
    return float(value)


def count(value: Any, name: str, least: int = 0, most: int = MOST_COUNT) -> int:
    """A whole number. Floats such as ``1e6`` pass."""
    if not (is_number(value) and least <= value <= most and value == int(value)):
        raise ArgumentError(
            f"{name} must be a whole number from {least} to {most:,}; got {value!r}"
        )
    return int(value)


def optional_count(value: Any, name: str, least: int = 0, most: int = MOST_COUNT) -> int | None:
    return None if value is None else count(value, name, least, most)


def flag(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ArgumentError(f"{name} must be True or False; got {value!r}")
    return bool(value)


def choice(value: Any, name: str, words: Sequence[str]) -> str:
    if not (isinstance(value, str) and value in words):
        allowed = listing(list(map(repr, words)), conjunction="or")
        raise ArgumentError(f"{name} must be {allowed}; got {value!r}")
    return value


def column_position(column: Any, names: list[str]) -> int:
    """Of a column that is given by its name or by its position."""
    if isinstance(column, str) and column in names:
        return names.index(column)
    if isinstance(column, Integral) and -len(names) <= int(column) < len(names):
        return int(column) % len(names)
    raise ArgumentError(f"there is no column {column!r}; the data have {listing(names)}")


def seed(random_state: Any) -> int:
    """For the core's generator. A NumPy generator moves on, so that it gives another next time."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**63, dtype=np.uint64))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**63))
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    raise ArgumentError(
        "random_state must be None, a whole number from 0 to 2**64 - 1, or a NumPy generator; "
        f"got {random_state!r}"
    )


def generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.Generator):
        return random_state
    return np.random.default_rng(seed(random_state))
