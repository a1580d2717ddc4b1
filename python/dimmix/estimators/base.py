"""What every estimator shares: the course of a fit."""

import time
import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from dimmix.posterior.posterior import Posterior
from dimmix.running.record import Record
from dimmix.running.runner import Model, Runner, most_work
from dimmix.running.settings import Settings

# All that a fitted model needs to know of its training data, beside the draws. The values are
# JSON, NumPy arrays, a Schema or a Family, so that they can be stored.
Facts = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Prepared:
    model: Model
    facts: Facts
    n_cells: int  # the size of the data, which sets the cap on work


class ChainEstimator(BaseEstimator, ABC):
    """A subclass's ``fit`` hands its data to `_fit`, which calls `_prepare` and `_adopt`."""

    posterior_: Posterior
    n_draws: int | None
    max_time: float | None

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

    def _fit(self, *data: Any) -> Self:
        started = time.monotonic()
        settings = Settings.of(self)
        earlier = {
            name: self.__dict__.pop(name) for name in list(self.__dict__) if name.endswith("_")
        }
        try:
            prepared = self._prepare(*data)
        except BaseException:
            # Bad input must not cost the user the fit that they had.
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
            self.__dict__.update(earlier)
            raise
        facts = prepared.facts
        runner = Runner(prepared.model, settings, most_work(prepared.n_cells), started)
        runner.run()
        records = [run.record for run in runner.runs]
        n_warmup = max(run.chain.n_warmup_sweeps for run in runner.runs)
        del prepared, runner, earlier  # The summaries below can use their memory.
        self._adopt(records, n_warmup, facts)
        self._warn_unless_converged()
        return self

    def _warn_unless_converged(self) -> None:
        """Whoever fixes the number of draws has taken that judgement upon themselves."""
        is_as_asked = self.n_draws == self.posterior_.n_draws
        if not is_as_asked and (fault := self.posterior_.verdict.fault):
            advice = "a larger max_time" if self.max_time else "a large n_draws"
            message = f"The run has not converged: {fault}. Fit again with {advice}."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _keep(self, parameters: dict[str, Any]) -> None:
        """Stores the arguments of ``__init__``, given its ``locals()``."""
        for name in self._get_param_names():
            setattr(self, name, parameters[name])
