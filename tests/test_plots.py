"""Each plot shows the model's own figures."""

import io
from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from model_cases import fit
from scipy import stats
from sklearn.exceptions import NotFittedError

import dimmix as dm
from dimmix import plots

matplotlib.use("agg")
QUICK = {"n_chains": 2, "n_jobs": 1, "n_warmup": 60, "n_draws": 60, "random_state": 0}


@pytest.fixture
def ax():
    return Figure().add_subplot()


@cache
def table():
    rng = np.random.default_rng(0)
    truth = np.arange(150) % 2
    frame = pd.DataFrame(
        {
            "noise": rng.standard_normal(150),
            "$x^$": rng.standard_normal(150) + 4 * truth,
            "y": rng.standard_normal(150) - 3 * truth,
            "kind": np.where(rng.random(150) < 0.2 + 0.6 * truth, "_$\\bad$", "b"),
        }
    )
    frame.loc[:4, "y"] = np.nan
    return dm.MFM(**QUICK).fit(frame), frame


@cache
def corpus():
    counts = np.random.default_rng(0).poisson(np.kron(np.eye(2), np.tile([9, 5, 2], (10, 1))))
    return dm.HMFM(**QUICK).fit(counts, vocabulary=["$a^$", *"bcdef"])


def heights(ax, series):
    return {round(bar.get_center()[0]): bar.get_height() for bar in ax.containers[series]}


def points(ax):
    return np.vstack([collection.get_offsets() for collection in ax.collections])


def ticks(axis):
    return [label.get_text() for label in axis.get_ticklabels()]


def test_count_shows_the_posterior(ax):
    model, _ = table()
    assert plots.count(model, ax=ax) is ax
    pmf = np.pad(model.posterior_.pmf(), (0, 30))
    assert heights(ax, 1) == pytest.approx({count: pmf[count] for count in range(1, 11)})


def test_count_of_components_shows_their_own_prior(ax):
    plots.count(table()[0], "n_components", ax=ax)
    assert [heights(ax, 0)[count] for count in (1, 2, 3)] == pytest.approx([0.1, 0.09, 0.081])


def occupied(rng, weights, n):
    return np.count_nonzero(rng.multinomial(n, weights))


def symmetric(rng, count, total):
    return rng.dirichlet(np.full(count, total / count))


def sticks(rng, alpha):
    breaks = rng.beta(1, alpha, 200)
    weights = breaks * np.cumprod([1, *(1 - breaks[:-1])])
    return weights / weights.sum()


def in_groups(rng, overall):
    atoms = [rng.choice(len(overall), rng.poisson(2) + 1, p=overall) for _ in range(2)]
    return len({a for own in atoms for a in rng.choice(own, 10, p=rng.dirichlet([1] * len(own)))})


def flat(rng):
    return rng.dirichlet(np.ones(rng.geometric(0.3)))


GEOM, LEARNED = stats.geom(0.3), stats.gamma(2)
GENERATIVE = {
    "static": (dm.MFM(prior=GEOM), lambda rng: occupied(rng, flat(rng), 20)),
    "dynamic": (
        dm.MFM(prior=GEOM, gamma=LEARNED, dynamic=True),
        lambda rng: occupied(rng, symmetric(rng, rng.geometric(0.3), rng.gamma(2)), 20),
    ),
    "DPM": (dm.DPM(alpha=LEARNED), lambda rng: occupied(rng, sticks(rng, rng.gamma(2)), 20)),
    "HMFM": (
        dm.HMFM(prior=GEOM, group_prior=stats.poisson(2, loc=1), group_gamma=1.0),
        lambda rng: in_groups(rng, flat(rng)),
    ),
    "MFFM": (
        dm.MFFM(),
        lambda rng: np.count_nonzero(rng.binomial(20, rng.beta(3, 3, rng.geometric(0.1) - 1))),
    ),
    "IBP": (dm.IBP(), lambda rng: rng.poisson(rng.gamma(1) / np.arange(1, 21)).sum()),
}


@pytest.mark.parametrize("name", GENERATIVE)
def test_the_prior_is_that_of_the_generative_model(name, ax):
    model, simulate = GENERATIVE[name]
    rng = np.random.default_rng(0)
    groups = {"groups": [0, 1] * 10} if name == "HMFM" else {}
    model.set_params(**QUICK).fit(rng.standard_normal((20, 2)), **groups)
    shares = np.bincount([simulate(rng) for _ in range(3000)], minlength=200) / 3000
    shown = heights(plots.count(model, ax=ax), 0)
    assert shown == pytest.approx({count: shares[count] for count in shown}, abs=0.03)


