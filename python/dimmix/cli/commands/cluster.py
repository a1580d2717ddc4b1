import enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dimmix.cli import options, results

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.mixture import Mixture
    from dimmix.files import Table


class Model(enum.StrEnum):
    MFM = "mfm"
    DPM = "dpm"


def command(
    file: Annotated[Path, Argument(help="A table: CSV, TSV, .xlsx, .parquet or .npy.")],
    seed: options.Seed = None,
    out: options.Out = None,
    as_json: options.Json = False,
    model: Annotated[Model, Option(help="The prior on partitions.")] = Model.MFM,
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
    """Count the clusters among a table's rows."""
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
    from dimmix import DPM, MFM

    mixture = (MFM if model is Model.MFM else DPM)(
        random_state=seed,
        n_chains=chains,
        n_draws=draws,
        thin=thin,
        n_jobs=jobs,
        max_time=max_time,
        checkpoint=checkpoint,
    )
    results.fit(mixture, table.frame, out=out, scheduler=scheduler)
    results.deliver(
        mixture,
        answer={
            "n_rows": len(table.frame),
            "columns": mixture._schema.used_names,
            "n_clusters": mixture.n_clusters_,
            "n_clusters_pmf": mixture.posterior_.pmf().tolist(),
            "weights": mixture.weights_.tolist(),
        },
        tables={} if out is None else _tables(mixture, table),
        left_out=table.left_out,
        out=out,
        as_json=as_json,
        source=file,
        data=table.frame,
    )


def _tables(mixture: "Mixture", table: "Table") -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    from dimmix.data.schema import are_numbers

    labels, posterior = mixture.labels_, mixture.posterior_
    certainty = mixture.predict_proba(table.frame)[np.arange(len(labels)), labels]
    counts = {"probability": posterior.pmf(), "monte_carlo_error": posterior.pmf_error()}
    sizes = {"cluster": range(mixture.n_clusters_), "rows": np.bincount(labels)}
    centres = pd.DataFrame(mixture.means_, columns=table.frame.columns)
    for column, levels in enumerate(mixture._schema.levels):
        if levels and not are_numbers(levels):
            commonest = mixture.probabilities_[:, column].argmax(axis=1)
            centres[centres.columns[column]] = np.array(levels, dtype=object)[commonest]
    return {
        "labels": results.beside(
            table.source, {"cluster": labels, "probability": certainty.round(4)}
        ),
        "clusters": results.beside(centres, sizes),
        "n_clusters": pd.DataFrame(counts).rename_axis("n_clusters").reset_index().iloc[1:],
    }
