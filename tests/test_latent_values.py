"""Heavy tails and missing cells, against a posterior that is enumerated by plain simulation."""

import itertools

import numpy as np
import pytest
from scipy import special, stats

import dimmix as dm

ROWS = np.array([[0.0, 0.3], [0.4, np.nan], [np.nan, 2.0], [4.5, 2.4]])
PRIOR = {"mean": 1.0, "mean_precision": 0.3, "dof": 4, "scale": [1.0, 2.0], "resolution": 0}
TAILS = {np.inf: 1 / 2} | dict.fromkeys([3, 4, 6, 8, 12, 20, 40], 1 / 14)
NEW_ROW = np.array([np.nan, 1.0])


def prior_draws(covariance, count=200_000):
    rng = np.random.default_rng(0)
    if covariance == "full":
        covariances = stats.invwishart(4, np.diag([1.0, 2.0])).rvs(count, rng)
    else:
        covariances = ([1.0, 2.0] / rng.chisquare(4, (count, 2)))[:, None] * np.eye(2)
    noise = np.linalg.cholesky(covariances / 0.3) @ rng.standard_normal((count, 2, 1))
    return 1.0 + noise[..., 0], covariances


def densities(row, means, covariances, dof):
    seen = np.flatnonzero(~np.isnan(row))
    gaps, blocks = (row - means)[:, seen], covariances[:, seen][:, :, seen]
    distances = (gaps * np.linalg.solve(blocks, gaps[..., None])[..., 0]).sum(axis=1)
    if np.isinf(dof):
        shape = np.exp(-distances / 2) / (2 * np.pi) ** (len(seen) / 2)
    else:
        constant = special.poch(dof / 2, len(seen) / 2) / (dof * np.pi) ** (len(seen) / 2)
        shape = constant * (1 + distances / dof) ** (-(dof + len(seen)) / 2)
    return shape / np.sqrt(np.linalg.det(blocks))


def partition_weights(rows, covariance, tails):
    """The joint density of the rows with each partition, under a DP with alpha 1."""
    draws, weights = prior_draws(covariance), {}
    labelings = [
        labels
        for labels in itertools.product(*(range(at + 1) for at in range(len(rows))))
        if all(labels[at] <= max(labels[:at]) + 1 for at in range(1, len(rows)))
    ]
    for dof, chance in tails.items():
        each, evidence = np.array([densities(row, *draws, dof) for row in rows]), {}
        for labels in labelings:
            weight = chance / special.factorial(len(rows))
            for cluster in set(labels):
                members = tuple(np.flatnonzero(np.equal(labels, cluster)))
                if members not in evidence:
                    evidence[members] = each[list(members)].prod(axis=0).mean()
                weight *= special.gamma(len(members)) * evidence[members]
            weights[labels] = weights.get(labels, 0) + weight
    return weights


@pytest.mark.parametrize(
    ("family", "tails"),
    [
        (dm.Gaussian("full", **PRIOR), {np.inf: 1}),
        (dm.Gaussian("diag", **PRIOR), {np.inf: 1}),
        (dm.StudentT("full", tail_dof=3, **PRIOR), {3: 1}),
        (dm.StudentT("diag", tail_dof=3, **PRIOR), {3: 1}),
        (dm.StudentT("full", **PRIOR), TAILS),
    ],
    ids=["normal", "normal, diagonal", "t", "t, diagonal", "t, learned"],
)
def test_each_sampler_matches_the_enumerated_posterior(family, tails):
    weights = partition_weights(ROWS, family.covariance, tails)
    total = sum(weights.values())
    exact = np.bincount([max(labels) + 1 for labels in weights], list(weights.values())) / total
    together = sum(w * np.equal.outer(labels, labels) for labels, w in weights.items()) / total
    for sampler, split_merge in [("collapsed", False), ("blocked", False), ("auto", True)]:
        model = dm.DPM(
            family=family, sampler=sampler, split_merge=split_merge, n_draws=25_000, random_state=0
        ).fit(ROWS)
        # The constant allows for the error of the reference.
        allowed = 4 * model.posterior_.pmf_error() + 0.003
        assert (abs(model.posterior_.pmf() - exact) < allowed).all()
        assert model.posterior_.similarity() == pytest.approx(together, abs=0.07)
    if len(tails) == 1:
        with_new = partition_weights(np.r_[ROWS, [NEW_ROW]], family.covariance, tails)
        predictive = np.log(sum(with_new.values()) / total)
        assert model.score_samples([NEW_ROW])[0] == pytest.approx(predictive, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "more"), [(dm.MFM, {}), (dm.HMFM, {"groups": np.arange(20_000) % 7})]
)
def test_extreme_rows_of_heavy_tails_make_no_clusters(kind, more):
    rng = np.random.default_rng(3)
    tails = stats.multivariate_t(np.zeros(6), np.eye(6), 4).rvs(20_000, rng)
    model = kind(n_draws=100, random_state=0).fit(
        tails + 12 * (np.arange(20_000) % 2)[:, None], **more
    )
    assert model.n_clusters_ == 2
    assert model.posterior_.pmf()[2] > 0.9


@pytest.mark.parametrize("dof", [4, np.inf])
def test_the_tails_are_learned(dof):
    shape = np.array([[1, 0.6], [0.6, 1]])
    X = stats.multivariate_t([0, 0], shape, dof).rvs(6000, np.random.default_rng(0))
    model = dm.MFM(random_state=0).fit(X)
    assert model.n_clusters_ == 1
    assert model.converged_
    assert np.median(model.posterior_.trace["inverse_tail_dof"]) == pytest.approx(1 / dof, abs=0.03)
    assert model.covariances_[0] == pytest.approx(shape / (1 - 2 / dof), rel=0.08)
    exact = stats.multivariate_t([0, 0], shape, dof).logpdf(X[:200])
    assert model.score_samples(X[:200]).mean() == pytest.approx(exact.mean(), abs=0.02)
