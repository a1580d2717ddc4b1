"""What kind of model is being drawn."""

import enum
from typing import Any

from sklearn.utils.validation import check_is_fitted

from dimmix.estimators.base import ChainEstimator


class Subject(enum.StrEnum):
    """What a model counts."""

    CLUSTER = "cluster"
    TOPIC = "topic"
    FEATURE = "feature"


def subject_of(model: Any) -> Subject:
    if not isinstance(model, ChainEstimator):
        raise TypeError(f"a plot takes a fitted dimmix model; got {type(model).__name__}")
    check_is_fitted(model)
    if hasattr(model, "labels_"):
        return Subject.CLUSTER
    return Subject.FEATURE if hasattr(model, "assignments_") else Subject.TOPIC


def require(model: Any, subject: Subject, plot: str) -> None:
    if (found := subject_of(model)) is not subject:
        raise ValueError(f"plots.{plot} draws {subject}s, but this model has {found}s")
