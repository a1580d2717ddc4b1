"""The parameters that every estimator shares, checked."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from dimmix.priors import is_number

MOST_CHAINS = 1024
MOST_SWEEPS = 10**15


@dataclass(frozen=True)
class Settings:
    n_chains: int
    n_cores: int
    n_warmup: int | None
    n_draws: int | None
    thin: int
    max_time: float | None
    seed: int
    progress: bool | str

    @classmethod
    def of(cls, estimator: Any) -> "Settings":
        max_time, progress = estimator.max_time, estimator.progress
        if max_time is not None and not (is_number(max_time) and max_time > 0):
            raise ValueError(f"max_time must be a positive number of seconds; got {max_time!r}")
        if progress not in ("auto", True, False):
            raise ValueError(f"progress must be 'auto', True or False; got {progress!r}")
        n_warmup, n_draws = estimator.n_warmup, estimator.n_draws
        return cls(
            n_chains=whole_number(estimator.n_chains, "n_chains", 1, MOST_CHAINS),
            n_cores=count_cores(estimator.n_jobs),
            n_warmup=None if n_warmup is None else whole_number(n_warmup, "n_warmup", 0),
            n_draws=None if n_draws is None else whole_number(n_draws, "n_draws", 1),
            thin=whole_number(estimator.thin, "thin", 1),
            max_time=max_time,
            seed=seed_of(estimator.random_state),
            progress=progress,
        )

    @property
    def n_parallel_chains(self) -> int:
        return min(self.n_chains, self.n_cores)

    @property
    def threads_per_chain(self) -> int:
        return self.n_cores // self.n_parallel_chains


def whole_number(value: Any, name: str, least: int, most: int = MOST_SWEEPS) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}; got {value!r}")
    return int(value)


def count_cores(n_jobs: Any) -> int:
    """As in joblib: -1 is all the cores, -2 all but one, and None one."""
    from joblib import cpu_count

    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of cores, or -1 for all; got {n_jobs!r}")
    wanted = int(n_jobs)
    return min(wanted, MOST_CHAINS) if wanted > 0 else max(int(cpu_count()) + 1 + wanted, 1)


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**63, dtype=np.uint64))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**63))
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**64:
        return int(random_state)
    raise ValueError(
        "random_state must be None, a whole number from 0 to 2**64 - 1, or a NumPy generator; "
        f"got {random_state!r}"
    )
