"""The one place where a user's texts or counts become a corpus."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from dimmix.files import word_counts
from dimmix.files.delimited import _read_lines
from dimmix.files.text_column import TABLES, read_text_column
from dimmix.files.words import count_words
from dimmix.text import counted

_TEXTS = {".txt", ".text", ".md", ".rst", ""}
_LDAC = {".ldac", ".lda-c"}
_MATRICES = {".mtx", ".mm"}
_UNREAD = {".pdf", ".doc", ".docx", ".rtf", ".odt", ".xls", ".ods", ".json", ".jsonl", ".npy"}
_UNREAD |= {".npz", ".pkl", ".gz", ".zip"}


@dataclass(frozen=True, eq=False)
class Corpus:
    counts: Any  # sparse, as (document, word)
    vocabulary: list[str] | None
    documents: pd.DataFrame  # a row for each: its file, its line, or its row of the user's table
    left_out: dict[str, str] = field(default_factory=dict)  # the reason for each thing not used


def read_corpus(
    path: str | PathLike[str],
    *,
    column: str | None = None,
    vocabulary: str | PathLike[str] | None = None,
    stop_words: str = "english",
    min_documents: int | None = None,
    encoding: str = "utf-8-sig",
    **table_options: Any,
) -> Corpus:
    """Reads a folder of text files, a file with a document on each line, a table's text column, or
    counts in the LDA-C or Matrix Market format.

    ``vocabulary`` names a file with the counts' words, one on each line. ``stop_words`` is
    "english", "none" or a file of words. ``table_options`` are those of `read_table`.
    Raises ValueError, with one line that names the cause, if the input is unusable or ambiguous.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    left_out: dict[str, str] = {}
    stopped: Any = {"english": "english", "none": None}.get(stop_words, [])
    if stopped == []:
        with _blaming(f"--stop-words {stop_words}"):
            stopped = " ".join(_lines(Path(stop_words), encoding)).replace(",", " ").split()
    with _blaming(path):
        if path.is_dir():
            texts, documents, left_out = _read_folder(path, encoding)
        elif suffix in _UNREAD:
            raise ValueError(f"{suffix} files are not read; save the documents as .txt or .csv")
        elif suffix in TABLES or column is not None:
            texts, documents = read_text_column(path, column, encoding=encoding, **table_options)
        else:
            lines = _lines(path, encoding)
            skipped = table_options.get("skip_rows", 0) + bool(table_options.get("header"))
            numbered = {
                at: line for at, line in enumerate(lines, 1) if at > skipped and line.strip()
            }
            if not numbered:
                raise ValueError("the file is empty")
            texts, documents = list(numbered.values()), pd.DataFrame({"line": list(numbered)})
            if suffix in _MATRICES or texts[0].lstrip().startswith("%%MatrixMarket"):
                counts = word_counts.read_matrix_market("\n".join(texts))
                documents = pd.DataFrame({"row": range(1, counts.shape[0] + 1)})
                return _named(counts, documents, path, vocabulary, encoding, is_whole=True)
            if suffix in _LDAC or word_counts.looks_like_ldac(texts):
                counts = word_counts.read_ldac(numbered)
                return _named(counts, documents, path, vocabulary, encoding, is_whole=False)
            if table_options.get("separator") or _has_columns(texts):
                texts, documents = read_text_column(path, None, encoding=encoding, **table_options)
        if vocabulary is not None:
            raise ValueError("--vocabulary is for files of counts, but this holds text")
        counts, words, dropped = count_words(texts, stopped, min_documents)
        return Corpus(counts, words, documents, left_out | dropped)


def _has_columns(lines: list[str]) -> bool:
    """As when a spreadsheet is saved as text."""
    tabs = {line.count("\t") for line in lines}
    is_even = len(lines) > 1 and len(tabs) == 1
    return is_even and any("\t" in line.strip() for line in lines)


def _named(
    counts: Any, documents: pd.DataFrame, path: Path, given: Any, encoding: str, *, is_whole: bool
) -> Corpus:
    """Only a matrix ``is_whole``, in that it states its number of words."""
    source = word_counts.vocabulary_beside(path) if given is None else Path(given)
    if source is None:
        return Corpus(counts, None, documents)
    with _blaming(source):
        words = [line.strip() for line in _lines(source, encoding)]
    while words and not words[-1]:
        words.pop()
    n_documents, n_words = counts.shape
    if len(words) < n_words or (is_whole and len(words) > n_words):
        turned = "; documents must be its rows" if is_whole and len(words) == n_documents else ""
        raise ValueError(
            f"the counts are of {counted(n_words, 'word')}, "
            f"but {source} lists {len(words):,}{turned}"
        )
    counts.resize(n_documents, len(words))
    return Corpus(counts, words, documents)


def _read_folder(folder: Path, encoding: str) -> tuple[list[str], pd.DataFrame, dict[str, str]]:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    texts, left_out = {}, {}
    for name in names:
        if any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts):
            continue
        # Collections of news and mail number their files, often with dots.
        if name.suffix.lower() in _TEXTS or name.suffix[1:].isdigit():
            with _blaming(name):
                texts[name.as_posix()] = "\n".join(_lines(folder / name, encoding))
        else:
            left_out[name.as_posix()] = "not a text file"
    if not texts:
        raise ValueError("the folder holds no text files, such as .txt or .md")
    return list(texts.values()), pd.DataFrame({"file": list(texts)}), left_out


def _lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = _read_lines(path, encoding).to_pylist()
    if any("\0" in line for line in lines):
        raise ValueError("the file is not plain text; save it as UTF-8, or name its --encoding")
    return lines


@contextmanager
def _blaming(source: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"{source}: {(error.strerror or str(error)).lower()}") from None
    except ValueError as error:
        raise ValueError(f"{source}: {' '.join(str(error).splitlines())}") from None
