"""The topic models beside tomotopy, in CPU time on one thread."""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy import stats
from sklearn.exceptions import ConvergenceWarning

import dimmix as dm
from bench import topic_workloads as workloads
from bench.measure import ONE_CHAIN, SEEDS, in_new_process, peak_megabytes, show_parts, timed
from dimmix import priors
from dimmix._core import franchise
from dimmix._core.chains import Limits
from dimmix._core.processes import PartitionLaw

PEER_SECONDS = 4.0
Rows = Iterator[list[str]]


@cache
def reuters() -> workloads.Split:
    from lda.datasets import load_reuters

    return workloads.split_corpus(load_reuters())


@cache
def trained_peer(kind: str, seed: int) -> Any:
    import tomotopy

    if kind == "HDP":
        model = tomotopy.HDPModel(initial_k=100, alpha=10, gamma=1, eta=0.1, seed=seed)
    else:
        model = tomotopy.LDAModel(k=100, eta=0.1, seed=seed)
    for counts in reuters().train:
        model.add_doc(np.repeat(np.arange(len(counts)), counts).astype(str).tolist())
    seconds = 0.0
    while seconds < PEER_SECONDS:
        seconds += timed(model.train, 10, workers=1)[1]
    return model


def peer_perplexity(model: Any) -> float:
    sizes = np.asarray(model.get_count_by_topics(), dtype=float)
    live = np.flatnonzero(sizes)
    columns = np.argsort([int(word) for word in model.used_vocabs])
    topics = np.array([model.get_topic_word_dist(int(topic)) for topic in live], dtype=float)
    return workloads.completion_perplexity(topics[:, columns], sizes[live], reuters())


def perplexity() -> Rows:
    """Held-out perplexity on Reuters. Target: below both peers, in a quarter of their time."""
    yield [
        "seed",
        "tomotopy HDP",
        "tomotopy LDA",
        "model",
        "perplexity",
        "topics",
        "× best",
        "× time",
    ]
    dm.HMFM(n_warmup=0, n_draws=8, **ONE_CHAIN).fit(np.eye(3))  # Imports are not timed.
    for seed in SEEDS:
        peers = [peer_perplexity(trained_peer(kind, seed)) for kind in ("HDP", "LDA")]
        for kind in (dm.HMFM, dm.HDP):
            # Averaging the draws comes after max_time.
            model = kind(max_time=0.18 * PEER_SECONDS, random_state=seed, **ONE_CHAIN)
            seconds = timed(model.fit, reuters().train)[1]
            ours = workloads.completion_perplexity(model.components_, model.weights_, reuters())
            yield [
                *(str(seed), f"{peers[0]:.0f}", f"{peers[1]:.0f}", kind.__name__, f"{ours:.0f}"),
                *(str(model.n_clusters_), f"{ours / min(peers):.2f}"),
                f"{seconds / PEER_SECONDS:.2f}",
            ]


def chain_of(model: Any, counts: Any, seed: int) -> Any:
    return model._prepare(counts, None, None).model.chain(seed, 0)


def draw(chain: Any, n_draws: int) -> float:
    """Returns the last number of topics."""
    while chain.n_draws < n_draws:
        draws = chain.sample(Limits(n_draws - chain.n_draws), 1)
    return float(draws["traces"][1][2][-1])


def sweep() -> Rows:
    """Nanoseconds a token for a whole sweep and its draw. Target: 3× tomotopy's HDP."""
    yield ["seed", "tomotopy ns", "its topics", "model", "ns", "topics", "× faster"]
    n_sweeps, counts = 200, reuters().train
    unit = 1e9 / n_sweeps / counts.sum()
    for seed in SEEDS:
        peer = trained_peer("HDP", seed).copy()
        theirs = unit * timed(peer.train, n_sweeps, workers=1)[1]
        models = {
            "HMFM, as many topics": dm.HMFM(prior=stats.randint(1, peer.live_k + 1)),
            "HMFM": dm.HMFM(),
            "HDP": dm.HDP(),
        }
        for name, model in models.items():
            chain = chain_of(model, counts, seed)
            chain.warm_up(Limits(16))
            ours = unit * timed(draw, chain, n_sweeps)[1]
            n_topics = draw(chain, n_sweeps + 1)
            yield [
                *(str(seed), f"{theirs:.0f}", str(peer.live_k), name, f"{ours:.1f}"),
                *(f"{n_topics:.0f}", f"{theirs / ours:.1f}"),
            ]


