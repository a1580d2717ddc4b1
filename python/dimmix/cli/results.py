"""Running a model for a command, and handing over its results."""

import json
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from dimmix.text import counted, listing

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.base import ChainEstimator


_MODEL_FILE = "model.dimmix"
_INTERRUPTED = 128 + signal.SIGINT
_CONNECTION_SECONDS = 10


def fit(
    model: "ChainEstimator", *data: Any, out: Path | None, scheduler: str | None = None, **more: Any
) -> None:
    """After Ctrl-C it returns if there are draws, so that `deliver` can write them."""
    from sklearn.exceptions import ConvergenceWarning

    if out is not None:
        out.mkdir(parents=True, exist_ok=True)  # Better to fail now than after the run.
        if (checkpoint := model._checkpoint_path()) and (
            checkpoint.resolve() == (out / _MODEL_FILE).resolve()
        ):
            raise ValueError(f"--out writes {out / _MODEL_FILE}; give --checkpoint another name")
    with warnings.catch_warnings(), nullcontext() if scheduler is None else _cluster(scheduler):
        warnings.simplefilter("ignore", ConvergenceWarning)  # The summary says it.
        try:
            model.fit(*data, **more)
        except KeyboardInterrupt:
            if not model.__sklearn_is_fitted__():
                print("dimmix: interrupted before there were any draws", file=sys.stderr)
                raise typer.Exit(_INTERRUPTED) from None


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        distributed = import_module("distributed")
    except ImportError:
        raise ValueError("--scheduler needs Dask: pip install 'dimmix[dask]'") from None
    if not address.strip():  # Dask would start a cluster of its own.
        raise ValueError("--scheduler needs an address, such as tcp://host:8786")
    try:
        client = distributed.Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


def beside(source: "pd.DataFrame", results: dict[str, Any]) -> "pd.DataFrame":
    """The user's columns, then ours under names that none of theirs has."""
    from dimmix.files.layout import unused_name

    taken = dict.fromkeys(source.columns, 1)
    return source.assign(**{unused_name(name, taken): column for name, column in results.items()})


def deliver(
    model: "ChainEstimator",
    *,
    answer: dict[str, Any],
    tables: dict[str, "pd.DataFrame"],
    left_out: dict[str, str],
    out: Path | None,
    as_json: bool,
    source: Path,
    data: Any = None,
) -> None:
    """Prints the summary or the ``answer``, and writes the model, the ``tables`` and the report in
    ``out``. The report's plots show ``data``, which came from ``source``."""
    from dimmix.files import write_table

    summary = model.summary()
    if left_out:
        summary += (
            f"\nLeft out: {listing([f'{name} ({why})' for name, why in left_out.items()], 20)}."
        )
    answer = answer | {"converged": model.converged_, "left_out": left_out}
    print(json.dumps(answer) if as_json else summary)
    if out is not None:
        model.save(out / _MODEL_FILE)
        (out / "summary.txt").write_text(summary + "\n", encoding="utf-8")
        for name, table in tables.items():
            write_table(table, out / f"{name}.csv")
        from dimmix.report import write_report

        write_report(model, out / "report.html", data, source=source.name, left_out=left_out)
    if model._was_interrupted:
        draws = counted(model.posterior_.n_draws, "draw")
        print(f"dimmix: interrupted; the results are from {draws} in each chain", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED)
