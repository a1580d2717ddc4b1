"""The feature laws to any number of digits."""

from typing import Any

from mpmath import mp

from dimmix._core.features import FeatureLaw
from dimmix.processes._precise_laws import SPARE_DIGITS, log_rising, precise_log_pmf
from dimmix.processes._precise_series import depth_for, log_series

# The parts of a log term have up to 16 digits before the point, and log c_n can lose 18 more.
_LOST_DIGITS = 34


def finite_features_log_v(
    law: FeatureLaw, prior: Any, a: float, b: float, n: int, t: int, digits: int
) -> Any:
    digits += SPARE_DIGITS
    with mp.workdps(digits + _LOST_DIGITS):
        log_pmf, _ = precise_log_pmf(prior)
        log_unused = log_rising(mp.mpf(b), n) - log_rising(mp.mpf(a) + b, n)

        def log_term(s: Any) -> Any:
            return log_pmf(s) + log_rising(s - t + 1, t) + (s - t) * log_unused

        pieces = law.series_pieces(n, t, depth_for(digits))
        return log_series(log_term, pieces, mp.inf, digits) - log_rising(1, t)


def buffet_log_v(alpha: float, n: int, t: int, digits: int) -> Any:
    with mp.workdps(digits + SPARE_DIGITS + _LOST_DIGITS):
        return t * mp.log(alpha) - alpha * mp.harmonic(n) - log_rising(1, t)
