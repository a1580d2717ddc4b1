"""The summary of a model that puts rows in clusters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dimmix.summaries.counts import framed
from dimmix.summaries.profiles import column_profiles, drivers
from dimmix.text import counted, listing, table, with_reasons

_MOST_CLUSTERS = 15
_MOST_COLUMNS = 5


def cluster_summary(model: Any, more: Sequence[str] = ()) -> str:
    """``more`` are lines to put after the clusters."""
    shape = f"{counted(len(model.labels_), 'row')} and {counted(len(model._schema.used), 'column')}"
    body = [*_cluster_lines(model), *more]
    return framed(model, "cluster", model.n_clusters_, shape, body, cluster_notes(model))


def cluster_notes(model: Any, most_columns: int = 5) -> list[str]:
    notes = [f"Model: {model._process_text}; {model.family_._describe()}"]
    if set_aside := model._schema.set_aside():
        notes.append(f"Set aside: {with_reasons(set_aside, most_columns)}")
    return [*notes, *model._notes]


def _cluster_lines(model: Any) -> list[str]:
    profiles = column_profiles(model)
    shown = sorted(profiles[:_MOST_COLUMNS], key=lambda profile: profile.position)
    rows = [["cluster", "rows", "share", *(profile.name for profile in shown)]]
    for cluster, size in enumerate(np.bincount(model.labels_)[:_MOST_CLUSTERS]):
        share = f"{size / len(model.labels_):.1%}"
        rows.append([str(cluster), f"{size:,}", share, *(one.cells[cluster] for one in shown)])
    lines = table(rows)
    if model.n_clusters_ > _MOST_CLUSTERS:
        lines.append(f"  and {counted(model.n_clusters_ - _MOST_CLUSTERS, 'smaller cluster')}")
    are_categories = {bool(model._schema.levels[profile.position]) for profile in shown}
    keys = [("mean ± standard deviation", "commonest value")[key] for key in sorted(are_categories)]
    which = f", in the {len(shown)} columns that differ most" if len(shown) < len(profiles) else ""
    lines.append(f"  ({' or '.join(keys)}{which})")
    if model.n_clusters_ > 1 and len(profiles) > 1:
        names = listing([f"{one.name} ({one.explained:.0%})" for one in drivers(profiles)], 7)
        lines += [
            "",
            f"The split is driven by {names}, as shares of their variation that it explains.",
            "To leave a column out, drop it from the data, or give the command --ignore COLUMN.",
        ]
    return lines
