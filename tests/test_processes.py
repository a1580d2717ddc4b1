"""Probabilities of partitions, the counts they imply, draws, and bad input."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mpmath import mp
from scipy import special, stats

from dimmix.processes import DP, MF

GEOMETRIC = MF(stats.geom(0.1))
HOLES = stats.rv_discrete(values=([1, 3, 40], [0.2, 0.5, 0.3]))
LIGHT = [GEOMETRIC, MF(stats.poisson(2, loc=1), 0.3), MF(stats.randint(1, 4), 5), MF(HOLES, 0.01)]
LIGHT += [DP(1.5), DP(1, 0.25), DP(-0.1, 0.2)]
ALL = [*LIGHT, MF(stats.zipf(1.1)), MF(stats.betanbinom(1, 0.5, 3, loc=1), 0.5), DP(0, 0.9)]


def partitions(n):
    found = [()]
    for _ in range(n):
        found = [(*start, label) for start in found for label in range(len(set(start)) + 1)]
    return found


def assert_fits(draws, probabilities):
    """Pearson's test, with the rare outcomes pooled."""
    counts = Counter(draws)
    assert all(probabilities[outcome] > 0 for outcome in counts)
    common = [outcome for outcome, p in probabilities.items() if p * len(draws) > 10]
    found = np.array([counts[outcome] for outcome in common])
    expected = np.array([probabilities[outcome] * len(draws) for outcome in common])
    rest = (found.sum() - expected.sum()) ** 2 / max(len(draws) - expected.sum(), 1)
    assert stats.chi2.sf(((found - expected) ** 2 / expected).sum() + rest, len(common)) > 1e-4


@pytest.mark.parametrize("process", ALL, ids=repr)
@pytest.mark.parametrize("n", [0, 1, 2, 6])
def test_partitions_sum_to_one_and_to_the_prior_of_clusters(process, n):
    by_count = np.zeros(n + 1)
    for labels in partitions(n):
        by_count[len(set(labels))] += np.exp(process.log_prob(labels))
    assert by_count.sum() == pytest.approx(1, abs=1e-13)
    np.testing.assert_allclose(process.n_clusters_pmf(n), by_count, rtol=1e-12)


def test_log_prob_and_components_follow_from_the_generative_model():
    gamma, sizes = 0.7, [3, 1, 1]
    joint = np.zeros(41)
    for s in (3, 40):
        counts = sizes + [0] * (s - 3)
        one_labelling = stats.dirichlet_multinomial.pmf(counts, [gamma] * s, 5) / 20
        joint[s] = HOLES.pmf(s) * special.perm(s, 3) * one_labelling
    process = MF(HOLES, gamma)
    assert process.log_prob(["b", "a", "b", "c", "b"]) == pytest.approx(np.log(joint.sum()))
    np.testing.assert_allclose(process.n_components_pmf(5, 3), joint / joint.sum(), rtol=1e-11)


@settings(deadline=None, derandomize=True)
@given(st.sampled_from(ALL), st.lists(st.integers(-3, 8), min_size=1, max_size=40))
def test_summing_out_the_last_point_leaves_the_smaller_partition(process, labels):
    extended = [process.log_prob([label, *labels]) for label in {*labels, 99}]
    assert np.logaddexp.reduce(extended) == pytest.approx(process.log_prob(labels), abs=1e-11)


@pytest.mark.parametrize("n", [300, 10**6, 10**12])
def test_prior_of_clusters_has_the_known_mean(n):
    with mp.workdps(40):
        # Under γ = 1, a given one of s components stays empty with chance (s - 1) / (s - 1 + n).
        s = np.arange(1, 1000)
        cases = [
            (GEOMETRIC, stats.geom(0.1).pmf(s) @ (s * (n / (s - 1 + n)))),
            (DP(3), 3 * (mp.digamma(3 + n) - mp.digamma(3))),
            (DP(2, 0.125), 16 * (mp.rf(2.125, n) / mp.rf(2, n) - 1)),
            (MF(stats.randint(500, 501), 0.01), 500 * (1 - mp.rf(4.99, n) / mp.rf(5, n))),
        ]
    for process, mean in cases:
        pmf = process.n_clusters_pmf(n)
        assert pmf.sum() == pytest.approx(1, abs=1e-11)
        assert pmf @ np.arange(len(pmf)) == pytest.approx(float(mean), rel=1e-10)


