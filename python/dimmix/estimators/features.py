"""What MFFM and IBP share, which is all but the prior on feature matrices."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from dimmix._core import features as core
from dimmix.data.measurements import measurements, unit_notes
from dimmix.data.tables import new_cells, training_cells
from dimmix.estimators.base import ChainEstimator, Facts, Prepared
from dimmix.families.linear_gaussian import LinearGaussian
from dimmix.posterior.feature_estimate import FeatureEstimate
from dimmix.posterior.features import FeaturePosterior
from dimmix.running.record import Record
from dimmix.running.settings import count_cores
from dimmix.summaries.features import feature_summary
from dimmix.text import counted, with_reasons


@dataclass(frozen=True)
class Process:
    """A prior on feature matrices, ready for a run."""

    prior: core.FeaturePrior
    text: str
    # A feature that m of n rows use has a probability ~ Beta(a + m, b + n - m).
    a: float = 0
    b: float = 1
    # p(S | n rows, t features), where the model has an S.
    components_pmf: Callable[[int, int], np.ndarray] | None = None


class FeatureEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ChainEstimator, ABC):
    family: LinearGaussian | None
    posterior_: FeaturePosterior

    @abstractmethod
    def _process(self) -> Process: ...

    def fit(self, X: Any, y: Any = None) -> Self:
        """Samples the posterior. ``X`` is (n_rows, n_columns), with NaN for a missing cell; ``y``
        is ignored."""
        return self._fit(X)

    def _prepare(self, *data: Any) -> Prepared:
        if not (self.family is None or isinstance(self.family, LinearGaussian)):
            raise TypeError(f"family must be None or a LinearGaussian; got {self.family!r}")
        family = LinearGaussian() if self.family is None else clone(self.family)
        prior, likelihood, options = self._process().prior, family._options(), self._options()
        cells = training_cells(self, data[0], screen=self.family is None)
        values = measurements(cells)
        idle = np.flatnonzero(family._idle_columns(values)).tolist()
        reasons = cells.left_out | dict.fromkeys(idle, "constant")
        used = ~np.isin(np.arange(len(cells.names)), list(reasons))
        set_aside = with_reasons({cells.names[at]: reasons[at] for at in sorted(reasons)})
        if not used.any():
            raise ValueError(f"no column is left to model: {set_aside}")
        seen = _only(values, used)
        model = core.FeatureModel(prior, seen, likelihood, options)
        notes = [f"Set aside: {set_aside}"] if reasons else []
        if n_missing := int(np.isnan(seen).sum()):
            notes.append(f"Summed out: {counted(n_missing, 'missing cell')}")
        if hasattr(self, "feature_names_in_") and family.noise_scale is None:
            notes += unit_notes(seen, self.feature_names_in_[used])
        facts = {
            "family": {name: np.asarray(one).item() for name, one in family.get_params().items()},
            "n_rows": len(values),
            "used": used,
            "constants": np.fmax.reduce(values[:, ~used]),
            "notes": notes,
        }
        return Prepared(model, facts, values.size)

    def _adopt(self, records: list[Record], n_warmup: int, facts: Facts) -> None:
        process, n_rows = self._process(), facts["n_rows"]
        self.family_ = LinearGaussian(**facts["family"])
        self._process_text, self._notes = process.text, facts["notes"]
        self._used: np.ndarray = facts["used"]
        given_count = process.components_pmf
        posterior = FeaturePosterior(
            records,
            used=self._used,
            constants=facts["constants"],
            n_warmup=n_warmup,
            total_size=n_rows,
            components_given_count=given_count and partial(given_count, n_rows),
        )
        estimate = FeatureEstimate.of(posterior, may_turn=self.family_.intercept)
        self.components_, self.intercept_ = estimate.components, estimate.intercept
        self.assignments_ = estimate.assignments
        self.n_features_ = self._n_features_out = len(self.components_)
        weights = (process.a + n_rows * estimate.shares) / (process.a + process.b + n_rows)
        self.weights_ = weights.clip(1e-15, 1 - 1e-15)
        self.noise_scale_, self.feature_scale_ = (
            float(facts["family"][name] or posterior.trace[name].mean())
            for name in ("noise_scale", "feature_scale")
        )
        self.posterior_ = posterior

    def transform(self, X: Any) -> np.ndarray:
        """The probability that each row has each feature, as (n_rows, n_features_)."""
        return self._infer(X)[0]

    def inverse_transform(self, X: Any) -> np.ndarray:
        """The rows that these features, or probabilities of them, give without noise.

        ``inverse_transform(transform(X))`` denoises ``X`` and fills in its missing cells.
        """
        check_is_fitted(self)
        # With no features, a data frame has no column from which to tell its type.
        is_empty = getattr(X, "shape", ())[1:] == (0,)
        Z = check_array(np.asarray(X) if is_empty else X, dtype=np.float64, ensure_min_features=0)
        if Z.shape[1] != self.n_features_:
            raise ValueError(
                f"inverse_transform takes a column for each of the {self.n_features_} features, "
                f"as transform gives; got {Z.shape[1]}"
            )
        return np.asarray(Z @ self.components_ + self.intercept_)

    def score_samples(self, X: Any) -> np.ndarray:
        """The log density of each row's observed cells, with its features summed out, at the fitted
        parameters. The shape is (n_rows,)."""
        return self._infer(X)[1]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def summary(self) -> str:
        """How many features, how sure that is, what they are, and whether to trust the run."""
        check_is_fitted(self)
        return feature_summary(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _options(self) -> core.FeatureOptions:
        sampler, split_merge = self._sampling()
        return core.FeatureOptions(core.Sampler.__members__[sampler], split_merge)

    def _infer(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        check_is_fitted(self)
        cells = new_cells(self, X, np.flatnonzero(self._used), categorical=set())
        return core.infer(
            _only(cells.values, self._used),
            self.intercept_[self._used],
            self.components_[:, self._used],
            self.weights_,
            self.noise_scale_,
            count_cores(self.n_jobs),
        )


def _only(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Without a copy where all are wanted."""
    return values if columns.all() else values.compress(columns, axis=1)
