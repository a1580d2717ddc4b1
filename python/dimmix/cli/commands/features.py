import enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dimmix.cli import options, results

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.features import FeatureEstimator
    from dimmix.files import Table


class Model(enum.StrEnum):
    MFFM = "mffm"
    IBP = "ibp"


def command(
    file: Annotated[Path, Argument(help="A table: CSV, TSV, .xlsx, .parquet or .npy.")],
    seed: options.Seed = None,
    out: options.Out = None,
    as_json: options.Json = False,
    model: Annotated[Model, Option(help="The prior on feature matrices.")] = Model.MFFM,
    chains: options.Chains = 4,
    draws: options.Draws = None,
    thin: options.Thin = 1,
    jobs: options.Jobs = -1,
    max_time: options.MaxTime = None,
    checkpoint: options.Checkpoint = None,
    scheduler: options.Scheduler = None,
    ignore: options.Ignore = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    skip_rows: options.SkipRows = 0,
    encoding: options.Encoding = "utf-8-sig",
) -> None:
    """Count the latent features that add up to a table's rows."""
    from dimmix.files import read_table

    table = read_table(
        file,
        sheet=sheet,
        separator=separator,
        decimal=decimal,
        header=header,
        skip_rows=skip_rows,
        ignore=ignore or (),
        encoding=encoding,
    )
    from dimmix.estimators.feature_models import IBP, MFFM

    estimator = (MFFM if model is Model.MFFM else IBP)(
        random_state=seed,
        n_chains=chains,
        n_draws=draws,
        thin=thin,
        n_jobs=jobs,
        max_time=max_time,
        checkpoint=checkpoint,
    )
    numeric = table.frame.select_dtypes("number")
    if numeric.columns.empty:
        raise ValueError(f"{file} has no column of numbers")
    results.fit(estimator, numeric, out=out, scheduler=scheduler)
    categorical = dict.fromkeys(table.frame.columns.difference(numeric.columns), "categories")
    results.deliver(
        estimator,
        answer={
            "n_rows": len(numeric),
            "columns": list(numeric.columns[estimator._used]),
            "n_features": estimator.n_features_,
            "n_features_pmf": estimator.posterior_.pmf().tolist(),
            "weights": estimator.weights_.tolist(),
            "noise_scale": estimator.noise_scale_,
        },
        tables={} if out is None else _tables(estimator, table, numeric),
        left_out=table.left_out | categorical,
        out=out,
        as_json=as_json,
        source=file,
    )


def _tables(
    model: "FeatureEstimator", table: "Table", data: "pd.DataFrame"
) -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    posterior, numbers = model.posterior_, range(model.n_features_)
    probabilities = model.transform(data).round(4)
    rows = {f"feature {k}": model.assignments_[:, k] for k in numbers}
    rows |= {f"probability {k}": probabilities[:, k] for k in numbers}
    loadings = pd.DataFrame(np.vstack([model.intercept_, model.components_]), columns=data.columns)
    sizes = {
        "feature": ["intercept", *map(str, numbers)],
        "rows": [len(data), *model.assignments_.sum(axis=0)],
    }
    counts = {"probability": posterior.pmf(), "monte_carlo_error": posterior.pmf_error()}
    return {
        "assignments": results.beside(table.source, rows),
        "features": results.beside(loadings, sizes),
        "n_features": pd.DataFrame(counts).rename_axis("n_features").reset_index(),
    }
