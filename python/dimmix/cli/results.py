"""Running a model for a command, and handing over its results."""

import json
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dimmix.text import listing

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.base import ChainEstimator


def fit(model: "ChainEstimator", *data: Any, out: Path | None) -> None:
    from sklearn.exceptions import ConvergenceWarning

    if out is not None:
        out.mkdir(parents=True, exist_ok=True)  # Better to fail now than after the run.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The summary says it.
        model.fit(*data)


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
) -> None:
    """Prints the summary or the ``answer``, and writes ``tables`` as CSV files in ``out``."""
    from dimmix.files import write_table

    summary = model.summary()
    if left_out:
        summary += (
            f"\nLeft out: {listing([f'{name} ({why})' for name, why in left_out.items()], 20)}."
        )
    answer = answer | {"converged": model.converged_, "left_out": left_out}
    print(json.dumps(answer) if as_json else summary)
    if out is not None:
        (out / "summary.txt").write_text(summary + "\n", encoding="utf-8")
        for name, table in tables.items():
            write_table(table, out / f"{name}.csv")
