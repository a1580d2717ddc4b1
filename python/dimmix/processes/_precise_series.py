"""Sums of smooth series to any number of digits, over the counts that the core found to matter."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from mpmath import mp

Function = Callable[[Any], Any]
Piece = tuple[float, float, float]  # its first count, its length, and the log of its share

# One integral covers this many of the core's pieces, each of which is close to an exponential.
PIECES_PER_INTEGRAL = 8


def depth_for(digits: int) -> float:
    """How far below the sum, in logs, a piece may be dropped."""
    return digits * math.log(10) + 10


def log_series(log_term: Function, pieces: list[Piece], tail_index: Any, digits: int) -> Any:
    """The log of the sum of the terms over ``pieces``.

    If the last piece is endless, the sum beyond s falls as s to the minus ``tail_index``.
    """

    def log_at(s: Any) -> Any:
        with mp.extraprec(mp.mag(s + 1)):  # so that s + 1 differs from s
            return log_term(mp.mpf(s))

    # Differences of neighbouring terms cancel in up to this many digits.
    with mp.extradps(digits // 2):
        first, length, _ = max(pieces, key=lambda piece: piece[2])
        scale = log_at(first) + math.log(first if length == math.inf else length)
        total = mp.fsum(
            _sum_run(lambda s: mp.exp(log_at(s) - scale), run, tail_index, digits)
            for run in _runs(pieces)
        )
        return scale + mp.log(total)


def _runs(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Groups of pieces with no gap between them, other than by the rounding of huge counts."""
    run = [pieces[0]]
    for (first, length, _), following in pairwise(pieces):
        if following[0] - (first + length) > 1e-15 * first:
            yield run
            run = []
        run.append(following)
    yield run


def _sum_run(term: Function, run: list[Piece], tail_index: Any, digits: int) -> Any:
    """Adds the first terms one by one, and the rest as an integral with corrections at its ends."""
    first = int(run[0][0])
    endless = run[-1][1] == math.inf
    last = int(run[-1][0]) + (0 if endless else int(run[-1][1]) - 1)
    # The core sums a table term by term, and a table has no values between its counts.
    smooth = any(length > 1 for _, length, _ in run)
    head = 8 * digits
    while smooth and (endless or last - first > 3 * head):
        start = first + head
        corrections = [_end_correction(term, start, 1, digits)]
        if not endless:
            corrections.append(_end_correction(term, last, -1, digits))
        if None not in corrections:
            edges = [edge for edge, _, _ in run if start < edge < last][::PIECES_PER_INTEGRAL]
            integral = _integral(term, [start, *edges, last], digits)
            tail = _power_tail(term, last, tail_index, digits) if endless else 0
            return mp.fsum([*map(term, range(first, start)), *corrections, integral, tail])
        head *= 4
    return mp.fsum(map(term, range(first, last + 1)))


def _end_correction(term: Function, end: int, inward: int, digits: int) -> Any | None:
    """What a sum has over its integral at one end, by Gregory's formula; None if that diverges."""
    tolerance = mp.mpf(10) ** -digits
    coefficients: list[Any] = []
    differences: list[Any] = []  # the newest of each order
    parts: list[Any] = []
    for order in range(digits + 20):
        newest = [term(end + inward * order)]
        for older in differences:
            newest.append(older - newest[-1])
        differences = newest
        earlier = mp.fsum(value / (order + 1 - k) for k, value in enumerate(coefficients))
        coefficients.append(mp.one / (order + 2) - earlier)
        parts.append(coefficients[-1] * differences[-1])
        if order > 0 and abs(parts[-1]) + abs(parts[-2]) < tolerance:
            return mp.fsum(parts)
    return None


def _integral(term: Function, edges: list[Any], digits: int) -> Any:
    """In log s, where a power law is an exponential."""
    outer = mp.prec

    def part(low: Any, high: Any) -> Any:
        def integrand(x: Any) -> Any:
            with mp.workprec(outer):
                s = mp.exp(low + (high - low) * x)
                return term(s) * s * (high - low)

        with mp.workdps(digits):
            return mp.quad(integrand, [0, 1], method="gauss-legendre", error=True)

    total = mp.zero
    pending = list(pairwise(map(mp.log, edges)))
    while pending:
        low, high = pending.pop()
        value, error = part(low, high)
        if error < mp.mpf(10) ** (2 - digits) * max(value, 1):
            total += value
        else:
            pending += pairwise([low, (low + high) / 2, high])
    return total


def _power_tail(term: Function, start: int, tail_index: Any, digits: int) -> Any:
    """The terms from ``start``, where they are a power law to 16 digits; each decade adds one."""
    edges = [start * 10**decades for decades in range(0, digits, 8)]
    return _integral(term, edges, digits) + term(edges[-1]) * edges[-1] / tail_index
