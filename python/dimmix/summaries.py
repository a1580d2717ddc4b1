"""The text of ``summary()``."""

from typing import TYPE_CHECKING

import numpy as np

from dimmix.posterior.posterior import Posterior
from dimmix.profiles import column_profiles
from dimmix.text import counted, listing, table

if TYPE_CHECKING:
    from dimmix.estimators.mixture import Mixture

_MOST_COUNTS = 9
_MOST_CLUSTERS = 15
_MOST_COLUMNS = 5


def mixture_summary(model: "Mixture") -> str:
    posterior, schema = model.posterior_, model._schema
    shape = f"{counted(len(model.labels_), 'row')} and {counted(len(schema.used), 'column')}"
    lines = [
        f"{counted(model.n_clusters_, 'cluster')} in {shape}.",
        *count_lines(posterior, "cluster", model.n_clusters_),
        "",
        *_cluster_lines(model),
        "",
        f"Model: {model._process_text}; {model.family_._describe()}.",
    ]
    if set_aside := [f"{name} ({why})" for name, why in schema.set_aside().items()]:
        lines.append(f"Set aside: {listing(set_aside)}.")
    return "\n".join([*lines, *(f"{note}." for note in model._notes), run_line(posterior)])


def count_lines(posterior: Posterior, noun: str, estimate: int) -> list[str]:
    """How sure the count is."""
    pmf, errors = posterior.pmf(), posterior.pmf_error()
    mode = int(pmf.argmax())
    low, high = np.searchsorted(pmf.cumsum(), [0.025, 0.975])
    odds = "over 0.99" if pmf[mode] > 0.995 else f"{pmf[mode]:.2f}"
    sure = f"The likeliest number is {mode}, with probability {odds}"
    lines = [f"{sure}; the 95% interval is {low} to {high}." if low < high else f"{sure}."]
    if mode != estimate:
        lines.append(
            f"The draws disagree on the finer {noun}s, and the table shows their consensus."
        )
    likely = np.argsort(-pmf, kind="stable")[:_MOST_COUNTS]
    shown = np.sort(likely[pmf[likely] >= min(0.005, pmf[mode])])
    rows = [
        [f"{noun}s", *map(str, shown)],
        ["probability", *(f"{share:.3f}" for share in pmf[shown])],
        ["± Monte Carlo", *(f"{error:.3f}" for error in errors[shown])],
    ]
    return [*lines, "", *table(rows)]


def run_line(posterior: Posterior) -> str:
    """Whether to trust the run."""
    verdict = posterior.verdict
    run = f"{counted(posterior.n_chains, 'chain')} of {counted(posterior.n_draws, 'draw')}"
    if verdict.fault:
        return f"NOT CONVERGED after {run}: {verdict.fault}. Run longer before trusting this."
    return (
        f"Converged: {run}, R-hat {verdict.r_hat:.3f}, "
        f"effective sample size {verdict.log_joint_ess:,.0f}."
    )


def _cluster_lines(model: "Mixture") -> list[str]:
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
    drivers = [one for one in profiles if one.explained >= 0.5 * profiles[0].explained]
    if model.n_clusters_ > 1 and len(profiles) > 1:
        names = listing([f"{one.name} ({one.explained:.0%})" for one in drivers], 7)
        lines += [
            "",
            f"The split is driven by {names}, as shares of their variation that it explains.",
            "To leave a column out, drop it from the data, or give the command --ignore COLUMN.",
        ]
    return lines
