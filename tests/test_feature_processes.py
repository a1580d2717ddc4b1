import itertools
import pickle
from collections import Counter

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from dimmix.processes._features import FiniteFeatures, IndianBuffet

PRIORS = {
    "poisson": stats.poisson(2.5),
    "shifted poisson": stats.poisson(1.5, loc=2),
    "geometric": stats.geom(0.3, loc=-1),
    "negative binomial": stats.nbinom(2.5, 0.4),
    "beta negative binomial": stats.betanbinom(2, 3.5, 1.5),
    "zipf": stats.zipf(3.5),
    "uniform": stats.randint(0, 4),
    "table": stats.rv_discrete(values=([0, 2, 7], [0.2, 0.5, 0.3])),
}
each_prior = pytest.mark.parametrize("prior", PRIORS.values(), ids=PRIORS)


def test_log_prob_sums_the_generative_model():
    n, a, b, prior = 2, 0.7, 1.9, stats.binom(4, 0.4)
    found = Counter()
    for s in range(5):
        for columns in itertools.product(itertools.product([0, 1], repeat=n), repeat=s):
            each = [stats.betabinom(n, a, b).pmf(m) / special.comb(n, m) for m in map(sum, columns)]
            found[tuple(filter(any, columns))] += prior.pmf(s) * np.prod(each)
    process = FiniteFeatures(prior, a, b)
    for columns, probability in found.items():
        Z = np.reshape(columns, (-1, n)).T
        assert np.exp(process.log_prob(Z)) == pytest.approx(probability, rel=1e-12)
    assert process.log_prob(np.ones((n, 5))) == -np.inf
    assert process.log_prob([[1, 0], [0, 0]]) == process.log_prob([[True], [False]])


@each_prior
@pytest.mark.parametrize(("n", "a", "b"), [(1, 1, 1), (7, 0.3, 2), (10**6, 0.05, 1)])
def test_counts_follow_from_thinning_the_prior(prior, n, a, b):
    process, s = FiniteFeatures(prior, a, b), np.arange(3000)
    used = 1 - stats.betabinom(n, a, b).pmf(0)
    joint = prior.pmf(s) * stats.binom(s, used).pmf(np.arange(4)[:, None])
    assert process.n_features_pmf(n, max_features=3) == pytest.approx(joint.sum(1), rel=1e-7)
    assert process.n_features_pmf(n).sum() == pytest.approx(1, abs=1e-8)
    posterior = process.n_components_pmf(n, 2, max_components=20)
    assert posterior == pytest.approx(joint[2, :21] / joint[2].sum(), rel=1e-7)


@each_prior
@pytest.mark.parametrize(("n", "t", "a"), [(3, 0, 1), (50, 3, 1e-3), (10**9, 3, 2)])
def test_digits_agree_with_doubles(prior, n, t, a):
    process = FiniteFeatures(prior, a, 1.5)
    assert process.log_v(n, t) == pytest.approx(float(process.log_v(n, t, 20)), 1e-10, 1e-14)


@pytest.mark.parametrize(("n", "t", "a"), [(5, 2, 1.0), (40, 30, 2.0**-14)])
def test_digits_match_closed_forms(n, t, a):
    with mpmath.workdps(80):
        c = mpmath.fprod((2 + i) / (2 + i + mpmath.mpf(a)) for i in range(n))
        p = mpmath.mpf(2) ** -12
        cases = [
            (stats.poisson(900), mpmath.exp(900 * (c - 1)) * 900**t / mpmath.factorial(t)),
            (stats.geom(float(p), loc=-1), p * (1 - p) ** t / (1 - (1 - p) * c) ** (t + 1)),
        ]
        for prior, v in cases:
            process = FiniteFeatures(prior, a, 2)
            assert abs(process.log_v(n, t, digits=40) / mpmath.log(v) - 1) < 1e-39
            assert process.log_v(n, t) == pytest.approx(float(mpmath.log(v)), rel=1e-10)


@pytest.mark.parametrize("n", [3, 500])
def test_the_buffet_is_the_limit_of_many_rare_features(n):
    buffet, finite = IndianBuffet(1.7), FiniteFeatures(stats.poisson(1.7e7), 1e-7, 1)
    Z = buffet.sample(n, random_state=3)
    assert Z.shape[1] > 0
    assert buffet.log_prob(Z) == pytest.approx(finite.log_prob(Z), abs=1e-3)
    pmf = buffet.n_features_pmf(n)
    mean = 1.7 * (1 / np.arange(1, n + 1)).sum()
    assert pmf == pytest.approx(stats.poisson(mean).pmf(np.arange(len(pmf))), rel=1e-10)
    assert 1 - pmf.sum() < 1e-12
    assert float(buffet.log_v(n, 4, digits=30)) == pytest.approx(buffet.log_v(n, 4), rel=1e-13)


@pytest.mark.parametrize(
    "process", [IndianBuffet(0.8), FiniteFeatures(stats.geom(0.4, loc=-1), 0.6, 1.3)], ids=repr
)
def test_draws_come_up_as_often_as_log_prob_says(process):
    rng, total = np.random.default_rng(0), 20_000
    seen = Counter(tuple(map(tuple, process.sample(3, rng))) for _ in range(total))
    for Z, count in seen.most_common(40):
        expected = total * np.exp(process.log_prob(Z))
        assert abs(count - expected) < 4.5 * expected**0.5


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    prior=st.sampled_from(list(PRIORS.values())),
    n=st.integers(1, 10**6),
    t=st.integers(0, 3),
    a=st.floats(0.01, 50),
    b=st.floats(0.01, 50),
)
def test_one_more_row_leaves_the_law_of_the_others(prior, n, t, a, b):
    process = FiniteFeatures(prior, a, b)
    log_first_use = stats.betabinom(n + 1, a, b).logpmf(1) - np.log(n + 1)
    terms = [
        np.log(special.comb(t + j, j)) + process.log_v(n + 1, t + j) + j * log_first_use
        for j in range(150)
    ]
    assert special.logsumexp(terms) == pytest.approx(process.log_v(n, t), abs=1e-5)


def test_edges_and_bad_input():
    process = pickle.loads(pickle.dumps(FiniteFeatures(stats.zipf(1.5), 2, 3)))
    assert repr(process) == "FiniteFeatures(zipf(1.5), a=2, b=3)"
    assert process.log_v(0, 0) == 0
    assert process.n_features_pmf(0).tolist() == [1]
    assert len(process.n_features_pmf(10)) == 10_001
    assert process.sample(0, 0).shape == (0, 0)
    assert FiniteFeatures(stats.poisson(0)).sample(4, 0).shape == (4, 0)
    for call, message in [
        (lambda: FiniteFeatures(stats.poisson(1), a=0), "a must be positive"),
        (lambda: IndianBuffet(1e30), "alpha must be between"),
        (lambda: process.log_prob([[0, 2]]), "row 0, column 1"),
        (lambda: process.log_prob([0, 1]), "rows by features"),
        (lambda: process.log_v(0, 1), "no rows"),
        (lambda: IndianBuffet(1e8).sample(100), "past the limit"),
        (lambda: IndianBuffet(1e8).n_features_pmf(100), "past the limit"),
        (lambda: FiniteFeatures(stats.randint(0, 3)).n_components_pmf(5, 3), "at most 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
