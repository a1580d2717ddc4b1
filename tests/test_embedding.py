"""C++ programs, built against the copy of the library that was installed with the package."""

import math
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from arviz_stats.base import array_stats
from programs import ROOT, build, check_examples, needs_install, run
from scipy import stats

import dimmix as dm

# One worker takes them all, so that each project is built once.
pytestmark = [needs_install, pytest.mark.xdist_group("embedding")]


@pytest.fixture(scope="module")
def cmake_dir():
    return Path(run(sys.executable, "-m", "dimmix", "--cmake-dir").strip())


@pytest.fixture(scope="module")
def examples(cmake_dir, tmp_path_factory):
    return check_examples(tmp_path_factory.mktemp("examples"), f"-Ddimmix_DIR={cmake_dir}")


@pytest.fixture(scope="module")
def fit_in_cpp(cmake_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("traces")
    build(ROOT / "tests" / "embedding", folder, f"-Ddimmix_DIR={cmake_dir}")

    def fit(name, X, **variables):
        cells = " ".join(map(repr, X.ravel().tolist()))
        printed = run(folder / "print_traces", name, X.shape[1], text_in=cells, **variables)
        kernels, r_hat, *log_joints = printed.split()
        return kernels, float(r_hat), np.array(log_joints, dtype=float).reshape(2, -1)

    return fit


def check_same_draws(fit_in_cpp, name, X):
    model = getattr(dm, name)(random_state=7, n_chains=2, n_warmup=16, n_draws=25).fit(X)
    _, r_hat, log_joints = fit_in_cpp(name, X)
    np.testing.assert_array_equal(log_joints, model.posterior_.trace["log_joint"])
    assert r_hat == pytest.approx(array_stats.rhat(log_joints, method="split"))


@pytest.mark.parametrize("name", ["HMFM", "HDP"])
def test_default_topic_models_give_the_same_draws_as_python(fit_in_cpp, name):
    check_same_draws(fit_in_cpp, name, np.random.default_rng(0).geometric(0.3, size=(12, 8)))


@pytest.mark.parametrize("name", ["MFM", "DPM", "MFFM", "IBP"])
@pytest.mark.parametrize(("shape", "digits"), [((60, 2), 15), ((60, 1), 0), ((12, 6), 15)])
def test_defaults_give_the_same_draws_as_python(fit_in_cpp, name, shape, digits):
    rng = np.random.default_rng(0)
    X = (rng.standard_normal(shape) + 5 * rng.integers(2, size=(shape[0], 1))).round(digits)
    check_same_draws(fit_in_cpp, name, X)


def test_kernels_are_chosen_at_run_time(fit_in_cpp, blobs):
    assert fit_in_cpp("MFM", blobs[0], DIMMIX_KERNELS="portable")[0] == "portable"
    cpu = Path("/proc/cpuinfo")
    if cpu.exists() and " avx2 " in cpu.read_text():
        assert fit_in_cpp("MFM", blobs[0], DIMMIX_KERNELS="")[0] in ("avx2", "avx512")


def partitions(rows):
    if not rows:
        yield []
        return
    for rest in partitions(rows[1:]):
        yield [rows[:1], *rest]
        for at, part in enumerate(rest):
            yield [*rest[:at], rows[:1] + part, *rest[at + 1 :]]


def test_the_regression_family_gives_the_enumerated_posterior(examples, tmp_path):
    points = np.array([[-1.0, -0.9], [-0.4, 0.9], [0.1, 0.3], [0.6, -0.3], [1.2, 1.1]])

    def evidence(rows):
        x, y = points[rows].T
        covariance = np.eye(len(rows)) + 100 * (1 + np.outer(x, x))
        return stats.multivariate_t(shape=0.05 * covariance, df=4).pdf(y)

    exact = np.zeros(6)
    for parts in partitions(list(range(5))):
        v = sum(
            stats.geom.pmf(s, 0.1) * math.perm(s, len(parts)) / math.perm(s + 4, 5)
            for s in range(1, 300)
        )
        exact[len(parts)] += v * math.prod(math.factorial(len(p)) * evidence(p) for p in parts)
    exact /= exact.sum()
    assert exact.max() < 0.8

    np.savetxt(tmp_path / "points.txt", points)
    printed = run(examples / "regression", tmp_path / "points.txt")
    found = np.zeros(6)
    for count, share in re.findall(r"P\((\d) lines\) = (\S+)", printed):
        found[int(count)] = share
    np.testing.assert_allclose(found, exact, atol=0.02)
