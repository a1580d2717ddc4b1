"""What every estimator shares: the course of a fit."""

import os
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from dimmix.arguments import choice, flag
from dimmix.posterior.posterior import Posterior
from dimmix.running.course import Course, Model
from dimmix.running.interrupts import Interrupts
from dimmix.running.record import Record, cut_to_shortest
from dimmix.running.remote import Recipe
from dimmix.running.runner import run
from dimmix.running.settings import Settings
from dimmix.storage import container
from dimmix.storage.checkpoint import Checkpoint
from dimmix.storage.models import Outcome, Setting

# All that a fitted model needs to know of its training data, beside the draws. The values are
# JSON, NumPy arrays, a Schema or a Family, so that they can be stored.
Facts = dict[str, Any]

SAMPLERS = ("auto", "collapsed", "blocked")


@dataclass(frozen=True, eq=False)
class Prepared:
    model: Model
    facts: Facts
    n_cells: int  # the size of the data, which sets the cap on work


class ChainEstimator(BaseEstimator, ABC):
    """A subclass's ``fit`` hands its data to `_fit`, which calls `_prepare` and `_adopt`."""

    posterior_: Posterior
    weights_: np.ndarray
    n_draws: int | None
    max_time: float | None
    n_jobs: int | None
    sampler: str
    split_merge: bool
    _was_interrupted = False

    @abstractmethod
    def _prepare(self, *data: Any) -> Prepared:
        """Checks the data and the model's own parameters."""

    @abstractmethod
    def _adopt(self, records: list[Record], n_warmup: int, facts: Facts) -> None:
        """Sets every fitted attribute, ``posterior_`` last, from these and the parameters alone."""

    @abstractmethod
    def summary(self) -> str: ...

    @property
    def converged_(self) -> bool:
        """Whether the chains agree and have drawn enough. `summary` gives the reason if not."""
        check_is_fitted(self)
        return self.posterior_.verdict.fault is None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "posterior_")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the fitted model, with its draws, for `dimmix.load`.

        A write that fails leaves the file as it was.
        """
        check_is_fitted(self)
        container.write(self._output_path(path), self._outcome.describe())

    def report(self, path: str | os.PathLike[str], X: Any = None) -> None:
        """Writes the answer, the plots and the diagnostics as one self-contained HTML page.

        The plots of clusters show the model's own sample of its training rows, or else rows of
        ``X``. Topics and features need no ``X``.
        """
        from dimmix.report import write_report

        write_report(self, path, X)

    def _priors(self) -> dict[str, Any]:
        """The parameters for which None stands for a default prior, with that filled in."""
        return {}

    def _sampling(self, samplers: Sequence[str] = SAMPLERS) -> tuple[str, bool]:
        """``sampler`` and ``split_merge``, checked."""
        return choice(self.sampler, "sampler", samplers), flag(self.split_merge, "split_merge")

    def _fitted_parameters(self) -> dict[str, Any]:
        """As they were in the fit, whatever ``set_params`` has done since."""
        parameters = self._outcome.setting.parameters
        return parameters | type(self)(**parameters)._priors()

    def _fit(self, *data: Any) -> Self:
        started = time.monotonic()
        settings, path = Settings.of(self), self._checkpoint_path()
        with self._keeping_the_earlier_fit_on_failure():
            prepared = self._prepare(*data)
            setting = Setting.of(self, prepared.facts, settings.seed)
            if path is None:
                checkpoint, course = None, Course.start(prepared.model, settings)
            else:
                checkpoint = Checkpoint(path, setting, data)
                course = checkpoint.open(prepared.model, settings)
            recipe = Recipe(type(self)(**setting.parameters), data, prepared.n_cells)
            del prepared
            with Interrupts() as interrupts:
                try:
                    run(course, settings, recipe, interrupts, started, checkpoint)
                except Exception:
                    self._take_draws(setting, course)  # A full disk must not cost the user them.
                    raise
                self._take_draws(setting, course)
                self._was_interrupted = interrupts.is_requested
        self._warn_unless_converged()
        return self

    def _take_draws(self, setting: Setting, course: Course) -> None:
        if course.n_draws > 0:
            outcome = Outcome(setting, course.records, course.n_warmup)
            course.runs.clear()  # The summaries can use the chains' memory.
            self._take(outcome)

    def _take(self, outcome: Outcome) -> None:
        cut_to_shortest(outcome.records)
        self._adopt(outcome.records, outcome.n_warmup, outcome.setting.facts)
        self._outcome = outcome

    @contextmanager
    def _keeping_the_earlier_fit_on_failure(self) -> Iterator[None]:
        earlier = dict(vars(self))
        for name in earlier:
            if name.endswith("_") and not name.startswith("__"):
                del self.__dict__[name]
        try:
            yield
        finally:
            if not self.__sklearn_is_fitted__():
                self.__dict__.clear()
                self.__dict__.update(earlier)

    def _checkpoint_path(self) -> Path | None:
        path = getattr(self, "checkpoint", None)
        return None if path is None else container.as_path(path, "checkpoint")

    def _output_path(self, path: Any) -> Path:
        file, checkpoint = container.as_path(path, "path"), self._checkpoint_path()
        if checkpoint is not None and file.resolve() == checkpoint.resolve():
            raise ValueError(f"{file} is this model's checkpoint; give one of them another name")
        return file

    def _warn_unless_converged(self) -> None:
        """Whoever fixes the number of draws has taken that judgement upon themselves."""
        is_as_asked = self.n_draws == self.posterior_.n_draws
        if not is_as_asked and (fault := self.posterior_.verdict.fault):
            message = f"The run has not converged: {fault}. {self._advice()}"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _advice(self) -> str:
        """What to do about a run that has not converged."""
        given = self._outcome.setting.parameters
        is_timed = given["max_time"] is not None and given["n_draws"] != self.posterior_.n_draws
        longer = "max_time (--max-time)" if is_timed else "n_draws (--draws)"
        if self.posterior_.verdict.are_apart:
            return (
                f"They have settled on different answers. If a larger {longer} does not bring them "
                "together, the model probably fits these data badly."
            )
        return f"Fit again with a larger {longer} before trusting this."

    def _keep(self, parameters: dict[str, Any]) -> None:
        """Stores the arguments of ``__init__``, given its ``locals()``."""
        for name in self._get_param_names():
            setattr(self, name, parameters[name])
