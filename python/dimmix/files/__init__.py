"""Reading users' tables and writing result tables. pandas loads on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dimmix.files.screening import Screening, screen_columns
    from dimmix.files.table import Table, read_table
    from dimmix.files.writing import write_table

__all__ = ["Screening", "Table", "read_table", "screen_columns", "write_table"]

_MODULE_OF = {
    "Screening": "screening",
    "screen_columns": "screening",
    "Table": "table",
    "read_table": "table",
    "write_table": "writing",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
