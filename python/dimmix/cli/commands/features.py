import enum
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dimmix
from dimmix import files
from dimmix.cli import options, results

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.features import FeatureEstimator
    from dimmix.files import Table


class Model(enum.StrEnum):
    MFFM = "mffm"
    IBP = "ibp"


def command(
    file: options.TableFile,
    run: options.Run,
    reading: options.Reading,
    model: Annotated[Model, Option(help="The prior on feature matrices.")] = Model.MFFM,
    standardise: Annotated[
        bool,
        Option("--standardise", help="Measure each column in its standard deviations."),
    ] = False,
) -> None:
    """Count the latent features that add up to a table's rows."""
    table = files.read_table(file, **vars(reading))
    numeric = table.frame.select_dtypes("number")
    if numeric.columns.empty:
        raise ValueError(f"{file} has no column of numbers")
    if standardise:
        deviations = numeric.std()
        numeric = (numeric - numeric.mean()) / deviations.where(deviations > 0, 1)
    estimator = getattr(dimmix, model.name)()
    results.fit(estimator, run, numeric)
    categorical = dict.fromkeys(table.frame.columns.difference(numeric.columns), "categories")
    results.deliver(
        estimator,
        run,
        answer={
            "n_rows": len(numeric),
            "columns": list(numeric.columns[estimator._used]),
            "noise_scale": estimator.noise_scale_,
        },
        tables=lambda: _tables(estimator, table, numeric),
        left_out=table.left_out | categorical,
        source=file,
    )


def _tables(
    model: "FeatureEstimator", table: "Table", data: "pd.DataFrame"
) -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    numbers = range(model.n_features_)
    probabilities = model.transform(data).round(4)
    rows = {f"feature {k}": model.assignments_[:, k] for k in numbers}
    rows |= {f"probability {k}": probabilities[:, k] for k in numbers}
    loadings = pd.DataFrame(np.vstack([model.intercept_, model.components_]), columns=data.columns)
    sizes = {
        "feature": ["intercept", *map(str, numbers)],
        "rows": [len(data), *model.assignments_.sum(axis=0)],
    }
    return {
        "assignments": results.beside(table.source, rows),
        "features": results.beside(loadings, sizes),
    }
