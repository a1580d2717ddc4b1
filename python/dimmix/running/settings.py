"""The parameters that every estimator shares, checked."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from dimmix import arguments as check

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
        if max_time is not None and not (check.is_number(max_time) and max_time > 0):
            raise ValueError(f"max_time must be a positive number of seconds; got {max_time!r}")
        if progress not in ("auto", True, False):
            raise ValueError(f"progress must be 'auto', True or False; got {progress!r}")
        return cls(
            n_chains=check.count(estimator.n_chains, "n_chains", 1, MOST_CHAINS),
            n_cores=count_cores(estimator.n_jobs),
            n_warmup=check.optional_count(estimator.n_warmup, "n_warmup", 0, MOST_SWEEPS),
            n_draws=check.optional_count(estimator.n_draws, "n_draws", 1, MOST_SWEEPS),
            thin=check.count(estimator.thin, "thin", 1, MOST_SWEEPS),
            max_time=max_time,
            seed=check.seed(estimator.random_state),
            progress=progress,
        )

    @property
    def n_parallel_chains(self) -> int:
        return min(self.n_chains, self.n_cores)

    @property
    def threads_per_chain(self) -> int:
        return self.n_cores // self.n_parallel_chains


def count_cores(n_jobs: Any) -> int:
    """As in joblib: -1 is all the cores, -2 all but one, and None one."""
    from joblib import cpu_count

    if n_jobs is None:
        return 1
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of cores, or -1 for all; got {n_jobs!r}")
    wanted = int(n_jobs)
    return min(wanted, MOST_CHAINS) if wanted > 0 else max(int(cpu_count()) + 1 + wanted, 1)
