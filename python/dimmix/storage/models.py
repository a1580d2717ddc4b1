"""A fitted model as the content of a file."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone

from dimmix.running.record import Record
from dimmix.storage import container
from dimmix.storage.records import describe_record, require, restore_record
from dimmix.storage.values import public_class, public_name

_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")


@dataclass(frozen=True, eq=False)
class Setting:
    """What a fit was given, as it was then: ``set_params`` may have been called since."""

    kind: type
    parameters: dict[str, Any]
    inputs: dict[str, Any]  # scikit-learn's attributes about the columns
    facts: dict[str, Any]

    @classmethod
    def of(cls, estimator: Any, facts: dict[str, Any], seed: int) -> "Setting":
        parameters = {
            name: clone(value) if isinstance(value, BaseEstimator) else value
            for name, value in estimator.get_params(deep=False).items()
            if name != "checkpoint"  # A file must not choose where a later fit writes.
        }
        if parameters["random_state"] is not None:
            parameters["random_state"] = seed  # It may have been a generator.
        inputs = {
            name: vars(estimator)[name] for name in _INPUT_ATTRIBUTES if name in vars(estimator)
        }
        return cls(type(estimator), parameters, inputs, facts)


@dataclass(frozen=True, eq=False)
class Outcome:
    """All that a fitted estimator is a function of."""

    setting: Setting
    records: list[Record]
    n_warmup: int

    def describe(self) -> dict[str, Any]:
        return {
            "model": public_name(self.setting.kind),
            "parameters": self.setting.parameters,
            "inputs": self.setting.inputs,
            "facts": self.setting.facts,
            "n_warmup": self.n_warmup,
            "records": list(map(describe_record, self.records)),
        }

    @classmethod
    def restore(cls, content: dict[str, Any]) -> "Outcome":
        kind, parameters = public_class(content["model"]), content["parameters"]
        inputs, n_warmup = content["inputs"], content["n_warmup"]
        records = list(map(restore_record, content["records"]))
        require("checkpoint" not in parameters, "parameters")
        require(set(inputs) <= set(_INPUT_ATTRIBUTES), "inputs")
        n_columns = inputs["n_features_in_"]
        require(type(n_columns) is int and n_columns > 0, "inputs")
        if "feature_names_in_" in inputs:
            require(np.shape(inputs["feature_names_in_"]) == (n_columns,), "inputs")
        require(type(n_warmup) is int and n_warmup >= 0, "n_warmup")
        require(len(records) == parameters["n_chains"] > 0, "records")
        require(len({tuple(one.names) for one in records if one.n_draws}) <= 1, "records")
        return cls(Setting(kind, parameters, inputs, content["facts"]), records, n_warmup)


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted model that ``save`` wrote or, from a checkpoint, the model of the draws so far.

    The file is checked, and none of it is run as code. A damaged one raises ValueError.
    """
    file = container.as_path(path, "path")
    content = container.read(file)
    with container.blaming_damage(file):
        outcome = Outcome.restore(content)
    del content  # The traces must not be held twice.
    if not all(record.n_draws for record in outcome.records):
        raise ValueError(f"{file} is a checkpoint with no draws yet: its run was still warming up")
    with container.blaming_damage(file):
        estimator = outcome.setting.kind(**outcome.setting.parameters)
        vars(estimator).update(outcome.setting.inputs)
        estimator._take(outcome)
    return estimator
