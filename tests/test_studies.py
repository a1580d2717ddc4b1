"""The studies in examples/, in their quick modes."""

import importlib
import itertools
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import special, stats
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

import dimmix as dm

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="module")
def example():
    """Imports a script by its name."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLES)
        yield importlib.import_module


@pytest.fixture(scope="module")
def study(example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    return example("study").command_line("", ["--quick", "--out", str(folder)])


def assert_drawn(folder, *names):
    for name in names:
        with Image.open(folder / f"{name}.png") as image:
            assert image.mode == "P"
            assert len(image.getcolors()) > 10


def test_the_mfm_finds_the_slides_counts_and_the_dpm_does_not(example, study):
    cells = example("slides").main(study)
    for k in (1, 2, 5):
        mfm, dpm = (cells[model, k, 2000] for model in ("MFM", "DPM"))
        assert mfm.pmfs[:, 0, k].mean() > 0.6
        assert dpm.pmfs[:, 0, k].mean() < 0.1
        assert dpm.pmfs[:, 1, k].mean() > dpm.pmfs[:, 0, k].mean() + 0.1
        assert max(mfm.errors.max(), dpm.errors.max()) <= 0.025
        assert dpm.pmfs.sum(axis=2) == pytest.approx(1)
    assert_drawn(study.out, "one-normal", "two-normals", "five-normals")


def test_the_dpm_keeps_extra_clusters_under_the_mfms_prior(example, study):
    mfm, reweighted, dpm = (
        chances[:, -1].mean(axis=1) for chances in example("wrong_intuition").main(study).values()
    )
    assert (dpm + 0.2 < reweighted).all()
    assert (reweighted + 0.05 < mfm).all()
    assert_drawn(study.out, "dpm-prior", "dpm-reweighted")


def test_reweighting_forgets_alpha(example, study):
    low, high = (example("wrong_intuition").reweighted(study, alpha, 1, 100) for alpha in (0.1, 1))
    errors = np.hypot(low.error, high.error)
    assert errors.max() < 0.05
    assert (abs(low.chance - high.chance) < 4 * errors).all()


def test_the_twins_predict_alike_with_more_tiny_groups(example, study):
    results = example("poster").main(study)
    assert len(results) == 4
    for by_size in results.values():
        (models,) = by_size.values()
        mixture, *_, twin = models.values()
        assert np.mean(twin["score"]) == pytest.approx(np.mean(mixture["score"]), abs=0.03)
        assert np.mean(twin["tiny"]) > np.mean(mixture["tiny"]) + 0.3
    assert_drawn(study.out, "twins", "twins-draws")


def test_the_feature_score_is_the_predictive_density(example):
    """With one column, two rows and known scales, it is a ratio of sums over all small matrices."""
    x, law = np.array([1.5, 0.2, 3.0]), dm.processes.IndianBuffet(0.5)

    def evidence(n):
        # A matrix matters only through how many columns it has of each pattern.
        patterns = np.array(list(itertools.product([0, 1], repeat=n)))[1:]
        total = 0
        for t in range(7):
            for columns in itertools.combinations_with_replacement(range(len(patterns)), t):
                Z = patterns[list(columns)].T
                orders = (
                    special.factorial(t) / special.factorial(np.bincount(columns or [0])).prod()
                )
                density = stats.multivariate_normal.pdf(x[:n], cov=Z @ Z.T + np.eye(n))
                total += orders * np.exp(law.log_prob(Z)) * density
        return total

    family = dm.LinearGaussian(intercept=False, noise_scale=1, feature_scale=1)
    alpha = stats.gamma(5000, scale=1e-4)  # The score reads its trace.
    model = dm.IBP(family=family, alpha=alpha, n_chains=16, n_draws=1000, n_jobs=1, random_state=0)
    score = example("twin_runs").feature_score(model.fit(x[:2, None]), x[2:, None])
    assert score == pytest.approx(np.log(evidence(3) / evidence(2)), abs=0.1)


@pytest.mark.parametrize("label", ["HMFM", "HDP"])
def test_the_topic_score_is_near_the_true_models(example, label):
    """Each document is all one topic, so the true model's likelihood is a sum of two terms."""
    rng = np.random.default_rng(0)
    topics = np.array([[0.6, 0.3, 0.05, 0.05], [0.05, 0.05, 0.3, 0.6]])
    counts = rng.multinomial(30, topics[rng.integers(2, size=300)])
    best = np.log(np.exp(counts[200:] @ np.log(topics).T).mean(axis=1)).sum() / counts[200:].sum()
    twin_runs = example("twin_runs")
    model = clone(twin_runs.TOPICS[label])
    model.set_params(n_chains=1, n_warmup=500, n_draws=100, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(counts[:200])
    assert twin_runs.score(model, counts[200:]) == pytest.approx(best, abs=0.005)


def test_galaxy_from_the_command_line(tmp_path):
    command = [sys.executable, "-B", EXAMPLES / "galaxy.py", "--quick", "--out", tmp_path]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    published, ours, errors = (
        np.array(line.split("|")[2:-1], dtype=float) for line in printed.splitlines()[3:6]
    )
    assert ours == pytest.approx(published, abs=0.01)
    assert 0 < errors.max() < 0.005
    assert_drawn(tmp_path / "quick", "galaxy-table")


def test_a_result_is_computed_once(study, tmp_path):
    def run(file):
        with file.open("a") as log:
            return log.write("ran")

    assert study.kept(run, tmp_path / "log") == study.kept(run, tmp_path / "log") == 3
    assert (tmp_path / "log").read_text() == "ran"
