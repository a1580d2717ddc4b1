"""Reweighting to another prior on S gives what a fit with that prior gives, or says it cannot."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_cases import fit
from scipy import stats

import dimmix as dm
from dimmix.posterior.sensitivity import reweight

RUN = {"n_chains": 2, "n_jobs": 1, "n_warmup": 200, "n_draws": 6000, "random_state": 0}
ROWS = np.array([[-2.1], [-1.7], [-0.2], [0.1], [0.6], [1.9], [2.3], [4.0]])


def vague(name, prior):
    """So few rows that the prior matters."""
    if name == "MFFM":
        family = dm.LinearGaussian(noise_scale=1.0, feature_scale=1.5)
        return dm.MFFM(family=family, prior=prior, **RUN).fit(ROWS)
    family = dm.Gaussian(1.0, mean=0.0, mean_precision=0.25, resolution=0)
    if name == "HMFM":
        return dm.HMFM(family=family, prior=prior, **RUN).fit(ROWS, groups=[0, 1] * 4)
    return dm.MFM(family=family, prior=prior, dynamic=name == "dynamic", **RUN).fit(ROWS)


@cache
def fitted():
    return vague("MFM", stats.geom(0.2))


def distance(first, second):
    length = max(len(first), len(second))
    first, second = (np.pad(pmf, (0, length - len(pmf))) for pmf in (first, second))
    return np.abs(first - second).sum() / 2


@pytest.mark.parametrize("name", ["MFM", "dynamic", "HMFM", "MFFM"])
def test_it_agrees_with_a_fit_under_the_other_prior(name):
    other = stats.poisson(1, loc=1)
    model, truth = vague(name, stats.geom(0.2)), vague(name, other).posterior_.pmf()
    result = reweight(model, other)
    assert result.fault is None
    assert distance(result.pmf, truth) < 0.05
    assert distance(model.posterior_.pmf(), truth) > 0.12


def test_the_fitted_prior_changes_nothing_even_after_set_params():
    model = vague("MFM", None).set_params(prior=stats.poisson(9, loc=1))
    np.testing.assert_allclose(reweight(model, stats.geom(0.1)).pmf, model.posterior_.pmf())


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(0.01, 500))
def test_the_result_is_a_distribution_on_no_more_draws_than_there_are(mean):
    result = reweight(fitted(), stats.poisson(mean, loc=1))
    assert result.pmf.sum() == pytest.approx(1)
    assert 0 < result.effective_draws <= 12_000


def test_a_prior_far_from_the_draws_is_not_supported():
    assert "too few draws" in reweight(fitted(), stats.poisson(80, loc=1)).fault
    beyond = reweight(fitted(), stats.randint(500, 600))
    assert "none of the draws" in beyond.fault
    assert np.isnan(beyond.pmf).all()


def test_even_weights_do_not_hide_values_that_no_draw_has(blobs):
    assert "ruled out" in reweight(vague("MFM", stats.randint(1, 4)), stats.geom(0.2)).fault
    model = dm.MFM(**RUN | {"n_draws": 1500}).fit(blobs[0])
    assert "favours S = 1," in reweight(model, stats.poisson(1e-4, loc=1)).fault


def test_a_short_run_supports_nothing():
    assert "not converged" in reweight(fit("MFM"), stats.geom(0.1)).fault


def test_bad_requests_name_the_cause():
    with pytest.raises(ValueError, match="DPM has no S"):
        reweight(fit("DPM"), stats.geom(0.1))
    with pytest.raises(ValueError, match="loc=1"):
        reweight(fitted(), stats.poisson(2))
    with pytest.raises(TypeError, match="frozen"):
        reweight(fitted(), 3)
