"""What every summary says: how sure the count is, and whether to trust the run."""

from typing import TYPE_CHECKING

import numpy as np

from dimmix.posterior.posterior import Posterior
from dimmix.text import counted, table

if TYPE_CHECKING:
    from dimmix.estimators.base import ChainEstimator

_MOST_COUNTS = 9


def framed(
    model: "ChainEstimator",
    noun: str,
    estimate: int,
    extent: str,
    body: list[str],
    notes: list[str],
) -> str:
    """A whole summary, around its ``body``."""
    return "\n".join(
        [
            f"{counted(estimate, noun)} in {extent}.",
            *_count_lines(model.posterior_, noun, estimate),
            "",
            *([*body, ""] if body else []),
            *(f"{note}." for note in notes),
            _run_line(model),
        ]
    )


def interval(pmf: np.ndarray) -> tuple[int, int]:
    """The central 95%."""
    low, high = np.searchsorted(pmf.cumsum(), [0.025, 0.975])
    return int(low), int(high)


def _count_lines(posterior: Posterior, noun: str, estimate: int) -> list[str]:
    pmf, errors = posterior.pmf(), posterior.pmf_error()
    mode = int(pmf.argmax())
    low, high = interval(pmf)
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


def _run_line(model: "ChainEstimator") -> str:
    posterior, verdict = model.posterior_, model.posterior_.verdict
    run = f"{counted(posterior.n_chains, 'chain')} of {counted(posterior.n_draws, 'draw')}"
    if verdict.fault:
        return f"NOT CONVERGED after {run}: {verdict.fault}. {model._advice()}"
    return (
        f"Converged: {run}, R-hat {verdict.r_hat:.3f}, "
        f"effective sample size {verdict.log_joint_ess:,.0f}."
    )
