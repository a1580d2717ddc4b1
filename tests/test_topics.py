import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import integers, sampled_from
from scipy import sparse, stats
from scipy.optimize import linear_sum_assignment
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import dimmix as dm
from dimmix._core.franchise import log_probabilities
from dimmix.storage import load

BRIEF = {"n_chains": 1, "n_warmup": 5, "n_draws": 20, "random_state": 0}


def corpus(topics, n_documents, length, seed=0, concentration=0.3):
    rng = np.random.default_rng(seed)
    mixes = rng.dirichlet(np.full(len(topics), concentration), n_documents)
    return rng.multinomial(length, mixes @ topics), mixes


def matched(model, truth):
    distances = np.abs(truth[:, None] - model.components_).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    return columns, distances[rows, columns]


TOPICS = np.kron(np.eye(4), [0.4, 0.3, 0.15, 0.1, 0.05])
WORDS = [f"{letter}{rank}" for letter in "abcd" for rank in range(5)]
COUNTS, MIXES = corpus(TOPICS, 150, 60)


@pytest.fixture(scope="module")
def fitted():
    return dm.HMFM(n_chains=2, n_draws=300, random_state=0).fit(COUNTS, vocabulary=WORDS)


def test_it_finds_the_topics(fitted):
    order, distances = matched(fitted, TOPICS)
    assert fitted.n_clusters_ == fitted.posterior_.pmf("n_clusters").argmax() == 4
    assert distances.max() < 0.05
    assert fitted.components_.sum(axis=1) == pytest.approx(1)
    assert fitted.weights_[order] == pytest.approx(MIXES.mean(axis=0), abs=0.02)
    assert (np.diff(fitted.weights_) <= 0).all()
    assert [fitted.top_words(2)[at] for at in order] == [[f"{x}0", f"{x}1"] for x in "abcd"]
    assert "4 topics in 150 documents, with 9,000 tokens of 20 words" in fitted.summary()
    assert "a0, a1, a2" in fitted.summary()


def test_the_posterior(fitted):
    posterior = fitted.posterior_
    names = ["log_joint", "n_clusters", "n_tables", "n_components", "group_gamma", "concentration"]
    assert list(posterior.trace) == names
    assert posterior.pmf("n_clusters", min_share=0.05)[4] == pytest.approx(1)
    assert np.bincount(posterior.token_words).tolist() == COUNTS.sum(axis=0).tolist()
    labels, topics = posterior.labels[0, -1], posterior.parameters["components"][0, -1]
    used = posterior.token_words[labels == 0]
    assert topics[0] == pytest.approx(np.bincount(used, minlength=20) / len(used), abs=0.01)


def test_ten_bars():
    lines = np.eye(5).repeat(5, axis=1), np.tile(np.eye(5), 5)
    bars = np.vstack(lines) / 5
    counts, _ = corpus(bars, 1000, 100, seed=11, concentration=1)
    model = dm.HMFM(n_chains=1, n_warmup=200, n_draws=200, random_state=0).fit(counts)
    assert model.posterior_.pmf().argmax() == model.n_clusters_ == 10
    assert matched(model, bars)[1].max() < 0.1


def test_more_topics_than_a_chain_starts_with():
    """They are also too many to be worth reading whole rows of counts for."""
    topics = np.kron(np.eye(200), np.full(4, 0.25))
    counts, _ = corpus(topics, 2500, 20, concentration=0.002)
    model = dm.HMFM(group_prior=stats.poisson(3, loc=1), **BRIEF).fit(sparse.csr_array(counts))
    assert (matched(model, topics)[1] < 0.2).sum() >= 195


def test_documents_from_one_topic_give_one():
    rng = np.random.default_rng(0)
    counts = rng.multinomial(80, rng.dirichlet(np.full(200, 0.3)), size=200)
    assert dm.HMFM(n_chains=1, n_draws=200, random_state=0).fit(counts).n_clusters_ == 1


def test_the_hdp_finds_the_large_topics():
    model = dm.HDP(n_chains=2, n_draws=100, random_state=0).fit(COUNTS)
    assert matched(model, TOPICS)[1].max() < 0.05
    assert model.posterior_.pmf(min_share=0.05).argmax() == 4
    assert {"alpha", "group_alpha"} < set(model.posterior_.trace)


