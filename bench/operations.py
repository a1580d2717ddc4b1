"""Every operation on a model, through Python, after a default fit. Its parts are the cases."""

import pickle
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import dimmix as dm
from bench.cases import CASES, Case, Data
from bench.measure import chosen, least_seconds, milliseconds, show, timed, times

OPERATIONS = [
    *("fit", "estimate", "summary", "diagnostics", "draws", "similarity"),
    *("predict", "score", "sample", "save", "load", "pickle", "report"),
]
_SIMILAR_ROWS = 5000
# Growth in time that is worth a look, as a multiple of the growth in size.
_STEEP = 1.3
Seconds = dict[str, float]


def _diagnose(posterior: Any) -> None:
    posterior.diagnostics()
    posterior.pmf_error(min_share=0.01)
    if "n_components" in posterior.trace:
        posterior.pmf("n_components")


def _actions(model: Any, data: Data, folder: Path) -> dict[str, Callable[[], Any]]:
    posterior, file, n_rows = model.posterior_, folder / "model.dimmix", data.X.shape[0]
    predict = getattr(model, "predict", None) or model.transform
    actions = {
        "estimate": partial(model._take, model._outcome),
        "summary": model.summary,
        "diagnostics": partial(_diagnose, posterior),
        "predict": partial(predict, data.X, **data.more),
        "score": partial(model.score, data.X, **data.more),
        "save": partial(model.save, file),
        "load": partial(dm.load, file),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
        "report": partial(model.report, folder / "report.html"),
    }
    if hasattr(model, "sample"):
        actions["sample"] = partial(model.sample, n_rows)
    if hasattr(posterior, "draws"):
        return actions | {"draws": lambda: posterior.draws}
    return actions | {
        "draws": lambda: (posterior.labels, posterior.weights, posterior.parameters),
        "similarity": partial(posterior.similarity, slice(_SIMILAR_ROWS)),
    }


def _measure(case: Case, size: int) -> tuple[Any, Seconds]:
    data, model = case.data(size), case.model(n_jobs=1, random_state=0)
    seconds = {"fit": timed(model.fit, data.X, **data.more)[1]}
    with TemporaryDirectory() as folder:
        for name, action in _actions(model, data, Path(folder)).items():
            seconds[name] = least_seconds(action)
    return model, seconds


def _rows(cases: dict[str, Case], found: dict[str, dict[int, Seconds]]) -> Iterator[list[str]]:
    for name, case in cases.items():
        for size in case.sizes:
            model, seconds = _measure(case, size)
            found.setdefault(name, {})[size] = seconds
            run = f"{model.posterior_.n_draws:,}{'' if model.converged_ else ', not converged'}"
            cells = [milliseconds(seconds.get(operation)) for operation in OPERATIONS]
            yield [name, f"{size:,}", str(len(model.weights_)), run, *cells]


def _gaps(found: dict[str, dict[int, Seconds]]) -> Iterator[list[str]]:
    for name, by_size in found.items():
        for size, seconds in by_size.items():
            sampling = seconds["fit"] - seconds["estimate"]
            for operation, spent in seconds.items():
                if operation != "fit" and spent > sampling:
                    yield [name, f"{size:,}", operation, f"{times(spent / sampling)} the sampling"]
        for (small, before), (large, after) in pairwise(by_size.items()):
            for operation, spent in after.items():
                if (growth := spent / before[operation]) > _STEEP * large / small and spent > 0.01:
                    yield [name, f"{large:,}", operation, f"{times(growth)} its time at {small:,}"]


def main(*wanted: str) -> None:
    _measure(Case(partial(dm.MFM, n_draws=20), CASES["mixed"].data), 50)  # Imports are not timed.
    found: dict[str, dict[int, Seconds]] = {}
    header = ["case", "size", "found", "draws a chain", *OPERATIONS]
    show("CPU milliseconds", header, _rows(chosen(CASES, wanted), found))
    show("Gaps", ["case", "size", "operation", "cost"], _gaps(found))
