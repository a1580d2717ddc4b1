"""The summary of a model of rows in groups."""

from typing import TYPE_CHECKING

from dimmix.summaries.clusters import cluster_summary
from dimmix.text import counted, printable, table

if TYPE_CHECKING:
    from dimmix.estimators.hierarchical import Hierarchical

_MOST_GROUPS = 12
_MOST_CLUSTERS = 10


def grouped_summary(model: "Hierarchical") -> str:
    groups, shares = model._groups, model.group_weights_[:, :_MOST_CLUSTERS]
    sizes, shown = groups.sizes, groups.largest(_MOST_GROUPS)
    rows = [["group", "rows", *map(str, range(shares.shape[1]))]]
    rows += [
        [printable(groups.names[at]), f"{sizes[at]:,.0f}", *(f"{one:.0%}" for one in shares[at])]
        for at in shown
    ]
    lines = table(rows)
    if len(sizes) > len(shown):
        lines.append(f"  and {counted(len(sizes) - len(shown), 'more group')}")
    return cluster_summary(model, ["", *lines, "  (each cluster's share of the group's rows)"])
