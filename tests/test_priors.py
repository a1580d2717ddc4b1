"""From scipy.stats to the core, to JSON and back."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from dimmix import priors


class Triangle(stats.rv_discrete):
    def _pmf(self, k):
        return k / 10


TABLE = stats.rv_discrete(values=([7, 1, 3, 2], [0.5, 0.2, 0.3, 0.0]))
PRIORS = [
    (stats.geom(0.1), "geom(0.1)"),
    (stats.geom(p=0.5, loc=-1), "geom(0.5, loc=-1)"),
    (stats.geom(1), "geom(1)"),
    (stats.poisson(900, 1), "poisson(900, loc=1)"),
    (stats.poisson(mu=0, loc=2), "poisson(0, loc=2)"),
    (stats.nbinom(p=0.02, n=2.5), "nbinom(2.5, 0.02)"),
    (stats.nbinom(0.3, 0.4), "nbinom(0.3, 0.4)"),
    (stats.betanbinom(1, 4, b=3, loc=1), "betanbinom(1, 4, 3, loc=1)"),
    (stats.betanbinom(30, 0.5, 7), "betanbinom(30, 0.5, 7)"),
    (stats.randint(np.int64(-2), 28, loc=3), "randint(-2, 28, loc=3)"),
    (stats.zipf(1.1), "zipf(1.1)"),
    (stats.binom(20, 0.3, loc=1), "binom(20, 0.3, loc=1)"),
    (stats.binom(5, 1.0), "binom(5, 1)"),
    (TABLE, "a table on 1 to 7"),
    (TABLE(loc=2), "a table on 3 to 9"),
    (Triangle(a=1, b=4, name="geom")(), "a table on 1 to 4"),
]


@pytest.mark.parametrize(("frozen", "text"), PRIORS)
def test_count_prior_matches_scipy_before_and_after_json(frozen, text):
    counts = np.arange(-2, 1500)
    with np.errstate(divide="ignore"):
        expected = frozen.logpmf(counts)
    saved = json.dumps(priors.describe_count_prior(frozen), allow_nan=False)
    restored = priors.restore_count_prior(json.loads(saved))
    for given_prior in (frozen, restored):
        prior = priors.count_prior(given_prior)
        np.testing.assert_allclose([prior.log_pmf(s) for s in counts], expected, 1e-11, 1e-11)
        assert prior.lowest == counts[expected > -np.inf][0]
        assert priors.count_prior_text(given_prior) == text
    assert priors.describe_count_prior(restored) == json.loads(saved)


@pytest.mark.skipif(not hasattr(stats, "poisson_binom"), reason="needs SciPy 1.15")
def test_a_vector_parameter_of_one_distribution_is_accepted():
    frozen = stats.poisson_binom([0.5, 0.2], loc=1)
    assert np.exp(priors.count_prior(frozen).log_pmf(3)) == pytest.approx(0.1)
    assert priors.describe_count_prior(frozen)["counts"] == [1, 2, 3]


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 200), st.floats(0.01, 100), st.floats(0.01, 100), st.integers(0, 10**4))
def test_beta_negative_binomial_matches_scipy(n, a, b, count):
    frozen = stats.betanbinom(n, a, b)
    assert priors.count_prior(frozen).log_pmf(count) == pytest.approx(
        frozen.logpmf(count), abs=1e-9
    )


@pytest.mark.parametrize(
    ("frozen", "cause"),
    [
        (5, "frozen scipy.stats"),
        (None, "got None"),
        (stats.geom, "geom without its parameters"),
        (stats.norm(), "got norm"),
        (stats.logser(0.5), r"logser.*not supported; use one of geom"),
        (stats.geom(0), "p must be between"),
        (stats.geom(np.nan), "p must be between"),
        (stats.geom([0.1, 0.2]), "single numbers"),
        (stats.geom(0.1, loc=0.5), "whole numbers"),
        (stats.poisson(3, loc=-1), "negative"),
        (stats.poisson(-1), "the mean must be"),
        (stats.nbinom(1e9, 1e-9), "the mean must be"),
        (stats.betanbinom(1, 0, 1), "a must be"),
        (stats.zipf(1), "above 1"),
        (stats.randint(5, 5), "below high"),
        (stats.randint(1, 10**15), "past the limit"),
        (stats.binom(10, 2), "invalid"),
        (stats.binom(10**9, 0.5), "past the limit"),
        (stats.rv_discrete(values=([1, 2.5], [0.5, 0.5])), "whole numbers"),
        (Triangle(a=1, b=3)(), "sum to 0.6"),
    ],
)
def test_bad_count_prior_names_its_cause(frozen, cause):
    with pytest.raises((ValueError, TypeError), match=f"^group_prior.*{cause}"):
        priors.count_prior(frozen, name="group_prior")


@pytest.mark.parametrize(
    ("value", "expected", "text"),
    [
        (2, (2.0, None, None), "2"),
        (np.float32(0.5), (0.5, None, None), "0.5"),
        (stats.gamma(3), (3.0, 3.0, 1.0), "gamma(3)"),
        (stats.gamma(2, 0, 0.25), (0.5, 2.0, 4.0), "gamma(2, scale=0.25)"),
        (stats.gamma(scale=49, a=2), (98.0, 2.0, 1 / 49), "gamma(2, scale=49)"),
    ],
)
def test_concentration_before_and_after_json(value, expected, text):
    saved = json.dumps(priors.describe_concentration(value))
    for given_value in (value, priors.restore_concentration(json.loads(saved))):
        assert priors.concentration(given_value, name="alpha") == priors.Concentration(*expected)
        assert priors.concentration_text(given_value) == text


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (0, "positive"),
        (np.inf, "finite"),
        (np.nan, "positive"),
        (True, "got True"),
        ("1", "got '1'"),
        (stats.gamma, "without its parameters"),
        (stats.expon(), "got expon"),
        (stats.gamma(2, 4), "loc=0, not 4; give its scale as scale="),
        (stats.gamma(-1), "positive, finite shape"),
        (stats.gamma(1, scale=0), "positive, finite shape and scale"),
        (stats.gamma([1, 2]), "single numbers"),
    ],
)
def test_bad_concentration_names_its_cause(value, cause):
    with pytest.raises((ValueError, TypeError), match=f"^alpha.*{cause}"):
        priors.concentration(value, name="alpha")


def test_restoring_takes_only_distributions_on_counts():
    with pytest.raises(ValueError, match="ttest_ind"):
        priors.restore_count_prior({"family": "ttest_ind", "shapes": [1, 2], "loc": 0})


def test_mpmath_is_imported_only_on_first_use():
    script = "import sys, dimmix.processes; sys.exit('mpmath' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
