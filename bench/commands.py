"""Start-up, and the commands from file to results. Each is a process of its own, on one core."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import dimmix as dm
from bench import cases
from bench.measure import figure, show_parts, timed
from dimmix.files import read_corpus, read_table

Rows = Iterator[list[str]]
_SWEEPS = {"n_warmup": 50, "n_draws": 100}


def _seconds(*arguments: object) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, threads = spent(), dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | threads)
    return spent() - before


def start_up() -> Rows:
    """Start-up: the least CPU seconds of three."""
    yield ["what runs", "seconds"]
    for name, arguments in {
        "Python alone": ["-c", "pass"],
        "`import dimmix`": ["-c", "import dimmix"],
        "`from dimmix import MFM`": ["-c", "from dimmix import MFM"],
        "`import sklearn.mixture`": ["-c", "import sklearn.mixture"],
        "`dimmix --version`": ["-m", "dimmix", "--version"],
        "`dimmix cluster --help`": ["-m", "dimmix", "cluster", "--help"],
        "`dimmix demo`": ["-m", "dimmix", "demo"],
    }.items():
        yield [name, figure(min(_seconds(*arguments) for _ in range(3)))]


def whole_runs() -> Rows:
    """Four chains of 150 sweeps from a file: CPU seconds."""
    yield ["command", "size", "the fit, in Python", "the command", "with --out"]
    options = ["--seed=0", "--jobs=1", *(f"--{key[2:]}={n}" for key, n in _SWEEPS.items())]
    dm.MFM(**_SWEEPS).fit(dm.datasets.galaxy()).summary()  # Imports are not timed.
    for command, name in {"cluster": "mixed", "topics": "HMFM", "features": "MFFM"}.items():
        case = cases.CASES[name]
        for size in case.sizes:
            with TemporaryDirectory() as folder:
                file, X = Path(folder, "data.csv"), case.data(size).X
                is_text = command == "topics"
                table = pd.DataFrame({"text": cases.texts_of(X)} if is_text else X)
                table.add_prefix("a ").to_csv(file, index=False)
                X = read_corpus(file).counts if is_text else read_table(file).frame
                fit = timed(case.model(random_state=0, n_jobs=1, **_SWEEPS).fit, X)[1]
                run = ["-m", "dimmix", command, file, *options]
                spent = fit, _seconds(*run), _seconds(*run, "--out", folder)
            yield [command, f"{size:,}", *map(figure, spent)]


def main(*wanted: str) -> None:
    show_parts([start_up, whole_runs], wanted)