def bars() -> Rows:
    """Ten bars. Target: the mode is 10, and each bar within 0.1, on 9 seeds of 10."""
    yield ["seed", "mode", "its probability", "worst distance", "seconds", "right"]
    for seed in range(10):
        counts, truth = workloads.bar_topics(1000, seed)
        model = dm.HMFM(random_state=seed, **ONE_CHAIN)
        seconds = timed(model.fit, counts)[1]
        pmf, distance = model.posterior_.pmf(), workloads.worst_distance(model.components_, truth)
        yield [
            *(str(seed), str(pmf.argmax()), f"{pmf.max():.2f}", f"{distance:.3f}"),
            *(f"{seconds:.1f}", "yes" if pmf.argmax() == 10 and distance < 0.1 else "no"),
        ]


class _KeepingLookups(dm.HMFM):
    def _moves(self) -> franchise.Moves:
        return franchise.Moves(keeps_lookups=True)


def cache_share() -> Rows:
    """A run's requests for v_N(t), replayed on an empty cache. Target: under 2% of the run."""
    yield ["seed", "corpus", "requests", "distinct", "share of the run"]
    for seed in SEEDS:
        corpora = {"Reuters": reuters().train, "bars": workloads.bar_topics(1000, seed)[0]}
        for name, counts in corpora.items():
            chain = chain_of(_KeepingLookups(), counts, seed)
            seconds = timed(chain.warm_up, Limits(100))[1] + timed(draw, chain, 500)[1]
            pairs = chain.save()["lookups"].reshape(-1, 2)
            law = PartitionLaw.finite_mixture(priors.count_prior(stats.geom(0.1)), 1.0)
            share = timed(franchise.open_weights, law, pairs)[1] / seconds
            distinct = len(np.unique(pairs, axis=0))
            yield [str(seed), name, f"{len(pairs):,}", f"{distinct:,}", f"{share:.2%}"]


def _sweep_large(n_tokens: int) -> list[str]:
    counts = workloads.large_corpus(n_tokens)
    chain = chain_of(dm.HMFM(), counts, 0)
    chain.warm_up(Limits(0, work=150 * n_tokens))
    draw(chain, 1)
    each = timed(draw, chain, 4)[1] / 3 / n_tokens
    n_topics = draw(chain, 5)
    del chain
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        dm.HMFM(max_time=n_tokens / 1e6, random_state=0, **ONE_CHAIN).fit(counts)
    return [f"{n_tokens:,}", f"{n_topics:.0f}", f"{1e9 * each:.0f}", f"{peak_megabytes():.0f}"]


def scale() -> Rows:
    """Early sweeps and a short fit, with 50,000 words. Target: linear, and within 1 GB."""
    yield ["tokens", "topics", "ns a token", "peak MB of the process"]
    for n_tokens in (1_000_000, 3_000_000, 10_000_000):
        yield in_new_process(_sweep_large, n_tokens)


def _search_large(n_tokens: int) -> list[str]:
    model = dm.HMFM(n_warmup=8, n_draws=16, random_state=0, **ONE_CHAIN)
    seconds = timed(model.fit, workloads.large_corpus(n_tokens))[1]
    each = f"{1e6 * seconds / n_tokens:.1f}"
    return [
        f"{n_tokens:,}",
        str(model.n_clusters_),
        f"{seconds:.1f}",
        each,
        f"{peak_megabytes():.0f}",
    ]


def whole_search() -> Rows:
    """A whole search and 24 sweeps, on 50 topics of 50,000 words. It takes several minutes."""
    yield ["tokens", "topics", "seconds", "µs a token", "peak MB of the process"]
    for n_tokens in (1_000_000, 10_000_000):
        yield in_new_process(_search_large, n_tokens)


def main(*wanted: str) -> None:
    show_parts([perplexity, sweep, bars, cache_share, scale, whole_search], wanted)
