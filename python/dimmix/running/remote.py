"""Rounds as joblib tasks in other processes, such as a Dask cluster's.

A task takes a chain's state and returns the next, and touches nothing else. So one that is lost
can be run again, and one that is orphaned does no harm.
"""

import copy
import multiprocessing
import threading
import uuid
import warnings
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

import dimmix
from dimmix.running.course import Model, ParkedChain, Run, Step, restored_chain
from dimmix.running.interrupts import Interrupts
from dimmix.running.settings import Settings

# Larger data go only to workers that lack them.
_CELLS_SENT_EVERY_ROUND = 100_000
# joblib waits for ever on a task that Dask has given up, so a silent round is sent again.
_FIRST_PATIENCE_SECONDS = 60.0
_MOST_ATTEMPTS = 5
_LOSSES = (TimeoutError, multiprocessing.TimeoutError, BrokenExecutor, CancelledError)

# In a worker: the models of the latest fits that it served.
_MOST_MODELS = 2
_models: dict[str, Model] = {}
_models_lock = threading.Lock()


def remote_backend() -> Any:
    """The backend that ``joblib.parallel_config`` names, unless it shares this process's memory."""
    backend, _ = get_active_backend(prefer="threads")
    return None if getattr(backend, "supports_sharedmem", False) else backend


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a worker needs to build the model."""

    estimator: Any  # unfitted
    data: tuple[Any, ...]
    n_cells: int
    version: str = field(default_factory=lambda: dimmix.__version__)

    def build(self) -> Model:
        if self.version != dimmix.__version__:
            raise ValueError(
                f"a worker has dimmix {dimmix.__version__}, but the fit began on {self.version}"
            )
        model: Model = copy.copy(self.estimator)._prepare(*self.data).model
        return model


@dataclass(frozen=True, eq=False)
class ChainRound:
    """A task with no arguments. joblib would scatter those, and Dask cannot recover what was
    scattered to a worker that then dies."""

    __name__ = "dimmix_round"  # in Dask's dashboard and logs

    fit: str
    recipe: Recipe | None
    seed: int
    number: int
    state: dict[str, np.ndarray]
    step: Step

    def __call__(self) -> tuple[ParkedChain, Any] | None:
        """None if this worker needs the recipe."""
        with _models_lock:
            if self.fit not in _models:
                if self.recipe is None:
                    return None
                if len(_models) == _MOST_MODELS:
                    del _models[next(iter(_models))]
                _models[self.fit] = self.recipe.build()
            chain = restored_chain(_models[self.fit], self.seed, self.number, self.state)
        result = self.step.take(chain)
        return ParkedChain.of(chain), result


class Remote:
    round_work = 1e9

    def __init__(
        self, backend: Any, recipe: Recipe, seed: int, settings: Settings, interrupts: Interrupts
    ) -> None:
        self._recipe, self._seed, self._interrupts = recipe, seed, interrupts
        self._fit = uuid.uuid4().hex
        self._is_first_round = True
        self._patience = _FIRST_PATIENCE_SECONDS
        self._stack = ExitStack()
        n_jobs = settings.n_parallel_chains
        parallel = Parallel(n_jobs, backend=backend, batch_size=1, pre_dispatch="all")
        with interrupts.abandonable():
            self._parallel = self._stack.enter_context(parallel)
            self.width = max(int(backend.effective_n_jobs(n_jobs)), 1)

    def advance(self, steps: dict[Run, Step]) -> None:
        with_recipe = self._is_first_round or self._recipe.n_cells <= _CELLS_SENT_EVERY_ROUND
        self._is_first_round = False
        if unserved := self._advance(steps, self._recipe if with_recipe else None):
            self._advance(unserved, self._recipe)

    def close(self) -> None:
        self._stack.close()
        with _models_lock:  # joblib runs the tasks here when it has only one worker.
            _models.pop(self._fit, None)

    def _advance(self, steps: dict[Run, Step], recipe: Recipe | None) -> dict[Run, Step]:
        """Returns the steps whose workers needed the recipe."""
        tasks = [
            ChainRound(self._fit, recipe, self._seed, run.number, run.chain.save(), step)
            for run, step in steps.items()
        ]
        unserved = {}
        for (run, step), answer in zip(steps.items(), self._answers(tasks), strict=True):
            if answer is None:
                unserved[run] = step
            else:
                run.chain, result = answer
                run.keep(step, result)
        return unserved

    def _answers(self, tasks: list[ChainRound]) -> list[Any]:
        for _ in range(_MOST_ATTEMPTS):
            self._parallel.timeout = self._patience
            try:
                with warnings.catch_warnings(), self._interrupts.abandonable():
                    warnings.filterwarnings("ignore", "Sending large graph")
                    return list(self._parallel(delayed(task)() for task in tasks))
            except _LOSSES as error:
                loss = error
                self._patience *= 2
        raise ConnectionError(
            f"the workers lost a round {_MOST_ATTEMPTS} times running ({loss!r}); "
            "see that they are alive and have enough memory"
        ) from loss
