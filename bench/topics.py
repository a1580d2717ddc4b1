"""The topic models beside tomotopy: ``python -m bench.topics [PART ...] [--seeds N]``.

All times are CPU time on one thread.
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from scipy import stats
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

import dimmix as dm
from bench import topic_workloads as workloads
from dimmix import priors
from dimmix._core import franchise
from dimmix._core.chains import Limits
from dimmix._core.processes import PartitionLaw
from dimmix.text import table

PEER_SECONDS = 4.0
ONE_CHAIN: dict[str, Any] = {"n_chains": 1, "n_jobs": 1, "progress": False}
Rows = Iterator[list[str]]


@cache
def reuters() -> workloads.Split:
    from lda.datasets import load_reuters

    return workloads.split_corpus(load_reuters())


def timed(action: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    started = time.process_time()
    action(*arguments, **keywords)
    return time.process_time() - started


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
        seconds += timed(model.train, 10, workers=1)
    return model


def peer_perplexity(model: Any) -> float:
    sizes = np.asarray(model.get_count_by_topics(), dtype=float)
    live = np.flatnonzero(sizes)
    columns = np.argsort([int(word) for word in model.used_vocabs])
    topics = np.array([model.get_topic_word_dist(int(topic)) for topic in live], dtype=float)
    return workloads.completion_perplexity(topics[:, columns], sizes[live], reuters())


def perplexity(seeds: range) -> Rows:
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
    for seed in seeds:
        peers = [peer_perplexity(trained_peer(kind, seed)) for kind in ("HDP", "LDA")]
        for kind in (dm.HMFM, dm.HDP):
            # Averaging the draws comes after max_time.
            model = kind(max_time=0.22 * PEER_SECONDS, random_state=seed, **ONE_CHAIN)
            seconds = timed(model.fit, reuters().train)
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


def sweep(seeds: range) -> Rows:
    """Nanoseconds a token for a whole sweep and its draw. Target: 3× tomotopy's HDP."""
    yield ["seed", "tomotopy ns", "its topics", "model", "ns", "topics", "× faster"]
    n_sweeps, counts = 200, reuters().train
    unit = 1e9 / n_sweeps / counts.sum()
    for seed in seeds:
        peer = trained_peer("HDP", seed).copy()
        theirs = unit * timed(peer.train, n_sweeps, workers=1)
        models = {
            "HMFM, as many topics": dm.HMFM(prior=stats.randint(1, peer.live_k + 1)),
            "HMFM": dm.HMFM(),
            "HDP": dm.HDP(),
        }
        for name, model in models.items():
            chain = chain_of(model, counts, seed)
            chain.warm_up(Limits(16))
            ours = unit * timed(draw, chain, n_sweeps)
            n_topics = draw(chain, n_sweeps + 1)
            yield [
                *(str(seed), f"{theirs:.0f}", str(peer.live_k), name, f"{ours:.1f}"),
                *(f"{n_topics:.0f}", f"{theirs / ours:.1f}"),
            ]


def bars(seeds: range) -> Rows:
    """Ten bars. Target: the mode is 10, and each bar within 0.1, on 9 seeds of 10."""
    yield ["seed", "mode", "its probability", "worst distance", "seconds", "right"]
    for seed in seeds:
        counts, truth = workloads.bar_topics(1000, seed)
        model = dm.HMFM(random_state=seed, **ONE_CHAIN)
        seconds = timed(model.fit, counts)
        pmf, distance = model.posterior_.pmf(), workloads.worst_distance(model.components_, truth)
        yield [
            *(str(seed), str(pmf.argmax()), f"{pmf.max():.2f}", f"{distance:.3f}"),
            *(f"{seconds:.1f}", "yes" if pmf.argmax() == 10 and distance < 0.1 else "no"),
        ]


class _KeepingLookups(dm.HMFM):
    def _moves(self) -> franchise.Moves:
        return franchise.Moves(keeps_lookups=True)


def cache_share(seeds: range) -> Rows:
    """A run's requests for v_N(t), replayed on an empty cache. Target: under 2% of the run."""
    yield ["seed", "corpus", "requests", "distinct", "share of the run"]
    for seed in seeds:
        corpora = {"Reuters": reuters().train, "bars": workloads.bar_topics(1000, seed)[0]}
        for name, counts in corpora.items():
            chain = chain_of(_KeepingLookups(), counts, seed)
            seconds = timed(chain.warm_up, Limits(100)) + timed(draw, chain, 500)
            pairs = chain.save()["lookups"].reshape(-1, 2)
            law = PartitionLaw.finite_mixture(priors.count_prior(stats.geom(0.1)), 1.0)
            share = timed(franchise.open_weights, law, pairs) / seconds
            distinct = len(np.unique(pairs, axis=0))
            yield [str(seed), name, f"{len(pairs):,}", f"{distinct:,}", f"{share:.2%}"]


def peak_megabytes() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6:.0f}"


def in_fresh_process(measure: Callable[[int], list[str]], n_tokens: int) -> list[str]:
    """So that the peak of memory is this measurement's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        return fresh.submit(measure, n_tokens).result()


def _sweep_large(n_tokens: int) -> list[str]:
    counts = workloads.large_corpus(n_tokens)
    chain = chain_of(dm.HMFM(), counts, 0)
    chain.warm_up(Limits(0, work=150 * n_tokens))
    draw(chain, 1)
    each = timed(draw, chain, 4) / 3 / n_tokens
    n_topics = draw(chain, 5)
    del chain
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        dm.HMFM(max_time=n_tokens / 1e6, random_state=0, **ONE_CHAIN).fit(counts)
    return [f"{n_tokens:,}", f"{n_topics:.0f}", f"{1e9 * each:.0f}", peak_megabytes()]


def scale(_seeds: range) -> Rows:
    """Early sweeps and a short fit, with 50,000 words. Target: linear, and within 1 GB."""
    yield ["tokens", "topics", "ns a token", "peak MB of the process"]
    for n_tokens in (1_000_000, 3_000_000, 10_000_000):
        yield in_fresh_process(_sweep_large, n_tokens)


def _search_large(n_tokens: int) -> list[str]:
    model = dm.HMFM(n_warmup=8, n_draws=16, random_state=0, **ONE_CHAIN)
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        seconds = timed(model.fit, workloads.large_corpus(n_tokens))
    each = f"{1e6 * seconds / n_tokens:.1f}"
    return [f"{n_tokens:,}", str(model.n_clusters_), f"{seconds:.1f}", each, peak_megabytes()]


def whole_search(_seeds: range) -> Rows:
    """A whole search and 24 sweeps, on 50 topics of 50,000 words. It takes several minutes."""
    yield ["tokens", "topics", "seconds", "µs a token", "peak MB of the process"]
    for n_tokens in (1_000_000, 10_000_000):
        yield in_fresh_process(_search_large, n_tokens)


PARTS = {
    part.__name__: part for part in (perplexity, sweep, bars, cache_share, scale, whole_search)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seeds", type=int, help="how many; by default 3, and 10 for the bars")
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for name in options.parts or PARTS:
        count = options.seeds or (10 if name == "bars" else 3)
        with threadpool_limits(1):
            rows = list(PARTS[name](range(options.first_seed, options.first_seed + count)))
        print(PARTS[name].__doc__, *table(rows), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
