"""Parameters and facts as JSON, with their arrays set beside it.

Every JSON object has one key, which says what it stands for. Decoding builds only the kinds that
are listed here, and of classes only dimmix's public estimators and families.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

import dimmix
from dimmix import priors
from dimmix.data.schema import Schema


def encode(value: Any, place: Callable[[np.ndarray], Any]) -> Any:
    """``place`` takes an array, and returns the JSON that stands for it."""

    def each(items: Any) -> list[Any]:
        return [encode(item, place) for item in items]

    if isinstance(value, np.bool_ | np.number | np.str_):
        value = value.item()
    match value:
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case set() | frozenset():
            return {"set": each(sorted(value, key=repr))}
        case slice() | range():
            return {type(value).__name__: each([value.start, value.stop, value.step])}
        case dict() if all(isinstance(key, str) for key in value):
            return {"dict": dict(zip(value, each(value.values()), strict=True))}
        case Schema():
            return {"schema": encode(value.describe(), place)}
        case BaseEstimator():
            return {"instance": each([public_name(type(value)), value.get_params(deep=False)])}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.hasobject:
            return {"objects": [list(array.shape), each(array.ravel())]}
        return {"array": place(array)}
    if hasattr(value, "pmf"):
        return {"count_prior": priors.describe_count_prior(value)}
    if hasattr(value, "pdf"):
        return {"concentration": priors.describe_concentration(value)}
    raise TypeError(f"{value!r} cannot be stored in a dimmix file")


def decode(node: Any, fetch: Callable[[Any], np.ndarray]) -> Any:
    """``fetch`` undoes `encode`'s ``place``."""
    if isinstance(node, list):
        return [decode(item, fetch) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, content),) = node.items()
    match kind:
        case "array":
            return fetch(content)
        case "dict":
            return {key: decode(item, fetch) for key, item in content.items()}
        case "count_prior":
            return priors.restore_count_prior(content)
        case "concentration":
            return priors.restore_concentration(content)
    if kind not in _BUILDERS:
        raise ValueError(f"it holds a value of the unknown kind {kind!r}")
    return _BUILDERS[kind](decode(content, fetch))


def public_name(kind: type) -> str:
    name: str = kind.__name__
    if getattr(dimmix, name, None) is not kind:
        raise TypeError(f"a dimmix file holds only dimmix's own classes, and {name} is not one")
    return name


def public_class(name: str) -> Any:
    kind = getattr(dimmix, name, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        raise ValueError(f"dimmix has no model or family called {name!r}")
    return kind


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "float": float,
    "tuple": tuple,
    "set": set,
    "slice": lambda parts: slice(*parts),
    "range": lambda parts: range(*parts),
    "objects": lambda parts: np.fromiter(parts[1], dtype=object).reshape(parts[0]),
    "schema": Schema.restore,
    "instance": lambda parts: public_class(parts[0])(**parts[1]),
}
