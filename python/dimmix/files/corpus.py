"""The one place where a user's texts or counts become a corpus."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from dimmix.files import word_counts
from dimmix.files.opening import blaming, read_text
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
        with blaming(f"--stop-words {stop_words}"):
            stopped = _plain_text(Path(stop_words), encoding).replace(",", " ").split()
    with blaming(path):
        if path.is_dir():
            texts, documents, left_out = _read_folder(path, encoding)
        elif suffix in _UNREAD:
            raise ValueError(f"{suffix} files are not read; save the documents as .txt or .csv")
        elif suffix in TABLES or column is not None:
            texts, documents = read_text_column(path, column, encoding=encoding, **table_options)
        else:
            skipped = table_options.get("skip_rows", 0) + bool(table_options.get("header"))
            if skipped < 0:
                raise ValueError("--skip-rows cannot be negative")
            text = "".join(_plain_text(path, encoding).split("\n", skipped)[skipped:])
            if not text.strip():
                raise ValueError("the file is empty")
            if suffix in _MATRICES or text.lstrip().startswith("%%MatrixMarket"):
                counts = word_counts.read_matrix_market(text)
                documents = pd.DataFrame({"row": range(1, counts.shape[0] + 1)})
                return _named(counts, documents, path, vocabulary, encoding, is_whole=True)
            lines = enumerate(text.split("\n"), skipped + 1)
            numbered = {at: line for at, line in lines if line.strip()}
            texts, documents = list(numbered.values()), pd.DataFrame({"line": list(numbered)})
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
    with blaming(source):
        words = [line.strip() for line in _plain_text(source, encoding).split("\n")]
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
    texts, left_out = {}, {}
    for name in sorted(_visible_files(folder, Path()), key=lambda name: name.parts):
        # Collections of news and mail number their files, often with dots.
        if name.suffix.lower() in _TEXTS or name.suffix[1:].isdigit():
            with blaming(name):
                texts[name.as_posix()] = _plain_text(folder / name, encoding)
        else:
            left_out[name.as_posix()] = "not a text file"
    if not texts:
        raise ValueError("the folder holds no text files, such as .txt or .md")
    return list(texts.values()), pd.DataFrame({"file": list(texts)}), left_out


def _visible_files(folder: Path, within: Path) -> Iterator[Path]:
    for entry in os.scandir(folder / within):
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _visible_files(folder, within / entry.name)
        elif entry.is_file():
            yield within / entry.name


def _plain_text(path: Path, encoding: str) -> str:
    if "\0" in (text := read_text(path, encoding)):
        raise ValueError("the file is not plain text; save it as UTF-8, or name its --encoding")
    return text
