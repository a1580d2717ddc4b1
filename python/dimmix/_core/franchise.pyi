from typing import Any

import numpy as np

from dimmix._core.chains import Chain
from dimmix._core.families import Family
from dimmix._core.mixtures import PartitionPrior
from dimmix._core.processes import PartitionLaw

class GroupLaw:
    def __init__(self, law: PartitionLaw, learned: tuple[float, float] | None, /) -> None: ...

class Moves:
    def __init__(
        self,
        *,
        direct: bool = True,
        items: bool = True,
        tables: bool = True,
        split_merge: bool = True,
        keeps_lookups: bool = False,
    ) -> None: ...

# Each `counts` is a SciPy matrix in compressed rows.

class Words:
    def __init__(
        self, counts: Any, smoothing: float, learned: tuple[float, float] | None, /
    ) -> None: ...

class Franchise:
    @staticmethod
    def of_words(
        top: PartitionPrior, law: GroupLaw, words: Words, moves: Moves, /
    ) -> Franchise: ...
    @staticmethod
    def of_rows(
        top: PartitionPrior, law: GroupLaw, family: Family, groups: np.ndarray, moves: Moves, /
    ) -> Franchise: ...
    def chain(self, seed: int, number: int, /) -> Chain: ...

def tokens(counts: Any, /) -> np.ndarray: ...
def mixes(
    by_word: np.ndarray, masses: np.ndarray, counts: Any, n_threads: int, /
) -> np.ndarray: ...
def log_probabilities(
    by_word: np.ndarray, masses: np.ndarray, counts: Any, n_threads: int, /
) -> np.ndarray: ...
def open_weights(law: PartitionLaw, pairs: np.ndarray, /) -> np.ndarray: ...