def test_transform_gives_each_document_its_own_mix(fitted):
    counts, truth = corpus(TOPICS, 100, 200, seed=1)
    mixes = fitted.transform(counts)
    assert np.abs(mixes[:, matched(fitted, TOPICS)[0]] - truth).mean() < 0.03
    assert mixes.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(fitted.transform(sparse.coo_array(counts[70:71])), mixes[70:71])
    assert fitted.transform(np.zeros((1, 20)))[0] == pytest.approx(0.25, abs=0.06)


def test_scores_are_probabilities(fitted):
    words = np.eye(20, dtype=int)
    assert np.exp(fitted.score_samples(words)).sum() == pytest.approx(1)
    pairs = (words[:, None] + words).reshape(-1, 20)
    assert np.exp(fitted.score_samples(pairs)).sum() == pytest.approx(1, abs=1e-9)
    counts, mixes = corpus(TOPICS, 100, 200, seed=1)
    knowing = np.sum(counts * np.log(mixes @ TOPICS + 1e-300)) / counts.sum()
    assert knowing - 0.05 < fitted.score(counts) < knowing


def test_scores_are_near_the_integral_over_mixes():
    topics = np.vstack([np.eye(4).repeat(4, axis=1), np.tile(np.eye(4), 4)]) / 4
    rng = np.random.default_rng(0)
    counts = rng.multinomial(60, rng.dirichlet(np.ones(8), 100) @ topics)
    logs = counts @ np.log(rng.dirichlet(np.ones(8), 50_000) @ topics).T
    exact = np.log(np.exp(logs).mean(axis=1)).sum()
    scores = log_probabilities(topics.T, np.ones(8), sparse.csr_array(counts), 1)
    assert scores.sum() / counts.sum() == pytest.approx(exact / counts.sum(), abs=0.003)


def test_arrays_for_pyldavis(fitted):
    given = fitted.ldavis_arrays(COUNTS)
    assert given["topic_term_dists"].shape == (4, 20)
    assert given["doc_topic_dists"].shape == (150, 4)
    assert given["doc_lengths"].tolist() == [60] * 150
    assert given["term_frequency"].tolist() == COUNTS.sum(axis=0).tolist()
    assert given["vocab"] == WORDS


def test_one_topic_is_too_few_for_pyldavis():
    counts = np.full((20, 6), 5)
    with pytest.raises(ValueError, match="needs two topics or more"):
        dm.HMFM(**BRIEF).fit(counts).ldavis_arrays(counts)


def test_it_follows_a_count_vectorizer():
    texts = [" ".join(np.repeat(WORDS, row)) for row in COUNTS]
    pipeline = make_pipeline(CountVectorizer(), dm.HMFM(**BRIEF))
    assert pipeline.fit_transform(texts).shape == (150, 4)
    firsts = pipeline[-1].top_words(1, pipeline[0].vocabulary_)
    assert sorted(firsts) == [["a0"], ["b0"], ["c0"], ["d0"]]


def test_the_form_of_the_counts_and_the_cores_do_not_matter():
    brief = BRIEF | {"n_chains": 2}
    expected = dm.HMFM(n_jobs=1, **brief).fit(COUNTS).components_
    rows, columns = np.divmod(np.repeat(np.arange(COUNTS.size), COUNTS.ravel())[::-1], 20)
    repeats = sparse.coo_array((np.ones(len(rows), np.uint8), (rows, columns)))
    for counts in (repeats, sparse.csc_matrix(COUNTS * 1.0), pd.DataFrame(COUNTS, columns=WORDS)):
        model = dm.HMFM(n_jobs=2, **brief).fit(counts)
        assert np.array_equal(model.components_, expected)
    assert model.top_words(1)[0][0] in WORDS


