"""The findings of a model that puts rows in clusters."""

from typing import Any

import numpy as np

from dimmix import plots
from dimmix.plots._density import default_column, draw_density
from dimmix.plots._partitions import draw_profile
from dimmix.plots._rows import SURE, Rows, ranked_columns
from dimmix.plots._scatter import draw_clusters
from dimmix.plots._style import colour
from dimmix.report.parts import Cell, Part, Section, Table, fine_percent, panels, picture
from dimmix.summaries.clusters import cluster_notes
from dimmix.summaries.profiles import ColumnProfile, column_profiles, drivers
from dimmix.text import counted, listing

_MOST_CLUSTERS = 100
_MOST_COLUMNS = 18
_MOST_CELLS = 400
_COLUMNS_ACROSS = 5
_MOST_PANELS = 8
_LEAST_EXPLAINED = 0.03


def extent(model: Any) -> str:
    groups = f" from {counted(len(model.groups_), 'group')}" if hasattr(model, "groups_") else ""
    return counted(len(model.labels_), "row") + groups


def notes(model: Any) -> list[str]:
    names, (first, *rest) = model._schema.used_names, cluster_notes(model, 30)
    return [first, f"It uses {counted(len(names), 'column')}: {listing(names, 30)}", *rest]


def sections(model: Any, X: Any) -> list[Section]:
    rows = Rows.of(model, X)
    found = [Section("What the clusters are", _profiles(model) + _maps(model, rows))]
    if hasattr(model, "groups_"):
        ax = plots.groups(model, ax=panels(1, 1.6 + 0.17 * min(len(model.groups_), 30))[0])
        caption = "Each bar is a group, divided among the clusters."
        found.append(Section("The groups", [picture(ax, "The clusters in each group", caption)]))
    return [*found, Section("How well they hold", _checks(model, rows))]


