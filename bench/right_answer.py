"""Time to the right clustering, beside scikit-learn's search by BIC."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score
from sklearn.naive_bayes import GaussianNB

import dimmix as dm
from bench import sklearn_peers, workloads
from bench.measure import figure, show, timed, times

N_SEEDS = 10


def _rows() -> Iterator[list[str]]:
    for workload, n_rows, covariance in [
        (workloads.five_normals, 100_000, "full"),
        (workloads.rotated_blobs, 10_000, "full"),
        (workloads.wide_blobs, 1000, "diag"),
    ]:
        seconds, rights = [], []
        for seed in range(N_SEEDS):
            rows, truth = workload(n_rows, seed)
            # The best possible score is taken to be that of a classifier that was given the truth.
            oracle = QuadraticDiscriminantAnalysis() if covariance == "full" else GaussianNB()
            best = adjusted_rand_score(truth, oracle.fit(rows, truth).predict(rows))
            ours = dm.MFM(n_chains=1, n_draws=20, n_jobs=1, random_state=seed)
            results = [
                timed(partial(ours.fit_predict, rows)),
                timed(partial(sklearn_peers.best_by_bic, rows, seed, covariance)),
            ]
            seconds.append([elapsed for _, elapsed in results])
            rights.append(
                [
                    len(set(labels)) == truth.max() + 1
                    and adjusted_rand_score(truth, labels) >= best - 0.02
                    for labels, _ in results
                ]
            )
        medians, counts = np.median(seconds, axis=0), np.sum(rights, axis=0)
        cells = [f"{figure(one)} s, {count}" for one, count in zip(medians, counts, strict=True)]
        yield [f"{workload.__name__}({n_rows:_})", *cells, times(medians[1] / medians[0])]


def main() -> None:
    header = ["workload", "dimmix", "BIC search", "ratio"]
    show(f"CPU seconds, and the seeds of {N_SEEDS} that were right", header, _rows())
