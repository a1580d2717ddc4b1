"""Timing and tables, for every benchmark."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")
SEEDS = range(3)
ONE_CHAIN: dict[str, Any] = {"n_chains": 1, "n_jobs": 1, "progress": False}
# The programs in this folder, as `make bench` builds them.
PROGRAMS = Path(__file__).parents[1] / "build/make/bench"

_thread_pools = cache(ThreadpoolController)


def timed(action: Callable[..., Result], *arguments: Any, **keywords: Any) -> tuple[Result, float]:
    """The result and its CPU seconds, with BLAS and OpenMP held to one thread."""
    with _thread_pools().limit(limits=1):
        start = time.process_time()
        result = action(*arguments, **keywords)
        return result, time.process_time() - start


def least_seconds(action: Callable[..., Any], *arguments: Any) -> float:
    """CPU seconds: the least of three, or of as many as start within half a second."""
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 0.5:
        seconds.append(timed(action, *arguments)[1])
    return min(seconds)


def peak_megabytes() -> float:
    """Of this process. Unlike ru_maxrss, it does not start from the parent's. It needs Linux."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def in_new_process(action: Callable[..., Result], *arguments: Any, **keywords: Any) -> Result:
    """So that the peak of memory is the action's own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(action, *arguments, **keywords).result()


def chosen(parts: Mapping[str, Result], wanted: Sequence[str]) -> dict[str, Result]:
    """All the parts, if none is named."""
    if unknown := set(wanted) - set(parts):
        raise SystemExit(f"there is no {', '.join(unknown)}; there are {', '.join(parts)}")
    return {name: parts[name] for name in wanted or parts}


def figure(value: float | None) -> str:
    """Three significant digits; None is a peer that is not installed, or does not apply."""
    if value is None:
        return "-"
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def milliseconds(seconds: float | None) -> str:
    """Two significant digits."""
    return "-" if seconds is None else figure(float(f"{1000 * seconds:.2g}"))


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{figure(ratio)}×"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a Markdown table, each row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def show_parts(parts: Sequence[Callable[[], Iterator[list[str]]]], wanted: Sequence[str]) -> None:
    """Each part yields its header and then its rows, and has its title as its docstring."""
    for part in chosen({part.__name__: part for part in parts}, wanted).values():
        rows = part()
        show(part.__doc__ or "", next(rows), rows)
