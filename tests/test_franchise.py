"""The franchise process, the cache of v_N(t), and chains as values."""

from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

import dimmix as dm
from dimmix import priors
from dimmix._core import franchise as core
from dimmix._core.chains import Limits
from dimmix._core.processes import PartitionLaw
from dimmix.processes import DP, MF, Franchise

PROCESSES = [
    Franchise(MF(stats.geom(0.3), 0.7), MF(stats.poisson(2, loc=1), 1.5)),
    Franchise(DP(1.5), DP(0.8, discount=0.3)),
]


@pytest.mark.parametrize("process", PROCESSES, ids=repr)
def test_draws_follow_the_probabilities_which_sum_to_one(process):
    rng = np.random.default_rng(0)
    draws = [process.sample([2, 0, 2], rng) for _ in range(4000)]
    seen = Counter(tuple(tuple(map(tuple, part)) for part in draw) for draw in draws)
    chances = np.exp([process.log_prob(*draw) for draw in seen])
    assert len(seen) == 2 + 2 * 5 + 15
    assert chances.sum() == pytest.approx(1)
    assert stats.chisquare(list(seen.values()), 4000 * chances).pvalue > 1e-3


def test_a_probability_worked_by_hand():
    # Tables: 2·2·1/(2·3·4) and 1. Dishes: 1·1·1/(1·2·3).
    log_prob = Franchise(DP(1), DP(2)).log_prob([[0, 1, 0], [0]], [["x", "y"], ["x"]])
    assert np.exp(log_prob) == pytest.approx(1 / 36)


def test_a_seating_describes_itself():
    seating = PROCESSES[0].sample([30, 0, 5], 1)
    assert list(map(len, seating.labels)) == [30, 0, 5]
    assert seating.n_clusters == len(set(np.concatenate(seating.labels)))
    assert seating.n_tables == sum(len(set(tables)) for tables in seating.tables)
    assert PROCESSES[0].log_prob(seating) == PROCESSES[0].log_prob(*seating)
    assert PROCESSES[0].log_prob(PROCESSES[0].sample([])) == 0


def test_bad_arguments_are_named():
    with pytest.raises(TypeError, match="group must be an MF or a DP"):
        Franchise(DP(1), 2)
    with pytest.raises(ValueError, match="group 0 has dishes for 1 tables"):
        PROCESSES[0].log_prob([[0, 1]], [[0]])
    with pytest.raises(ValueError, match="a group's size"):
        PROCESSES[0].sample([3, -1])
    with pytest.raises(ValueError, match="the number of items"):
        PROCESSES[0].sample([10**8, 1])


def test_the_cache_agrees_with_the_series_before_and_after_eviction():
    law = PartitionLaw.finite_mixture(priors.count_prior(stats.geom(0.02)), 1.0)
    probes = np.array([(3_000_000 + 7 * step, 40 + step) for step in range(20)])
    before = core.open_weights(law, probes)
    band = np.mgrid[3_000_000:3_007_000, 45:55].reshape(2, -1).T  # more than the cache holds
    core.open_weights(law, band)
    assert np.array_equal(core.open_weights(law, probes), before)
    for (n, t), weight in zip(probes, before, strict=True):
        s = np.arange(t, t + 40)
        # Each term of the series over the one before, with γ = 1.
        terms = np.cumprod(np.r_[1, (0.98 * (s + 1) / (s + 1 - t) * s / (s + n))[:-1]])
        assert weight == pytest.approx(terms @ (s - t) / terms.sum(), rel=1e-9)


def model_of(kind, data):
    rng = np.random.default_rng(0)
    if data == "topics":
        counts = rng.poisson(0.1 + 3 * special.softmax(3 * rng.normal(size=(30, 40)), axis=1))
        return kind()._prepare(counts, None, None).model
    rows = (rng.normal(size=(90, 2)) + 2 * rng.integers(3, size=(90, 1))).round()
    return kind()._prepare(rows, np.arange(90) % 4, None).model


def rest_of_run(chain):
    if chain.n_draws == 0:
        chain.warm_up(Limits(5))
    draws = chain.sample(Limits(40), 1)
    return [values.tolist() for _, _, values in draws["traces"]], chain.work


@pytest.mark.parametrize("data", ["topics", "rows"])
@pytest.mark.parametrize("kind", [dm.HMFM, dm.HDP])
@pytest.mark.parametrize("work", [0, 1, 1e6, 1.5e6, 2e6, None])
def test_a_restored_chain_goes_on_as_an_unbroken_one(kind, data, work):
    model = model_of(kind, data)
    chain, restored = model.chain(3, 1), model.chain(4, 2)
    chain.warm_up(Limits(0, np.inf if work is None else work))
    if work is None:
        chain.sample(Limits(77), 1)
    restored.warm_up(Limits(3))
    restored.restore(chain.save())
    assert rest_of_run(restored) == rest_of_run(chain)


@pytest.mark.parametrize("data", ["topics", "rows"])
def test_a_damaged_chain_is_refused(data):
    model = model_of(dm.HMFM, data)
    chain = model.chain(0, 0)
    chain.warm_up(Limits(3))
    saved = chain.save()
    for name, values in saved.items():
        damages = [values[:-1]] if len(values) else []
        if name in ("labels", "tables", "breadths", "smoothing", "group_concentration"):
            damages += [
                -values - 1,
                values * 0,
                values + 10**9 * (1 if values.itemsize == 4 else 1e300 / 1e9),
            ]
        for damaged in (one for one in damages if not np.array_equal(one, values)):
            with pytest.raises(ValueError, match="damaged"):
                model.chain(0, 0).restore(saved | {name: damaged.astype(values.dtype)})
