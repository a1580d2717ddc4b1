"""The same draws through C++ and through Python, which shows what the Python layer costs."""

import subprocess
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from bench.cases import CASES, N_GROUPS, Case
from bench.measure import ONE_CHAIN, PROGRAMS, chosen, least_seconds, milliseconds, show, times

_NAMES = [
    *("MFM", "DPM", "Gaussian", "independent", "missing", "rounded"),
    *("Categorical", "Poisson", "Multinomial", "HMFM-rows", "HMFM", "HDP", "MFFM", "IBP"),
]
_SWEEPS = {"n_warmup": 50, "n_draws": 200}


def _in_cpp(name: str, X: np.ndarray) -> dict[str, float]:
    arguments = [PROGRAMS / "dimmix_embedding_bench", name, X.shape[1], N_GROUPS, *_SWEEPS.values()]
    cells = (X.toarray() if sparse.issparse(X) else X).astype(float).tobytes()
    done = subprocess.run(
        list(map(str, arguments)), input=cells, stdout=subprocess.PIPE, check=True
    )
    return {key: float(value) for key, value in map(str.split, done.stdout.decode().splitlines())}


def _row(name: str, case: Case, size: int) -> list[str]:
    data, model = case.data(size), case.model(random_state=0, **ONE_CHAIN, **_SWEEPS)
    cpp, python = _in_cpp(name, data.X), least_seconds(lambda: model.fit(data.X, **data.more))
    return [
        *(name, f"{size:,}"),
        *(milliseconds(cpp.get(operation)) for operation in ("fit", "predict", "restore")),
        *(milliseconds(python), times(python / cpp["fit"])),
    ]


def _rows(wanted: tuple[str, ...]) -> Iterator[list[str]]:
    for name, case in chosen({name: CASES[name] for name in _NAMES}, wanted).items():
        for size in case.sizes:
            yield _row(name, case, size)


def main(*wanted: str) -> None:
    header = ["case", "size", "fit", "predict", "save and restore", "fit in Python", "ratio"]
    show("One chain of 250 sweeps in C++: CPU milliseconds", header, _rows(wanted))
