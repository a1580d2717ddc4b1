"""The summary of a feature model."""

from typing import TYPE_CHECKING

import numpy as np

from dimmix.data.tables import column_names
from dimmix.summaries.counts import framed
from dimmix.text import counted, table

if TYPE_CHECKING:
    from dimmix.estimators.features import FeatureEstimator

_MOST_FEATURES = 15
_MOST_COLUMNS = 3


def feature_summary(model: "FeatureEstimator") -> str:
    n_rows, n_columns = len(model.assignments_), model._used.sum()
    shape = f"{counted(n_rows, 'row')} and {counted(n_columns, 'column')}"
    body, notes = _feature_lines(model), feature_notes(model)
    return framed(model, "feature", model.n_features_, shape, body, notes)


def feature_notes(model: "FeatureEstimator") -> list[str]:
    family = model.family_
    noise = "learned" if family.noise_scale is None else "given"
    return [
        f"Model: {model._process_text}; linear-Gaussian with "
        f"{'an' if family.intercept else 'no'} intercept, "
        f"and a {noise} noise scale of {model.noise_scale_:.3g}",
        *model._notes,
    ]


def strengths(model: "FeatureEstimator") -> np.ndarray:
    """The length of each feature's loadings, in noise scales."""
    return np.asarray(np.linalg.norm(model.components_ / model.noise_scale_, axis=1))


def largest_loadings(model: "FeatureEstimator", feature: int, most: int) -> str:
    names, loadings = column_names(model), model.components_[feature]
    largest = np.argsort(-np.abs(loadings), kind="stable")[:most]
    return ", ".join(f"{names[at]} {loadings[at]:+.3g}" for at in largest)


def _feature_lines(model: "FeatureEstimator") -> list[str]:
    if model.n_features_ == 0:
        return []
    sizes = model.assignments_.sum(axis=0)
    rows, effects = [["feature", "rows", "share", "strength"]], ["largest loadings"]
    for feature, strength in enumerate(strengths(model)[:_MOST_FEATURES]):
        share = sizes[feature] / len(model.assignments_)
        rows.append([str(feature), f"{sizes[feature]:,}", f"{share:.1%}", f"{strength:,.1f}"])
        effects.append(largest_loadings(model, feature, _MOST_COLUMNS))
    lines = [f"{line}  {effect}" for line, effect in zip(table(rows), effects, strict=True)]
    if model.n_features_ > _MOST_FEATURES:
        lines.append(f"  and {counted(model.n_features_ - _MOST_FEATURES, 'rarer feature')}")
    return [*lines, "  (strength is the length of the loadings, in noise scales)"]
