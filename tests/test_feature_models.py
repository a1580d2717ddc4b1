import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import special, stats
from sklearn.datasets import load_digits
from sklearn.utils.estimator_checks import check_estimator

import dimmix as dm
from dimmix._core import features as core
from dimmix._core.chains import Limits
from dimmix.cli import main
from dimmix.processes._features import FiniteFeatures

QUICK = {"n_chains": 1, "n_draws": 50, "n_jobs": 1, "random_state": 0}
each_model = pytest.mark.parametrize("model", [dm.MFFM, dm.IBP])


def simulate(n, loadings, share=0.5, noise=0.4, seed=0):
    rng = np.random.default_rng(seed)
    Z = (rng.random((n, len(loadings))) < share).astype(int)
    return Z @ loadings + noise * rng.standard_normal((n, loadings.shape[1])), Z


def hide(X, share):
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


def places(found, truth):
    """Where each true feature was found, on either side."""
    assert len(found) == len(truth)
    gaps = np.minimum(*(np.abs(truth[:, None] - sign * found).max(axis=2) for sign in (1, -1)))
    assert gaps.min(axis=1).max() < 0.35
    return gaps.argmin(axis=1)


BARS = np.kron(np.eye(3), np.ones(6))
OVERLAPPING = np.random.default_rng(0).permuted(np.tile([0.0, 1.0], (5, 15)), axis=1)
NESTED = np.kron(np.tri(4), np.ones(8))
SIGNED = np.random.default_rng(0).standard_normal((14, 30))
X, Z = simulate(300, BARS)


@pytest.fixture(scope="module")
def fitted():
    return dm.MFFM(random_state=0, n_jobs=1).fit(X + 5)


@each_model
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    ("loadings", "share"),
    [(OVERLAPPING, 0.5), (NESTED, 0.5), (SIGNED[:6], 0.7), (SIGNED, 0.3), (BARS, 0.1)],
    ids=["overlapping", "nested", "signed", "many", "rare"],
)
def test_finds_the_features(model, intercept, loadings, share):
    data, truth = simulate(1500, loadings, share)
    found = model(family=dm.LinearGaussian(intercept=intercept), **QUICK).fit(data)
    order = places(found.components_, loadings)
    agreement = (found.assignments_[:, order] == truth).mean(axis=0)
    assert (np.maximum(agreement, 1 - agreement) if intercept else agreement).min() > 0.98
    assert found.noise_scale_ == pytest.approx(0.4, rel=0.02)
    assert intercept or not found.intercept_.any()


def test_results_are_aligned_in_order_and_sign(fitted):
    assert fitted.converged_
    assert fitted.posterior_.pmf("n_features")[3] > 0.8
    order = places(fitted.components_, BARS)
    assert fitted.components_[order] == pytest.approx(BARS, abs=0.2)
    assert fitted.intercept_ == pytest.approx(5, abs=0.2)
    assert (fitted.assignments_[:, order] == Z).mean() > 0.99
    assert fitted.weights_[order] == pytest.approx(Z.mean(axis=0), abs=0.02)
    sums = [draw.components.sum(axis=1) for draw in fitted.posterior_.draws[0]]
    assert 0.4 < (np.concatenate(sums) < 0).mean() < 0.6  # the chain does visit both sides
    assert fitted.summary().startswith("3 features in 300 rows and 18 columns.")


def test_reports_the_rarer_side():
    found = dm.MFFM(**QUICK).fit(simulate(400, BARS, share=0.85)[0])
    assert found.components_[places(found.components_, BARS)] == pytest.approx(-BARS, abs=0.3)
    assert found.weights_ == pytest.approx(0.15, abs=0.06)


def test_posterior_of_s_follows_from_that_of_the_count():
    prior = stats.poisson(5)
    posterior = dm.MFFM(prior=prior, a=0.2, b=1, **QUICK | {"n_draws": 3000}).fit(X).posterior_
    process = FiniteFeatures(prior, 0.2, 1)
    given_count = [process.n_components_pmf(300, t, max_components=12) for t in range(20)]
    expected = sum(p * row for p, row in zip(posterior.pmf(), given_count, strict=False))
    assert posterior.pmf("n_components")[:13] == pytest.approx(expected)
    drawn = np.bincount(posterior.trace["n_components"].ravel(), minlength=13)[:13] / 3000
    assert drawn == pytest.approx(expected, abs=0.03)


