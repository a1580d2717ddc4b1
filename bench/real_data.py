"""The adjusted Rand index against known classes, with every tool at its defaults."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score

import dimmix as dm
from bench import labelled_data, r_peers, sklearn_peers
from bench.measure import show

SEEDS = range(4)


def _rows(sets: dict[str, Callable[[], labelled_data.Labelled]]) -> Iterator[list[str]]:
    means = []
    for name, load in sets.items():
        frame, classes = load()
        standard = ((frame - frame.mean()) / frame.std()).to_numpy()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fits = [dm.MFM(random_state=seed).fit(frame) for seed in SEEDS]
        mclust = r_peers.mclust_labels(frame.to_numpy())
        labelings = [
            [fit.labels_ for fit in fits],
            [sklearn_peers.variational(standard, seed) for seed in SEEDS],
            [sklearn_peers.best_by_bic(standard, seed) for seed in SEEDS],
            [] if mclust is None else [mclust],
        ]
        scores = [[adjusted_rand_score(classes, labels) for labels in each] for each in labelings]
        means.append([np.mean(each) if each else np.nan for each in scores])
        counts = "/".join(map(str, sorted({fit.n_clusters_ for fit in fits})))
        converged = str(sum(fit.converged_ for fit in fits))
        yield [
            name,
            str(len(set(classes))),
            counts,
            converged,
            *(f"{mean:.2f}" for mean in means[-1]),
        ]
    yield ["**mean**", "", "", "", *(f"**{mean:.2f}**" for mean in np.mean(means, axis=0))]


def main() -> None:
    header = ["data", "classes", "clusters found", f"converged, of {len(SEEDS)}", "dimmix"]
    header += ["BayesianGaussianMixture", "GaussianMixture and BIC", "mclust"]
    show("Tables on which the default prior was chosen", header, _rows(labelled_data.TUNING))
    show("Other tables", header, _rows(labelled_data.HELD_OUT))
