"""Reading users' tables and documents, and writing result tables. pandas loads on first use."""

from typing import TYPE_CHECKING

from dimmix._lazy import lazy_names

if TYPE_CHECKING:
    from dimmix.files.corpus import Corpus, read_corpus
    from dimmix.files.screening import Screening, screen_columns
    from dimmix.files.table import Table, read_table
    from dimmix.files.writing import write_table

__all__ = [
    "Corpus",
    "Screening",
    "Table",
    "read_corpus",
    "read_table",
    "screen_columns",
    "write_table",
]

_MODULE_OF = {
    "Corpus": "corpus",
    "read_corpus": "corpus",
    "Screening": "screening",
    "screen_columns": "screening",
    "Table": "table",
    "read_table": "table",
    "write_table": "writing",
}
__getattr__ = lazy_names(__name__, _MODULE_OF)
