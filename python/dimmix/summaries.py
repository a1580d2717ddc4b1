"""The text of ``summary()``."""

from typing import TYPE_CHECKING

import numpy as np

from dimmix.posterior.posterior import Posterior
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
    means, covariances = model.means_, model.covariances_
    variances = covariances if covariances.ndim == 2 else covariances.diagonal(axis1=1, axis2=2)
    used, weights = model._schema.used, model.weights_
    between = weights @ (means - weights @ means) ** 2
    separation = between[used] / (weights @ variances)[used]
    shown = np.sort(used[np.argsort(-separation, kind="stable")[:_MOST_COLUMNS]])
    rows = [["cluster", "rows", "share", *(model._schema.names[column] for column in shown)]]
    for cluster, size in enumerate(np.bincount(model.labels_)[:_MOST_CLUSTERS]):
        places = [_with_spread(means[cluster, at], variances[cluster, at] ** 0.5) for at in shown]
        rows.append([str(cluster), f"{size:,}", f"{weights[cluster]:.1%}", *places])
    lines = table(rows)
    if model.n_clusters_ > _MOST_CLUSTERS:
        lines.append(f"  and {counted(model.n_clusters_ - _MOST_CLUSTERS, 'smaller cluster')}")
    which = f", in the {len(shown)} columns that differ most" if len(shown) < len(used) else ""
    return [*lines, f"  (mean ± standard deviation{which})"]


def _with_spread(mean: float, deviation: float) -> str:
    """To the precision of the deviation's first two digits."""
    decimals = 1 - int(np.floor(np.log10(deviation)))
    if -6 <= decimals <= 6 and abs(mean) < 1e12:
        places = max(decimals, 0)
        return f"{mean:z,.{places}f} ± {deviation:,.{places}f}"
    return f"{mean:.6g} ± {deviation:.2g}"