@each_model
@pytest.mark.parametrize("shape", [(200, 36), (30, 100), (1000, 3)])
def test_pure_noise_has_no_features(model, shape):
    noise = np.random.default_rng(0).standard_normal(shape)
    found = model(**QUICK | {"n_draws": 1000}).fit(noise)
    assert found.posterior_.pmf().argmax() == found.n_features_ == 0
    assert found.components_.shape == (0, shape[1])
    assert found.assignments_.shape == found.transform(noise).shape == (shape[0], 0)
    restored = found.inverse_transform(found.set_output(transform="pandas").transform(noise))
    assert restored == pytest.approx(np.broadcast_to(noise.mean(axis=0), shape), abs=0.1)
    assert found.score(noise) == pytest.approx(stats.norm.logpdf(noise).sum(1).mean(), rel=0.03)
    assert found.summary().startswith("0 features")


@pytest.mark.parametrize(("unit", "shift"), [(2.0**-40, 0), (1e6, 0), (1, 1e8)])
def test_units_and_shifts_change_nothing(unit, shift):
    plain, moved = dm.MFFM(**QUICK).fit(X), dm.MFFM(**QUICK).fit(X * unit + shift)
    assert (moved.assignments_ == plain.assignments_).all()
    assert moved.components_ / unit == pytest.approx(plain.components_, abs=1e-5)
    assert moved.noise_scale_ / unit == pytest.approx(plain.noise_scale_)


def test_missing_cells_are_filled_in():
    holed = hide(X, 0.3)
    holed[0] = np.nan
    found = dm.MFFM(**QUICK).fit(holed)
    places(found.components_, BARS)
    assert found.noise_scale_ == pytest.approx(0.4, rel=0.04)
    errors = (found.inverse_transform(found.transform(holed)) - Z @ BARS)[np.isnan(holed)]
    assert np.sqrt(np.mean(errors**2)) < 0.17
    assert found.transform(holed[:1])[0] == pytest.approx(found.weights_)
    assert found.score_samples(holed[:1]) == pytest.approx(0)
    masked = np.ma.array(np.nan_to_num(holed, nan=-9999), mask=np.isnan(holed))
    assert (found.transform(masked) == found.transform(holed)).all()


def test_digits_are_filled_in_better_than_by_column_means():
    digits = load_digits().data[:500]
    holed = hide(digits, 0.2)
    found, hidden = dm.MFFM(n_warmup=50, **QUICK).fit(holed), np.isnan(holed)
    ours = (found.inverse_transform(found.transform(holed)) - digits)[hidden]
    assert ours.std() < 0.8 * (np.nanmean(holed, axis=0) - digits)[hidden].std()
    assert "column 0 (constant)" in found.summary()


def test_noiseless_and_constant_data():
    exact = dm.MFFM(**QUICK).fit(np.column_stack([Z @ BARS, np.full(300, 7.0)]))
    assert exact.components_[places(exact.components_[:, :-1], BARS), :-1] == pytest.approx(
        BARS, abs=1e-3
    )
    assert exact.intercept_[-1] == pytest.approx(7)
    assert dm.MFFM(**QUICK).fit(np.full((20, 3), 0.1)).n_features_ == 0


@pytest.mark.parametrize("wild", [-9999, 1e6])
def test_a_wild_cell_leaves_the_features_as_they_were(wild):
    data, truth = simulate(600, 2 * BARS)
    data[5, 3] = wild
    found = dm.MFFM(**QUICK).fit(data)
    order = places(found.components_[:3], 2 * BARS)
    assert (found.assignments_[:, order] == truth).mean() > 0.99
    assert np.flatnonzero(found.assignments_[:, 3:].any(axis=1)).tolist() == [5]


@pytest.mark.parametrize("seed", range(8))
def test_one_column_can_hold_two_features(seed):
    loadings = np.array([[1.0], [3.0]])
    found = dm.MFFM(**QUICK).fit(simulate(500, loadings, noise=0.1, seed=seed)[0])
    # One column can hardly rule out a further feature as small as the noise.
    places(found.components_[np.abs(found.components_[:, 0]) > 0.25], loadings)


