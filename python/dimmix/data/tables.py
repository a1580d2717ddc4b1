"""A user's array or frame as named columns, with missing cells as NaN."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from dimmix.text import listing

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Cells:
    values: np.ndarray  # (row, column); in a column of categories, positions in its levels
    names: list[str]
    levels: dict[int, list[Any]] = field(default_factory=dict)  # for each column of categories
    left_out: dict[int, str] = field(default_factory=dict)  # why a column holds no data to model

    def place(self, column: int) -> str:
        name = self.names[column]
        return name if name == f"column {column}" else f"column {name!r}"


def training_cells(estimator: Any, X: Any, *, screen: bool) -> Cells:
    """Also sets the estimator's ``n_features_in_`` and ``feature_names_in_``.

    With ``screen``, a frame's row numbers, identifiers, dates and free text are left out.
    """
    if getattr(X, "shape", None) and X.shape[0] == 0:
        raise ValueError(f"the data have no rows (shape={X.shape})")
    table = _as_table(estimator, X)
    validate_data(estimator, table, skip_check_array=True)
    names = column_names(estimator)
    if isinstance(table, np.ndarray):
        return _checked(Cells(table, names))
    return _checked(_screened(table.set_axis(names, axis=1), screen=screen))


def new_cells(estimator: Any, X: Any, needed: np.ndarray, categorical: set[int]) -> Cells:
    """The ``needed`` columns, found by name if both tables have names; the others are NaN."""
    names = column_names(estimator)
    if hasattr(X, "iloc") and X.ndim == 1 and X.index.isin(names).any():  # as from frame.iloc[0]
        X = X.to_frame().T.infer_objects()
    table = _as_table(estimator, X)
    if isinstance(table, np.ndarray) or not hasattr(estimator, "feature_names_in_"):
        validate_data(estimator, table, reset=False, skip_check_array=True)
        if isinstance(table, np.ndarray):
            return _checked(Cells(table, names))
        table = table.set_axis(names, axis=1)
    if absent := [repr(names[column]) for column in needed if names[column] not in table.columns]:
        raise ValueError(f"the model was fitted with {listing(absent)}, which these data lack")
    values = np.full((len(table), len(names)), np.nan)
    levels = {}
    for column in needed:
        cells = table[names[column]]
        if column in categorical:
            codes, found = cells.factorize()
            values[:, column], levels[column] = np.where(codes < 0, np.nan, codes), found.tolist()
        else:
            values[:, column] = _numbers(cells)
    return _checked(Cells(values, names, levels))


def column_names(estimator: Any) -> list[str]:
    numbered = (f"column {at}" for at in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", numbered))


def _as_table(estimator: Any, X: Any) -> "np.ndarray | pd.DataFrame":
    if isinstance(X, str | PathLike):
        raise TypeError(
            f"the data must be an array or a frame; got {X!r}. "
            "To read a file, use dimmix.files.read_table(path).frame"
        )
    if np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(np.result_type(X, np.float32)), np.nan)
    if hasattr(X, "to_pandas") and hasattr(X, "columns"):  # polars, pyarrow
        X = X.to_pandas()
    if hasattr(X, "iloc") and X.ndim == 2 and X.shape[1] > 0:
        return X  # type: ignore[no-any-return]
    options = {"ensure_all_finite": False, "estimator": estimator, "input_name": "X"}
    try:
        return np.asarray(check_array(X, dtype=[np.float64, np.float32], **options))
    except ValueError:
        if np.asarray(X).dtype.kind not in "OU":
            raise
    if np.ndim(X) != 2:
        raise ValueError(f"the data must be 2D, as rows by columns; got shape {np.shape(X)}")
    import pandas as pd

    return pd.DataFrame(np.asarray(X, dtype=object)).infer_objects()


def _screened(frame: "pd.DataFrame", *, screen: bool) -> Cells:
    from dimmix.files import screen_columns

    screening = screen_columns(frame)
    is_single = bool((frame.dtypes == np.float32).any())
    values = np.full(frame.shape, np.nan)
    levels, left_out = {}, {}
    for at, name in enumerate(frame.columns):
        column = screening.frame.get(name)
        if column is None and not screen and frame[name].dtype.kind in "iuf":
            values[:, at] = _numbers(frame[name])
        elif column is None:
            left_out[at] = screening.left_out[name]
        elif column.dtype == "category":
            column = column.cat.remove_unused_categories()
            values[:, at] = column.cat.codes.where(column.notna())
            levels[at] = [_plain(level) for level in column.cat.categories.tolist()]
        else:
            values[:, at] = column
    # The type tells how precisely the values were stored.
    exact = is_single and np.array_equal(values, values.astype(np.float32), equal_nan=True)
    return Cells(
        values.astype(np.float32) if exact else values, list(frame.columns), levels, left_out
    )


def _plain(level: Any) -> Any:
    return level if isinstance(level, str | int | float) else str(level)


def _numbers(cells: "pd.Series[Any]") -> np.ndarray:
    import pandas as pd

    if cells.dtype.kind == "m":
        cells = cells.dt.total_seconds()
    if cells.dtype.kind not in "biuf":
        from dimmix.files import screen_columns

        numbers = screen_columns(cells.to_frame()).frame.get(cells.name)
        if numbers is not None and numbers.dtype != "category":
            return np.asarray(numbers)
        numbers = pd.to_numeric(cells, errors="coerce")
        if len(text := cells[numbers.isna() & cells.notna()]):
            place = f"row {text.index[0]}, column {cells.name!r}"
            raise ValueError(f"{place}: {text.iloc[0]!r} is text in a column of numbers")
        cells = numbers
    return np.asarray(cells.to_numpy(float, na_value=np.nan))


def _checked(cells: Cells) -> Cells:
    if np.isinf(cells.values).any():
        row, column = np.argwhere(np.isinf(cells.values))[0]
        raise ValueError(
            f"row {row}, {cells.place(column)} is infinite ({cells.values[row, column]})"
        )
    return cells
