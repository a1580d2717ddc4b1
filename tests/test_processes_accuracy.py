"""v_n(t) and the new-cluster weight, against sums that mpmath takes by another route."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from scipy import special, stats

from dimmix.processes import DP, MF

lg = mp.loggamma
HOLES = {1: 0.25, 4: 0.25, 5: 0.125, 1000: 0.25, 10**9: 0.125}


def log_beta(a, b):
    return lg(a) + lg(b) - lg(mp.mpf(a) + b)


# Each prior: its SciPy form, its log-pmf, and its support if that is finite.
PRIORS = {
    "geom": (stats.geom(0.1), lambda s: mp.log(0.1) + (s - 1) * mp.log1p(-0.1), None),
    "poisson": (stats.poisson(900, loc=1), lambda s: (s - 1) * mp.log(900) - 900 - lg(s), None),
    "nbinom": (
        stats.nbinom(0.5, 0.001, loc=1),
        lambda s: lg(s - 0.5) - lg(s) - lg(0.5) + mp.log(0.001) / 2 + (s - 1) * mp.log1p(-0.001),
        None,
    ),
    "zipf": (stats.zipf(1.1), lambda s: -1.1 * mp.log(s) - mp.log(10.584448464950801), None),
    "betanbinom": (
        stats.betanbinom(2, 0.5, 3, loc=1),
        lambda s: mp.log(s) + log_beta(2.5, s + 2) - log_beta(0.5, 3),
        None,
    ),
    "randint": (stats.randint(1, 301), lambda s: -mp.log(300), range(1, 301)),
    "holes": (
        stats.rv_discrete(values=(list(HOLES), list(HOLES.values()))),
        lambda s: mp.log(HOLES[int(s)]),
        HOLES,
    ),
}


def peak_edges(log_f, grid, heights):
    """Points around each local maximum, two standard deviations apart."""
    for at in range(1, len(grid) - 1):
        if heights[at - 1] < heights[at] >= heights[at + 1]:
            low, high = grid[at - 1], grid[at + 1]
            while high - low > 1e-6:
                left, right = 0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high
                low, high = (left, high) if log_f(left) < log_f(right) else (low, right)
            bend = 2 * log_f(low) - log_f(low - 1e-4) - log_f(low + 1e-4)
            yield from low + 1e-4 / float(mp.sqrt(bend)) * np.arange(-12, 13, 2)


def reference_log_v(name, gamma, n, t):
    """Fades from a sum over x = s - t into an integral over log x, which errs by exp(-9π²)."""
    _, log_pmf, support = PRIORS[name]
    first = max(t, 1)

    def log_term(x):
        with mp.workdps(35 + int(math.log10(x + 1))):
            s = first + mp.mpf(x)
            return log_pmf(s) + lg(s + 1) - lg(s - t + 1) - lg(gamma * s + n) + lg(gamma * s)

    if support is not None:
        return mp.log(mp.fsum(mp.exp(log_term(s - first)) for s in support if s >= t))

    def fade(x):
        return math.erfc((30 - x) / 3) / 2

    def log_f(u):
        return log_term(math.exp(u)) + u

    total = mp.fsum(mp.exp(log_term(x)) * (1 - fade(x)) for x in range(60))
    grid = [*np.arange(2, 5, 0.2), *range(5, 60)]
    if n - t < 2 and name in ("zipf", "betanbinom"):
        grid += range(60, 400, 20)
    peaks = peak_edges(log_f, grid, [log_f(u) for u in grid])
    edges = sorted({*grid, *(u for u in peaks if 2 < u < 60)})
    heights = {u: log_f(u) for u in edges}
    floor = max(heights.values()) - 40
    nodes, weights = np.polynomial.legendre.leggauss(14)
    for low, high in pairwise(edges):
        if max(heights[low], heights[high]) > floor:
            for node, weight in zip(nodes, weights, strict=True):
                u = low + (mp.mpf(high) - low) * (1 + mp.mpf(node)) / 2
                x = mp.exp(u)
                total += (mp.mpf(high) - low) / 2 * weight * fade(x) * x * mp.exp(log_term(x))
    return mp.log(total)


SIZES = [(1, 0), (2, 1), (6, 6), (82, 7), (1000, 999), (10**8, 3), (10**8, 10**4)]
SIZES += [(10**8, 5 * 10**7), (10**8, 10**8 - 1), (10**8, 10**8)]


@pytest.mark.parametrize("name", PRIORS)
@pytest.mark.parametrize("gamma", [0.01, 1.0])
def test_log_v_and_weight_have_ten_digits(name, gamma):
    process = MF(PRIORS[name][0], gamma)
    for n, t in SIZES:
        with mp.workdps(35):
            log_v = reference_log_v(name, gamma, n, t)
            assert process.log_v(n, t) == pytest.approx(float(log_v), rel=1e-10, abs=0), (n, t)
            if log_v == -mp.inf:
                continue
            has_no_mean = t == n and name in ("zipf", "betanbinom")
            above = mp.inf if has_no_mean else reference_log_v(name, gamma, n, t + 1)
            weight = float(gamma * mp.exp(above - log_v))
        assert process.new_cluster_weight(n, t) == pytest.approx(weight, rel=1e-10, abs=0), (n, t)


def test_terms_with_two_peaks():
    # The prior falls steeply from its first count, while the other factor rises to a far peak.
    counts = np.arange(200, 30_000)
    logs = -28 * np.log(counts - 199.0) - np.log(special.zeta(28))
    for i in range(205):
        logs += np.log((counts - i if i < 200 else 1) / (counts + i))
    falls = np.diff(logs) < 0
    assert falls[0]
    assert not falls.all()
    process = MF(stats.zipf(28, loc=199))
    assert process.log_v(205, 200) == pytest.approx(special.logsumexp(logs), rel=1e-12)
    mean_excess = special.softmax(logs) @ (counts - 200)
    assert process.new_cluster_weight(205, 200) == pytest.approx(mean_excess, rel=1e-10, abs=0)


def test_prior_with_huge_parameters():
    process = MF(stats.betanbinom(1e6, 0.01, 5e5, loc=1))
    assert process.log_v(2, 1) == pytest.approx(float(process.log_v(2, 1, digits=16)), rel=1e-13)


def decades(low, high):
    return st.floats(low, high).map(lambda power: 10**power)


any_prior = st.one_of(
    st.builds(stats.geom, decades(-9, 0), loc=st.integers(0, 50)),
    st.builds(stats.poisson, decades(-6, 9), loc=st.just(1)),
    st.builds(stats.nbinom, decades(-3, 5), decades(-6, 0), loc=st.just(1)),
    st.builds(stats.betanbinom, decades(-2, 3), decades(-2, 3), decades(-2, 3), loc=st.just(1)),
    st.builds(stats.zipf, decades(-4, 2).map(lambda excess: 1 + excess)),
    st.builds(stats.randint, st.just(1), st.integers(2, 10**12)),
)


@settings(deadline=None, derandomize=True, max_examples=300)
@given(any_prior, decades(-8, 4), decades(0, 9), st.floats(0, 1), st.booleans())
def test_recurrence(prior, gamma, size, depth, from_top):
    process, n = MF(prior, gamma), int(size)
    t = n + 1 - int(n**depth) if from_top else int(n**depth)
    step = math.log(n + gamma * t + process.new_cluster_weight(n + 1, t))
    assert process.log_v(n, t) == pytest.approx(process.log_v(n + 1, t) + step, 1e-11, 1e-11)


def assert_digits(found, expected, digits):
    assert isinstance(found, mp.mpf)
    assert abs(found / expected - 1) < mp.mpf(10) ** -digits


def test_digits_match_closed_forms():
    with mp.workdps(120):
        # Σ p (1 - p)^(s - 1) / (s + 1), a logarithm's series.
        for p in map(mp.mpf, (0.1, 1e-6)):
            expected = mp.log(p * (-mp.log(p) - (1 - p)) / (1 - p) ** 2)
            assert_digits(MF(stats.geom(float(p))).log_v(2, 1, digits=60), expected, 60)
        # Σ (s - 1) / (s + 1) s^-a, with the fraction expanded in 1 / s.
        a = mp.mpf(1.1)
        series = mp.fsum(2 * (-1) ** k * mp.zeta(a + k, 2) for k in range(1, 250))
        expected = mp.log((mp.zeta(a, 2) + series) / mp.zeta(a))
        assert_digits(MF(stats.zipf(1.1)).log_v(2, 2, digits=60), expected, 60)
        # Σ 1 / (s (s + 1)²).
        found = MF(stats.betanbinom(1, 1, 1, loc=1)).log_v(2, 1, digits=60)
        assert_digits(found, mp.log(2 - mp.zeta(2)), 60)
        # Σ 1 / (s + 1) up to a billion.
        found = MF(stats.randint(1, 10**9 + 1)).log_v(2, 1, digits=60)
        assert_digits(found, mp.log((mp.harmonic(10**9 + 1) - 1) / 10**9), 60)
        # Four fair coins.
        terms = [mp.binomial(4, s - 1) / 16 * s / mp.rf(s / 2, 3) for s in range(1, 6)]
        found = MF(stats.binom(4, 0.5, loc=1), 0.5).log_v(3, 1, digits=100)
        assert_digits(found, mp.log(mp.fsum(terms)), 100)
        assert_digits(DP(2, 0.5).log_v(4, 3, digits=100), mp.log(mp.mpf(2.5) * 3 / 60), 100)
        assert_digits(DP(2).log_v(4, 3, digits=100), mp.log(mp.mpf(8) / 120), 100)


@pytest.mark.parametrize(
    "prior",
    [
        *(prior for prior, _, _ in PRIORS.values()),
        stats.bernoulli(0.3, loc=3),
        stats.betabinom(20, 2, 3, loc=1),
        stats.boltzmann(0.5, 12, loc=1),
        stats.hypergeom(30, 12, 9, loc=1),
        stats.zipfian(1.5, 40),
    ],
)
def test_digits_agree_with_doubles_and_leave_mpmath_alone(prior):
    process, precision = MF(prior, 0.3), mp.prec
    for n, t in [(0, 0), (1, 1), (4, 4), (10**8, 3), (10**8, 10**8)]:
        expected = process.log_v(n, t)
        assert float(process.log_v(n, t, digits=15)) == pytest.approx(expected, rel=1e-12)
    assert mp.prec == precision


@pytest.mark.parametrize("alpha", [1e-320, 0.01, 3.0, 1e6, 1e18])
@pytest.mark.parametrize("discount", [0.0, 1e-9, 0.5])
def test_dirichlet_log_v_has_ten_digits(alpha, discount):
    for n, t in [(2, 1), (5, 5), (10**8, 3), (10**8, 10**8 - 1), (10**8, 10**8)]:
        with mp.workdps(100):
            a = mp.mpf(alpha)
            rising = mp.rf(a / discount + 1, t - 1) * mp.mpf(discount) ** (t - 1) if discount else 0
            expected = float(mp.log((rising or a ** (t - 1)) / mp.rf(a + 1, n - 1)))
        process = DP(alpha, discount)
        assert process.log_v(n, t) == pytest.approx(expected, rel=1e-10, abs=1e-15)
        assert float(process.log_v(n, t, 20)) == pytest.approx(expected, rel=1e-14, abs=1e-50)
        assert process.new_cluster_weight(n, t) == pytest.approx(alpha + t * discount)