def test_a_bounded_prior_bounds_the_count():
    assert len(dm.MFFM(prior=stats.randint(0, 3), **QUICK).fit(X).posterior_.pmf()) == 3


@pytest.mark.parametrize(
    ("t", "strength", "tolerance"),
    [(5, 0.4, 1e-9), (12, 0.1, 1e-9), (13, 0.4, 0.15), (14, 2, 1e-9)],
    ids=["few", "faint", "annealed", "pruned"],
)
def test_new_rows_match_a_sum_over_all_patterns(t, strength, tolerance):
    loadings, shares = strength * SIGNED[:t], np.linspace(0.1, 0.7, t)
    rows = hide(simulate(6, loadings, shares, noise=0.8)[0] + 1, 0.2)
    patterns = np.array(list(itertools.product([0, 1], repeat=t)))
    logs = np.nansum(stats.norm.logpdf(rows[:, None], patterns @ loadings + 1, 0.8), axis=2)
    logs += stats.bernoulli.logpmf(patterns, shares).sum(axis=1)
    probabilities, densities = core.infer(rows, np.ones(30), loadings, shares, 0.8, 1)
    assert probabilities == pytest.approx(special.softmax(logs, axis=1) @ patterns, abs=tolerance)
    assert densities == pytest.approx(special.logsumexp(logs, axis=1), abs=4 * tolerance)
    alone = core.infer(rows[-1:], np.ones(30), loadings, shares, 0.8, 1)[0]
    assert (alone == probabilities[-1]).all()


def test_draws_do_not_depend_on_threads_and_estimators_pickle():
    data = hide(simulate(5000, BARS)[0], 0.05)
    one, two = (dm.IBP(**QUICK | {"n_jobs": jobs}).fit(data) for jobs in (1, 2))
    two = pickle.loads(pickle.dumps(two))
    assert (one.posterior_.trace["log_joint"] == two.posterior_.trace["log_joint"]).all()
    assert (one.transform(data) == two.transform(data)).all()


def core_model():
    return core.FeatureModel(
        dm.IBP()._process().prior,
        hide(simulate(1100, BARS)[0], 0.05),
        core.LinearGaussianOptions(None, None, True),
        core.FeatureOptions(core.Sampler.auto, True),
    )


def test_a_restored_chain_goes_on_as_an_unbroken_one():
    model = core_model()
    whole, pieces = model.chain(1, 2), model.chain(1, 2)

    def moved(chain):
        fresh = model.chain(0, 0)
        fresh.restore(chain.save())
        return fresh

    whole.warm_up(Limits(20))
    while pieces.n_warmup_sweeps < 20:
        pieces.warm_up(Limits(20 - pieces.n_warmup_sweeps, work=1))
        pieces = moved(pieces)
    whole.sample(Limits(10), 1)
    for _ in range(10):
        pieces.sample(Limits(1), 1)
        pieces = moved(pieces)
    assert {k: v.tolist() for k, v in whole.save().items()} == {
        k: v.tolist() for k, v in pieces.save().items()
    }


