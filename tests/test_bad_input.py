"""Each error names its cause."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import dimmix as dm


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.empty((0, 2)), "no rows"),
        (pd.DataFrame({"a": []}), "no rows"),
        ([[1, 2], [3, np.inf]], "row 1, column 1"),
        (pd.DataFrame({"mass": [1, 2, -np.inf]}), "row 2, column .mass."),
        ([[1.0], [1e200]], "row 1"),
        ([[1e-200], [3e-200]], "varies by less than"),
        (np.arange(5.0), "2D"),
        (["tall", "short"], "2D"),
    ],
)
def test_bad_data(X, message):
    with pytest.raises(ValueError, match=message):
        dm.MFM().fit(X)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (dm.MFM(prior=stats.poisson(3)), "loc=1"),
        (dm.MFM(prior=stats.logser(0.5)), "logser"),
        (dm.MFM(prior=3), "prior"),
        (dm.MFM(gamma=0), "gamma"),
        (dm.MFM(gamma=stats.norm()), "gamma"),
        (dm.MFM(dynamic="yes"), "dynamic"),
        (dm.DPM(alpha=np.nan), "alpha"),
        (dm.DPM(discount=1), "discount"),
        (dm.DPM(discount=0.5, sampler="blocked"), "collapsed"),
        (dm.MFM(sampler="slice"), "sampler"),
        (dm.MFM(n_chains=0), "n_chains"),
        (dm.MFM(n_jobs=0), "n_jobs"),
        (dm.MFM(n_draws=2.5), "n_draws"),
        (dm.MFM(n_warmup=-1), "n_warmup"),
        (dm.MFM(thin=0), "thin"),
        (dm.MFM(max_time=0), "max_time"),
        (dm.MFM(random_state=-1), "random_state"),
        (dm.MFM(family="gaussian"), "family"),
        (dm.MFM(family=dm.Gaussian("tied")), "covariance"),
        (dm.MFM(family=dm.Gaussian(-1)), "covariance must be positive"),
        (dm.MFM(family=dm.Gaussian([[1, 2], [2, 1]])), "positive definite"),
        (dm.MFM(family=dm.Gaussian(1, dof=4)), "known"),
        (dm.MFM(family=dm.Gaussian(mean=[0, 0, 0])), "mean has 3"),
        (dm.MFM(family=dm.Gaussian(mean=np.nan)), "mean must be finite"),
        (dm.MFM(family=dm.Gaussian(mean_precision=0)), "mean_precision"),
        (dm.MFM(family=dm.Gaussian(dof=1)), "dof"),
        (dm.MFM(family=dm.Gaussian(scale=np.eye(3))), "scale has shape"),
        (dm.MFM(family=dm.Gaussian("diag", scale=np.eye(2))), "vector"),
        (dm.MFM(family=dm.Gaussian(resolution=-1)), "resolution"),
        (dm.MFM(family=dm.IndependentGaussian(1.0)), "covariance"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_parameters(blobs, model, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(blobs[0])


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (dm.MFM(), "birds.csv", "read_table"),
        (dm.HMFM(), ["a first text", "a second"], "CountVectorizer"),
        (dm.HDP(), pd.DataFrame({"mass": [3, 4], "kind": ["gull", "tern"]}), "'kind'.*groups="),
    ],
)
def test_likely_first_mistakes(model, X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(X)


def test_a_refused_fit_leaves_the_earlier_one(blobs):
    model = dm.MFM(n_draws=20, random_state=0).fit(blobs[0])
    with pytest.raises(ValueError, match="infinite"):
        model.fit([[1, 2, np.inf]])
    assert (model.predict(blobs[0]) == blobs[1]).all()


@pytest.mark.parametrize(
    "model",
    [
        dm.MFM(gamma=1e-8),
        dm.MFM(gamma=1e8),
        dm.MFM(gamma=stats.gamma(0.001, scale=1000)),
        dm.MFM(prior=stats.zipf(1.01), gamma=0.01),
        dm.MFM(prior=stats.zipf(1.1), dynamic=True),
        dm.MFM(prior=stats.poisson(900, loc=1)),
        dm.MFM(prior=stats.randint(10**6, 10**9)),
        dm.DPM(alpha=1e-12),
        dm.DPM(alpha=1e9),
        dm.DPM(alpha=stats.gamma(0.001, scale=1000)),
        dm.DPM(discount=0.99),
        dm.MFM(family=dm.Gaussian(dof=1.0001, scale=1e-30, mean_precision=1e-30)),
        dm.MFM(family=dm.Gaussian(mean=1e9, scale=1e30, mean_precision=1e30)),
        dm.MFM(family=dm.Gaussian(1e-30)),
        dm.MFM(family=dm.Gaussian(resolution=1e9)),
        dm.DPM(family=dm.IndependentGaussian("diag", dof=1e-3, mean_precision=1e20)),
    ],
)
def test_extreme_priors_run(blobs, model):
    model.set_params(n_chains=2, n_warmup=20, n_draws=30, random_state=0).fit(blobs[0][:60])
    assert np.isfinite(model.posterior_.trace["log_joint"]).all()
    assert np.isfinite(model.predict_proba(blobs[0])).all()
    assert "cluster" in model.summary()
