"""Convergence diagnostics and Monte Carlo errors, on (chain, draw) arrays."""

import math
from dataclasses import dataclass

import numpy as np

# A longer trace is shortened to about this many values, so that judging it stays cheap.
_MOST_VALUES = 16_000
_BATCHES = 32
_FEWEST_DRAWS = 4
_NOISE = 1e-10  # of a trace's size


def r_hat(trace: np.ndarray) -> float:
    """Rank-normalised split R-hat (Vehtari and others 2021). One chain is judged by its halves."""
    if trace.shape[1] < _FEWEST_DRAWS * (2 if len(trace) == 1 else 1):
        return math.nan
    trace = trace[:, :: math.ceil(trace.size / _MOST_VALUES)] if trace.shape[1] > 100 else trace
    trace = _without_noise(trace)
    if (trace == trace[0, 0]).all():
        return 1.0
    if (trace == trace[:, :1]).all():
        return math.inf
    from arviz_stats.base import array_stats

    if len(trace) == 1:
        trace = trace[:, trace.shape[1] % 2 :].reshape(2, -1)
    with np.errstate(invalid="ignore", divide="ignore"):
        # Folding a count about its median can leave a constant, whose R-hat is undefined.
        method = "z_scale" if trace.dtype.kind == "i" else "rank"
        value = float(array_stats.rhat(trace, method=method))
    return math.inf if math.isnan(value) else value


def effective_size(trace: np.ndarray) -> float:
    """The effective number of draws for the trace's mean; NaN if it never moved."""
    if trace.shape[1] < _FEWEST_DRAWS or not _without_noise(_extremes(trace)).std():
        return math.nan
    from arviz_stats.base import array_stats

    length = min(math.ceil(trace.size / _MOST_VALUES), max(trace.shape[1] // 100, 1))
    batches = trace[:, trace.shape[1] % length :].reshape(len(trace), -1, length)
    means = batches.mean(axis=2, dtype=float)
    if (means == means[0, 0]).all():
        return float(trace.size)
    spread = trace[:, :: math.ceil(trace.size / 2**20)].var(dtype=float)
    return float(array_stats.ess(means, method="mean")) * float(spread / means.var() or 1)


def _without_noise(trace: np.ndarray) -> np.ndarray:
    """Chains that reach one state by different ways differ in the last digits of its log joint,
    and ranks would take that for disagreement."""
    step = _NOISE * abs(trace[0, 0])
    # A trace that spans more steps than a float can count is left as it is.
    if trace.dtype.kind != "f" or not np.isfinite(step) or np.ptp(trace) / 2**53 >= step:
        return trace
    return np.asarray(((trace - trace[0, 0]) / step).round())


def _extremes(trace: np.ndarray) -> np.ndarray:
    return np.array([[trace.min(), trace.max()]])


def batch_pmfs(counts: np.ndarray) -> np.ndarray:
    """The pmf of a count within each of a few long batches, as (batch, count)."""
    per_chain = min(math.ceil(_BATCHES / len(counts)), counts.shape[1])
    batches = [batch for chain in counts for batch in np.array_split(chain, per_chain)]
    length = int(counts.max()) + 1
    return np.stack([np.bincount(batch, minlength=length) / len(batch) for batch in batches])


def standard_errors(batches: np.ndarray) -> np.ndarray:
    """Of the mean over the first axis."""
    if len(batches) < 2:
        return np.full(batches.shape[1:], np.nan)
    return np.asarray(batches.std(axis=0, ddof=1) / np.sqrt(len(batches)))


@dataclass(frozen=True)
class Verdict:
    """Whether to trust a run. A count that never moves looks perfect by itself, so the log joint
    and the chains' agreement are judged too."""

    r_hat: float  # the worse of the two traces'
    log_joint_ess: float
    pmf_error: float  # the largest Monte Carlo error of the count's probabilities
    n_draws: int
    n_chains: int

    @classmethod
    def of(cls, log_joint: np.ndarray, count: np.ndarray) -> "Verdict":
        ess = effective_size(log_joint)
        return cls(
            r_hat=float(np.max([r_hat(log_joint), r_hat(count)])),
            log_joint_ess=log_joint.size if math.isnan(ess) else ess,
            pmf_error=float(standard_errors(batch_pmfs(count)).max()),
            n_draws=log_joint.size,
            n_chains=len(log_joint),
        )

    def is_precise(self, *, finely: bool) -> bool:
        """Whether a run whose length is left to the library may stop."""
        most_error = 0.003 if finely else 0.02
        return self.r_hat <= 1.02 and self.log_joint_ess >= 200 and self.pmf_error <= most_error

    @property
    def are_apart(self) -> bool:
        """Whether the chains hardly overlap, although they have had time to."""
        return self.r_hat > 1.5 and self.n_draws >= 1000 * self.n_chains

    @property
    def fault(self) -> str | None:
        """Why the run should not be trusted, or None if it has converged."""
        if self.n_draws < 100 or math.isnan(self.r_hat):
            return f"{self.n_draws} draws are too few to judge"
        if self.r_hat > 1.05:
            parts = "chains" if self.n_chains > 1 else "chain's halves"
            return f"the {parts} disagree (R-hat {self.r_hat:.3f}, above 1.05)"
        if self.log_joint_ess < 100:
            return f"the draws are worth only {self.log_joint_ess:.0f} independent ones"
        if self.pmf_error > 0.05:
            return f"the probabilities have Monte Carlo errors of up to {self.pmf_error:.2f}"
        return None
