"""Reading a column of cells as numbers, with either decimal mark."""

from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dimmix.files.spelling import ANY_NUMBER, MISSING_NUMBER, NUMBER

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_WITH_UNIT = rf"^(?P<before>[$€£¥]?) ?{ANY_NUMBER} ?(?P<after>[\pL%°$€£¥][\pL/%°²³]{{0,7}}|)$"
_MANY_VALUES = 10  # more distinct numbers than a set of codes or grades would have


@dataclass(frozen=True)
class Readings:
    """A column's numbers under each decimal mark. NaN stands for anything else."""

    by_mark: dict[str, Floats]
    present: Mask  # the cells that are not missing

    def own_mark(self) -> str | None:
        """The mark under which more cells are numbers, if there is one."""
        point, comma = (np.count_nonzero(~np.isnan(self.by_mark[mark])) for mark in ".,")
        return None if point == comma else "." if point > comma else ","

    def ambiguous(self) -> Mask:
        """The cells, such as 1,234, whose value depends on the mark."""
        point, comma = self.by_mark["."], self.by_mark[","]
        return np.asarray((point < comma) | (point > comma))

    def has_numbers(self) -> bool:
        return not all(np.isnan(values).all() for values in self.by_mark.values())

    def mostly_numbers(self) -> bool:
        values = np.fmax(self.by_mark["."], self.by_mark[","])
        return bool(0 < np.count_nonzero(self.present) <= 2 * np.count_nonzero(~np.isnan(values)))


def matches(text: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, f"^(?:{pattern})$").fill_null(False))


def without(text: pa.Array, missing: list[str]) -> pa.Array:
    """The same cells, with nulls in place of the missing ones."""
    return pc.if_else(pc.is_in(text, pa.array(missing, text.type)), None, text)


def as_text(column: "pd.Series[Any]") -> pa.Array:
    """A column's cells as trimmed text, with nulls where pandas has a missing value."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(str).astype(object).where(column.notna(), None)
    text = pa.array(column, pa.large_string(), from_pandas=True)
    if isinstance(text, pa.ChunkedArray):
        text = text.chunk(0) if text.num_chunks == 1 else text.combine_chunks()
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")
    return pc.utf8_trim(text, " \t\r\n\0")


def read_numbers(column: "pd.Series[Any]", text: pa.Array) -> Readings | None:
    """The column's readings, or None if it is not a column of numbers."""
    text = without(text, MISSING_NUMBER)
    readings = _read(text)
    if not readings.mostly_numbers() and (bare := _without_unit(text)) is not text:
        readings = _read(bare)
    if column.dtype == object:  # cells that are numbers already have no decimal mark
        typed = column.map(lambda cell: isinstance(cell, Real) and not isinstance(cell, bool))
        known = column.where(typed.to_numpy(bool)).to_numpy(float, na_value=np.nan)
        by_mark = {m: np.where(np.isnan(known), v, known) for m, v in readings.by_mark.items()}
        readings = Readings(by_mark, readings.present)
    if readings.mostly_numbers():
        return readings
    if not readings.has_numbers():
        return None
    # A measurement may be mostly one remark, such as "<0.1".
    distinct = _read(pc.unique(text))
    return readings if distinct.present.sum() > _MANY_VALUES and distinct.mostly_numbers() else None


def _read(text: pa.Array) -> Readings:
    present, head = np.asarray(text.is_valid()), text[:100].drop_null()
    for mark, other in (".,", ",."):
        # Arrow is slow to fail on a whole column, so the first cells go ahead.
        if _plain(head, mark) is None or (values := _plain(text, mark)) is None:
            continue
        # One cell with a mark that cannot mark thousands settles which it is.
        if not matches(head, NUMBER[other]).all():
            return Readings({mark: values, other: np.broadcast_to(np.nan, len(text))}, present)
        return Readings(
            {mark: values, other: _parse(text, other) if _has(text, mark) else values}, present
        )
    return Readings({mark: _parse(text, mark) for mark in ".,"}, present)


def _has(text: pa.Array, letter: str) -> bool:
    return bool(pc.any(pc.match_substring(text, letter)).as_py())


def _plain(text: pa.Array, mark: str) -> Floats | None:
    """None unless all are numbers with this decimal mark, and no other ornament."""
    if mark == ",":
        if _has(text, "."):
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        return np.asarray(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse(text: pa.Array, mark: str) -> Floats:
    values, is_number = np.full(len(text), np.nan), matches(text, NUMBER[mark])
    digits = pc.replace_substring_regex(text.filter(is_number), r"^\((.*)\)$|^(.*)-$", r"-\1\2")
    for group in " '’" + ("," if mark == "." else "."):
        digits = pc.replace_substring(digits, group, "")
    values[is_number] = pc.replace_substring(digits, mark, ".").cast(pa.float64())
    return values


def _without_unit(text: pa.Array) -> pa.Array:
    """Removes a unit or currency sign that most cells share, as in 12 mm, 5% or $3."""
    sample = pc.unique(text[:10_000].drop_null())
    if 2 * matches(sample, r"[^A-Za-z]*[0-9].*").sum() <= max(len(sample), _MANY_VALUES):
        return text  # The pattern below is slow to compile.
    found = pc.extract_regex(sample, _WITH_UNIT).drop_null().to_pylist()
    units = Counter((unit["before"], unit["after"]) for unit in found)
    if not units or max(units.values()) <= max(len(sample), _MANY_VALUES) / 2:
        return text
    before, after = units.most_common(1)[0][0]
    return pc.replace_substring_regex(text, rf"^\Q{before}\E ?(.*?) ?\Q{after}\E$", r"\1")
