"""The franchise's moves against posteriors that are enumerated from the generative model."""

import math
from collections import defaultdict
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import sparse, special, stats

import dimmix as dm
from dimmix import priors
from dimmix._core import franchise as core
from dimmix._core.chains import Limits
from dimmix._core.mixtures import PartitionPrior
from dimmix._core.processes import PartitionLaw
from dimmix.estimators.rows import read_rows

N_DRAWS = 60_000
TOLERANCE = 4.5  # standard errors
COUNTS = np.array([[2, 1, 0], [0, 0, 0], [0, 1, 1], [0, 0, 1]])
ROWS, GROUPS = np.array([0.0, 3.0, 1.0, -1.0, 2.0]), [0, 0, 0, 1, 1]


def partitions(items):
    if not items:
        yield ()
        return
    for rest in partitions(items[1:]):
        yield ((items[0],), *rest)
        for at, block in enumerate(rest):
            yield (*rest[:at], (items[0], *block), *rest[at + 1 :])


def nodes(value):
    """Values of a concentration, and their prior weights."""
    if np.isscalar(value):
        return np.array([value]), np.ones(1)
    points = np.geomspace(*value.ppf([1e-7, 1 - 1e-9]), 80)
    weights = points * value.pdf(points)
    return points, weights / weights.sum()


class Law:
    """With no prior on the count, a Dirichlet process."""

    def __init__(self, prior, concentration):
        self.prior, self.concentration = prior, concentration
        self.values, self.weights = nodes(concentration)
        self.probability = cache(self._probability)

    def _probability(self, sizes):
        """Of one partition, at each value of the concentration."""
        c, n = self.values, sum(sizes)
        if self.prior is None:
            orders = math.prod(math.factorial(size - 1) for size in sizes)
            return c ** len(sizes) * orders / special.poch(c, n)
        s = np.arange(1.0, 20_000 if len(c) == 1 else 300)[:, None]
        labellings = np.prod([s - k for k in range(len(sizes))], axis=0)
        each = np.prod([special.poch(c, size) for size in sizes], axis=0) / special.poch(s * c, n)
        terms = self.prior.pmf(s) * labellings * each
        # Past the end of the sum, all items are apart.
        return terms.sum(axis=0) + (len(sizes) == n) * self.prior.sf(s[-1])

    def core(self):
        given = priors.concentration(self.concentration, name="concentration")
        if self.prior is None:
            return PartitionLaw.dirichlet(given.value, 0), given.learned
        return PartitionLaw.finite_mixture(
            priors.count_prior(self.prior), given.value
        ), given.learned


def states(top, group, groups, evidence, smoothing=1.0):
    """Each state's probability, and its value of each trace, or that trace's mean given it."""
    values, weights = nodes(smoothing)
    members = [tuple(np.flatnonzero(np.equal(groups, one))) for one in np.unique(groups)]
    for seating in product(*map(partitions, members)):
        tables = [table for own in seating for table in own]
        seated = group.weights * math.prod(
            group.probability(tuple(sorted(map(len, own)))) for own in seating
        )
        for dishes in partitions(tuple(tables)):
            served = top.weights * top.probability(tuple(sorted(map(len, dishes))))
            emitted = weights * math.prod(evidence(tuple(sorted(sum(one, ())))) for one in dishes)
            if (mass := seated.sum() * served.sum() * emitted.sum()) > 0:
                yield (
                    mass,
                    {
                        "n_clusters": len(dishes),
                        "n_tables": len(tables),
                        "largest": max(len(sum(one, ())) for one in dishes),
                        "alpha" if top.prior is None else "gamma": served
                        @ top.values
                        / served.sum(),
                        "group_alpha" if group.prior is None else "group_gamma": (
                            seated @ group.values / seated.sum()
                        ),
                        "concentration": emitted @ values / emitted.sum(),
                    },
                )


def assert_chain_matches(model, enumerated, n_draws=N_DRAWS):
    chain = model.chain(7, 0)
    chain.warm_up(Limits(200))
    draws = chain.sample(Limits(n_draws), 1)
    traces = {name: values for name, _, values in draws["traces"]}
    firsts = np.flatnonzero(np.diff(draws["size_draws"], prepend=-1))
    traces["largest"] = np.maximum.reduceat(draws["sizes"], firsts)

    total, expected = 0.0, defaultdict(float)
    for mass, state in enumerated:
        total += mass
        for name, value in state.items():
            if isinstance(value, int):
                expected[name, value] += mass
            elif name in traces:
                expected[name, None] += mass * value
    for name in ("n_clusters", "n_tables"):
        assert all((name, value) in expected for value in np.unique(traces[name]))
    for (name, value), mass in expected.items():
        series = traces[name] if value is None else traces[name] == value
        batches = series.reshape(50, -1).mean(axis=1)
        error = batches.std(ddof=1) / 50**0.5 + 2 / n_draws
        assert abs(batches.mean() - mass / total) < TOLERANCE * error, (name, value, mass / total)


def levels(top, group):
    return PartitionPrior(*top.core(), False), core.GroupLaw(*group.core())


def check_topics(top, group, moves, counts=COUNTS, smoothing=0.4):
    documents, words = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), counts.shape[1])
    values, _ = nodes(smoothing)

    @cache
    def evidence(tokens):
        seen = np.bincount(words[list(tokens)])
        each = math.prod(special.poch(values, count) for count in seen)
        return each / special.poch(counts.shape[1] * values, len(tokens))

    given = priors.concentration(smoothing, name="smoothing")
    emissions = core.Words(sparse.csr_array(counts), given.value, given.learned)
    model = core.Franchise.of_words(*levels(top, group), emissions, moves)
    assert_chain_matches(model, states(top, group, documents, evidence, smoothing))


