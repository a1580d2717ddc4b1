"""The one run loop. It advances all chains by rounds of counted work, and between rounds it alone
judges convergence and shows progress. No choice that it makes reads the clock, except under
``max_time``.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from joblib import Parallel, delayed

from dimmix._core.chains import CancelFlag, Chain, Limits
from dimmix.posterior.diagnostics import Verdict, r_hat
from dimmix.running.progress import ProgressBar
from dimmix.running.record import Record, stack_traces
from dimmix.running.settings import Settings

# Work is in nominal nanoseconds of one chain.
_ROUND_WORK = 4e8
_CHEAP_WORK = 2e8  # Below this, a run goes on to a finer precision than it needs.
_FIRST_CHECK = 200
_FEWEST_DRAWS = 4
_WARMUP_SHARE = 0.4  # of the time or work allowed


class Model(Protocol):
    def chain(self, seed: int, number: int, /) -> Chain: ...


@dataclass(eq=False)
class Run:
    """One chain, and what it has drawn."""

    chain: Chain
    record: Record = field(default_factory=Record)
    warmup_log_joints: np.ndarray = field(default_factory=lambda: np.empty(0))

    def warm_up(self, limits: Limits) -> None:
        recent = np.concatenate([self.warmup_log_joints, self.chain.warm_up(limits)])
        self.warmup_log_joints = recent[-4096:]


def most_work(n_cells: int) -> float:
    """The cap on a run whose length is left to the library."""
    return 3e9 + 2000.0 * n_cells


class Runner:
    def __init__(self, model: Model, settings: Settings, work_cap: float, started: float) -> None:
        self.runs = [Run(model.chain(settings.seed, number)) for number in range(settings.n_chains)]
        self._settings = settings
        self._work_cap = work_cap
        self._started = started
        self._cancel = CancelFlag()
        self._bar = ProgressBar(settings.progress)
        self._parallel = Parallel(settings.n_parallel_chains, require="sharedmem", batch_size=1)

    def run(self) -> None:
        try:
            with self._parallel:
                self._warm_up()
                self._sample()
        finally:
            self._cancel.set()
            self._bar.close()

    def _warm_up(self) -> None:
        if self._settings.n_warmup is not None:
            self._warm_up_to(self._settings.n_warmup)
            return
        self._warm_up_to(None)
        while self._seconds_left(_WARMUP_SHARE) > 0 and not self._chains_agree():
            n_sweeps = max(run.chain.n_warmup_sweeps for run in self.runs)
            if 2 * self._work() > _WARMUP_SHARE * self._work_cap:
                break
            self._warm_up_to(2 * n_sweeps)

    def _chains_agree(self) -> bool:
        length = min(len(run.warmup_log_joints) for run in self.runs) // 2
        if len(self.runs) == 1 or length < _FEWEST_DRAWS:
            return True
        return r_hat(np.stack([run.warmup_log_joints[-length:] for run in self.runs])) < 1.2

    def _warm_up_to(self, n_sweeps: int | None) -> None:
        """With no number, each chain goes on until it has settled."""

        def is_behind(run: Run) -> bool:
            if n_sweeps is None:
                return not run.chain.is_settled
            return run.chain.is_searching or run.chain.n_warmup_sweeps < n_sweeps

        def advance(run: Run, limits: Callable[[int | None], Limits]) -> None:
            done = run.chain.n_warmup_sweeps
            run.warm_up(limits(None if n_sweeps is None else max(n_sweeps - done, 0)))

        while (seconds := self._seconds_left(_WARMUP_SHARE)) > 0:
            if not self._round(advance, is_behind, seconds):
                return
            done = min(run.chain.n_warmup_sweeps for run in self.runs)
            self._bar.show("Warming up", done, n_sweeps)

    def _sample(self) -> None:
        n_draws = self._settings.n_draws
        self._sample_to(min(n_draws or _FEWEST_DRAWS, _FEWEST_DRAWS), urgent=True)
        if n_draws is not None:
            self._sample_to(n_draws)
            return
        # The checks fall at fixed numbers of draws, so the rounds' lengths cannot affect them.
        target = 25
        while self._seconds_left() > 0:
            before = self._work(), self._n_draws()
            self._sample_to(target)
            if self._seconds_left() <= 0 or (target >= _FIRST_CHECK and self._is_precise()):
                return
            work_per_draw = (self._work() - before[0]) / (target - before[1])
            affordable = int((self._work_cap - self._work()) / work_per_draw)
            if affordable < target // 8:
                return
            is_cheap = self._work() + 3 * target * work_per_draw < _CHEAP_WORK
            growth = 3 if is_cheap else 1 if target < _FIRST_CHECK else 0.5
            target += min(int(growth * target), affordable)

    def _is_precise(self) -> bool:
        records = [run.record for run in self.runs]
        log_joint, count = stack_traces(records, list(records[0].pieces)[:2]).values()
        return Verdict.of(log_joint, count).is_precise(finely=self._work() < _CHEAP_WORK)

    def _sample_to(self, n_draws: int, *, urgent: bool = False) -> None:
        def advance(run: Run, limits: Callable[[int | None], Limits]) -> None:
            wanted = limits(n_draws - run.chain.n_draws)
            run.record.extend(run.chain.sample(wanted, self._settings.thin))

        while (seconds := math.inf if urgent else self._seconds_left()) > 0:
            if not self._round(advance, lambda run: run.chain.n_draws < n_draws, seconds):
                return
            self._bar.show("Sampling", self._n_draws(), self._settings.n_draws)

    def _round(
        self, advance: Callable[..., Any], is_behind: Callable[[Run], bool], seconds: float
    ) -> bool:
        """Advances the chains that are behind. Returns False if there are none."""
        runs = [run for run in self.runs if is_behind(run)]
        settings = self._settings
        seconds /= max(math.ceil(len(runs) / settings.n_parallel_chains), 1)

        def limits(count: int | None) -> Limits:
            return Limits(count, _ROUND_WORK, seconds, settings.threads_per_chain, self._cancel)

        if runs:
            self._parallel(delayed(advance)(run, limits) for run in runs)
        return bool(runs)

    def _seconds_left(self, share: float = 1) -> float:
        if self._settings.max_time is None:
            return math.inf
        return self._started + share * self._settings.max_time - time.monotonic()

    def _work(self) -> float:
        return sum(run.chain.work for run in self.runs) / len(self.runs)

    def _n_draws(self) -> int:
        return min(run.chain.n_draws for run in self.runs)