def _profiles(model: Any) -> list[Part]:
    sizes = np.bincount(model.labels_)[:_MOST_CLUSTERS]
    profiles = column_profiles(model)
    shown = profiles[: min(_MOST_COLUMNS, max(_MOST_CELLS // len(sizes), 3))]
    parts: list[Part] = []
    if model.n_clusters_ > 1 and len(profiles) > 1:
        names = [one.name for one in drivers(profiles)]
        parts += [
            f"The clusters differ most in {listing(names, 7)}.",
            "To leave a column out, give the command --ignore COLUMN, or drop it from the data.",
        ]
    swatches = [Cell(str(cluster), swatch=colour(cluster)) for cluster in range(len(sizes))]
    first = [
        [Cell("Rows"), *(Cell(f"{size:,}") for size in sizes)],
        [Cell("Share"), *(Cell(fine_percent(size / len(model.labels_))) for size in sizes)],
    ]
    levels = model._schema.levels
    shown.sort(key=lambda one: (not levels[one.position], one.position))
    columns = [*first, *(_column(model, one, len(sizes)) for one in shown)]
    n_tables = 1 if len(columns) <= _COLUMNS_ACROSS + 1 else -(-len(columns) // _COLUMNS_ACROSS)
    for number, batch in enumerate(np.array_split(np.arange(len(columns)), n_tables), 1):
        head, *body = map(
            list, zip([Cell("Cluster"), *swatches], *(columns[at] for at in batch), strict=True)
        )
        caption = _key(model, shown, len(profiles)) if number == n_tables else ""
        parts.append(Table(head, body, caption))
    return parts


def _column(model: Any, profile: ColumnProfile, n_clusters: int) -> list[Cell]:
    tints = np.zeros(model.n_clusters_)
    means = getattr(model, "means_", None)
    if means is not None and not model._schema.levels[profile.position] and profile.explained > 0:
        gaps = means[:, profile.position] - model.weights_ @ means[:, profile.position]
        deviation = np.sqrt(model.weights_ @ gaps**2 / profile.explained)
        tints = np.nan_to_num(gaps / (1.5 * deviation)).clip(-1, 1)
    note = f"{profile.explained:.0%} explained" if model.n_clusters_ > 1 else None
    cells = [Cell(profile.cells[at], tint=float(tints[at])) for at in range(n_clusters)]
    return [Cell(profile.name, note=note), *cells]


def _key(model: Any, shown: list[ColumnProfile], n_columns: int) -> str:
    are_categories = {bool(model._schema.levels[one.position]) for one in shown}
    lines = []
    if False in are_categories:
        lines.append("Numbers are a cluster's mean ± its standard deviation, in the data's units.")
        lines.append(
            "Orange is above the overall mean, and blue is below it." * (model.n_clusters_ > 1)
        )
    if True in are_categories:
        lines.append(
            "A category is the cluster's commonest, with its estimated share, which stays short "
            "of 100% even if every row has it."
        )
    if model.n_clusters_ > 1:
        lines.append("“Explained” is the part of a column's variation that lies between clusters.")
    if len(shown) < n_columns:
        lines.append(f"These are the {len(shown)} of {n_columns:,} columns that differ most.")
    if model.n_clusters_ > _MOST_CLUSTERS:
        lines.append(
            f"Not shown: {counted(model.n_clusters_ - _MOST_CLUSTERS, 'smaller cluster')}."
        )
    return " ".join(filter(None, lines))


def _maps(model: Any, rows: Rows) -> list[Part]:
    columns = ranked_columns(model)
    strips = 1.1 + 0.16 * min(model.n_clusters_, 14)
    ax = draw_clusters(model, rows, None, panels(1, 4.4 if len(columns) > 1 else strips + 0.4)[0])
    caption = "Each point is a row, in its cluster's colour. Hollow points could belong elsewhere."
    if len(columns) > 2:
        caption += " Clusters that overlap here may differ in other columns."
    parts: list[Part] = [picture(ax, "The rows, coloured by cluster", caption)]
    if len(columns) > 2 and model.n_clusters_ > 1:
        telling = sum(one.explained >= _LEAST_EXPLAINED for one in column_profiles(model))
        shown = sorted(columns[: min(telling, _MOST_PANELS)], key=lambda one: one.position)
        for kind, chosen in (
            ("numbers", [one for one in shown if not one.levels]),
            ("categories", [one for one in shown if one.levels]),
        ):
            if not chosen:
                continue
            axes = panels(len(chosen), strips, across=3 if len(chosen) % 3 == 0 else 2)
            for column, ax in zip(chosen, axes, strict=True):
                draw_profile(model, rows, column, ax, terse=True)
            caption = f"The columns of {kind} that set the clusters apart."
            parts.append(picture(ax, f"Columns of {kind}, cluster by cluster", caption))
    return parts


def _checks(model: Any, rows: Rows) -> list[Part]:
    parts: list[Part] = []
    if model.n_clusters_ > 1:
        n_sure = int((rows.certainty[: rows.n_random] >= SURE).sum())
        total = counted(rows.n_random, "row" if rows.n_random == rows.n_all else "sampled row")
        parts.append(f"Rows whose cluster is at least {SURE:.0%} sure: {n_sure:,} of {total}.")
    column = default_column(model)
    axes = panels(1 if column is None else 2, 3.3)
    plots.similarity(model, ax=axes[0])
    caption = (
        "how often each pair of rows lands in one cluster. A solid square is a firm cluster, and "
        "shading outside the squares shows which ones blur together."
    )
    if column is None:
        caption = caption[0].upper() + caption[1:]
    else:
        draw_density(model, rows, column, 0.95, axes[1])
        caption = (
            f"Left: {caption} Right: what the model predicts for {column.name}, over the data. "
            "If the two differ much, the model's clusters have the wrong shape."
        )
    return [*parts, picture(axes[0], "The similarity of rows, and the model's fit", caption)]
