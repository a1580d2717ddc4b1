"""A table's column of documents."""

from pathlib import Path

import pandas as pd

from dimmix.files.spelling import quoted
from dimmix.files.table import PARQUET, WORKBOOKS, read_source

TABLES = {".csv", ".tsv", ".tab", *PARQUET, *WORKBOOKS}

_SAMPLE_ROWS = 1000
_LEAD = 3  # A column is plainly the text if it has this many times the words of any other.
_NAME_WORDS = 3
_MISSING = ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None"]


def read_text_column(
    path: Path,
    column: str | None,
    *,
    encoding: str,
    sheet: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> tuple[list[str], pd.DataFrame]:
    """The documents, and the whole table as the user wrote it."""
    read = read_source(
        path,
        sheet=sheet,
        separator=separator,
        header=header,
        skip_rows=skip_rows,
        encoding=encoding,
    )
    source = read.cells
    if source.empty:
        raise ValueError("the file has no columns")
    if column is None:
        column = _wordiest(source)
        if (
            header is None
            and path.suffix.lower() not in PARQUET
            and len(column.split()) > _NAME_WORDS
        ):
            raise ValueError(
                f"{quoted(column)} could be a column's name or the first document; "
                "pass --header or --no-header"
            )
        first = str(source[column][0])
        if column.startswith("Unnamed: ") and len(first.split()) <= _NAME_WORDS and not skip_rows:
            number = read.row_numbers[0]
            raise ValueError(
                f"the documents' column has no name, and {quoted(first)} below it could be one; "
                f"name the column or, if {read.row_unit} {number} is the header, pass --skip-rows "
                f"{number - 1}"
            )
    elif column not in source.columns:
        listed = ", ".join(map(quoted, source.columns[:20]))
        raise ValueError(f"--column {quoted(column)} is not among the columns: {listed}")
    return _as_text(source[column]).tolist(), source


def _as_text(column: "pd.Series[str]") -> "pd.Series[str]":
    text = column.astype("string").fillna("")
    return text.mask(text.str.strip().isin(_MISSING), "")


def _wordiest(source: pd.DataFrame) -> str:
    sample = source.iloc[:: max(len(source) // _SAMPLE_ROWS, 1)]
    words = {
        str(name): int(_as_text(column).astype(object).str.count(r"[^\W\d_]{2,}").sum())
        for name, column in sample.items()
    }
    first, *others = sorted(words, key=words.__getitem__, reverse=True)
    if words[first] == 0:
        raise ValueError("no column holds text; save counts as Matrix Market (.mtx) or LDA-C")
    if rivals := [name for name in others if _LEAD * words[name] > words[first]]:
        listed = " or ".join(map(quoted, [first, *rivals[:4]]))
        raise ValueError(f"the documents could be in {listed}; choose with --column")
    return first
