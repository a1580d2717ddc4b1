"""How long a fit takes to stop after Ctrl-C, with the summing up of its draws."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

import dimmix as dm
from bench import feature_workloads, topic_workloads, workloads
from bench.measure import chosen, show

WORKLOADS: dict[str, Callable[[], tuple[Any, Any]]] = {
    "galaxy": lambda: (dm.MFM, dm.datasets.galaxy()),
    "1e5x10": lambda: (dm.MFM, workloads.rotated_blobs(10**5)[0]),
    "1e6x2": lambda: (dm.MFM, workloads.three_ellipses(10**6)[0]),
    "1e6x10": lambda: (dm.MFM, workloads.rotated_blobs(10**6)[0]),
    "features": lambda: (dm.MFFM, feature_workloads.block_images(10**5)[0]),
    "topics": lambda: (dm.HMFM, topic_workloads.large_corpus(10**5, 5000, 10)),
}


def seconds_to_stop(model: Any, X: Any, delay: float) -> float:
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    pressed = time.monotonic() + delay
    timer.start()
    try:
        model.fit(X)
    except KeyboardInterrupt:
        return time.monotonic() - pressed
    raise RuntimeError("the fit ended before it was interrupted")


def _rows(wanted: tuple[str, ...]) -> Iterator[list[str]]:
    for name, make in chosen(WORKLOADS, wanted).items():
        kind, X = make()
        warming = max(seconds_to_stop(kind(n_warmup=10**12), X, delay) for delay in (0.2, 0.7, 1.5))
        model = kind(n_warmup=8, n_draws=10**7, random_state=0)
        delay = 4.0
        while not hasattr(model, "posterior_"):  # The search for a start comes first.
            drawing, delay = seconds_to_stop(model, X, delay), 3 * delay
        yield [name, f"{warming:.2f}", f"{drawing:.2f}", f"{model.posterior_.n_draws:,}"]


def main(*wanted: str) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    header = ["workload", "in warm-up", "while drawing", "draws by then"]
    show("Seconds from Ctrl-C to KeyboardInterrupt", header, _rows(wanted))
