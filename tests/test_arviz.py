import sys

import matplotlib
import numpy as np
import pytest
from model_cases import fit

matplotlib.use("agg")


@pytest.mark.parametrize("name", ["MFM", "IBP"])
def test_arviz_summarises_the_traces(name):
    az = pytest.importorskip("arviz")
    posterior = fit(name, n_draws=200).posterior_
    with np.errstate(invalid="ignore", divide="ignore"):  # ArviZ's R-hat of a constant
        summary = az.summary(posterior.to_arviz(), round_to=8)
    assert list(summary.index) == list(posterior.trace)
    means = [trace.mean(dtype=float) for trace in posterior.trace.values()]
    np.testing.assert_allclose(summary["mean"].astype(float), means, rtol=1e-5)


def test_arviz_plots_each_chain():
    az = pytest.importorskip("arviz")
    from matplotlib import pyplot

    posterior = fit("MFM", n_draws=200).posterior_
    az.plot_trace(posterior.to_arviz(), var_names=["n_clusters", "log_joint"])
    lines = [line.get_ydata() for ax in pyplot.gcf().axes for line in ax.lines]
    pyplot.close("all")
    for chain in posterior.trace["log_joint"]:
        assert any(np.array_equal(line, chain) for line in lines)


def test_the_dataset_is_a_copy():
    pytest.importorskip("xarray")
    posterior = fit("MFM").posterior_
    dataset = posterior.to_arviz()
    assert dict(dataset.sizes) == {"chain": 2, "draw": 30}
    dataset["n_clusters"].values[:] = 0
    assert posterior.trace["n_clusters"].min() > 0


def test_without_xarray_the_error_says_what_to_install(monkeypatch):
    posterior = fit("MFM").posterior_
    monkeypatch.setitem(sys.modules, "xarray", None)
    with pytest.raises(ImportError, match=r"dimmix\[arviz\]"):
        posterior.to_arviz()
