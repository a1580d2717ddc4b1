import pickle

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

import dimmix as dm
from bench import workloads


def assert_same_draws(first, second, n_draws=None):
    for name, trace in first.posterior_.trace.items():
        assert np.array_equal(trace[:, :n_draws], second.posterior_.trace[name][:, :n_draws])


@parametrize_with_checks([dm.MFM(n_chains=2, n_draws=40), dm.DPM(n_chains=2, n_draws=40)])
def test_follows_scikit_learns_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("n_chains", "n_draws", "n_rows"), [(3, None, 500), (1, 20, 60_000)])
def test_draws_do_not_depend_on_the_number_of_cores(n_chains, n_draws, n_rows):
    X = workloads.three_ellipses(n_rows)[0].round(1)
    one, many = (
        dm.MFM(n_chains=n_chains, n_draws=n_draws, n_jobs=n_jobs, random_state=1).fit(X)
        for n_jobs in (1, 3)
    )
    assert_same_draws(one, many)
    assert np.array_equal(one.labels_, many.labels_)


def test_a_longer_run_extends_a_shorter_and_thinning_skips_sweeps(blobs):
    short, long = (dm.MFM(n_draws=n, random_state=0).fit(blobs[0]) for n in (50, 600))
    assert_same_draws(short, long, 50)
    thinned = dm.MFM(n_draws=200, thin=3, random_state=0).fit(blobs[0]).posterior_
    assert np.array_equal(thinned.trace["log_joint"], long.posterior_.trace["log_joint"][:, 2::3])


def test_seeds_and_chains_differ(blobs):
    traces = [
        dm.MFM(n_warmup=7, n_draws=5, random_state=seed).fit(blobs[0]).posterior_.trace["log_joint"]
        for seed in (0, 1, None, np.random.default_rng(0), np.random.RandomState(0))
    ]
    assert len(np.unique(traces)) == 100


def test_max_time_keeps_the_draws_so_far_and_warns():
    X, _ = workloads.rotated_blobs(20_000)
    with pytest.warns(ConvergenceWarning, match="max_time"):
        model = dm.MFM(max_time=1e-4, n_draws=10**6, random_state=0).fit(X)
    assert 1 <= model.posterior_.n_draws < 100
    assert len(model.labels_) == len(X)
    assert not model.converged_
    assert "NOT CONVERGED" in model.summary()


def test_progress_shows_only_where_it_is_wanted(blobs, capsys):
    dm.MFM(n_draws=50).fit(blobs[0])
    assert capsys.readouterr() == ("", "")
    dm.MFM(n_draws=50, progress=True).fit(blobs[0])
    assert "50/50" in capsys.readouterr().err


def test_a_fitted_model_pickles(blobs):
    model = dm.MFM(n_draws=50, random_state=0).fit(blobs[0])
    copy = pickle.loads(pickle.dumps(model))
    assert copy.summary() == model.summary()
    assert np.array_equal(copy.score_samples(blobs[0]), model.score_samples(blobs[0]))
    assert np.array_equal(copy.posterior_.pmf("n_components"), model.posterior_.pmf("n_components"))
