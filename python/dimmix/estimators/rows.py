"""From a user's rows to the core's family, for every model that puts rows in clusters."""

from typing import Any

import numpy as np
from sklearn.base import clone

from dimmix._core import families as core
from dimmix.data.sample import sampled_rows
from dimmix.data.schema import Schema
from dimmix.data.tables import new_cells, training_cells
from dimmix.estimators.base import Facts
from dimmix.families.base import Family
from dimmix.families.choice import choose_family, choose_kinds
from dimmix.text import counted


def read_rows(estimator: Any, family: Family | None, X: Any) -> tuple[core.Family, Facts]:
    """The facts are ``family`` (the one in use), ``schema``, ``notes``, ``n_rows`` and, for
    plots, ``sample_rows`` with their ``sample_values``."""
    if not (family is None or isinstance(family, Family)):
        raise TypeError(f"family must be None or a family, such as Gaussian(); got {family!r}")
    cells = training_cells(estimator, X, screen=family is None)
    kinds = choose_kinds(cells) if family is None else family._kinds(cells.names)
    schema = Schema.learn(cells, kinds)
    block = schema.block(cells, is_training=True)
    used: Family = choose_family(block, kinds) if family is None else clone(family)
    built = used._build(block)
    notes = list(built.notes)
    if n_missing := int(np.isnan(block.values).sum()):
        notes.append(f"The model allows for {counted(n_missing, 'missing cell')}")
    sample = sampled_rows(*block.values.shape)
    return built.core, {
        "family": used,
        "schema": schema,
        "notes": notes,
        "n_rows": len(block.values),
        "sample_rows": sample,
        "sample_values": block.values[sample],
    }


def read_new_rows(estimator: Any, family: Family, schema: Schema, X: Any) -> core.Family:
    categorical = {column for column, levels in enumerate(schema.levels) if levels}
    return family._build(schema.block(new_cells(estimator, X, schema.used, categorical))).core
