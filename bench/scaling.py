"""A fit with all defaults: its time, its memory, and its gain from a second core."""

import time
from collections.abc import Iterator

import dimmix as dm
from bench import workloads
from bench.measure import figure, in_new_process, peak_megabytes, show, times


def _fit(n_rows: int, **settings: object) -> tuple[float, float, int]:
    """Seconds by the clock, the process's peak megabytes with the data in them, and the draws."""
    rows, _ = workloads.rotated_blobs(n_rows)
    dm.MFM(n_draws=10).fit(rows[:50]).summary()  # Leaves the imports out of the timing.
    start = time.perf_counter()
    model = dm.MFM(random_state=0, **settings).fit(rows)
    seconds = time.perf_counter() - start
    return seconds, peak_megabytes(), model.posterior_.n_draws


def _sizes() -> Iterator[list[str]]:
    for n_rows in (1000, 10_000, 100_000, 1_000_000):
        seconds, peak, n_draws = in_new_process(_fit, n_rows, n_jobs=2)
        yield [
            f"{n_rows:,}",
            figure(seconds),
            str(n_draws),
            figure(peak),
            figure(3 * 8e-5 * n_rows + 300),
        ]


def _cores() -> Iterator[list[str]]:
    for n_chains, n_rows, n_draws in [(4, 10_000, 5000), (1, 100_000, 3000), (1, 1_000_000, 600)]:
        one, two = (
            in_new_process(_fit, n_rows, n_chains=n_chains, n_draws=n_draws, n_jobs=n_jobs)[0]
            for n_jobs in (1, 2)
        )
        yield [
            str(n_chains),
            f"{n_rows:,}",
            f"{n_draws:,}",
            figure(one),
            figure(two),
            times(one / two),
        ]


def main() -> None:
    header = ["rows", "seconds", "draws a chain", "peak MB", "3 × data + 300 MB"]
    show("rotated_blobs with all defaults, on two cores", header, _sizes())
    header = ["chains", "rows", "draws", "one core, s", "two cores, s", "gain"]
    show("A second core, over a whole fit", header, _cores())
