import enum
from typing import TYPE_CHECKING, Annotated

from typer import Option

import dimmix
from dimmix import files
from dimmix.cli import options, results

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.mixture import Mixture
    from dimmix.files import Table


class Model(enum.StrEnum):
    MFM = "mfm"
    DPM = "dpm"


def command(
    file: options.TableFile,
    run: options.Run,
    reading: options.Reading,
    model: Annotated[Model, Option(help="The prior on partitions.")] = Model.MFM,
) -> None:
    """Count the clusters among a table's rows."""
    table = files.read_table(file, **vars(reading))
    mixture = getattr(dimmix, model.name)()
    results.fit(mixture, run, table.frame)
    results.deliver(
        mixture,
        run,
        answer={"n_rows": len(table.frame), "columns": mixture._schema.used_names},
        tables=lambda: _tables(mixture, table),
        left_out=table.left_out,
        source=file,
        data=table.frame,
    )


def _tables(mixture: "Mixture", table: "Table") -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    from dimmix.data.schema import are_numbers

    labels = mixture.labels_
    certainty = mixture.predict_proba(table.frame)[np.arange(len(labels)), labels]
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
    }
