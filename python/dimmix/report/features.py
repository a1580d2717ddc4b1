"""The findings of a feature model."""

from typing import Any

import numpy as np

from dimmix import plots
from dimmix.report.parts import Cell, Part, Section, Table, fine_percent, heads, panels, picture
from dimmix.summaries.features import feature_notes, largest_loadings, strengths
from dimmix.text import counted

_MOST_FEATURES = 100
_LOADINGS = 4


def extent(model: Any) -> str:
    return counted(len(model.assignments_), "row")


def notes(model: Any) -> list[str]:
    return feature_notes(model)


def sections(model: Any, X: Any) -> list[Section]:
    title = "What the features are"
    meaning = (
        "A feature is a pattern that a row either has or lacks. A row may have several, and each "
        "adds its own amount, called a loading, to every column."
    )
    if model.n_features_ == 0:
        return [Section(title, [meaning, "No such pattern stands out from the noise here."])]
    sizes, lengths = np.sum(model.assignments_, axis=0), strengths(model)
    rows = [
        [
            *heads(str(feature), f"{size:,}", fine_percent(size / len(model.assignments_))),
            Cell(f"{lengths[feature]:,.1f}"),
            Cell(largest_loadings(model, feature, _LOADINGS), is_prose=True),
        ]
        for feature, size in enumerate(sizes[:_MOST_FEATURES])
    ]
    head = [*heads("Feature", "Rows", "Share", "Strength"), Cell("Largest loadings", is_prose=True)]
    caption = (
        "Loadings are in the data's units. Strength is how far a feature moves a row, in standard "
        "deviations of the noise."
    )
    if model.n_features_ > len(rows):
        caption += f" Not shown: {counted(model.n_features_ - len(rows), 'rarer feature')}."
    height = 0.14 * min(model.n_features_, 20)
    loadings = plots.features(model, ax=panels(1, 2.0 + height)[0])
    members = plots.assignments(model, ax=panels(1, 1.2 + height)[0])
    parts: list[Part] = [
        meaning,
        Table(head, rows, caption),
        picture(
            loadings, "The features' loadings", "A feature raises red columns and lowers blue."
        ),
        picture(members, "The rows' features", "Blue marks the rows that have each feature."),
    ]
    return [Section(title, parts)]
