"""The answers that users came for."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import adjusted_rand_score

import dimmix as dm
from bench import workloads

# Miller and Harrison (2018), Table 1: p(S = s | galaxy data) for s = 2, ..., 8.
PUBLISHED = [0.000, 0.060, 0.134, 0.187, 0.194, 0.158, 0.110]


@pytest.mark.parametrize("sampler", ["auto", "blocked", "collapsed"])
def test_galaxy_matches_the_published_posterior(sampler):
    model = dm.MFM(
        family=dm.IndependentGaussian(resolution=0),
        prior=stats.randint(1, 31),
        sampler=sampler,
        n_draws=400_000 if sampler == "collapsed" else None,
        random_state=0,
    ).fit(dm.datasets.galaxy())
    assert model.posterior_.pmf("n_components")[2:9] == pytest.approx(PUBLISHED, abs=0.01)
    assert model.converged_


def test_five_normals_give_five_clusters_at_scale():
    X, truth = workloads.five_normals(100_000)
    model = dm.MFM(random_state=0).fit(X)
    assert model.n_clusters_ == model.posterior_.pmf("n_clusters").argmax() == 5
    assert adjusted_rand_score(truth, model.labels_) > 0.98
    assert np.sort(model.means_[:, 0]) == pytest.approx([-8, -4, 0, 4, 8], abs=0.03)
    assert model.covariances_.ravel() == pytest.approx(0.5, abs=0.03)
    assert model.converged_


@pytest.mark.parametrize("estimator", [dm.MFM, dm.DPM])
def test_one_normal_gives_one_cluster(estimator):
    assert estimator(random_state=0).fit(workloads.one_normal(2000)[0]).n_clusters_ == 1


@pytest.mark.parametrize(
    ("workload", "least_score"),
    [
        (lambda seed: workloads.rotated_blobs(10_000, seed), 0.92),
        (lambda seed: workloads.wide_blobs(1000, seed), 0.99),
        (lambda seed: workloads.three_ellipses(10_000, seed), 0.72),
        (lambda seed: workloads.wide_blobs(1500, seed, d=600, k=6), 0.99),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_one_short_chain_finds_the_clusters(workload, least_score, seed):
    X, truth = workload(seed)
    model = dm.MFM(n_chains=1, n_draws=20, random_state=seed).fit(X)
    assert model.n_clusters_ == truth.max() + 1
    assert adjusted_rand_score(truth, model.labels_) > least_score


def test_a_cluster_of_one_row_in_a_thousand_is_found():
    rng = np.random.default_rng(0)
    truth = rng.choice(3, 40_000, p=[0.6, 0.399, 0.001])
    X = rng.standard_normal((40_000, 3)) + 7 * np.eye(3)[truth]
    model = dm.MFM(n_chains=1, n_draws=50, random_state=0).fit(X)
    assert np.bincount(model.labels_) == pytest.approx(np.bincount(truth), abs=3)


@pytest.mark.parametrize(("n_rows", "side"), [(500, 5), (2000, 10)])
def test_a_lattice_is_not_taken_for_stripes(n_rows, side):
    truth = np.arange(n_rows) % side**2
    X = np.random.default_rng(0).normal(size=(n_rows, 2)) + 10 * np.c_[np.divmod(truth, side)]
    posterior = dm.MFM(n_warmup=20, n_draws=20, random_state=0).fit(X).posterior_
    assert min(adjusted_rand_score(truth, labels) for labels in posterior.labels[:, -1]) > 0.95


def test_there_is_no_cap_on_the_number_of_clusters():
    X = np.repeat(np.arange(300.0), 3)[:, None] + np.random.default_rng(0).normal(0, 0.01, (900, 1))
    family = dm.Gaussian(1e-4, mean=150, mean_precision=1e-8, resolution=0)
    model = dm.DPM(family=family, n_chains=1, n_draws=20, random_state=0).fit(X)
    assert model.n_clusters_ == 300
    assert model.posterior_.labels.max() >= 299


def test_the_dpm_keeps_tiny_clusters_that_min_share_ignores():
    posterior = dm.DPM(random_state=0).fit(workloads.five_normals(5000)[0]).posterior_
    everything, sizeable = posterior.pmf(), posterior.pmf(min_share=0.05)
    assert everything[5] < 0.2
    assert sizeable.argmax() == 5


def test_a_bounded_prior_bounds_the_count():
    model = dm.MFM(prior=stats.randint(1, 4), random_state=0).fit(workloads.five_normals(1000)[0])
    assert model.posterior_.trace["n_components"].max() == 3
    assert model.n_clusters_ <= 3
    assert model.new_cluster_proba([[100.0]]) == pytest.approx(0)


@pytest.mark.parametrize("seed", [3, 128, 131])
def test_one_short_chain_finds_clusters_that_no_column_shows(seed):
    X, _ = workloads.wide_blobs(1000, seed)
    assert dm.MFM(n_chains=1, n_warmup=0, n_draws=4, random_state=seed).fit(X).n_clusters_ == 3
