"""The one run loop. It advances all chains by rounds of counted work, and between rounds it alone
judges convergence, shows progress and offers the checkpoint its turn.

No choice that it makes reads the clock, except under ``max_time``. Each follows from the `Course`
at a fixed number of sweeps or draws, so a run that is taken up again makes the same ones.
"""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from typing import Protocol

import numpy as np

from dimmix.posterior.diagnostics import Verdict, r_hat
from dimmix.running.course import Course, Run, Step
from dimmix.running.interrupts import Interrupts, Stop
from dimmix.running.progress import ProgressBar
from dimmix.running.record import stack_traces
from dimmix.running.remote import Recipe, Remote, remote_backend
from dimmix.running.settings import Settings
from dimmix.running.threads import Threads

# Work is in nominal nanoseconds of one chain.
_CHEAP_WORK = 2e8  # Below this, a run goes on to a finer precision than it needs.
_FIRST_CHECK = 200
_FEWEST_DRAWS = 4
_WARMUP_SHARE = 0.4  # of the time or work allowed
_LONGEST_ROUND_SECONDS = 2.0


class Workers(Protocol):
    """Where the rounds run."""

    round_work: float
    width: int  # the chains that run at once

    def advance(self, steps: dict[Run, Step]) -> None: ...
    def close(self) -> None: ...


class Keeper(Protocol):
    """What keeps the course safe."""

    def after_round(self, course: Course) -> None: ...
    def close(self, course: Course) -> None: ...


def most_work(n_cells: int) -> float:
    """The cap on a run whose length is left to the library."""
    return 3e9 + 2000.0 * n_cells


def run(
    course: Course,
    settings: Settings,
    recipe: Recipe,
    interrupts: Interrupts,
    started: float,
    keeper: Keeper | None,
) -> None:
    """Takes the course to its end, or as far as it has come at Ctrl-C."""
    workers: Workers
    with suppress(Stop), ExitStack() as stack:
        if (backend := remote_backend()) is None:
            workers = Threads(settings, interrupts)
        else:
            workers = Remote(backend, recipe, course.seed, settings, interrupts)
        stack.callback(workers.close)
        bar = stack.enter_context(closing(ProgressBar(settings.progress)))

        def after_round() -> None:
            if keeper is not None:
                keeper.after_round(course)
            if interrupts.is_requested:
                raise Stop

        work_cap = most_work(recipe.n_cells)
        _Runner(course, settings, workers, bar, work_cap, started, after_round).run()
    if keeper is not None:
        keeper.close(course)


class _Runner:
    def __init__(
        self,
        course: Course,
        settings: Settings,
        workers: Workers,
        bar: ProgressBar,
        work_cap: float,
        started: float,
        after_round: Callable[[], None],
    ) -> None:
        self._course, self._runs, self._plan = course, course.runs, course.plan
        self._settings = settings
        self._workers = workers
        self._bar = bar
        self._work_cap = work_cap
        self._started = started
        self._after_round = after_round

    def run(self) -> None:
        if not self._plan.is_sampling:
            self._warm_up()
            self._plan.was_hurried = self._seconds_left(_WARMUP_SHARE) <= 0
            self._plan.is_sampling = True
        self._sample()

    def _warm_up(self) -> None:
        if self._settings.n_warmup is not None:
            self._warm_up_to(self._settings.n_warmup)
            return
        while True:
            self._warm_up_to(self._plan.warmup_target or None)
            if self._seconds_left(_WARMUP_SHARE) <= 0 or self._chains_agree():
                return
            if 2 * self._course.work > _WARMUP_SHARE * self._work_cap:
                return
            self._plan.warmup_target = 2 * self._course.n_warmup

    def _chains_agree(self) -> bool:
        length = min(len(run.warmup_log_joints) for run in self._runs) // 2
        if len(self._runs) == 1 or length < _FEWEST_DRAWS:
            return True
        return r_hat(np.stack([run.warmup_log_joints[-length:] for run in self._runs])) < 1.2

    def _warm_up_to(self, n_sweeps: int | None) -> None:
        """With no number, each chain goes on until it has settled."""
        counts: dict[Run, int | None]
        while (seconds := self._seconds_left(_WARMUP_SHARE)) > 0:
            if n_sweeps is None:
                counts = {run: None for run in self._runs if not run.chain.is_settled}
            else:
                counts = {
                    run: max(n_sweeps - run.chain.n_warmup_sweeps, 0)
                    for run in self._runs
                    if run.chain.is_searching or run.chain.n_warmup_sweeps < n_sweeps
                }
            if not counts:
                return
            self._round(counts, None, seconds)
            done = min(run.chain.n_warmup_sweeps for run in self._runs)
            self._bar.show("Warming up", done, n_sweeps)

    def _sample(self) -> None:
        course, plan, n_draws = self._course, self._plan, self._settings.n_draws
        self._sample_to(min(n_draws or _FEWEST_DRAWS, _FEWEST_DRAWS), urgent=True)
        if not plan.draws_before:
            plan.work_before, plan.draws_before = course.work, course.n_draws
        if n_draws is not None:
            self._sample_to(n_draws)
            return
        # A checkpoint can be past its target if it was made with a fixed n_draws.
        plan.draw_target = max(plan.draw_target, course.most_draws)
        while self._seconds_left() > 0:
            target = plan.draw_target
            self._sample_to(target)
            if self._seconds_left() <= 0 or (target >= _FIRST_CHECK and self._is_precise()):
                return
            work_per_draw = (course.work - plan.work_before) / (target - plan.draws_before)
            affordable = int((self._work_cap - course.work) / work_per_draw)
            if affordable < target // 8:
                return
            is_cheap = course.work + 3 * target * work_per_draw < _CHEAP_WORK
            growth = 3 if is_cheap else 1 if target < _FIRST_CHECK else 0.5
            plan.draw_target += min(int(growth * target), affordable)
            plan.work_before, plan.draws_before = course.work, target

    def _is_precise(self) -> bool:
        records = self._course.records
        log_joint, count = stack_traces(records, records[0].names[:2]).values()
        return Verdict.of(log_joint, count).is_precise(finely=self._course.work < _CHEAP_WORK)

    def _sample_to(self, n_draws: int, *, urgent: bool = False) -> None:
        while (seconds := math.inf if urgent else self._seconds_left()) > 0:
            counts: dict[Run, int | None] = {
                run: left for run in self._runs if (left := n_draws - run.chain.n_draws) > 0
            }
            if not counts:
                return
            self._round(counts, self._settings.thin, seconds)
            self._bar.show("Sampling", self._course.n_draws, self._settings.n_draws)

    def _round(self, counts: dict[Run, int | None], thin: int | None, seconds: float) -> None:
        # However a run is cut into rounds, its draws are the same: the clock may shorten one.
        n_waves = math.ceil(len(counts) / self._workers.width)
        work, seconds = self._workers.round_work, min(seconds, _LONGEST_ROUND_SECONDS) / n_waves
        self._workers.advance(
            {run: Step(thin, count, work, seconds) for run, count in counts.items()}
        )
        self._after_round()

    def _seconds_left(self, share: float = 1) -> float:
        if self._settings.max_time is None:
            return math.inf
        return self._started + share * self._settings.max_time - time.monotonic()
