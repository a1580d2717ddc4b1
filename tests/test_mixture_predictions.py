import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import dimmix as dm

FAMILIES = [
    dm.Gaussian(),
    dm.Gaussian("diag"),
    dm.Gaussian(1.0),
    dm.Gaussian([[1, 0.2], [0.2, 1]]),
    dm.IndependentGaussian(),
    dm.IndependentGaussian("diag"),
]


def quick(family=None, **parameters):
    return dm.MFM(family=family, n_chains=2, n_draws=300, random_state=0, **parameters)


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
def test_fitted_attributes_and_predictions(blobs, family):
    X, truth = blobs
    model = quick(family).fit(X)
    assert (model.labels_ == truth).all()
    assert model.weights_ == pytest.approx([170 / 300, 130 / 300])
    assert model.means_ == pytest.approx(np.array([[0, 0], [8, 0]]), abs=0.25)
    variances = [np.diag(c) if c.ndim == 2 else c for c in model.covariances_]
    assert np.array(variances) == pytest.approx(1, abs=0.3)
    assert (model.predict(X) == truth).all()
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert model.predict_proba([[4.1, 0]])[0] == pytest.approx(0.5, abs=0.49)
    assert model.new_cluster_proba([[0, 0], [1000, 1000]]) == pytest.approx([0, 1], abs=1e-3)


@pytest.mark.parametrize("family", FAMILIES, ids=repr)
def test_the_predictive_density_sums_to_one_and_fits_the_samples(blobs, family):
    model = quick(family).fit(blobs[0][:40])
    xs, ys = np.linspace(-30, 40, 351), np.linspace(-30, 30, 301)
    grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    mass = np.exp(model.score_samples(grid.reshape(-1, 2))).reshape(grid.shape[:2]) * 0.2**2
    assert mass.sum() == pytest.approx(1, abs=0.005)
    rows, labels = model.sample(5000)
    cdf = mass.sum(axis=1).cumsum()
    assert stats.kstest(rows[:, 0], lambda x: np.interp(x, xs + 0.1, cdf)).pvalue > 1e-3
    assert np.mean(model.predict(rows)[labels >= 0] == labels[labels >= 0]) > 0.98


def test_the_predictive_density_of_one_component_is_students_t():
    x = np.random.default_rng(1).normal(3, 2, 12)
    family = dm.Gaussian(mean=1, mean_precision=0.5, dof=3, scale=4, resolution=0)
    model = dm.MFM(family=family, prior=stats.randint(1, 2), n_draws=64)
    precision = 0.5 + 12
    scatter = 4 + 12 * x.var() + 0.5 * 12 / precision * (x.mean() - 1) ** 2
    width = np.sqrt(scatter * (precision + 1) / precision / 15)
    exact = stats.t(15, (0.5 + x.sum()) / precision, width)
    points = np.array([1.0, 3.0, 6.0])
    fits = (model.set_params(random_state=seed).fit(x[:, None]) for seed in range(40))
    scores = np.mean([fit.score_samples(points[:, None]) for fit in fits], axis=0)
    assert scores == pytest.approx(exact.logpdf(points), abs=0.03)


def test_a_rows_result_does_not_depend_on_the_others(blobs):
    model = quick().fit(blobs[0])
    together = model.score_samples(blobs[0])
    assert [model.score_samples(blobs[0][[at]])[0] for at in (0, 17, 299)] == list(
        together[[0, 17, 299]]
    )


def test_columns_are_matched_by_name(blobs):
    frame = pd.DataFrame(blobs[0], columns=["length", "width"])
    model = quick().fit(frame)
    assert "length" in model.summary()
    with pytest.raises(ValueError, match="width"):
        model.predict(frame[["length"]])


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.integers(1, 40),
    st.integers(1, 6),
    st.sampled_from([1e-60, 1e-3, 1, 1e60]),
    st.sampled_from([0, 1, 12]),
    st.sampled_from([dm.MFM, dm.DPM]),
)
def test_any_small_table_gives_finite_results(n_rows, n_columns, unit, decimals, estimator):
    X = unit * np.random.default_rng(n_rows).standard_cauchy((n_rows, n_columns)).round(decimals)
    model = estimator(n_chains=2, n_warmup=20, n_draws=20, random_state=0).fit(X)
    sizes = np.bincount(model.labels_)
    assert (np.diff(sizes) <= 0).all()
    assert sizes.min() > 0
    assert model.posterior_.pmf().sum() == pytest.approx(1)
    for result in (model.means_, model.covariances_, model.score_samples(X), model.sample(5)[0]):
        assert np.isfinite(result).all()
    assert model.summary().startswith(f"{model.n_clusters_} cluster")


def test_masked_cells_are_missing(blobs):
    hidden = np.random.default_rng(0).random(blobs[0].shape) < 0.1
    tables = (
        np.ma.array(np.where(hidden, 1e6, blobs[0]), mask=hidden),
        np.where(hidden, np.nan, blobs[0]),
    )
    masked, plain = (dm.MFM(n_draws=20, random_state=0).fit(X) for X in tables)
    assert (masked.means_ == plain.means_).all()


def test_one_row_of_a_frame_may_be_a_series(blobs):
    frame = pd.DataFrame(blobs[0], columns=["a", "b"]).assign(kind=["gull", "tern"] * 150)
    model = dm.MFM(n_draws=20, random_state=0).fit(frame)
    assert model.score_samples(frame.iloc[7]) == model.score_samples(frame.iloc[[7]])
