"""The laws to any number of digits. Parameters count as the exact values of their floats."""

from collections.abc import Callable
from typing import Any

from mpmath import mp

from dimmix import priors
from dimmix._core.processes import PartitionLaw
from dimmix.processes._precise_series import Function, depth_for, log_series

SPARE_DIGITS = 10


def log_rising(x: Any, k: Any) -> Any:
    """The log of the rising factorial x^(k), as exact after the point as the working precision."""
    if k == 0:
        return mp.zero
    with mp.extraprec(max(mp.mag(x + k), 0) + 10):
        return mp.loggamma(x + k) - mp.loggamma(x)


def _log_choose(n: Any, k: Any) -> Any:
    return log_rising(n - k + 1, k) - log_rising(1, k)


def _log_power(base: Any, exponent: Any) -> Any:
    return exponent * mp.log(base) if exponent else mp.zero


def _negative_binomial(k: Any, n: Any, p: Any) -> Any:
    return _log_choose(k + n - 1, k) + _log_power(p, n) + _log_power(1 - p, k)


def _binomial(k: Any, n: Any, p: Any) -> Any:
    return _log_choose(n, k) + _log_power(p, k) + _log_power(1 - p, n - k)


def _log_beta_moment(a: Any, b: Any, heads: Any, tails: Any) -> Any:
    return log_rising(a, heads) + log_rising(b, tails) - log_rising(a + b, heads + tails)


# Log-pmfs, with SciPy's names and arguments.
_FORMULAS: dict[str, Callable[..., Any]] = {
    "bernoulli": lambda k, p: _binomial(k, 1, p),
    "betabinom": lambda k, n, a, b: _log_choose(n, k) + _log_beta_moment(a, b, k, n - k),
    "betanbinom": lambda k, n, a, b: _log_choose(k + n - 1, k) + _log_beta_moment(a, b, n, k),
    "binom": _binomial,
    "boltzmann": lambda k, rate, n: mp.log(mp.expm1(-rate) / mp.expm1(-rate * n)) - rate * k,
    "geom": lambda k, p: mp.log(p) + _log_power(1 - p, k - 1),
    "hypergeom": lambda k, total, good, drawn: (
        _log_choose(good, k) + _log_choose(total - good, drawn - k) - _log_choose(total, drawn)
    ),
    "nbinom": _negative_binomial,
    "poisson": lambda k, mean: _log_power(mean, k) - mean - log_rising(1, k),
    "randint": lambda k, low, high: -mp.log(high - low),
}


def precise_log_pmf(frozen: Any) -> tuple[Function, Any]:
    """A prior's log-pmf on its support, and the power of s at which its mass beyond s falls."""
    description = priors.describe_count_prior(frozen)
    family = description["family"]
    shapes = [mp.mpf(shape) for shape in description.get("shapes", ())]
    loc = description.get("loc")
    if family == "zipf":
        log_zeta = mp.log(mp.zeta(shapes[0]))
        return lambda s: -shapes[0] * mp.log(s - loc) - log_zeta, shapes[0] - 1
    if family in _FORMULAS:
        tail_index = shapes[1] if family == "betanbinom" else mp.inf
        return lambda s: _FORMULAS[family](s - loc, *shapes), tail_index
    if family == "table":
        counts, masses = description["counts"], description["probabilities"]
    else:
        counts, log_masses = priors.count_table(frozen)
        masses = [mp.exp(log_mass) for log_mass in log_masses]
    table = dict(zip(counts, masses, strict=True))
    total = mp.fsum(masses)
    return lambda s: mp.log(table[int(s)] / total), mp.inf


def finite_mixture_log_v(
    law: PartitionLaw, prior: Any, gamma: float, n: int, t: int, digits: int
) -> Any:
    digits += SPARE_DIGITS
    # The parts of a log term have up to 16 digits before the point.
    with mp.workdps(digits + 16):
        if n == t == 1:
            return -mp.log(gamma)
        log_pmf, tail_index = precise_log_pmf(prior)

        def log_term(s: Any) -> Any:
            return log_pmf(s) + log_rising(s - t + 1, t) - log_rising(gamma * s, n)

        pieces = law.series_pieces(n, t, depth_for(digits))
        return log_series(log_term, pieces, tail_index + (n - t), digits)


def pitman_yor_log_v(alpha: float, discount: float, n: int, t: int, digits: int) -> Any:
    # Under an extreme alpha the logs below cancel in as many digits as it has.
    with mp.workdps(digits + SPARE_DIGITS + 16), mp.extraprec(abs(mp.mag(alpha or 1))):
        precise_alpha = mp.mpf(alpha)
        if t == 0:
            opened = -mp.log(alpha) if alpha > 0 else 0
        elif discount:
            opened = _log_power(discount, t - 1) + log_rising(precise_alpha / discount + 1, t - 1)
        else:
            opened = _log_power(alpha, t - 1)
        return opened - log_rising(precise_alpha + 1, n - 1)