def test_prior_of_clusters_is_right_in_each_entry_at_large_n():
    # Under γ = 1 all compositions of n into s parts are equally likely.
    n, s = 10**6, 2000
    pmf = MF(stats.randint(s, s + 1)).n_clusters_pmf(n)
    for t in (1900, 1990, 2000):
        exact = mp.binomial(s, t) * mp.binomial(n - 1, t - 1) / mp.binomial(n + s - 1, s - 1)
        assert pmf[t] == pytest.approx(float(exact), rel=1e-10, abs=0)


def test_prior_of_clusters_nears_the_prior_of_components_when_weights_are_even():
    pmf = MF(stats.poisson(20, loc=1), 300).n_clusters_pmf(10**7)
    np.testing.assert_allclose(pmf, stats.poisson.pmf(np.arange(len(pmf)), 20, loc=1), rtol=1e-9)


def test_prior_of_clusters_under_a_heavy_tail_can_be_cut_short():
    process = MF(stats.zipf(1.1))
    np.testing.assert_allclose(
        process.n_clusters_pmf(3000, max_clusters=50), process.n_clusters_pmf(3000)[:51], rtol=1e-11
    )
    with pytest.raises(ValueError, match="max_clusters"):
        process.n_clusters_pmf(10**9)
    pmf = process.n_clusters_pmf(10**9, max_clusters=20)
    np.testing.assert_allclose(pmf, stats.zipf.pmf(np.arange(21), 1.1), rtol=1e-6)
    assert list(DP(1).n_clusters_pmf(2, max_clusters=3)) == pytest.approx([0, 0.5, 0.5, 0])


def test_components_pmf_is_cut_but_never_rescaled():
    assert GEOMETRIC.n_components_pmf(82, 6).sum() == pytest.approx(1, abs=1e-12)
    heavy = MF(stats.zipf(1.1))
    pmf = heavy.n_components_pmf(1, 1)
    assert len(pmf) == 1_000_002
    beyond = special.zeta(1.1, len(pmf)) / special.zeta(1.1)
    assert 1 - pmf.sum() == pytest.approx(beyond, rel=1e-10)
    np.testing.assert_array_equal(heavy.n_components_pmf(1, 1, max_components=9), pmf[:10])


@pytest.mark.parametrize("process", ALL, ids=repr)
def test_restaurant_fits_the_law(process):
    rng = np.random.default_rng(0)
    draws = [tuple(process.sample(5, rng).tolist()) for _ in range(10_000)]
    assert_fits(draws, {labels: np.exp(process.log_prob(labels)) for labels in partitions(5)})


@pytest.mark.parametrize("process", LIGHT, ids=repr)
def test_labels_drawn_from_the_sticks_fit_the_law(process):
    rng = np.random.default_rng(1)
    draws = []
    for _ in range(5000):
        edges = process.sample_weights(rng, tolerance=1e-5).cumsum()
        names = {}
        draws.append(
            tuple(names.setdefault(k, len(names)) for k in edges.searchsorted(rng.random(4)))
        )
    assert_fits(draws, {labels: np.exp(process.log_prob(labels)) for labels in partitions(4)})


def test_finite_sticks_number_as_the_prior_says():
    rng, prior = np.random.default_rng(2), stats.poisson(4, loc=1)
    process = MF(prior, 0.001)
    draws = [process.sample_weights(rng) for _ in range(3000)]
    np.testing.assert_allclose([weights.sum() for weights in draws], 1, rtol=1e-12)
    assert_fits([len(weights) for weights in draws], {s: prior.pmf(s) for s in range(40)})


