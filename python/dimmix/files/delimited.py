"""Splitting a text file into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimmix.files.grid import ROWS, Grid
from dimmix.files.opening import read_text
from dimmix.files.spelling import is_number, is_text, quoted

_SPACES = " "  # as a separator: any run of spaces and tabs
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": _SPACES}
_SAMPLE_LINES = 200
_SAMPLE_WORDS = 100
_BATCH_LINES = 2_000


def read_delimited(
    path: Path, *, separator: str | None, decimal: str | None, skip_rows: int, encoding: str
) -> tuple[Grid, str | None]:
    """The file's cells, and its separator (None for a single column)."""
    lines = pc.split_pattern(
        pa.array([read_text(path, encoding)], pa.large_string()), "\n"
    ).flatten()
    skipped = skip_rows
    head = lines[skipped : skipped + _SAMPLE_LINES].to_pylist()
    if head and (hint := re.fullmatch(r'"?sep=(.)"?', head[0])):  # Excel's convention
        separator, head, skipped = separator or hint[1], head[1:], skipped + 1
    comments = next((i for i, line in enumerate(head) if not re.match(r"#([ #]|$)", line)), 0)
    sample = [line for line in head[comments:] if line.strip()]

    if separator is None:
        separator = _find_separator(sample, decimal, spaced_text=path.suffix.lower() != ".csv")
    else:
        separator = _SEPARATOR_NAMES.get(separator, separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise ValueError(f"--separator takes one character, tab or space, not {separator!r}")

    lines = lines[skipped + comments :]
    if comments and sample and _names_columns(names := head[comments - 1][2:], sample, separator):
        lines, comments = pa.concat_arrays([pa.array([names], lines.type), lines]), comments - 1
    return _split(lines, separator, first_line=skipped + comments + 1), separator


def _reader(lines: Iterable[str], separator: str | None, *, strict: bool = False) -> Any:
    if separator == _SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator or "\x1f",
        skipinitialspace=True,
        strict=strict,
    )


def _sample_rows(sample: list[str], separator: str | None) -> list[list[str]]:
    try:
        return list(_reader(sample, separator))
    except csv.Error:  # a field past the csv module's limit: this is not the separator
        return []


def _names_columns(comment: str, sample: list[str], separator: str | None) -> bool:
    """Whether the last comment is a header, as `numpy.savetxt` writes one."""
    rows = _sample_rows([comment, sample[0]], separator)
    return len(rows) == 2 and len(rows[0]) == len(rows[1]) and any(map(is_number, rows[1]))


def _find_separator(sample: list[str], decimal: str | None, *, spaced_text: bool) -> str | None:
    body = sample[len(sample) // 2 :]  # clear of any title
    words = [re.split(r"[ \t]+", line.strip())[:_SAMPLE_WORDS] for line in body]
    agreeing = {}
    for candidate in "\t;|,":
        rows = _sample_rows(sample, candidate)
        widths = Counter(map(len, rows[len(rows) // 2 :]))
        if widths and (width := widths.most_common(1)[0][0]) > 1:
            agreeing[candidate] = sum(len(row) == width for row in rows)
    separator = max(agreeing, key=agreeing.__getitem__, default=None)

    aligned = separator == "\t" and len({line.count("\t") for line in body}) > 1
    if separator in (None, ",") or (aligned and len(set(map(len, words))) == 1):
        # Beside words, one number is weak evidence: the cell may be "12 mm".
        needed = 1 if spaced_text else 2
        spaced = sum(
            not any(map(is_text, row)) or (separator is None and sum(map(is_number, row)) >= needed)
            for row in words
            if len(row) > 1
        )
        if 2 * spaced > len(words):
            separator = _SPACES
    if separator in (",", _SPACES) and _is_one_column(sample, separator, decimal):
        return None
    return separator


def _is_one_column(sample: list[str], separator: str, decimal: str | None) -> bool:
    """Tells a column of numbers such as 1,5 from two columns of whole numbers."""
    first = next((i for i, line in enumerate(sample) if is_number(line)), None)
    if first is None or any(map(is_text, sample[first:])):
        return False
    widths = {len(row) for row in _sample_rows(sample[first:], separator)}
    above = _sample_rows(sample[max(first - 1, 0) : first], separator)
    if above and len(above[0]) > 1 and (len(above[0]) in widths or any(map(is_number, above[0]))):
        return False
    if 1 in widths and first > 0:
        return True
    if decimal is None:
        raise ValueError(
            f"{quoted(sample[first])} could be one number or several columns; pass --separator "
            f"{'space' if separator == _SPACES else separator} for columns, "
            "or --decimal with the decimal mark for one number"
        )
    return True


def _split(lines: pa.Array, separator: str | None, first_line: int) -> Grid:
    if pc.any(pc.match_substring_regex(lines, '"')).as_py():
        return _split_quoted(lines, separator, first_line)
    if separator == _SPACES:
        rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    else:
        rows = pc.split_pattern(lines, separator or "\n")
    return Grid(rows.cast(ROWS), first_line + np.arange(len(lines)), "line")


def _split_quoted(lines: pa.Array, separator: str | None, first_line: int) -> Grid:
    def each_line() -> Iterator[str]:
        for start in range(0, len(lines), _BATCH_LINES):
            yield from lines[start : start + _BATCH_LINES].to_pylist()

    def each_row() -> Iterator[list[str]]:
        for row in reader:
            if first_line + reader.line_num > numbers[-1] + 1:
                # An unclosed quote would swallow rows, so a cell that spans lines must be exact.
                spanned = lines[numbers[-1] - first_line : reader.line_num].to_pylist()
                list(_reader(spanned, separator, strict=True))
            numbers.append(first_line + reader.line_num)
            yield row

    reader, numbers = _reader(each_line(), separator), [first_line]
    rows, batches = each_row(), []
    try:
        while batch := list(islice(rows, _BATCH_LINES)):
            batches.append(pa.array(batch, ROWS))
    except csv.Error:
        raise ValueError(
            f'line {numbers[-1]} has a quote (") that is not closed, '
            f"or a cell of over {csv.field_size_limit():,} characters"
        ) from None
    return Grid(pa.concat_arrays(batches), np.array(numbers[:-1]), "line")