def test_trace_has_a_line_for_each_chain(ax):
    model, _ = table()
    plots.trace(model, "log_joint", ax=ax)
    lines = [line.get_ydata() for line in ax.lines]
    np.testing.assert_array_equal(lines, model.posterior_.trace["log_joint"])


def test_clusters_picks_the_telling_columns_and_marks_the_uncertain_rows(ax):
    model, frame = table()
    plots.clusters(model, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$x^$", "y")
    assert len(points(ax)) == 145
    assert "5 rows missing" in ax.get_title("right")

    between = pd.concat([frame[5:], frame[5:].assign(**{"$x^$": 2.0, "y": -1.5})])
    unsure = model.predict_proba(between).max(axis=1) < 0.8
    hollow = plots.clusters(model, between, columns=[1, 2], ax=Figure().add_subplot()).collections[
        1
    ]
    assert unsure.any()
    np.testing.assert_array_equal(hollow.get_offsets(), between.iloc[unsure, 1:3])


def test_a_large_table_is_sampled_and_its_data_bring_out_a_tiny_cluster(ax):
    X = np.random.default_rng(0).standard_normal((40_000, 2))
    X[1:4] += 500
    model = dm.MFM(family=dm.Gaussian(), **QUICK | {"n_warmup": 10, "n_draws": 5}).fit(X)
    assert "2,000 of 40,000 rows" in plots.clusters(model, ax=ax).get_title("right")
    shown = points(plots.clusters(model, X, ax=Figure().add_subplot()))
    assert (shown[:, 0] > 400).sum() == 3
    assert len(shown) < 2050


def test_a_sentinel_does_not_squeeze_the_other_rows(ax, blobs):
    X = blobs[0].copy()
    X[:3, 0] = -9999
    model = dm.MFM(**QUICK).fit(X)
    for drawn in plots.clusters(model, ax=ax), plots.density(model, ax=Figure().add_subplot()):
        assert -10 < drawn.get_xlim()[0] < X[3:, 0].min()
        assert "3 rows far off" in drawn.get_title("right")


def test_many_columns_are_projected(ax):
    X = np.random.default_rng(0).standard_normal((60, 30)) + 3 * (np.arange(60) % 2)[:, None]
    plots.clusters(dm.MFM(**QUICK).fit(X), ax=ax)
    assert ax.get_xlabel().startswith("principal component 1")
    assert abs(np.corrcoef(points(ax)[:, 0], np.arange(60) % 2)[0, 1]) > 0.95


def test_density_is_the_predictive_density_inside_its_band(ax):
    model = dm.MFM(**QUICK).fit(dm.datasets.galaxy())
    x, y = plots.density(model, ax=ax).lines[0].get_data()
    np.testing.assert_allclose(y, np.exp(model.score_samples(x[:, None])), rtol=0.02, atol=2e-4)
    band = ax.collections[0].get_paths()[0]
    assert band.contains_point((x[y.argmax()], y.max()))
    narrow = plots.density(model, level=0.5, ax=Figure().add_subplot()).collections[0]
    assert narrow.get_paths()[0].vertices[:, 1].max() < band.vertices[:, 1].max()


def test_density_of_one_column_of_many_matches_simulated_rows(ax):
    model, _ = table()
    x, y = plots.density(model, column="y", ax=ax).lines[0].get_data()
    simulated = model.sample(20_000)[0]
    for stop in (len(x) // 3, len(x) // 2, len(x)):
        share = simulated["y"].between(x[0], x[stop - 1]).mean()
        assert np.trapezoid(y[:stop], x[:stop]) == pytest.approx(share, abs=0.015)
    shares = plots.density(model, column="kind", ax=Figure().add_subplot()).lines[0].get_ydata()
    assert shares == pytest.approx(simulated["kind"].value_counts(True).sort_index(), abs=0.015)


@pytest.mark.parametrize("family", [dm.Gaussian("diag"), dm.StudentT(tail_dof=4)])
def test_density_in_a_wide_table_is_that_of_rows_with_one_cell(family, ax):
    X = np.random.default_rng(0).standard_normal((400, 15)) + 4 * (np.arange(400) % 2)[:, None]
    X[:, 0] = X[:, 0] > 2
    blocks = dm.Columns([(0, dm.Categorical()), (slice(1, None), family)])
    model = dm.MFM(family=blocks, **QUICK | {"n_draws": 10}).fit(X * np.arange(1, 16))
    x, y = plots.density(model, column=7, ax=ax).lines[0].get_data()
    rows = np.where(np.arange(15) == 7, x[:, None], np.nan)
    np.testing.assert_allclose(y, np.exp(model.score_samples(rows)), atol=0.01 * y.max())


def test_density_of_counts_is_on_whole_numbers(ax):
    counts = np.random.default_rng(0).poisson([[2], [20]] * 50)
    model = dm.MFM(family=dm.Poisson(), **QUICK).fit(counts)
    x, y = plots.density(model, ax=ax).lines[0].get_data()
    np.testing.assert_array_equal(x, np.arange(len(x)))
    assert y.sum() == pytest.approx(1, abs=0.02)


def test_similarity_is_in_blocks(ax):
    model, _ = table()
    matrix, size = plots.similarity(model, ax=ax).images[0].get_array(), sum(model.labels_ == 0)
    assert matrix[:size, :size].mean() > 0.8 > 0.1 > matrix[:size, size:].mean()
    assert matrix.sum() == pytest.approx(model.posterior_.similarity().sum())


def test_groups_shows_each_group_s_shares(ax, blobs):
    X, truth = blobs
    model = dm.HDP(**QUICK).fit(X, groups=np.where(truth, "$late^$", "early"))
    assert ticks(plots.groups(model, ax=ax).yaxis) == ["$late^$", "early"]
    assert ax.containers[0][-1].get_width() == pytest.approx(model.group_weights_[1, 0])
    x, y = plots.density(model, column=0, ax=Figure().add_subplot()).lines[0].get_data()
    assert np.trapezoid(y[x > 4], x[x > 4]) == pytest.approx(truth.mean(), abs=0.01)


def test_topics_show_their_words_and_shares(ax):
    model = corpus()
    plots.topic_words(model, 1, n_words=3, ax=ax)
    assert ticks(ax.yaxis) == model.top_words(3)[1]
    assert [bar.get_width() for bar in ax.patches] == sorted(model.components_[1])[:-4:-1]
    shares = [bar.get_width() for bar in plots.topics(model, ax=Figure().add_subplot()).patches]
    np.testing.assert_array_equal(shares, model.weights_)


def test_features_as_a_table_and_as_images(ax):
    model = fit("MFFM")
    np.testing.assert_array_equal(
        plots.features(model, ax=ax).images[0].get_array(), model.components_
    )
    mosaic = plots.features(model, shape=(2, 2), ax=Figure().add_subplot()).images[0].get_array()
    np.testing.assert_array_equal(mosaic[1:3, :2], model.components_[0].reshape(2, 2))
    matrix = plots.assignments(model, ax=Figure().add_subplot()).images[0].get_array()
    assert sorted(matrix.T.tolist()) == sorted(model.assignments_.tolist())


@pytest.mark.parametrize(
    ("draw", "text"),
    [
        (lambda ax: plots.clusters(table()[0], columns=["kind", "$x^$"], ax=ax), "_$\\bad$"),
        (lambda ax: plots.profile(table()[0], column="kind", ax=ax), "_$\\bad$"),
        (lambda ax: plots.density(table()[0], ax=ax), "$x^$"),
        (lambda ax: plots.topics(corpus(), ax=ax), "$a^$"),
    ],
)
def test_text_is_not_read_as_mathematics(draw, text, ax):
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        draw(ax).figure.savefig(svg, format="svg")
    assert text in svg.getvalue()


def test_without_axes_a_plot_makes_its_own_figure():
    from matplotlib import pyplot

    first, second = plots.count(table()[0]), plots.trace(table()[0])
    assert first.figure is not second.figure is pyplot.gcf()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda: plots.count(dm.MFM()), NotFittedError, "not fitted"),
        (lambda: plots.count(np.ones(3)), TypeError, "fitted dimmix model"),
        (lambda: plots.count(table()[0], ax=[1]), TypeError, "one Matplotlib Axes"),
        (lambda: plots.count(fit("DPM"), "n_components"), ValueError, "n_components"),
        (lambda: plots.trace(table()[0], "x"), ValueError, "the traces are log_joint"),
        (lambda: plots.clusters(corpus()), ValueError, "this model has topics"),
        (lambda: plots.clusters(table()[0], columns=[0, 1, 2]), ValueError, "one or two"),
        (lambda: plots.density(table()[0], column="z"), ValueError, "no column 'z'"),
        (lambda: plots.density(fit("MFM"), column="site"), ValueError, "aside .constant"),
        (lambda: plots.density(table()[0], level=95), ValueError, "between 0 and 1"),
        (lambda: plots.groups(table()[0]), ValueError, "groups="),
        (lambda: plots.topic_words(corpus(), 99), ValueError, "topic must be"),
        (lambda: plots.features(fit("MFFM"), shape=(3, 3)), ValueError, "of 4 columns"),
    ],
)
def test_bad_requests_name_the_cause(draw, error, message):
    with pytest.raises(error, match=message):
        draw()
