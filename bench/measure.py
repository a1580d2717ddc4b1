"""Timing and tables, for every benchmark."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
SEEDS = range(3)


def timed(action: Callable[[], Result]) -> tuple[Result, float]:
    """The result and its CPU seconds, with BLAS and OpenMP held to one thread."""
    with threadpool_limits(1):
        start = time.process_time()
        result = action()
        return result, time.process_time() - start


def figure(value: float | None) -> str:
    """Three significant digits; None is a peer that is not installed."""
    if value is None:
        return "-"
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float | None) -> str:
    return "-" if ratio is None else f"{figure(ratio)}×"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a Markdown table, each row as soon as it is ready."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
