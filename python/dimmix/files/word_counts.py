"""Files of word counts: LDA-C and Matrix Market."""

import re
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from dimmix.files.spelling import quoted

MOST_SIDE = 2**24  # words; and documents, which a file's header may claim without holding

_LDAC_LINE = re.compile(r"\s*\d{1,9}(\s+\d{1,9}:\d{1,9}(\.0*)?)*\s*", re.ASCII)


def looks_like_ldac(lines: list[str]) -> bool:
    """A few good lines are enough, so that a flawed one is reported and not read as prose."""
    return any(":" in line and _LDAC_LINE.fullmatch(line) for line in lines[:20])


def read_ldac(lines: dict[int, str]) -> Any:
    """Each line, by its number, is a document: ``n word:count ...``, for its n distinct words."""
    rows = []
    for number, line in lines.items():
        if not _LDAC_LINE.fullmatch(line):
            raise ValueError(
                f"line {number} is not LDA-C, such as '2 0:5 17:1' with whole counts from 0: "
                f"{quoted(line)}"
            )
        numbers = np.array(line.replace(":", " ").split(), dtype=float).astype(np.int64)
        if numbers[0] != len(numbers) // 2:
            raise ValueError(
                f"line {number} promises {numbers[0]} words, but lists {len(numbers) // 2}"
            )
        rows.append(numbers[1:].reshape(-1, 2))
    words, counts = np.concatenate(rows).T
    shape = _checked_shape(len(rows), int(words.max(initial=0)) + 1)
    documents = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return sparse.csr_array((counts, (documents, words)), shape=shape)


def read_matrix_market(text: str) -> Any:
    # Told to expect integers, SciPy would cut 1.5 to 1.
    banner, _, body = text.strip().partition("\n")
    data = f"{re.sub('(?i)integer', 'real', banner)}\n{body}\n".encode()
    try:
        n_rows, n_columns, n_entries, _, field, _ = io.mminfo(BytesIO(data))
        _checked_shape(n_rows, n_columns)
        if field == "complex":
            raise ValueError("its entries are complex numbers")
        if n_entries > len(data):
            raise ValueError(f"it promises {n_entries:,} entries, but is too short to hold them")
        return sparse.csr_array(io.mmread(BytesIO(data)))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"the file is not readable as Matrix Market counts ({error})") from None


def vocabulary_beside(path: Path) -> Path | None:
    """Where gensim and the lda package keep the words of a file of counts."""
    names = f"{path.name}.vocab", f"{path.stem}.vocab", f"{path.stem}.tokens"
    return next((found for name in names if (found := path.with_name(name)).is_file()), None)


def _checked_shape(n_documents: int, n_words: int) -> tuple[int, int]:
    if max(n_documents, n_words) > MOST_SIDE:
        raise ValueError(
            f"{n_documents:,} documents by {n_words:,} words is past the limit of {MOST_SIDE:,}"
        )
    return n_documents, n_words