def test_a_damaged_chain_is_refused():
    model = core_model()
    chain = model.chain(0, 0)
    chain.warm_up(Limits(1))
    saved = chain.save()
    damages = [(name, values[:-1]) for name, values in saved.items()]
    damages += [(name, 0 * saved[name]) for name in ("assignments", "n_rows", "noise", "rng")]
    damages += [("assignments", saved["assignments"] | -1), ("sums", np.nan * saved["sums"])]
    for name, values in damages:
        with pytest.raises(ValueError, match="damaged"):
            model.chain(0, 0).restore(saved | {name: values})


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        (dm.MFFM(), X[:0], "no rows"),
        (dm.MFFM(), X[:1], "at least 2 rows"),
        (dm.MFFM(), [[1, 2], [3, np.inf]], "row 1, column 1 is infinite"),
        (dm.MFFM(), [[1, 2], [3, 1e200]], "at most 1e\\+140"),
        (dm.MFFM(), pd.DataFrame({"u": [1, 2], "v": np.nan}), "column 'v' has no values"),
        (dm.MFFM(), pd.DataFrame({"u": [1, "tall"]}), "row 1, column 'u': 'tall' is text"),
        (dm.MFFM(), pd.DataFrame({"u": [1, 2, 4], "v": list("aba")}), "'v' holds categories"),
        (dm.MFFM(a=0), X, "a must be positive"),
        (dm.MFFM(b="1"), X, "b must be a number"),
        (dm.MFFM(prior=stats.norm()), X, "prior"),
        (dm.MFFM(sampler="fast"), X, "sampler must be"),
        (dm.MFFM(family=dm.Gaussian()), X, "LinearGaussian"),
        (dm.IBP(alpha=-1), X, "alpha must be positive"),
        (dm.IBP(family=dm.LinearGaussian(noise_scale=0)), X, "noise_scale must be positive"),
        (dm.IBP(family=dm.LinearGaussian(feature_scale=1e9)), X, "within a factor"),
        (dm.IBP(family=dm.LinearGaussian(intercept="no")), X, "True or False"),
    ],
)
def test_bad_input_is_named(model, data, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(data)


def test_a_frame_is_read_as_the_mixtures_read_it():
    frame = pd.DataFrame(X).add_prefix("x").assign(id=range(1000, 1300), large=X[:, 0] > 1)
    model = dm.MFFM(**QUICK).fit(frame)
    plain = dm.MFFM(**QUICK).fit(frame.drop(columns="id").to_numpy(float))
    assert "Set aside: id (identifier)." in model.summary()
    assert (np.delete(model.components_, -2, axis=1) == plain.components_).all()
    reordered = frame.iloc[:, ::-1].drop(columns="id")
    assert (model.transform(reordered) == model.transform(frame)).all()


def test_a_column_in_another_unit_is_named(tmp_path, capsys):
    frame = pd.DataFrame(X).add_prefix("x")
    assert "standardise" not in dm.MFFM(**QUICK).fit(frame).summary()
    frame.assign(x2=1000 * frame["x2"]).to_csv(tmp_path / "x.csv", index=False)
    for options, expected in (([], "x2 varies"), (["--standardise"], "3 features in")):
        with pytest.raises(SystemExit):
            main(["features", str(tmp_path / "x.csv"), "--seed=0", "--draws=50", *options])
        assert expected in capsys.readouterr().out


def test_inverse_transform_names_a_wrong_width(fitted):
    with pytest.raises(ValueError, match="each of the 3 features"):
        fitted.inverse_transform(X)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    data=arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=9),
        elements=st.sampled_from([0, 1, -2.5, 1e-9, 1e9, np.nan]),
    ),
    model=st.sampled_from([dm.MFFM, dm.IBP]),
    intercept=st.booleans(),
)
def test_any_small_table_gives_finite_results(data, model, intercept):
    data[0] = np.nan_to_num(data[0])
    found = model(family=dm.LinearGaussian(intercept=intercept), n_warmup=20, **QUICK).fit(data)
    probabilities = found.transform(data)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert np.isfinite(found.inverse_transform(probabilities)).all()
    assert np.isfinite([found.score(data), *found.posterior_.trace["log_joint"][0]]).all()
    assert "feature" in found.summary()


@each_model
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(model):
    check_estimator(model(n_chains=1, n_warmup=20, n_draws=20, n_jobs=1))


def test_command_line(tmp_path, capsys):
    frame = pd.DataFrame(hide(X, 0.02).round(3)).add_prefix("x")
    frame.assign(name=[f"=sample {i}" for i in range(300)]).to_csv(tmp_path / "x.csv", index=False)
    arguments = ["--seed", "0", "--draws", "200", "--jobs", "1", "--json", "--out", str(tmp_path)]
    with pytest.raises(SystemExit) as ended:
        main(["features", str(tmp_path / "x.csv"), *arguments])
    assert not ended.value.code
    answer = json.loads(capsys.readouterr().out)
    assert answer["n_features"] == np.argmax(answer["n_features_pmf"]) == 3
    assert answer["columns"] == list(frame)
    order = places(pd.read_csv(tmp_path / "features.csv")[list(frame)].to_numpy()[1:], BARS)
    rows = pd.read_csv(tmp_path / "assignments.csv")
    assert (rows[[f"feature {k}" for k in order]] == Z).to_numpy().mean() > 0.99
    assert rows["name"][0] == "'=sample 0"
