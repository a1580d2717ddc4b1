"""What sets each cluster apart, column by column, in the data's own names and units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimmix.estimators.parameters import variances_of


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    position: int  # in the user's table
    explained: float  # the share of the column's variation that lies between the clusters
    cells: list[str]  # a few characters for each cluster


def column_profiles(model: Any) -> list[ColumnProfile]:
    """For each column that a fitted model of rows uses, those that differ most first."""
    schema, weights = model._schema, model.weights_
    profiles = []
    for column in map(int, schema.used):
        if levels := schema.levels[column]:
            between, within, cells = _categories(model.probabilities_[:, column], levels, weights)
        else:
            means, variances = _moments(model, column)
            between, within = weights @ (means - weights @ means) ** 2, weights @ variances
            cells = list(map(_with_spread, means, np.sqrt(variances)))
        explained = float(between / (between + within)) if between > 0 else 0.0
        profiles.append(ColumnProfile(schema.names[column], column, explained, cells))
    return sorted(profiles, key=lambda profile: -profile.explained)


def drivers(profiles: list[ColumnProfile]) -> list[ColumnProfile]:
    """Those that are explained at least half as well as the best."""
    return [one for one in profiles if one.explained >= 0.5 * profiles[0].explained]


def _with_spread(mean: float, deviation: float) -> str:
    """To the precision of the deviation's first two digits."""
    decimals = 1 - int(np.floor(np.log10(max(deviation, 1e-300))))
    if -6 <= decimals <= 6 and abs(mean) < 1e12:
        places = max(decimals, 0)
        mark = "," if abs(mean) >= 10_000 else ""  # A year takes none.
        return f"{mean:z{mark}.{places}f} ± {deviation:{mark}.{places}f}"
    return f"{mean:.6g} ± {deviation:.2g}"


def _moments(model: Any, column: int) -> tuple[np.ndarray, np.ndarray]:
    for name in ("rates_", "components_"):
        means = getattr(model, name, None)
        if means is not None and not np.isnan(means[0, column]):
            rates = means[:, column]
            return rates, rates if name == "rates_" else rates * (1 - rates)
    return model.means_[:, column], variances_of(model.means_, model.covariances_)[:, column]


def _categories(
    probabilities: np.ndarray, levels: list[Any], weights: np.ndarray
) -> tuple[float, float, list[str]]:
    """Variation is Gini's, which makes the share explained Goodman and Kruskal's tau."""
    between = weights @ ((probabilities - weights @ probabilities) ** 2).sum(axis=1)
    within = weights @ (1 - (probabilities**2).sum(axis=1))
    texts = [f"{level:g}" if isinstance(level, float) else str(level) for level in levels]
    return between, within, [f"{texts[row.argmax()]} {row.max():.0%}" for row in probabilities]
