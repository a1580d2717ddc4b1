"""Writing result tables that are safe to open in a spreadsheet."""

from os import PathLike
from typing import Any

import pandas as pd

from dimmix.files.spelling import ANY_NUMBER

_FORMULA = r"\s*[=+\-@][\s\S]|[\t\r]"


def write_table(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Writes the columns, without the index, as a CSV file.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. The byte-order mark
    tells Excel that the file is UTF-8.
    """
    columns = {i: _as_inert(column) for i, (_, column) in enumerate(frame.items())}
    names = _as_inert(pd.Series(list(map(str, frame.columns)), dtype=object))
    pd.DataFrame(columns).to_csv(
        path, header=list(names), index=False, encoding="utf-8-sig", lineterminator="\r\n"
    )


def _as_inert(column: "pd.Series[Any]") -> "pd.Series[Any]":
    column = column.reset_index(drop=True)
    if column.dtype.kind in "biufmM":
        return column
    text = column.astype("string[pyarrow]")
    risky = text.str.match(f"(?:{_FORMULA})", na=False)
    risky &= ~text.str.fullmatch(f" *{ANY_NUMBER} *", na=False)
    return text.mask(risky, "'" + text) if risky.any() else text
