"""A digest by which a checkpoint knows its data again."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

_CELLS_AT_ONCE = 2**20


def fingerprint(data: tuple[Any, ...]) -> str:
    """It depends on the values, not on their container, memory order or library's version."""
    digest = hashlib.sha256()
    for item in data:
        for piece in _pieces(item):
            digest.update(piece)
    return digest.hexdigest()


def _pieces(item: Any) -> Iterator[bytes]:
    if sparse.issparse(item):
        matrix = sparse.csr_array(item, dtype=float, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        for part in (matrix.shape, matrix.indptr, matrix.indices, matrix.data):
            yield from _pieces(part)
    elif np.ma.isMaskedArray(item):
        yield from _pieces(np.ma.getmaskarray(item))
        yield from _pieces(item.compressed())
    elif hasattr(item, "iloc") and item.ndim == 2 and any(t.kind not in "iuf" for t in item.dtypes):
        for _, column in item.items():
            # The order of the categories decides their codes.
            yield from _pieces(column.cat.categories if hasattr(column, "cat") else None)
            yield from _pieces(column)
    else:
        yield from _array_pieces(
            np.atleast_1d(sorted(item.items()) if type(item) is dict else item)
        )


def _array_pieces(array: np.ndarray) -> Iterator[bytes]:
    # How finely the values are stored decides which columns count as collinear.
    yield f"{array.shape}{array.dtype == np.float32}".encode()
    if array.dtype.kind not in "biuf":
        import pandas as pd

        array, distinct = pd.factorize(array.ravel())
        yield ascii(list(map(str, distinct))).encode()
    n_rows = max(_CELLS_AT_ONCE // max(array[:1].size, 1), 1)
    for first in range(0, len(array), n_rows):
        values = array[first : first + n_rows].astype("<f8")
        values[np.isnan(values)] = np.nan  # There are many NaNs.
        yield values.tobytes()
