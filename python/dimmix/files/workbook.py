"""Reading one sheet of an Excel workbook."""

import warnings
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from dimmix.files.grid import ROWS, Grid
from dimmix.files.spelling import quoted

_SAMPLE_ROWS = 50


def read_workbook(path: Path, *, sheet: str | None, skip_rows: int) -> tuple[Grid, pd.DataFrame]:
    """The sheet's cells as text, and the same cells with the types that Excel gave them."""
    import openpyxl

    with warnings.catch_warnings(), path.open("rb") as file:
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
        try:
            with closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
                sheets = {each.title: each for each in book.worksheets}
                for each in sheets.values():
                    each.reset_dimensions()  # some writers record a wrong size
                names = [sheet] if sheet is not None else _sheets_with_tables(sheets)
                found = len(names) == 1 and names[0] in sheets
                rows = list(sheets[names[0]].values)[skip_rows:] if found else []
        except Exception as error:  # a damaged archive fails in the zip, XML or cell layer
            raise ValueError(f"the file is not a readable Excel workbook ({error})") from None

    if sheet is not None and not found:
        listed = ", ".join(map(quoted, sheets))
        raise ValueError(f"there is no sheet {quoted(sheet)}; --sheet takes one of {listed}")
    if len(names) > 1:
        listed = ", ".join(map(quoted, names))
        raise ValueError(f"several sheets hold tables ({listed}); choose one with --sheet")
    width = max(map(len, rows), default=0)
    cells = pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object)
    text = cells.where(cells.notna(), "").map(str).to_numpy().tolist()
    return Grid(pa.array(text, ROWS), skip_rows + 1 + np.arange(len(text)), "row"), cells


def _sheets_with_tables(sheets: dict[str, Any]) -> list[str]:
    """The visible sheets that are not empty, less those that are a column of notes."""
    filled, tables = [], []
    for name, sheet in sheets.items():
        rows = [[c for c in row if c is not None] for row in islice(sheet.values, _SAMPLE_ROWS)]
        if sheet.sheet_state == "visible" and any(rows):
            filled.append(name)
            if any(len(row) > 1 or not isinstance(row[0], str) for row in rows if row):
                tables.append(name)
    return tables or filled
