"""A run's checkpoint: a saved model, with what its chains need to go on."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dimmix import priors
from dimmix.running.course import Course, Model, Plan, Run, restored_chain
from dimmix.running.memory import require_room
from dimmix.running.settings import Settings
from dimmix.storage import container
from dimmix.storage.fingerprint import fingerprint
from dimmix.storage.models import Outcome, Setting
from dimmix.storage.records import flat_array, require
from dimmix.storage.values import encode

# The draws do not depend on these.
_FREE_PARAMETERS = {"n_draws", "n_jobs", "max_time", "progress"}
_SHORTEST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 7.0  # A round and the write itself come on top.


class Checkpoint:
    def __init__(self, path: Path, setting: Setting, data: tuple[Any, ...]) -> None:
        self._path, self._setting = path, setting
        self._fingerprint = fingerprint(data)
        self._is_behind = False
        self._due = time.monotonic() + _SHORTEST_PAUSE_SECONDS

    def open(self, model: Model, settings: Settings) -> Course:
        """The stored course or, if there is no file, a fresh one."""
        if self._path.exists():
            course = self._resume(model, settings)
        else:
            course = Course.start(model, settings)
            self._write(course)  # A path that cannot be written should fail now.
        container.remove_leftovers(self._path)
        return course

    def after_round(self, course: Course) -> None:
        self._is_behind = True
        if time.monotonic() >= self._due:
            self._write(course)

    def close(self, course: Course) -> None:
        if self._is_behind:
            self._write(course)

    def _write(self, course: Course) -> None:
        started = time.monotonic()
        content = Outcome(self._setting, course.records, course.n_warmup).describe()
        content["checkpoint"] = {
            "data": self._fingerprint,
            "seed": course.seed,
            "plan": asdict(course.plan),
            "chains": [
                {"state": run.chain.save(), "warmup_log_joints": run.warmup_log_joints}
                for run in course.runs
            ],
        }
        container.write(self._path, content)
        self._is_behind = False
        ended = time.monotonic()
        self._due = ended + pause_after(ended - started)

    def _resume(self, model: Model, settings: Settings) -> Course:
        if not self._path.is_file():
            raise ValueError(f"checkpoint must be a file, but {self._path} is a folder or a device")
        content = container.read(self._path)
        with container.blaming_damage(self._path):
            outcome = Outcome.restore(content)
            stored = content.get("checkpoint")
            conflict = self._conflict(outcome, stored, settings)
        if conflict is not None:
            raise ValueError(
                f"the checkpoint {self._path} {conflict}. To start afresh, name another path"
            )
        with container.blaming_damage(self._path):
            course = _restore_course(model, outcome, stored)
        require_room(course.runs[0].chain.traces, settings)
        return course

    def _conflict(self, outcome: Outcome, stored: Any, settings: Settings) -> str | None:
        then, now = outcome.setting, self._setting
        if stored is None:
            return "is a saved model, which does not hold its chains"
        if then.kind is not now.kind:
            return f"is of another model: {then.kind.__name__}, not {now.kind.__name__}"
        before = then.kind(**then.parameters).get_params(deep=False)
        changes = [
            f"{name}={_shown(before[name])} (now {_shown(value)})"
            for name, value in now.parameters.items()
            if name not in _FREE_PARAMETERS and _plain(before[name]) != _plain(value)
        ]
        if changes:
            return f"was made with other settings: {', '.join(changes)}"
        if stored["data"] != self._fingerprint:
            return "was made from other data"
        names = [one.inputs.get("feature_names_in_") for one in (then, now)]
        if names[0] is not None and names[1] is not None and list(names[0]) != list(names[1]):
            return "was made from data with other column names"
        most_draws = max(record.n_draws for record in outcome.records)
        if settings.n_draws is not None and settings.n_draws < most_draws:
            return f"already holds {most_draws} draws, more than n_draws={settings.n_draws}"
        if stored["plan"]["was_hurried"] and settings.max_time is None:
            return "had its warm-up cut short by max_time, and can go on only with a max_time"
        return None


def pause_after(cost: float) -> float:
    """Writing takes 2% of the run, or up to 5% if that keeps the checkpoint within ten seconds."""
    return max(min(50 * cost, _LONGEST_PAUSE_SECONDS), 20 * cost, _SHORTEST_PAUSE_SECONDS)


def _restore_course(model: Model, outcome: Outcome, stored: dict[str, Any]) -> Course:
    seed, plan = stored["seed"], Plan(**stored["plan"])
    for name, default in asdict(Plan()).items():
        value = getattr(plan, name)
        require(type(value) is type(default) and 0 <= value < 1e30, name)
    require(plan.draws_before < plan.draw_target, "plan")
    runs = []
    for number, (record, saved) in enumerate(zip(outcome.records, stored["chains"], strict=True)):
        chain = restored_chain(model, seed, number, saved["state"])
        require(chain.n_draws == record.n_draws, "n_draws")
        require(record.names in ([], [name for name, _ in chain.traces]), "traces")
        runs.append(Run(number, chain, record, flat_array(saved, "warmup_log_joints", "f")))
    return Course(seed, runs, plan)


def _plain(value: Any) -> Any:
    """In a form that ``==`` can compare, where a list, a tuple and an array are alike."""

    def unwrap(node: Any) -> Any:
        if isinstance(node, list):
            return list(map(unwrap, node))
        if not isinstance(node, dict):
            return node
        if list(node) in (["array"], ["tuple"]):
            return unwrap(*node.values())
        return {key: unwrap(item) for key, item in node.items()}

    return unwrap(encode(value, lambda array: encode(array.tolist(), repr)))


def _shown(value: Any) -> str:
    if hasattr(value, "pmf"):
        return priors.count_prior_text(value)
    return priors.concentration_text(value) if hasattr(value, "pdf") else repr(value)
