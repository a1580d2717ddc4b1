"""The prior on partitions of items in groups."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dimmix import arguments as check
from dimmix.arguments import RandomState
from dimmix.processes._partitions import PartitionProcess

MOST_ITEMS = 10**8


class Seating(NamedTuple):
    """Item i of group j sits at ``tables[j][i]``, which serves ``dishes[j][tables[j][i]]``."""

    tables: list[NDArray[np.int32]]
    dishes: list[NDArray[np.int32]]

    @property
    def labels(self) -> list[NDArray[np.int32]]:
        """Each item's dish, group by group."""
        return [dishes[tables] for tables, dishes in zip(self.tables, self.dishes, strict=True)]

    @property
    def n_tables(self) -> int:
        return sum(map(len, self.dishes))

    @property
    def n_clusters(self) -> int:
        """The number of dishes."""
        return len(np.unique(np.concatenate([[], *self.dishes])))


class Franchise:
    """The process ``group`` parts each group's items into tables, and ``top`` parts all the tables
    into dishes. With `MF` at both levels it is the HMFM's prior, and with `DP` the HDP's."""

    def __init__(self, top: PartitionProcess, group: PartitionProcess) -> None:
        for name, process in (("top", top), ("group", group)):
            if not isinstance(process, PartitionProcess):
                raise TypeError(f"{name} must be an MF or a DP; got {process!r}")
        self.top, self.group = top, group

    def log_prob(self, tables: Any, dishes: Any = None) -> float:
        """The log probability of a hierarchical partition.

        It takes a `Seating`, or its two parts: for each group, its items' tables, numbered from 0,
        and those tables' dishes, under any names that the groups share.
        """
        if dishes is None:
            if not isinstance(tables, Seating):
                raise TypeError("log_prob takes a Seating, or both tables and dishes")
            tables, dishes = tables
        if len(tables) != len(dishes):
            raise ValueError(f"tables has {len(tables)} groups, but dishes has {len(dishes)}")
        total = 0.0
        for number, (seats, served) in enumerate(zip(tables, dishes, strict=True)):
            if np.ndim(seats) != 1 or np.ndim(served) != 1:
                raise ValueError("tables and dishes must each hold one sequence for each group")
            if not np.array_equal(np.unique(seats), np.arange(len(served))):
                raise ValueError(
                    f"group {number} has dishes for {len(served)} tables, so its items must use "
                    "just so many table numbers, counting from 0"
                )
            total += self.group.log_prob(seats)
        every = [dish for served in dishes for dish in served]
        return total + self.top.log_prob(every)

    def sample(self, group_sizes: ArrayLike, random_state: RandomState = None) -> Seating:
        """A draw by the franchise process. Tables and dishes are numbered as they appear."""
        if np.ndim(group_sizes) != 1:
            raise ValueError(f"group_sizes must list each group's size; got {group_sizes!r}")
        sizes = [check.count(size, "a group's size") for size in np.asarray(group_sizes).tolist()]
        check.count(sum(sizes), "the number of items", most=MOST_ITEMS)
        rng = check.generator(random_state)
        tables = [self.group.sample(size, rng) for size in sizes]
        ends = np.cumsum([seats.max(initial=-1) + 1 for seats in tables], dtype=np.int64)
        dishes = self.top.sample(int(ends.max(initial=0)), rng)
        return Seating(tables, np.split(dishes, ends)[:-1])

    def __repr__(self) -> str:
        return f"Franchise({self.top!r}, {self.group!r})"
