"""From a user's rows to the core's family, for every model that puts rows in clusters."""

from typing import Any

import numpy as np
from sklearn.base import clone

from dimmix._core import families as core
from dimmix.data.schema import Schema, checked_values
from dimmix.estimators.base import Facts
from dimmix.families.base import Family
from dimmix.families.choice import choose_family


def read_rows(estimator: Any, family: Family | None, X: Any) -> tuple[core.Family, Facts]:
    """The facts are ``family`` (the one in use), ``schema``, ``notes`` and ``n_rows``."""
    if not (family is None or isinstance(family, Family)):
        raise TypeError(f"family must be None or a family, such as Gaussian(); got {family!r}")
    values, names = checked_values(estimator, X, reset=True)
    schema = Schema.learn(values, names, set_aside=family is None or family._learns_scales())
    used: Family = clone(family) if family else choose_family(len(values), len(schema.used))
    built = used._build(schema.block(values, is_training=True))
    return built.core, {
        "family": used,
        "schema": schema,
        "notes": built.notes,
        "n_rows": len(values),
    }


def read_new_rows(estimator: Any, family: Family, schema: Schema, X: Any) -> core.Family:
    values, _ = checked_values(estimator, X, reset=False)
    return family._build(schema.block(values)).core


def unpack_parameters(family: Family, schema: Schema, stored: np.ndarray) -> dict[str, np.ndarray]:
    """Named parameters over the input's columns, from the core's stored form."""
    return schema.restore_parameters(family._unpack(stored, schema.scales))
