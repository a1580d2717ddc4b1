"""The draws of a fitted model."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from dimmix.arguments import is_number
from dimmix.posterior.diagnostics import Verdict, batch_pmfs, effective_size, r_hat, standard_errors
from dimmix.running.record import Record, Snapshot, stack_traces
from dimmix.text import listing

if TYPE_CHECKING:
    import pandas as pd
    import xarray

LONGEST_PMF = 1_000_000


class Posterior:
    """What every model's posterior offers.

    Attributes
    ----------
    trace : dict of (chain, draw) arrays
        Every draw after warm-up: ``log_joint``, the model's counts, and each learned scalar.
    n_warmup : int
        The sweeps of warm-up in the chain that took most.
    """

    _least_count = 1

    def __init__(
        self,
        records: list[Record],
        *,
        n_warmup: int,
        total_size: int,
        components_given_count: Callable[[int], np.ndarray] | None = None,
    ) -> None:
        """``total_size`` is what a cluster's share is a share of."""
        self.trace = stack_traces(records, records[0].names)
        self.n_warmup = n_warmup
        self._count_name = list(self.trace)[1]
        self._total_size = total_size
        self._components_given_count = components_given_count
        self._size_stride = max(record.size_stride for record in records)
        self._sizes = [(record.size_draws, record.sizes) for record in records]
        stride = max(record.snapshot_stride for record in records)
        self._snapshots: list[list[Snapshot]] = [
            [one for one in record.snapshots if one.draw % stride == 0 and one.draw < self.n_draws]
            for record in records
        ]

    @property
    def n_chains(self) -> int:
        return len(self.trace["log_joint"])

    @property
    def n_draws(self) -> int:
        """In each chain."""
        return int(self.trace["log_joint"].shape[1])

    @property
    def kept_draws(self) -> np.ndarray:
        """The numbers of the draws that were kept in full, as positions in ``trace``."""
        return np.array([snapshot.draw for snapshot in self._snapshots[0]])

    def pmf(self, name: str | None = None, min_share: float = 0.0) -> np.ndarray:
        """The posterior of a count, as an array indexed by the count.

        ``name`` is ``"n_clusters"`` (the default for mixtures), or ``"n_components"`` for S, which
        includes components that no row happens to occupy. With ``min_share``, only clusters that
        hold at least that share of the rows are counted.
        """
        counts, spread = self._counts(name, min_share)
        tallies = np.bincount(counts.ravel()) / counts.size
        return spread(tallies)

    def pmf_error(self, name: str | None = None, min_share: float = 0.0) -> np.ndarray:
        """The Monte Carlo standard error of each entry of `pmf`, by batch means."""
        counts, spread = self._counts(name, min_share)
        return standard_errors(spread(batch_pmfs(counts)))

    def diagnostics(self) -> "pd.DataFrame":
        """A row for each trace: ``mean``, ``sd``, ``mcse`` (of the mean), ``ess`` and ``r_hat``.

        A trace that never moved has no ``ess``.
        """
        import pandas as pd

        rows = {}
        for name, trace in self.trace.items():
            ess, deviation = effective_size(trace), trace.std(dtype=float)
            error = deviation / np.sqrt(ess) if deviation > 0 else 0.0
            rows[name] = (trace.mean(dtype=float), deviation, error, ess, r_hat(trace))
        columns = ["mean", "sd", "mcse", "ess", "r_hat"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def to_arviz(self) -> "xarray.Dataset":
        """The traces, as ArviZ's functions take them: ``arviz.summary(posterior.to_arviz())``."""
        try:
            import xarray
        except ImportError:
            raise ImportError("to_arviz needs ArviZ: pip install 'dimmix[arviz]'") from None

        return xarray.Dataset(
            {name: (("chain", "draw"), trace.copy()) for name, trace in self.trace.items()},
            coords={"chain": np.arange(self.n_chains), "draw": np.arange(self.n_draws)},
            attrs={"inference_library": "dimmix"},
        )

    @cached_property
    def verdict(self) -> Verdict:
        return Verdict.of(self.trace["log_joint"], self.trace[self._count_name])

    def _spaced_snapshots(self, most: int) -> list[Snapshot]:
        """Evenly from all chains."""
        per_chain = min(max(most // self.n_chains, 1), len(self._snapshots[0]))
        positions = np.linspace(len(self._snapshots[0]) - 1, 0, per_chain).round().astype(int)
        return [chain[at] for chain in self._snapshots for at in positions[::-1]]

    def _counts(
        self, name: str | None, min_share: float
    ) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """Draws of a count, and the linear map from their pmf to the one that was asked for."""
        name = self._count_name if name is None else name
        names = [key for key, trace in self.trace.items() if trace.dtype.kind == "i"]
        if name not in names:
            raise ValueError(f"this model counts {listing(list(map(repr, names)))}, not {name!r}")
        if not (is_number(min_share) and 0 <= min_share <= 1):
            raise ValueError(f"min_share must be between 0 and 1; got {min_share!r}")
        if min_share > 0:
            if name != self._count_name:
                raise ValueError(f"min_share applies only to {self._count_name!r}")
            return self._counts_above(min_share), np.asarray
        if name == "n_components" and self._components_given_count is not None:
            return self.trace[self._count_name], self._to_components
        # The few draws past the end, if any, are left out rather than piled on the last entry.
        return np.minimum(self.trace[name], LONGEST_PMF), lambda pmfs: pmfs[..., :LONGEST_PMF]

    def _counts_above(self, min_share: float) -> np.ndarray:
        stride = self._size_stride
        n_kept = -(-self.n_draws // stride)
        least = min_share * self._total_size * (1 - 1e-12)
        return np.stack(
            [
                np.bincount(
                    draws[(sizes >= least) & (draws % stride == 0)] // stride, None, n_kept
                )[:n_kept]
                for draws, sizes in self._sizes
            ]
        )

    def _to_components(self, pmfs: np.ndarray) -> np.ndarray:
        assert self._components_given_count is not None
        seen = np.flatnonzero(np.atleast_2d(pmfs).any(axis=0))
        rows = [self._components_given_count(int(count)) for count in seen]
        result = np.zeros((*pmfs.shape[:-1], max(map(len, rows))))
        for count, row in zip(seen, rows, strict=True):
            result[..., : len(row)] += pmfs[..., count, None] * row
        return result
