"""Corpora for the topic benchmarks, and the one scorer by which every tool is judged."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

_PRIOR_STRENGTH = 10
_SCORING_PASSES = 40


class Split(NamedTuple):
    """Training documents, and two random halves of each held-out one."""

    train: np.ndarray
    observed: np.ndarray
    scored: np.ndarray


def bar_topics(
    n_documents: int, seed: int = 0, side: int = 5, length: int = 100
) -> tuple[np.ndarray, np.ndarray]:
    """Counts, and their true topics. The words fill a square, and a topic is one line of it."""
    row_of, column_of = np.divmod(np.arange(side * side), side)
    lines = np.arange(side)[:, None]
    topics = np.concatenate([row_of == lines, column_of == lines]) / side
    rng = np.random.default_rng(seed)
    mixes = rng.dirichlet(np.ones(len(topics)), n_documents)
    return rng.multinomial(length, mixes @ topics), topics


def large_corpus(n_tokens: int, n_words: int = 50_000, n_topics: int = 50, seed: int = 0) -> Any:
    """Sparse counts of documents of 200 tokens, each of which mixes a few sparse topics."""
    length = 200
    rng = np.random.default_rng(seed)
    topics = rng.dirichlet(np.full(n_words, 0.02), n_topics)
    blocks = []
    for first in range(0, n_tokens // length, 2000):
        n_documents = min(2000, n_tokens // length - first)
        uses = rng.multinomial(length, rng.dirichlet(np.full(n_topics, 0.1), n_documents))
        rows = np.concatenate([np.repeat(np.arange(n_documents), used) for used in uses.T])
        words = [
            rng.choice(n_words, n, p=topic) for n, topic in zip(uses.sum(0), topics, strict=True)
        ]
        cells = np.ones(len(rows), np.int32), (rows, np.concatenate(words))
        blocks.append(sparse.csr_array(cells, shape=(n_documents, n_words)))
    return sparse.vstack(blocks, format="csr")


def split_corpus(counts: np.ndarray, seed: int = 0) -> Split:
    """Every fifth document is held out. Words that no other document uses are dropped."""
    train, held = np.delete(counts, np.s_[4::5], axis=0), counts[4::5]
    known = train.any(axis=0)
    observed = np.random.default_rng(seed).binomial(held[:, known], 0.5)
    return Split(train[:, known], observed, held[:, known] - observed)


def completion_perplexity(topics: np.ndarray, weights: np.ndarray, split: Split) -> float:
    """Infers each held-out document's mix from its observed half, and predicts the other half."""
    topics = topics / topics.sum(axis=1, keepdims=True)
    masses = _PRIOR_STRENGTH * weights / weights.sum()
    mixes = []
    for counts in split.observed:
        words = np.flatnonzero(counts)
        likelihoods = topics.T[words]
        beliefs = np.zeros(likelihoods.shape)
        for _ in range(_SCORING_PASSES):
            unscaled = likelihoods * (masses + counts[words] @ beliefs - beliefs)
            beliefs = unscaled / unscaled.sum(axis=1, keepdims=True)
        mixes.append((masses + counts[words] @ beliefs) / (_PRIOR_STRENGTH + counts.sum()))
    log_probability = np.sum(split.scored * np.log(np.array(mixes) @ topics))
    return float(np.exp(-log_probability / split.scored.sum()))


def worst_distance(found: np.ndarray, truth: np.ndarray) -> float:
    """The largest total variation from a true topic to the one matched with it."""
    if len(found) < len(truth):
        return 1.0
    distances = np.abs(truth[:, None] - found).sum(axis=2) / 2
    return float(distances[linear_sum_assignment(distances)].max())
