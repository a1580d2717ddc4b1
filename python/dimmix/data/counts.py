"""What a topic model takes: counts, and the words that they count."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

MOST_TOKENS = 2_000_000_000


def checked_counts(estimator: Any, X: Any, *, reset: bool) -> Any:
    """Document-by-word counts as compressed rows of int32, with each word at most once a row."""
    _refuse_text(X)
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


def _refuse_text(X: Any) -> None:
    """The two likeliest first mistakes."""
    if hasattr(X, "iloc") and X.ndim == 2:
        for name, cell in X.iloc[:100].select_dtypes(exclude=["number", "bool"]).items():
            if words := [one for one in cell if isinstance(one, str) and not one.isdigit()]:
                raise ValueError(
                    f"column {name!r} holds text, such as {words[0][:40]!r}, but a topic model "
                    "takes counts. For rows of a table, pass groups=; for documents, count their "
                    "words with CountVectorizer"
                )
    elif not sparse.issparse(X) and np.iterable(X) and isinstance(next(iter(X), None), str):
        raise ValueError(
            "X holds texts, but a topic model takes counts; count their words with "
            "sklearn.feature_extraction.text.CountVectorizer"
        )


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
