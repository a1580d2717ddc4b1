"""What the families of whole numbers share."""

import re
from collections.abc import Callable

import numpy as np

from dimmix._core import families as core
from dimmix.families.base import Block, Built


def build_on_whole_numbers(block: Block, make: Callable[[np.ndarray], core.Family]) -> Built:
    """Calls ``make`` on the block's values, and puts the column's name in its refusals."""
    try:
        return Built(make(block.values), [])
    except ValueError as error:
        message = re.sub(r"column (\d+)", lambda at: _place(block.names[int(at[1])]), str(error))
        raise ValueError(message) from None


def _place(name: str) -> str:
    return name if re.fullmatch(r"column \d+", name) else f"column {name!r}"