def test_sticks_stop_at_the_tolerance_or_the_limit():
    weights = DP(5).sample_weights(0, tolerance=1e-3)
    assert 1 - weights.sum() < 1e-3 <= 1 - weights[:-1].sum()
    np.testing.assert_array_equal(DP(5).sample_weights(0, max_atoms=4), weights[:4])


def test_dirichlet_measure_of_a_set_is_beta():
    rng, base = np.random.default_rng(3), stats.uniform()
    measures = [DP(2).sample_measure(base, rng) for _ in range(1000)]
    masses = [measure.weights[measure.atoms < 0.25].sum() for measure in measures]
    assert stats.kstest(masses, stats.beta(0.5, 1.5).cdf).pvalue > 1e-4


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize(
    "base", [stats.multivariate_normal([0, 0]), lambda rng, size: rng.normal(size=(size, 2))]
)
def test_measure_has_one_atom_for_each_weight(size, base):
    atoms, weights = MF(stats.randint(size, size + 1)).sample_measure(base, random_state=0)
    assert (atoms.shape, weights.shape) == ((size, 2), (size,))


@pytest.mark.parametrize("make", [int, np.random.default_rng, np.random.RandomState])
def test_the_same_seed_gives_the_same_draw(make):
    first, again, other = (DP(5).sample(100, random_state=make(seed)) for seed in (7, 7, 8))
    assert list(first) == list(again) != list(other)


def test_processes_pickle_and_print():
    for process, text in [
        (GEOMETRIC, "MF(geom(0.1), gamma=1)"),
        (DP(1, 0.25), "DP(alpha=1, discount=0.25)"),
    ]:
        copy = pickle.loads(pickle.dumps(process))
        assert (repr(copy), copy.log_v(9, 2)) == (text, process.log_v(9, 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MF(stats.poisson(3)), "loc=1"),
        (lambda: MF(stats.geom(0.1), 0), "gamma must be positive"),
        (lambda: MF(stats.geom(0.1), 1e-200), "gamma must be between"),
        (lambda: MF(stats.geom(0.1), stats.gamma(1)), "gamma must be a number"),
        (lambda: DP(np.nan), "alpha must be positive"),
        (lambda: DP(-0.5, 0.5), "above -discount"),
        (lambda: DP(1, 1), "discount must be"),
        (lambda: GEOMETRIC.log_v(3, 4), "number of clusters"),
        (lambda: GEOMETRIC.log_v(-1, 0), "n must be a whole number"),
        (lambda: GEOMETRIC.log_v(10**30, 1), "n must be a whole number"),
        (lambda: GEOMETRIC.log_v(5, 1.5), "t must be a whole number"),
        (lambda: GEOMETRIC.log_v("5", 1), "n must be a whole number"),
        (lambda: GEOMETRIC.log_v(5, 1, digits=0), "digits"),
        (lambda: DP(1).new_cluster_weight(3, 4), "t cannot be above n"),
        (lambda: GEOMETRIC.log_prob([[0, 1]]), "one-dimensional"),
        (lambda: GEOMETRIC.log_prob([0, np.nan]), "position 1 is missing"),
        (lambda: MF(HOLES).n_components_pmf(100, 41), "at most 40 components"),
        (lambda: MF(stats.geom(1e-9)).n_components_pmf(1, 1), "past the limit"),
        (lambda: GEOMETRIC.sample(10**10), "number of points"),
        (lambda: GEOMETRIC.sample(5, random_state=-1), "random_state"),
        (lambda: DP(1).sample_weights(tolerance=0), "tolerance"),
        (lambda: DP(1).sample_weights(max_atoms=10**10), "number of weights"),
        (lambda: DP(1).sample_measure("normal"), "base must be"),
        (lambda: DP(1).sample_measure(lambda rng, size: 0.0), "atoms"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()