def only(move):
    """The tables are always drawn again, given the items' dishes."""
    names = ["direct", "items", "tables", "split_merge"]
    return core.Moves(**{name: move in (name, "all") for name in names})


MOVES = ["direct", "items", "tables", "split_merge", "all"]
MODELS = {
    "HMFM": (Law(stats.geom(0.25), 0.7), Law(stats.poisson(2.5, loc=1), 0.6)),
    "HDP": (Law(None, 1.6), Law(None, 1.3)),
}
LEARNED = stats.gamma(3, scale=0.4)
HOLES = stats.rv_discrete(values=([1, 3, 40], [0.3, 0.4, 0.3]))


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("model", MODELS)
def test_each_move_keeps_the_posterior_of_topics(model, move):
    check_topics(*MODELS[model], only(move))


@pytest.mark.parametrize(
    ("top", "group"),
    [
        (Law(stats.geom(0.25), LEARNED), Law(stats.geom(0.3), LEARNED)),
        (Law(None, LEARNED), Law(None, LEARNED)),
    ],
    ids=["HMFM", "HDP"],
)
def test_learned_concentrations_and_smoothing(top, group):
    check_topics(top, group, only("all"), smoothing=stats.gamma(2, scale=0.3))


@pytest.mark.parametrize(
    ("top", "group"),
    [
        (Law(stats.randint(1, 4), 1.0), Law(stats.randint(1, 3), 2.0)),
        (Law(HOLES, 0.3), Law(HOLES, 0.2)),
        (Law(stats.zipf(1.5), 1.0), Law(stats.zipf(1.3), 1.0)),
        (Law(None, 2.0), Law(stats.poisson(400, loc=1), 0.004)),
        (Law(stats.poisson(2, loc=1), 3.0), Law(None, 0.8)),
    ],
    ids=["bounded", "holes", "heavy tails", "DP over broad MF", "MF over DP"],
)
def test_awkward_laws(top, group):
    check_topics(top, group, only("all"))


@pytest.mark.parametrize(
    ("model", "lengths"), [*product(MODELS, [[40, 25, 1, 12, 30]]), ("HMFM", [800])]
)
def test_one_word_returns_the_prior(model, lengths):
    """These get the schedule of real corpora. A long document's atoms are added and removed."""
    top, group = (
        dm.processes.DP(law.concentration)
        if law.prior is None
        else dm.processes.MF(law.prior, law.concentration)
        for law in MODELS[model]
    )
    tables = np.ones(1)
    for length in lengths:
        tables = np.convolve(tables, group.n_clusters_pmf(length))
    enumerated = [
        (mass * chance, {"n_tables": n, "n_clusters": t})
        for n, mass in enumerate(tables[:60])
        if mass > 0
        for t, chance in enumerate(top.n_clusters_pmf(n))
    ]
    words = core.Words(sparse.csr_array(np.array(lengths)[:, None]), 0.5, None)
    model = core.Franchise.of_words(*levels(*MODELS[model]), words, only("all"))
    assert_chain_matches(model, enumerated)


def check_rows(model, family, evidence, moves, rows=None):
    rows = ROWS[:, None] if rows is None else rows
    built, _ = read_rows(dm.MFM(), family, rows)
    franchise = core.Franchise.of_rows(*levels(*MODELS[model]), built, np.array(GROUPS), moves)
    assert_chain_matches(franchise, states(*MODELS[model], GROUPS, cache(evidence)))


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("model", MODELS)
def test_each_move_keeps_the_posterior_of_rows(model, move):
    def evidence(rows):
        shape = 1.5 / 3 * (np.eye(len(rows)) + 1 / 0.3)
        return stats.multivariate_t(np.full(len(rows), 0.5), shape, df=3).pdf(ROWS[list(rows)])

    family = dm.Gaussian(mean=0.5, mean_precision=0.3, dof=3, scale=1.5, resolution=0)
    check_rows(model, family, evidence, only(move))


@pytest.mark.parametrize("move", ["split_merge", "all"])
def test_a_family_that_is_not_conjugate(move):
    variances, weights = nodes(stats.invgamma(2, scale=1))

    def evidence(rows):
        return weights @ [
            stats.multivariate_normal(cov=variance * np.eye(len(rows)) + 4).pdf(ROWS[list(rows)])
            for variance in variances
        ]

    family = dm.IndependentGaussian(mean=0, mean_precision=0.25, dof=4, scale=2, resolution=0)
    check_rows("HMFM", family, evidence, only(move))


def test_a_family_with_latent_values():
    means = np.linspace(-12, 12, 2001)
    cells = np.diff(stats.norm.cdf(ROWS[:, None, None] + [-1, 1], means[:, None], 0.5))[..., 0]

    def evidence(rows):
        prior = stats.norm.pdf(means, 1, 2)
        return cells[list(rows)].prod(axis=0) @ prior / prior.sum()

    family = dm.Gaussian(0.25, mean=1, mean_precision=1 / 16, resolution=2)
    check_rows("HMFM", family, evidence, only("all"))


def test_rows_with_missing_cells():
    table = np.c_[ROWS, [0.4, np.nan, 1.5, np.nan, -1]]
    covariance = np.array([[1, 0.6], [0.6, 1]])

    def evidence(rows):
        cells = table[list(rows)].ravel()
        seen = ~np.isnan(cells)
        joint = np.kron(np.eye(len(rows)) + 4, covariance)[np.ix_(seen, seen)]
        return stats.multivariate_normal(cov=joint).pdf(cells[seen])

    family = dm.Gaussian(covariance, mean=0, mean_precision=0.25, resolution=0)
    check_rows("HMFM", family, evidence, only("all"), table)
