"""One long chain on the galaxy data: its peak memory, and its speed in each tenth of the run.

    python -m bench.long_chain [--sweeps 1e8] [--thin 10] [--checkpoint FILE]

Speeds are by the process's CPU time, so that other work on the machine disturbs them little.
"""

import argparse
import time
from typing import Any
from unittest.mock import patch

import numpy as np

import dimmix as dm
from bench.measure import peak_megabytes
from dimmix.running.progress import ProgressBar
from dimmix.storage.checkpoint import Checkpoint


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweeps", type=float, default=1e8)
    parser.add_argument("--thin", type=int, default=10)
    parser.add_argument("--checkpoint", help="a file that does not exist yet")
    options = parser.parse_args()
    n_draws = int(options.sweeps) // options.thin
    marks: list[tuple[int, float]] = []
    writes: list[float] = []
    write = Checkpoint._write

    def mark(bar: ProgressBar, stage: str, done: int, total: int | None) -> None:
        if stage == "Sampling":
            marks.append((done, time.process_time()))

    def timed_write(*arguments: Any) -> None:
        started = time.monotonic()
        write(*arguments)
        writes.append(time.monotonic() - started)

    model = dm.MFM(
        n_chains=1,
        n_jobs=1,
        n_draws=n_draws,
        thin=options.thin,
        random_state=0,
        checkpoint=options.checkpoint,
    )
    started = time.monotonic()
    with patch.object(ProgressBar, "show", mark), patch.object(Checkpoint, "_write", timed_write):
        model.fit(dm.datasets.galaxy())
    elapsed = time.monotonic() - started
    print(f"fit: {time.process_time():.0f} s of CPU, peak {peak_megabytes():.0f} MB")
    tenths = np.diff(np.interp(np.linspace(0, n_draws, 11), *np.transpose(marks)))
    print("sweeps a second in each tenth:", *np.rint(options.sweeps / 10 / tenths).astype(int))
    if writes:
        share = sum(writes) / elapsed
        print(f"{len(writes)} checkpoints took {share:.1%} of the run, the last {writes[-1]:.2f} s")

    posterior = model.posterior_
    print(model.summary(), posterior.diagnostics(), sep="\n")
    posterior.pmf("n_components"), posterior.pmf(min_share=0.05), posterior.similarity()
    size = sum(trace.nbytes for trace in posterior.trace.values())
    print(f"traces: {size / n_draws:.0f} bytes a draw; {len(posterior.kept_draws)} draws in full")
    print(f"with the summary and diagnostics: peak {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
