"""Which of the training data's columns a model uses, and how it codes them."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from dimmix._core import families as core
from dimmix.data.redundancy import Relation, find_relations
from dimmix.data.tables import Cells, new_cells
from dimmix.families.base import Block, Kind
from dimmix.text import listing, with_reasons

MOST_LEVELS = 10_000


@dataclass(frozen=True, eq=False)
class Schema:
    """The lists have an entry for each input column."""

    names: list[str]
    levels: list[list[Any] | None]  # of the columns that are coded as categories
    reasons: list[str | None]  # why a column is not used
    relations: list[Relation]  # how some of those follow from the others
    scales: np.ndarray  # of the used columns

    @classmethod
    def learn(cls, cells: Cells, kinds: list[Kind | None]) -> "Schema":
        """``kinds`` says how the family takes each column, with None for not at all."""
        levels: list[list[Any] | None] = [None] * len(kinds)
        reasons = [cells.left_out.get(column) for column in range(len(kinds))]
        for column, kind in enumerate(kinds):
            if kind is None:
                reasons[column] = reasons[column] or "not in the model"
            elif reasons[column]:
                continue
            elif kind is Kind.CATEGORIES:
                levels[column] = cells.levels.get(column) or _numeric_levels(cells, column)
            elif column in cells.levels:
                raise ValueError(
                    f"{cells.place(column)} holds categories, such as {cells.levels[column][0]!r}, "
                    "but its family takes numbers; use family=None, Categorical or Columns"
                )
        if all(reasons):
            why = dict(zip(cells.names, map(str, reasons), strict=True))
            raise ValueError(f"no column is left to model: {with_reasons(why)}")
        draft = cls(cells.names, levels, reasons, [], np.empty(0))
        values, used = draft.encode(cells), draft.used
        scales = core.measure_columns(values)
        free = np.flatnonzero([kinds[column] is Kind.SELF_SCALED for column in used])
        relations: list[Relation] = []
        precision = float(np.finfo(cells.values.dtype).eps)
        for found in find_relations(_take(values, free), scales[free], precision):
            if len(relations) + 1 == len(used):
                break  # A model needs one column.
            column, sources = int(used[free[found.column]]), used[free[found.sources]]
            relations.append(Relation(column, found.intercept, sources, found.slopes))
            reasons[column] = _reason(cells, column, sources)
        kept = np.array([reasons[column] is None for column in used])
        return cls(cells.names, levels, reasons, relations, scales[kept])

    def describe(self) -> dict[str, Any]:
        """As JSON values and NumPy arrays, for `restore`."""
        return asdict(self)

    @classmethod
    def restore(cls, description: dict[str, Any]) -> "Schema":
        relations = [Relation(**fields) for fields in description["relations"]]
        arguments: dict[str, Any] = description | {"relations": relations}
        return cls(**arguments)

    @property
    def used(self) -> np.ndarray:
        return np.flatnonzero([reason is None for reason in self.reasons])

    @property
    def used_names(self) -> list[str]:
        return [self.names[column] for column in self.used]

    def set_aside(self) -> dict[str, str]:
        """The reason for each column that is not used."""
        return {name: why for name, why in zip(self.names, self.reasons, strict=True) if why}

    def new_cells(self, estimator: Any, X: Any) -> Cells:
        categorical = {column for column, levels in enumerate(self.levels) if levels}
        return new_cells(estimator, X, self.used, categorical)

    def encode(self, cells: Cells) -> np.ndarray:
        """The used columns, with categories as positions in their levels."""
        used = self.used
        has_levels = any(self.levels[column] for column in used)
        values = _take(cells.values, used).astype(float, copy=has_levels)
        for at, column in enumerate(used):
            if known := self.levels[column]:
                values[:, at] = _codes(values[:, at], cells, column, known)
        return values

    def block(self, cells: Cells | None = None, *, is_training: bool = False) -> Block:
        """With no cells, one typical row, for a family that is only to hold the model."""
        values = self.scales[None, :, 4] if cells is None else self.encode(cells)
        return Block(values, self.scales, self.used_names, is_training, self.used, self.names)

    def restore_rows(self, rows: np.ndarray, order: np.ndarray) -> Any:
        """Rows of the used columns, in that order, as rows of all; a frame if some hold text."""
        restored = np.full((len(rows), len(self.names)), np.nan)
        restored[:, order] = rows
        columns: dict[str, Any] = {}
        for column, levels in enumerate(self.levels):
            if levels and self.reasons[column] is None:
                chosen = np.array(levels, dtype=object)[restored[:, column].astype(int)]
                if are_numbers(levels):
                    restored[:, column] = chosen
                else:
                    columns[self.names[column]] = chosen
        for relation in self.relations:
            restored[:, relation.column] = relation.apply(restored)
        if not columns:
            return restored
        import pandas as pd

        return pd.DataFrame(restored, columns=self.names).assign(**columns)


def are_numbers(levels: list[Any]) -> bool:
    return not any(isinstance(level, str) for level in levels)


def _take(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Without a copy where all are wanted."""
    return values if len(columns) == values.shape[1] else values[:, columns]


def _numeric_levels(cells: Cells, column: int) -> list[Any]:
    values = cells.values[:, column]
    levels = np.unique(values[~np.isnan(values)])
    if len(levels) > MOST_LEVELS:
        raise ValueError(
            f"{cells.place(column)} has {len(levels):,} different values; "
            f"a column of categories may have {MOST_LEVELS:,}"
        )
    return list(levels.tolist()) or [0.0]


def _reason(cells: Cells, column: int, sources: np.ndarray) -> str:
    if len(sources):
        return f"follows from {listing([cells.names[source] for source in sources])}"
    return "empty" if np.isnan(cells.values[:, column]).all() else "constant"


def _codes(values: np.ndarray, cells: Cells, column: int, known: list[Any]) -> np.ndarray:
    """A level that fitting never saw says nothing of the cluster, so it counts as missing."""
    present = ~np.isnan(values)
    found, positions = np.unique(values[present], return_inverse=True)
    given = cells.levels.get(column)
    levels = found.tolist() if given is None else [given[int(code)] for code in found]
    code_of = {_folded(level): code for code, level in enumerate(known)}
    code_of |= {level: code for code, level in enumerate(known)}
    codes = np.array([code_of.get(level, code_of.get(_folded(level), np.nan)) for level in levels])
    if unseen := [repr(level) for level, code in zip(levels, codes, strict=True) if np.isnan(code)]:
        warnings.warn(
            f"{cells.place(column)} holds {listing(unseen)}, which fitting never saw; "
            "such cells count as missing",
            stacklevel=2,
        )
    result = np.full(len(values), np.nan)
    result[present] = codes[positions]
    return result


def _folded(level: Any) -> str:
    return " ".join(str(level).casefold().split())
