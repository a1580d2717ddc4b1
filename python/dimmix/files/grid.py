"""Rows of text cells, before anything is known about titles, headers or types."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

ROWS = pa.large_list(pa.large_string())


@dataclass(frozen=True)
class Grid:
    rows: pa.Array  # of type ROWS; the rows may differ in length
    numbers: NDArray[np.int64]  # where the user's editor shows each row
    unit: str  # what that editor counts: "line" or "row"

    def place(self, position: int) -> str:
        return f"{self.unit} {self.numbers[position]}"

    def lengths(self) -> NDArray[np.int64]:
        return np.asarray(pc.list_value_length(self.rows), dtype=np.int64)

    def extents(self) -> NDArray[np.int64]:
        """Each row's length without the blank cells at its end."""
        cells = self.rows.flatten()
        blank = pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))
        lengths = self.lengths()
        ends = np.cumsum(lengths)
        filled = np.append(-1, np.flatnonzero(~np.asarray(blank)))
        last_filled = filled[np.searchsorted(filled, ends) - 1]
        return np.asarray(np.maximum(last_filled + 1 - (ends - lengths), 0))

    def column(self, positions: NDArray[np.intp], index: int) -> pa.Array:
        """One cell from each of the given rows, which must all be long enough."""
        return self.rows.values.take(np.asarray(self.rows.offsets)[positions] + index)