def test_it_pickles_and_saves(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    for copy in (pickle.loads(pickle.dumps(fitted)), load(tmp_path / "model")):
        assert np.array_equal(copy.transform(COUNTS), fitted.transform(COUNTS))
        assert copy.summary() == fitted.summary()


def test_a_checkpoint_extends_a_run(tmp_path):
    model = dm.HMFM(checkpoint=tmp_path / "run", **BRIEF).fit(COUNTS)
    model.set_params(n_draws=50).fit(COUNTS)
    unbroken = dm.HMFM(**BRIEF | {"n_draws": 50}).fit(COUNTS)
    assert np.array_equal(model.components_, unbroken.components_)


def test_empty_and_one_word_documents_and_unused_words():
    counts = np.pad(np.vstack([np.zeros((2, 20)), COUNTS, np.eye(20)[:5]]), [(0, 1), (3, 3)])
    model = dm.HMFM(n_chains=1, n_draws=100, random_state=0).fit(counts)
    assert model.n_clusters_ == 4
    assert model.weights_.min() > 0.1
    assert model.transform(counts).sum(axis=1) == pytest.approx(1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(int, array_shapes(min_dims=2, max_dims=2), elements=integers(0, 40)).filter(np.any),
    sampled_from(
        [
            dm.HMFM(),
            dm.HMFM(prior=stats.randint(1, 2)),
            dm.HMFM(prior=stats.randint(7, 8), group_prior=stats.randint(1, 2)),
            dm.HMFM(prior=stats.zipf(1.01), group_prior=stats.zipf(1.01)),
            dm.HMFM(gamma=1e-8, group_gamma=1e10, family=dm.Multinomial(concentration=1e-10)),
            dm.HMFM(gamma=1e8, group_gamma=1e-10, family=dm.Multinomial(concentration=1e10)),
            dm.HDP(),
            dm.HDP(alpha=1e-8, group_alpha=1e-10),
            dm.HDP(alpha=1e8, group_alpha=1e10),
        ]
    ),
)
def test_any_counts_and_priors_give_sound_topics(counts, model):
    model.set_params(**BRIEF).fit(counts)
    assert np.isfinite(model.posterior_.trace["log_joint"]).all()
    assert (model.weights_ > 0).all()
    assert model.components_.sum(axis=1) == pytest.approx(1)
    assert model.transform(counts).sum(axis=1) == pytest.approx(1)
    assert model.score(counts) <= 1e-9


def test_a_run_that_is_cut_short_in_its_search_keeps_to_the_priors():
    model = dm.HMFM(group_prior=stats.randint(1, 3), max_time=1e-9, n_chains=1, random_state=0)
    with pytest.warns(UserWarning, match="not converged"):
        model.fit(COUNTS)
    assert model.posterior_.trace["n_tables"].max() <= 2 * len(COUNTS)


@pytest.mark.parametrize(
    ("model", "counts", "message"),
    [
        (dm.HMFM(), [[1, 2], [0, -1]], "row 1, column 1 is -1, but a count cannot be negative"),
        (dm.HMFM(), sparse.csr_array([[0, 0], [0.5, 1]]), "row 1, column 0 is 0.5.*tf-idf"),
        (dm.HMFM(), pd.DataFrame({"a": [1, np.nan]}), "row 1, column 'a' is nan"),
        (dm.HMFM(), [[0, 0]], "every document is empty"),
        (dm.HMFM(), [[2**40, 1]], "past the limit"),
        (dm.HMFM(), sparse.csr_array(([1], ([0], [0])), shape=(1, 2**25)), "at most .* words"),
        (dm.HMFM(family=dm.Gaussian()), [[1]], "give each row's group"),
        (dm.HMFM(family=dm.Multinomial(concentration=0)), [[1]], "concentration must be positive"),
        (dm.HMFM(group_prior=stats.poisson(3)), [[1]], "group_prior puts mass on 0.*loc=1"),
        (dm.HDP(group_alpha=1e11), [[1]], "between 1e-10 and 1e10"),
        (dm.HDP(sampler="blocked"), [[1]], "sampler must be 'auto'; got"),
    ],
)
def test_bad_input_is_named(model, counts, message):
    with pytest.raises(ValueError, match=message):
        model.fit(counts)


def test_mismatches_with_a_fitted_model_are_named(fitted):
    with pytest.raises(ValueError, match="expecting 20 features"):
        fitted.transform(COUNTS[:, :5])
    with pytest.raises(ValueError, match="3 words, for 20 columns"):
        fitted.top_words(vocabulary=WORDS[:3])
    with pytest.raises(ValueError, match="take no groups"):
        fitted.transform(COUNTS, groups=range(150))


@pytest.mark.parametrize("kind", [dm.HMFM, dm.HDP])
def test_scikit_learn_conventions(kind):
    check_estimator(kind(**BRIEF), on_skip=None)
