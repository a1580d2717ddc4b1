"""R's bayesm and mclust, where they are installed."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np


@cache
def _has(package: str) -> bool:
    if shutil.which("Rscript") is None:
        return False
    return (
        subprocess.run(["Rscript", "-e", f"library({package})"], capture_output=True).returncode
        == 0
    )


def _evaluate(package: str, rows: np.ndarray, code: str) -> np.ndarray | None:
    """Runs ``code`` with the rows in ``x``, and returns what it leaves in ``answer``."""
    if not _has(package):
        return None
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "rows"), rows)
        start = f"library({package}); x <- as.matrix(read.table('rows'))"
        script = f"{start}; {code}; write(answer, 'out', 1)"
        subprocess.run(["Rscript", "-e", script], cwd=folder, capture_output=True, check=True)
        return np.loadtxt(Path(folder, "out"), ndmin=1)


def bayesm_seconds_per_sweep(rows: np.ndarray, n_sweeps: int = 100) -> float | None:
    """Twelve components with Dirichlet(0.01) weights, which is how its users find a count."""
    answer = _evaluate(
        "bayesm",
        rows,
        "set.seed(0); answer <- sum(system.time(rnmixGibbs(list(y = x), "
        f"list(ncomp = 12, a = rep(0.01, 12)), list(R = {n_sweeps}, keep = 10, nprint = 0)))[1:2])",
    )
    return None if answer is None else float(answer[0]) / n_sweeps


def mclust_labels(rows: np.ndarray) -> np.ndarray | None:
    return _evaluate(
        "mclust", rows, "set.seed(0); answer <- Mclust(x, verbose = FALSE)$classification"
    )
