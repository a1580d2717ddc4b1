"""Typing a frame's columns, and setting aside those that are not data to model."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from dimmix.files.numbers import Floats, Mask, Readings, as_text, read_numbers, without
from dimmix.files.roles import has_identifier_name, role_of_numbers, role_of_text
from dimmix.files.spelling import MISSING, quoted


@dataclass(frozen=True, eq=False)
class Screening:
    frame: pd.DataFrame  # the usable columns, each float64 or category, with the input's index
    left_out: dict[Any, str]  # the reason for each other column


class CellError(ValueError):
    """A cell that cannot be used. `column` and `position` say which."""

    def __init__(self, message: str, column: Hashable = None, position: int = 0) -> None:
        super().__init__(message)
        self.column, self.position = column, position


class AmbiguousNumberError(CellError):
    """A number such as 1,234 in a table that does not show its decimal mark."""


def screen_columns(
    frame: pd.DataFrame,
    *,
    decimal: str | None = None,
    trust_points: bool = True,
    row_name: Callable[[int], str] | None = None,
) -> Screening:
    """Types each column as numbers or categories, or gives the reason to leave it out.

    `decimal` is the mark in numbers that are stored as text; None finds it from the cells.
    Where no cell shows it, 1,234 is refused, and so is 1.234 unless `trust_points`.
    `row_name` names a position in messages; by default the frame's index does.
    Raises ValueError for an infinite value, or for text in a column of numbers.
    """
    if not frame.columns.is_unique:
        name = frame.columns[frame.columns.duplicated()][0]
        raise ValueError(f"more than one column is named {quoted(name)}")

    def refuse(name: Hashable, cells: Mask, fault: str, kind: type[CellError] = CellError) -> None:
        if count := np.count_nonzero(cells):
            at = int(np.argmax(cells))
            place = row_name(at) if row_name else f"row {frame.index[at]}"
            more = f" (and {count - 1:,} more)" if count > 1 else ""
            cell = f"{place}, column {quoted(name)}: {quoted(frame[name].iloc[at])}"
            raise kind(f"{cell}{more} {fault}", name, at)

    def choose_reading(name: Hashable, readings: Readings) -> Floats:
        mark = decimal or readings.own_mark()
        if mark is None and len(marks) == 1:
            (mark,) = marks
        if mark is None:
            # Read with a decimal point, 1.234 is the smaller of its values and 1,234 the larger.
            has_comma = np.abs(readings.by_mark["."]) > np.abs(readings.by_mark[","])
            doubtful = has_comma if trust_points and not marks else readings.ambiguous()
            refuse(name, doubtful, "could have a decimal or a thousands mark", AmbiguousNumberError)
        values = readings.by_mark[mark or "."]
        refuse(name, readings.present & np.isnan(values), "is text in a column of numbers")
        return values

    contents = {name: _read_column(name, column) for name, column in frame.items()}
    marks = {each.own_mark() for each in contents.values() if isinstance(each, Readings)} - {None}
    usable: dict[Hashable, Any] = {}
    left_out = {}
    for name in frame.columns:
        content = contents.pop(name)
        if isinstance(content, Readings):
            content = choose_reading(name, content)
        if isinstance(content, np.ndarray):
            refuse(name, np.isinf(content), "is infinite")
            role = role_of_numbers(name, content)
            if role and (role == "empty" or frame.shape[1] > 1):  # a lone column labels nothing
                content = role
        if isinstance(content, str):
            left_out[name] = content
        else:
            usable[name] = content
    return Screening(pd.DataFrame(usable, index=frame.index), left_out)


def _read_column(name: Hashable, column: "pd.Series[Any]") -> Any:
    """Floats, Readings, a Categorical, or the reason to leave the column out."""
    if column.isna().all():
        return "empty"
    if isinstance(column.dtype, pd.CategoricalDtype):  # the user's own choice of type
        return column.array
    if types.is_bool_dtype(column):
        return pd.Categorical(column)
    if types.is_complex_dtype(column):
        raise ValueError(f"column {quoted(name)} holds complex numbers")
    if types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    if types.is_timedelta64_dtype(column):
        return column.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "dates"
    if column.dtype == object and types.is_list_like(column.dropna().iloc[0]):
        return "lists"

    text = as_text(column)
    readings = read_numbers(column, text)
    if readings is None:
        text = without(text, MISSING)
        return role_of_text(name, text) or _as_categories(text)
    if has_identifier_name(name):
        values = readings.by_mark[readings.own_mark() or "."]
        if np.any(readings.present & ~np.isfinite(values)):
            return "identifier"
    return readings


def _as_categories(text: pa.Array) -> "pd.Categorical[Any]":
    """Spellings of one word, such as Male, male and MALE, become the commonest of them."""
    spellings = pc.value_counts(text.drop_null()).to_pylist()
    chosen: dict[str, str] = {}
    category_of = {}
    for each in sorted(spellings, key=lambda each: (-each["counts"], each["values"])):
        category_of[each["values"]] = chosen.setdefault(_word(each["values"]), each["values"])
    code_of = {category: code for code, category in enumerate(sorted(chosen.values()))}
    codes = pa.array([code_of[category] for category in category_of.values()])
    cells = codes.take(pc.index_in(text, pa.array(list(category_of), text.type))).fill_null(-1)
    return pd.Categorical.from_codes(np.asarray(cells), pd.Index(list(code_of)))


def _word(spelling: str) -> str:
    word = " ".join(spelling.casefold().split()).removesuffix(".")
    # Case carries meaning in short codes and genotypes: A and a, AaBb and AABB.
    is_code = word != "no" and (len(set(filter(str.isalpha, word))) < 3 or word[::2] == word[1::2])
    return spelling if is_code else word
