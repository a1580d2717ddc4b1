"""Running a model for a command, and handing over its results."""

import json
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from dimmix.cli.options import Run
from dimmix.text import counted, with_reasons

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.base import ChainEstimator
    from dimmix.posterior.posterior import Posterior


_MODEL_FILE = "model.dimmix"
_INTERRUPTED = 128 + signal.SIGINT
_CONNECTION_SECONDS = 10


def fit(model: "ChainEstimator", run: Run, *data: Any, **more: Any) -> None:
    """After Ctrl-C it returns if there are draws, so that `deliver` can write them."""
    from sklearn.exceptions import ConvergenceWarning

    model.set_params(**run.parameters())
    if run.out is not None:  # Better to fail now than after the run.
        if run.out.is_file():
            raise ValueError(f"--out takes a folder, but {run.out} is a file")
        run.out.mkdir(parents=True, exist_ok=True)
        model._output_path(run.out / _MODEL_FILE)
    cluster = nullcontext() if run.scheduler is None else _cluster(run.scheduler)
    with warnings.catch_warnings(), cluster:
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
    run: Run,
    *,
    answer: dict[str, Any],
    tables: Callable[[], dict[str, "pd.DataFrame"]],
    left_out: dict[str, str],
    source: Path,
    data: Any = None,
) -> None:
    """Prints the summary or the ``answer``, and writes the model, the ``tables`` and the report in
    any ``--out``. The report's plots show ``data``, which came from ``source``."""
    summary, posterior = model.summary(), model.posterior_
    if left_out:
        summary += f"\nLeft out: {with_reasons(left_out, 20)}."
    answer = answer | {
        posterior._count_name: len(model.weights_),
        f"{posterior._count_name}_pmf": posterior.pmf().tolist(),
        "weights": model.weights_.tolist(),
        "converged": model.converged_,
        "left_out": left_out,
    }
    print(json.dumps(answer) if run.as_json else summary, flush=True)
    if (out := run.out) is not None:
        from dimmix.files import write_table
        from dimmix.report import write_report

        model.save(out / _MODEL_FILE)
        (out / "summary.txt").write_text(summary + "\n", encoding="utf-8")
        for name, table in (tables() | _count_table(posterior)).items():
            write_table(table, out / f"{name}.csv")
        write_report(model, out / "report.html", data, source=source.name, left_out=left_out)
    if model._was_interrupted:
        draws = counted(model.posterior_.n_draws, "draw")
        print(f"dimmix: interrupted; the results are from {draws} in each chain", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED)


def _count_table(posterior: "Posterior") -> dict[str, "pd.DataFrame"]:
    import pandas as pd

    name = posterior._count_name
    table = pd.DataFrame(
        {"probability": posterior.pmf(), "monte_carlo_error": posterior.pmf_error()}
    )
    return {name: table.rename_axis(name).reset_index().iloc[posterior._least_count :]}
