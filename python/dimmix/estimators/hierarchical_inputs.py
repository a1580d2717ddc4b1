"""Checks on what the hierarchical models take: counts, vocabularies and groups."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

MOST_TOKENS = 2_000_000_000


def checked_counts(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Document-by-word counts as compressed rows of int32, with each word at most once a row."""
    given = validate_data(
        estimator, X, reset=reset, accept_sparse="csr", dtype="numeric", ensure_all_finite=False
    )
    if given.dtype == np.float16:  # SciPy's matrices do not take it.
        given = given.astype(np.float32)
    counts = sparse.csr_array(given)
    if not counts.has_canonical_format:
        counts = counts.astype(float, copy=True)
        counts.sum_duplicates()

    def refuse(faults: np.ndarray, message: str) -> None:
        if faults.any():
            at = int(faults.argmax())
            row, column = np.searchsorted(counts.indptr, at, "right") - 1, counts.indices[at]
            names = getattr(estimator, "feature_names_in_", None)
            name = column if names is None else repr(names[column])
            raise ValueError(message.format(f"row {row}, column {name} is {counts.data[at]}"))

    refuse(~np.isfinite(counts.data), "{}, but a count cannot be NaN or infinite")
    refuse(counts.data < 0, "Negative values in data: {}, but a count cannot be negative")
    if counts.dtype.kind == "f":
        refuse(
            counts.data != np.floor(counts.data),
            "{}, but a topic model needs whole counts. Use CountVectorizer rather than tf-idf; "
            "or, for rows of measurements, pass groups=",
        )
    if (total := counts.data.sum(dtype=float)) > MOST_TOKENS:
        raise ValueError(f"the counts sum to {total:,.0f}, past the limit of {MOST_TOKENS:,}")
    return counts.astype(np.int32, copy=False)


def checked_vocabulary(vocabulary: Any, n_words: int) -> list[str]:
    """Each column's word, from a list of them or from a mapping of words to columns."""
    if isinstance(vocabulary, dict):
        if set(vocabulary.values()) != set(range(len(vocabulary))):
            raise ValueError("a vocabulary that is a dict must map each word to its column")
        vocabulary = sorted(vocabulary, key=vocabulary.__getitem__)
    if isinstance(vocabulary, str) or not np.iterable(vocabulary):
        raise TypeError(f"vocabulary must list each column's word; got {vocabulary!r}")
    words = list(map(str, vocabulary))
    if len(words) != n_words:
        raise ValueError(f"the vocabulary has {len(words):,} words, for {n_words:,} columns")
    return words


def checked_groups(groups: Any, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group as a number from 0, and the groups' names in sorted order."""
    import pandas as pd

    values = np.asarray(groups, dtype=object if isinstance(groups, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        got = repr(groups) if values.ndim == 0 else f"shape {values.shape}"
        raise ValueError(f"groups must hold one label for each row; got {got}")
    if len(values) != n_rows:
        raise ValueError(f"groups has {len(values):,} labels, but X has {n_rows:,} rows")
    codes, names = pd.factorize(values, sort=True)
    if (codes < 0).any():
        raise ValueError(f"the group of row {np.argmax(codes < 0)} is missing")
    names = np.asarray(names)
    # Plain arrays can be stored without pickling.
    plain = np.array(names.tolist()) if names.dtype == object else names
    return codes, plain.astype(str) if plain.dtype == object else plain
