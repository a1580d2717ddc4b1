"""The one place where a user's file becomes a table."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from dimmix.files.delimited import read_delimited
from dimmix.files.layout import find_layout, unused_name
from dimmix.files.opening import blaming
from dimmix.files.screening import AmbiguousNumberError, CellError, screen_columns
from dimmix.files.spelling import is_number, is_text, quoted
from dimmix.files.workbook import read_workbook

PARQUET = {".parquet", ".pq"}
WORKBOOKS = {".xlsx", ".xlsm"}
_UNREAD = {".xls", ".xlsb", ".ods", ".numbers", ".npz", ".json", ".jsonl", ".pkl", ".gz", ".zip"}


@dataclass(frozen=True, eq=False)
class Source:
    """A file's data rows as the user wrote them, and where they stand, as in `Table`."""

    cells: pd.DataFrame
    row_numbers: NDArray[np.int64]
    row_unit: str
    separator: str | None  # as given, or as found in a text file


@dataclass(frozen=True, eq=False)
class Table:
    """A file's data rows. Both frames have the same rows, indexed from 0."""

    source: pd.DataFrame  # every column, as the user wrote it
    frame: pd.DataFrame  # the usable columns: float64 with NaN for missing, or category
    left_out: dict[str, str]  # the reason for each other column
    row_numbers: NDArray[np.int64]  # where the user's editor shows each row, from 1
    row_unit: str  # "line" in a text file, otherwise "row"

    def row_name(self, position: int) -> str:
        """A row as the user sees it, such as "line 12"."""
        return f"{self.row_unit} {self.row_numbers[position]}"


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    ignore: Collection[str] | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """Reads delimited text, an Excel workbook, a Parquet file or a NumPy array.

    Options left as None are found from the file. `ignore` names columns to leave out.
    Raises ValueError, with one line that names the cause, if the file is unusable or ambiguous.
    """
    path = Path(path)
    with blaming(path):
        if decimal not in (None, ".", ","):
            raise ValueError(f"--decimal takes . or , and not {decimal!r}")
        source = read_source(
            path,
            sheet=sheet,
            separator=separator,
            decimal=decimal,
            header=header,
            skip_rows=skip_rows,
            encoding=encoding,
        )
        return _screen(source, ignore or (), decimal)


def read_source(
    path: Path,
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    encoding: str = "utf-8-sig",
) -> Source:
    """The first half of `read_table`: no column is screened, and errors do not name the file."""
    suffix = path.suffix.lower()
    if skip_rows < 0:
        raise ValueError("--skip-rows cannot be negative")
    if path.stat().st_size == 0 and path.is_file():
        raise ValueError("the file is empty")
    if suffix in _UNREAD:
        raise ValueError(f"{suffix} files are not read; save the table as .csv or .xlsx")

    if suffix in PARQUET or suffix == ".npy":
        cells = _read_array(path) if suffix == ".npy" else _read_parquet(path)
        numbers, unit = 1 + np.arange(len(cells)), "row"
    elif suffix in WORKBOOKS:
        grid, typed = read_workbook(path, sheet=sheet, skip_rows=skip_rows)
        layout = find_layout(grid, header)
        cells = typed.iloc[layout.rows, list(layout.columns.values())]
        cells = cells.set_axis(list(layout.columns), axis=1).reset_index(drop=True)
        numbers, unit = grid.numbers[layout.rows], grid.unit
    else:
        grid, separator = read_delimited(
            path, separator=separator, decimal=decimal, skip_rows=skip_rows, encoding=encoding
        )
        layout = find_layout(grid, header)
        cells = pd.DataFrame(
            {
                name: pd.arrays.ArrowStringArray(grid.column(layout.rows, index))
                for name, index in layout.columns.items()
            }
        )
        numbers, unit = grid.numbers[layout.rows], grid.unit
    if len(cells) == 0:
        raise ValueError("the file has no rows")
    return Source(cells, numbers, unit, separator)


def _screen(read: Source, ignore: Collection[str], decimal: str | None) -> Table:
    source, numbers, unit = read.cells, read.row_numbers, read.row_unit
    if unknown := [name for name in ignore if name not in source.columns]:
        listed = ", ".join(map(quoted, source.columns[:20]))
        raise ValueError(f"--ignore {quoted(unknown[0])} is not among the columns: {listed}")
    try:
        screening = screen_columns(
            source.drop(columns=list(ignore)),
            decimal=decimal,
            # Semicolons come from countries that write 1.234 for a thousand and more.
            trust_points=read.separator != ";",
            row_name=lambda position: f"{unit} {numbers[position]}",
        )
    except AmbiguousNumberError as error:
        raise ValueError(
            f"{error}; name the decimal mark with --decimal . or --decimal ,"
        ) from None
    except CellError as error:
        advice = f"{error}; mend or empty the cell, or pass --ignore {quoted(error.column)}"
        first = {name: str(cell) for name, cell in source.iloc[0].items()}
        could_be_names = is_text(first[error.column]) and not any(map(is_number, first.values()))
        if error.position == 0 and numbers[0] > 1 and could_be_names:
            advice += f" (if {unit} {numbers[0]} is the header, --skip-rows {numbers[0] - 1})"
        raise ValueError(advice) from None

    reasons = screening.left_out | dict.fromkeys(ignore, "ignored")
    left_out = {name: reasons[name] for name in source.columns if name in reasons}
    if screening.frame.shape[1] == 0:
        listed = ", ".join(f"{quoted(name)} ({why})" for name, why in list(left_out.items())[:10])
        raise ValueError(f"no column holds numbers or categories: {listed}")
    return Table(source, screening.frame, left_out, numbers, unit)


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        source = pd.read_parquet(path)
    except pa.ArrowException as error:
        raise ValueError(f"the file is not readable as Parquet ({error})") from None
    # An index that pandas saved is the user's data too.
    unnamed = source.index.names == [None]
    if unnamed and not isinstance(source.index, pd.RangeIndex):
        source, unnamed = source.rename_axis("Unnamed: 0"), False
    source = source.reset_index(drop=unnamed, allow_duplicates=True)
    names: dict[str, int] = {}
    for index, name in enumerate(source.columns):
        names[unused_name(str(name), names)] = index
    return source.set_axis(list(names), axis=1)


def _read_array(path: Path) -> pd.DataFrame:
    try:
        # Mapping never unpickles, and checks the shape against the file's size.
        array = np.array(np.lib.format.open_memmap(path, mode="r"))
    except ValueError as error:
        raise ValueError(f"the file is not a NumPy array of numbers or text ({error})") from None
    if array.ndim != 1 and (array.ndim != 2 or array.dtype.names):
        raise ValueError(f"the array has shape {array.shape}; a table is rows by columns")
    source = pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False))
    if array.dtype.names:
        return source
    return source.set_axis([f"column {i + 1}" for i in range(source.shape[1])], axis=1)
