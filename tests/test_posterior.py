import numpy as np
import pytest
from scipy import signal, stats

import dimmix as dm
from dimmix.posterior.diagnostics import Verdict, effective_size, r_hat


@pytest.fixture(scope="module")
def galaxy():
    family = dm.IndependentGaussian(resolution=0)
    return dm.MFM(family=family, n_draws=3000, random_state=0).fit(dm.datasets.galaxy()).posterior_


def test_traces_and_kept_draws_agree(galaxy):
    assert set(galaxy.trace) == {"log_joint", "n_clusters", "n_components", "scale"}
    assert {trace.shape for trace in galaxy.trace.values()} == {(4, 3000)}
    counts = galaxy.trace["n_clusters"][:, galaxy.kept_draws]
    assert 128 <= counts.shape[1] <= 256
    assert (galaxy.labels.max(axis=2) + 1 == counts).all()
    assert ((galaxy.weights > 0).sum(axis=2) == counts).all()
    assert galaxy.weights.sum(axis=2) == pytest.approx(1)
    assert (np.isfinite(galaxy.parameters["means"][..., 0]).sum(axis=2) == counts).all()
    assert (galaxy.trace["n_components"] >= galaxy.trace["n_clusters"]).all()


def test_the_posterior_of_s_agrees_with_its_draws(galaxy):
    drawn = np.bincount(galaxy.trace["n_components"].ravel())[:12] / 12_000
    assert galaxy.pmf("n_components")[:12] == pytest.approx(drawn, abs=0.015)
    assert galaxy.pmf("n_components").sum() == pytest.approx(1)


def test_min_share_counts_only_large_clusters(galaxy):
    assert galaxy.pmf(min_share=1 / 82) == pytest.approx(galaxy.pmf())
    large = [(np.bincount(labels) >= 9).sum() for labels in galaxy.labels.reshape(-1, 82)]
    pmf = galaxy.pmf("n_clusters", min_share=0.1)
    assert pmf == pytest.approx(np.bincount(large, minlength=len(pmf)) / len(large), abs=0.06)


def test_monte_carlo_errors_match_the_spread_between_runs():
    runs = [
        dm.DPM(n_chains=2, n_draws=4000, random_state=seed)
        .fit(dm.datasets.galaxy()[::4])
        .posterior_
        for seed in range(16)
    ]
    mode = runs[0].pmf().argmax()
    spread = np.std([run.pmf()[mode] for run in runs], ddof=1)
    assert np.mean([run.pmf_error()[mode] for run in runs]) == pytest.approx(spread, rel=0.5)


def test_similarity_is_the_share_of_draws_together(galaxy):
    labels = galaxy.labels.reshape(-1, 82)
    expected = (labels[:, :, None] == labels[:, None, :]).mean(axis=0)
    assert galaxy.similarity() == pytest.approx(expected)
    assert galaxy.similarity([40, 3]) == pytest.approx(expected[np.ix_([40, 3], [40, 3])])


def test_a_similarity_that_cannot_fit_is_refused():
    X = np.random.default_rng(0).normal(size=(1_000_000, 1))
    posterior = dm.MFM(n_chains=1, n_warmup=0, n_draws=1, random_state=0).fit(X).posterior_
    with pytest.raises(MemoryError, match="rows="):
        posterior.similarity()
    assert posterior.similarity(slice(3)).shape == (3, 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("n_topics",), "n_clusters"),
        (("n_clusters", 2), "min_share"),
        (("n_components", 0.1), "only"),
    ],
)
def test_pmf_names_what_is_wrong(galaxy, arguments, message):
    with pytest.raises(ValueError, match=message):
        galaxy.pmf(*arguments)


@pytest.mark.parametrize(
    ("model", "learned"),
    [
        (dm.MFM(gamma=stats.gamma(2)), {"gamma", "n_components"}),
        (dm.MFM(dynamic=True), {"n_components"}),
        (dm.DPM(alpha=stats.gamma(2), discount=0.2), {"alpha"}),
    ],
)
def test_each_learned_scalar_has_a_trace(blobs, model, learned):
    posterior = model.set_params(n_draws=200, random_state=0).fit(blobs[0]).posterior_
    assert set(posterior.trace) >= {"log_joint", "n_clusters", "mean_precision", *learned}
    assert (posterior.diagnostics().loc[list(learned), "sd"] > 0).all()
    assert model.n_clusters_ == 2


@pytest.mark.parametrize("n_draws", [4000, 400_000])
def test_effective_size_of_an_autoregression(n_draws):
    noise = np.random.default_rng(0).normal(size=(4, n_draws))
    trace = signal.lfilter([1], [1, -0.8], noise)
    assert effective_size(trace) == pytest.approx(trace.size / 9, rel=0.15)
    assert r_hat(trace) == pytest.approx(1, abs=0.01)


def test_stuck_chains_do_not_pass_for_converged():
    noise = np.random.default_rng(0).normal(size=(4, 500))
    fives = np.full((4, 500), 5)
    assert Verdict.of(noise, fives).fault is None
    assert "disagree" in Verdict.of(noise, fives + np.arange(4)[:, None] // 3).fault
    assert "disagree" in Verdict.of(noise + np.arange(4)[:, None], fives).fault
    assert "disagree" in Verdict.of(noise[:1] + np.linspace(0, 5, 500), fives[:1]).fault
    assert "too few" in Verdict.of(noise[:, :5], fives[:, :5]).fault


def test_rounding_errors_are_not_disagreement():
    offsets = 1e-11 * np.arange(4)[:, None]
    stuck = np.full((4, 500), -14194.7) + offsets
    visits = stuck - 7 * (np.random.default_rng(0).random(stuck.shape) < 0.05)
    for log_joint in (stuck, visits):
        assert Verdict.of(log_joint, np.ones(stuck.shape, dtype=int)).fault is None
    assert r_hat(stuck + 1e9 * offsets) == np.inf


def test_a_trace_that_spans_every_magnitude_is_judged_by_all_its_values():
    trace = 10 ** np.random.default_rng(0).uniform(-300, 0, size=(4, 500))
    trace[0, 0] = 1e-305
    assert r_hat(trace) == pytest.approx(1, abs=0.01)
    assert effective_size(trace) == pytest.approx(trace.size, rel=0.2)
    trace[1] = np.minimum(trace[1], 1e-250)
    assert r_hat(trace) > 1.05


def test_clusters_that_never_trade_a_row_converge():
    X = np.random.default_rng(0).multinomial(60, np.kron(np.eye(3), [0.1] * 10)[np.arange(90) % 3])
    model = dm.MFM(family=dm.Multinomial(), random_state=0).fit(X)
    assert (model.n_clusters_, model.converged_) == (3, True)
