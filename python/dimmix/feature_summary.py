"""The text of a feature model's ``summary()``."""

from typing import TYPE_CHECKING

import numpy as np

from dimmix.summaries import count_lines, run_line
from dimmix.text import counted, listing, table

if TYPE_CHECKING:
    from dimmix.estimators.features import FeatureEstimator

_MOST_FEATURES = 15
_MOST_COLUMNS = 3


def feature_summary(model: "FeatureEstimator") -> str:
    posterior, used = model.posterior_, model._used
    shape = f"{counted(len(model.assignments_), 'row')} and {counted(used.sum(), 'column')}"
    lines = [
        f"{counted(model.n_features_, 'feature')} in {shape}.",
        *count_lines(posterior, "feature", model.n_features_),
        "",
        *_feature_lines(model),
        *(f"{note}." for note in feature_notes(model)),
    ]
    return "\n".join([*lines, run_line(posterior)])


def feature_notes(model: "FeatureEstimator") -> list[str]:
    family, used = model.family_, model._used
    noise = "learned" if family.noise_scale is None else "given"
    lines = [
        f"Model: {model._process_text}; linear-Gaussian with "
        f"{'an' if family.intercept else 'no'} intercept, "
        f"and a {noise} noise scale of {model.noise_scale_:.3g}",
    ]
    if not used.all():
        names = np.array(model._column_names())[~used]
        lines.append(f"Set aside: {listing([f'{name} (constant)' for name in names])}")
    if model._n_missing:
        lines.append(f"Summed out: {counted(model._n_missing, 'missing cell')}")
    return lines


def strengths(model: "FeatureEstimator") -> np.ndarray:
    """The length of each feature's loadings, in noise scales."""
    return np.asarray(np.linalg.norm(model.components_ / model.noise_scale_, axis=1))


def largest_loadings(model: "FeatureEstimator", feature: int, most: int) -> str:
    names, loadings = model._column_names(), model.components_[feature]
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
    return [*lines, "  (strength is the length of the loadings, in noise scales)", ""]
