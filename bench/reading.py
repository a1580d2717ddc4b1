"""Reading and writing files, beside the plain library call that does no checking."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import io
from sklearn.feature_extraction.text import CountVectorizer

from bench import cases
from bench.measure import least_seconds, milliseconds, show_parts, times
from dimmix.files import read_corpus, read_table, write_table

Rows = Iterator[list[str]]
_TABLE_SIZES = (200, 50_000, 500_000)
_CORPUS_SIZES = (50, 5000, 50_000)
_HEADER = ["format", "size", "ms", "plain call, ms", "ratio"]


def _row(
    name: str, size: int, ours: Callable[[], Any], plain: Callable[[], Any] | None
) -> list[str]:
    seconds, theirs = least_seconds(ours), plain and least_seconds(plain)
    ratio = seconds / theirs if theirs else None
    return [name, f"{size:,}", milliseconds(seconds), milliseconds(theirs), times(ratio)]


def tables() -> Rows:
    """Tables of ten columns, against pandas and NumPy. CPU time."""
    yield _HEADER
    european = {"sep": ";", "decimal": ","}
    save = partial(pd.DataFrame.to_csv, index=False)
    formats: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
        "plain.csv": (save, pd.read_csv),
        "quoted.csv": (partial(save, quoting=2), pd.read_csv),
        "european.csv": (partial(save, **european), partial(pd.read_csv, **european)),
        "table.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "table.xlsx": (partial(pd.DataFrame.to_excel, index=False), pd.read_excel),
        "numbers.npy": (lambda table, path: np.save(path, table.select_dtypes("number")), np.load),
    }
    with TemporaryDirectory() as folder:
        for name, (write, plain) in formats.items():
            path = Path(folder, name)
            for size in cases.SIZES if path.suffix == ".xlsx" else _TABLE_SIZES:
                write(cases.mixed_table(size).X, path)
                yield _row(name, size, partial(read_table, path), partial(plain, path))
        for size in _TABLE_SIZES:
            table, path = cases.mixed_table(size).X, Path(folder, "out.csv")
            yield _row(
                "writing", size, partial(write_table, table, path), partial(save, table, path)
            )


def corpora() -> Rows:
    """Documents of about 80 words, against CountVectorizer and SciPy. CPU time."""
    yield _HEADER
    for size in _CORPUS_SIZES:
        counts = cases.documents(size).X
        texts = cases.texts_of(counts)
        with TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "texts").mkdir()
            for number, text in enumerate(texts):
                (folder / "texts" / f"{number}.txt").write_text(text)
            (folder / "lines.txt").write_text("\n".join(texts))
            pd.DataFrame({"text": texts}).to_csv(folder / "column.csv")
            io.mmwrite(folder / "counts.mtx", counts)
            (folder / "counts.ldac").write_text("\n".join(map(_ldac_line, counts)))
            count = partial(CountVectorizer(stop_words="english").fit_transform, texts)
            for file, plain in {
                **dict.fromkeys(["texts", "lines.txt", "column.csv"], count),
                "counts.mtx": partial(io.mmread, folder / "counts.mtx"),
                "counts.ldac": None,
            }.items():
                yield _row(file, size, partial(read_corpus, folder / file), plain)


def _ldac_line(row: Any) -> str:
    return " ".join([str(row.nnz), *map("{}:{}".format, row.tocoo().col, row.data)])


def main(*wanted: str) -> None:
    show_parts([tables, corpora], wanted)
