"""Categorical, Poisson and multinomial clusters, and products of families, at their defaults."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import dimmix as dm
from dimmix._core import families as core
from dimmix._core import tables


def fit(family, X, n_draws=500):
    settings = {"n_chains": 2, "n_jobs": 1, "n_warmup": 300, "n_draws": n_draws}
    return dm.MFM(family=family, random_state=0, **settings).fit(X)


pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ONE_CLASS = {
    "fair coins": (dm.Categorical(), lambda rng: rng.integers(2, size=(500, 10))),
    "more coins than rows": (dm.Categorical(), lambda rng: rng.integers(2, size=(50, 100))),
    "rare flags": (dm.Categorical(), lambda rng: rng.random((500, 20)) < 0.05),
    "five levels": (dm.Categorical(), lambda rng: rng.integers(5, size=(500, 8))),
    "few events": (dm.Poisson(), lambda rng: rng.poisson(0.3, (500, 10))),
    "rare events": (dm.Poisson(), lambda rng: rng.poisson(0.02, (500, 20))),
    "many events": (dm.Poisson(), lambda rng: rng.poisson([3, 50, 1e5], (500, 3))),
    "words": (dm.Multinomial(), lambda rng: rng.multinomial(30, np.full(20, 0.05), 300)),
}


@pytest.mark.parametrize("name", ONE_CLASS)
def test_one_class_gives_one_cluster(name):
    family, draw = ONE_CLASS[name]
    model = fit(family, draw(np.random.default_rng(0)))
    assert model.n_clusters_ == 1
    assert model.posterior_.pmf("n_clusters").argmax() == 1


def test_latent_classes_are_found_with_their_probabilities():
    rng = np.random.default_rng(1)
    truth = np.repeat([0, 1, 2], [400, 300, 200])
    chances = np.where(np.arange(12) % 3 == np.arange(3)[:, None], 0.9, 0.1)
    X = np.column_stack([rng.random((900, 12)) < chances[truth], truth])
    model = fit(dm.Categorical(), X)
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(truth, model.labels_) > 0.95
    assert model.probabilities_.shape == (3, 13, 3)
    assert model.probabilities_[:, :12, 1] == pytest.approx(chances, abs=0.08)
    assert not model.probabilities_[:, :12, 2].any()
    assert model.probabilities_.sum(axis=-1) == pytest.approx(1)


def test_rates_are_found_however_far_apart():
    rates = np.array([[2, 30], [12, 5], [10_000, 5], [12_000, 5]])
    truth = np.repeat(np.arange(4), [300, 200, 30, 20])
    model = fit(dm.Poisson(), np.random.default_rng(2).poisson(rates[truth]))
    assert model.n_clusters_ == 4
    assert np.all(abs(model.rates_ - rates) < np.sqrt(rates))


def test_word_clusters_are_found():
    rng = np.random.default_rng(3)
    truth = np.repeat([0, 1, 2], 60)
    model = fit(dm.Multinomial(), rng.multinomial(40, rng.dirichlet(np.full(100, 0.2), 3)[truth]))
    assert adjusted_rand_score(truth, model.labels_) == 1


def test_an_unrelated_flag_does_not_split_blobs(blobs):
    X, truth = blobs
    flags = np.random.default_rng(4).integers(2, size=len(X))
    model = fit(
        dm.Columns([([0, 1], dm.Gaussian()), (2, dm.Categorical())]), np.column_stack([X, flags])
    )
    assert adjusted_rand_score(truth, model.labels_) == 1
    without = fit(dm.Gaussian(), X).posterior_.pmf("n_clusters")[2]
    assert model.posterior_.pmf("n_clusters")[2] > without - 0.2


def test_two_repeated_rows_are_two_clusters():
    model = fit(dm.Categorical(), np.repeat([[0, 1, 0, 1, 1], [1, 0, 1, 0, 0]], 500, axis=0))
    assert model.weights_.tolist() == [0.5, 0.5]
    assert model.posterior_.pmf("n_clusters")[2] > 0.9


def test_predictions_are_probabilities_and_ignore_the_other_rows():
    X = np.random.default_rng(5).integers([2, 3], size=(40, 2))
    model = fit(dm.Categorical(), X)
    every_row = np.indices((2, 3)).reshape(2, -1).T
    chances = np.exp(model.score_samples(every_row))
    assert chances.sum() == pytest.approx(1, abs=1e-4)
    assert np.exp(model.score_samples(every_row[:1])) == pytest.approx(chances[0], rel=1e-4)
    rows, _ = model.sample(20_000)
    assert np.bincount(rows.astype(int) @ [3, 1]) / 20_000 == pytest.approx(chances, abs=0.015)
    with pytest.warns(UserWarning, match="column 0 holds 2.0, which fitting never saw"):
        model.predict([[0, 0], [2, 0]])


def test_one_poisson_cluster_predicts_a_negative_binomial():
    counts = np.array([[0], [3], [4], [9]])
    model = dm.MFM(
        family=dm.Poisson(), prior=stats.randint(1, 2), n_draws=2000, n_jobs=1, random_state=0
    ).fit(counts)
    shape, rate = 1 / 2 + 16, 1 / 9 + 4
    expected = stats.nbinom(shape, rate / (rate + 1)).pmf([1, 4, 7])
    assert np.exp(model.score_samples([[1], [4], [7]])) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("family", [dm.Poisson(), dm.Multinomial()])
@pytest.mark.parametrize(
    ("value", "cause"), [(-1, "negative"), (0.5, "whole number"), (2e9, "at most")]
)
def test_a_bad_cell_is_named(family, value, cause):
    frame = pd.DataFrame({"wrens": [1, 0, 2], "owls": [0, 1, value]})
    with pytest.raises(ValueError, match=f"row 2, column 'owls' holds .*{cause}"):
        fit(family, frame)


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (dm.Categorical(concentration=0), "concentration must be between"),
        (dm.Categorical(concentration=[1, 2]), "concentration must be a number"),
        (dm.Poisson(shape=np.nan), "shape must be between"),
        (dm.Poisson(rate=-1), "rate must be between"),
        (dm.Poisson(rate=[1, 2, 3]), "rate has 3 entries, but the data have 2 columns"),
    ],
)
def test_a_bad_setting_is_named(family, message):
    with pytest.raises(ValueError, match=message):
        fit(family, [[0, 1], [1, 0]])


def test_too_many_levels_are_refused():
    with pytest.raises(ValueError, match="column 1 has 10,001 different values"):
        fit(dm.Categorical(), np.c_[np.zeros(10_001), np.arange(10_001)])


def test_a_product_needs_families_on_the_same_rows():
    def counts(n_rows):
        values = np.ones((n_rows, 1))
        return tables.poisson(values, core.measure_columns(values), [], [])

    for families, message in [
        ([], "at least one"),
        ([counts(2), None], "missing"),
        ([counts(2), counts(3)], "has 3 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            tables.columns(families)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    arrays(
        int,
        array_shapes(min_dims=2, max_dims=2, max_side=6),
        elements=st.sampled_from([0, 1, 2, 300]),
    ),
    st.sampled_from([dm.Categorical(), dm.Poisson(), dm.Multinomial()]),
)
def test_any_small_table_gets_probabilities(X, family):
    scores = fit(family, X, n_draws=50).score_samples(X)
    assert np.all(np.isfinite(scores) & (scores < 1e-3))
