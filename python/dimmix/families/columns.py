"""Tables whose columns are of several kinds."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from dimmix._core import tables
from dimmix.arguments import column_position
from dimmix.families.base import Block, Built, Family, Kind
from dimmix.text import counted, listing


class Columns(Family):
    """Blocks of columns, each with its own family, and independent within a cluster.

    Parameters
    ----------
    blocks : list of (columns, family)
        ``columns`` is a name, a position, a list of those, or a slice of positions. A column that
        no block has is left out.
    """

    def __init__(self, blocks: Sequence[tuple[Any, Family]]) -> None:
        self.blocks = blocks

    def _kinds(self, names: list[str]) -> list[Kind | None]:
        kinds: list[Kind | None] = [None] * len(names)
        for family, columns in self._resolved(names):
            for column in columns:
                if kinds[column] is not None:
                    raise ValueError(f"Columns lists {names[column]!r} more than once")
                kinds[column] = family._kind()
        return kinds

    def _parts(self, block: Block) -> list[tuple[Family, Block]]:
        position_of = {column: at for at, column in enumerate(block.columns)}
        parts = []
        for family, columns in self._resolved(block.all_names):
            if positions := [position_of[column] for column in columns if column in position_of]:
                parts.append((family, block.part(np.array(positions))))
        return parts

    def _build(self, block: Block) -> Built:
        built = [family._build(part) for family, part in self._parts(block)]
        notes = [note for one in built for note in one.notes]
        cores = [one.core for one in built]
        return Built(cores[0] if len(cores) == 1 else tables.columns(cores), notes)

    def _describe(self) -> str:
        def extent(columns: Any) -> str:
            return (
                "" if isinstance(columns, slice) else f" in {counted(np.size(columns), 'column')}"
            )

        return listing([family._describe() + extent(columns) for columns, family in self.blocks])

    def _resolved(self, names: list[str]) -> list[tuple[Family, list[int]]]:
        shape = "Columns takes a list of (columns, family) pairs"
        if not isinstance(self.blocks, Sequence) or not self.blocks:
            raise TypeError(f"{shape}; got {self.blocks!r}")
        resolved = []
        for pair in self.blocks:
            is_pair = isinstance(pair, Sequence) and len(pair) == 2
            if not is_pair or not isinstance(pair[1], Family) or isinstance(pair[1], Columns):
                raise TypeError(f"{shape}, with no Columns inside; got {pair!r}")
            resolved.append((pair[1], _positions(pair[0], names)))
        return resolved


def _positions(columns: Any, names: list[str]) -> list[int]:
    if isinstance(columns, slice):
        return list(range(len(names))[columns])
    listed = [columns] if isinstance(columns, str | Integral) else columns
    return [column_position(column, names) for column in listed]
