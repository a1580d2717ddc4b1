"""Finding the table in a grid: past any title, with or without a header."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from dimmix.files.grid import Grid
from dimmix.files.spelling import MISSING_NUMBER, WHOLE_NUMBER, is_number, is_text, quoted

_SAMPLE_ROWS = 100
_TOTALS = r"(?i)(grand )?(totals?|sum|mean|average):?"


@dataclass(frozen=True)
class Layout:
    rows: NDArray[np.intp]  # positions in the grid of the data rows
    columns: dict[str, int]  # each column's name and position


def find_layout(grid: Grid, header: bool | None) -> Layout:
    extents = grid.extents()
    rows = np.flatnonzero(extents)
    if len(rows) == 0:
        raise ValueError("the file has no rows")
    sample = [[c.strip() for c in row] for row in grid.rows.take(rows[:_SAMPLE_ROWS]).to_pylist()]
    width = Counter(map(len, reversed(sample[len(sample) // 2 :]))).most_common(1)[0][0]
    after_gap = np.diff(rows[:_SAMPLE_ROWS], prepend=rows[0]) > 1
    start = _count_title_rows(sample, width, after_gap)
    rows, (first, *body) = rows[start:], sample[start:]

    if header is None:
        header = _is_header(first, body, width, grid.place(rows[0]))
    if header:
        ruled = bool(body) and all(re.fullmatch("[-=–—]+", cell) for cell in body[0] if cell)
        rows = rows[1 + ruled :]
        if len(rows) == 0:
            raise ValueError("the file has a header but no rows")
        if len(first) == width - 1 and _has_row_names(body):
            first = ["", *first]
    width = _checked_width(grid, rows, extents[rows], first)
    _refuse_totals(grid, rows, width)

    columns: dict[str, int] = {}
    for index in range(width):
        name = " ".join(first[index].split()) if header else ""
        if name or pc.any(pc.match_substring_regex(grid.column(rows, index), r"\S")).as_py():
            name = name or (f"Unnamed: {index}" if header else f"column {index + 1}")
            columns[unused_name(name, columns)] = index
    return Layout(rows, columns)


def unused_name(name: str, taken: dict[str, int]) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def _numeric_columns(rows: list[list[str]], width: int) -> list[int]:
    full = [row for row in rows[len(rows) // 2 :][-20:] if len(row) == width]
    return [
        index
        for index in range(width)
        if sum(is_number(row[index]) - is_text(row[index]) for row in full) > 0
    ]


def _count_title_rows(sample: list[list[str]], width: int, after_gap: NDArray[np.bool_]) -> int:
    body = sample[len(sample) // 2 :]
    used = [i for i in range(width) if any(i < len(row) and row[i] for row in body)]
    numeric = _numeric_columns(sample, width)

    def spans(row: list[str]) -> bool:
        filled = sum(map(bool, row))
        return 2 * filled > len(used) or (len(row) == width == 2 and bool(row[1]))

    def count_numbers(row: list[str]) -> int:
        return sum(is_number(row[i]) for i in numeric if i < len(row))

    def is_data(row: list[str]) -> bool:
        return not any(map(is_text, row)) or (spans(row) and 2 * count_numbers(row) > len(numeric))

    first_data = next((i for i, row in enumerate(sample) if is_data(row)), 0)
    start = next((i for i, row in enumerate(sample) if spans(row) or is_data(row)), 0)
    for i in range(start + 1, first_data):  # details of an export, set off by an empty row
        if after_gap[i] and any(is_text(sample[i][j]) for j in numeric if j < len(sample[i])):
            start = i if spans(sample[i]) else start
    if start == first_data:  # with no header below them, sparse rows that hold numbers are data
        full = (i for i in range(start) if len(sample[i]) == width and count_numbers(sample[i]))
        return next(full, start)
    return start


def _has_row_names(body: list[list[str]]) -> bool:
    """R's `write.table` starts each row with a name of its own, and gives that column none."""
    names = [row[0] for row in body]
    numbered = all(name.isdecimal() for name in names) and names == sorted(names, key=int)
    return len(set(names)) == len(names) and (numbered or all(map(is_text, names)))


def _is_header(first: list[str], body: list[list[str]], width: int, place: str) -> bool:
    body = [row for row in body if len(row) == width]
    if not body or len(first) != width:
        return any(map(is_text, first))
    numeric = _numeric_columns(body, width)
    over_numbers = [first[i] for i in numeric]
    numbers = [cell for cell in over_numbers if is_number(cell)]
    words = [i for i in range(width) if is_text(first[i])]
    recurring = sum(any(row[i] == first[i] for row in body) for i in words)

    if any(map(is_text, over_numbers)):
        # Names may be numbers, as in "total, 2019, 2020"; a first row may have a stray word.
        years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)
        if years or 2 * len(numbers) < len(over_numbers):
            return True
    elif not numbers:
        return 2 * recurring < len(words)
    elif words:
        if recurring:
            return False
    elif numbers == [str(i) for i in range(len(numbers))]:  # as pandas names an array's columns
        columns = [i for i in numeric if first[i]]
        if not any(re.fullmatch(WHOLE_NUMBER, row[i]) for row in body for i in columns):
            return True
        if len(numbers) < 3 and first[0] not in MISSING_NUMBER:
            return False
    else:
        return False
    raise ValueError(f"{place} could be column names or data; pass --header or --no-header")


def _checked_width(
    grid: Grid, rows: NDArray[np.intp], extents: NDArray[np.int64], first: list[str]
) -> int:
    """The number of columns. Rows may differ from the first only by blank cells at the end."""
    named = max(i + 1 for i, cell in enumerate(first) if cell)
    width = max(named, min(int(extents.max()), len(first)))
    lengths = grid.lengths()[rows]
    ragged = np.flatnonzero((lengths < width) | (extents > width))
    if len(ragged):
        row, length = rows[ragged[0]], lengths[ragged[0]]
        raise ValueError(
            f"{grid.place(row)} has {length} cell{'s' * int(length != 1)} where the table has "
            f"{width}, starting with {quoted(grid.rows[row][0].as_py())}; "
            "mend it, or check --separator and --skip-rows"
        )
    return width


def _refuse_totals(grid: Grid, rows: NDArray[np.intp], width: int) -> None:
    last = grid.rows[rows[-1]].as_py()[:width]
    index, label = next((i, cell) for i, cell in enumerate(last) if cell.strip())
    if re.fullmatch(_TOTALS, label.strip()) and any(map(is_number, last)):
        repeats = pc.sum(pc.equal(grid.column(rows, index), label)).as_py()
        if repeats == 1:
            place = grid.place(rows[-1])
            raise ValueError(f"{place} is a summary of the others ({quoted(label)}); remove it")
