"""Normal clusters."""

from abc import abstractmethod
from typing import Any

import numpy as np

from dimmix._core import families as core
from dimmix.families.base import Block, Built, Family, Kind, number, numbers
from dimmix.text import listing


class _Normal(Family):
    def __init__(
        self,
        covariance: Any = "full",
        *,
        mean: Any = None,
        mean_precision: Any = None,
        dof: float | None = None,
        scale: Any = None,
        resolution: Any = "auto",
    ) -> None:
        self.covariance = covariance
        self.mean = mean
        self.mean_precision = mean_precision
        self.dof = dof
        self.scale = scale
        self.resolution = resolution

    @abstractmethod
    def _with_prior(self, columns: core.RealColumns, n_columns: int) -> core.Family: ...

    def _build(self, block: Block) -> Built:
        columns = core.RealColumns(block.values, self._steps(block.is_training), block.scales)
        notes = _rounding_notes(columns.rounding, block.names)
        return Built(self._with_prior(columns, len(block.names)), notes)

    def _steps(self, is_training: bool) -> list[float]:
        if not is_training:
            return [0.0]
        if not isinstance(self.resolution, str):
            return numbers(self.resolution, "resolution", most_dimensions=1) or [0.0]
        if self.resolution != "auto":
            raise ValueError(f"resolution must be 'auto' or numeric; got {self.resolution!r}")
        return []

    def _is_diagonal(self) -> bool:
        if not (isinstance(self.covariance, str) and self.covariance in ("full", "diag")):
            known = ", or a known variance or matrix" if isinstance(self, Gaussian) else ""
            raise ValueError(f"covariance must be 'full' or 'diag'{known}; got {self.covariance!r}")
        return self.covariance == "diag"

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        d = len(scales)
        covariances = stored[..., d:]
        if covariances.shape[-1] == d * d and not (d == 1 and _is(self.covariance, "diag")):
            covariances = covariances.reshape(*stored.shape[:-1], d, d)
        return {"means": stored[..., :d], "covariances": covariances}

    def _describe(self) -> str:
        if not isinstance(self.covariance, str):
            return "Gaussian clusters with a known covariance"
        return f"Gaussian clusters with {'diagonal' if self._is_diagonal() else 'full'} covariances"

    def _kind(self) -> Kind:
        # A column cannot be taken away from under a hyperparameter that has an entry for it.
        by_column = any(
            np.ndim(value) for value in (self.mean, self.mean_precision, self.resolution)
        )
        is_fixed = self.scale is not None or not isinstance(self.covariance, str)
        return Kind.NUMBERS if by_column or is_fixed else Kind.SELF_SCALED


class Gaussian(_Normal):
    """Normal clusters under the conjugate prior.

    ``Σ ~ InverseWishart(dof, scale)`` and ``μ | Σ ~ N(mean, Σ / mean_precision)``. A hyperparameter
    that is given is fixed, and is in the data's units.

    Parameters
    ----------
    covariance : "full", "diag", or a known variance, vector of variances or matrix
        "diag" applies the one-dimensional model to each column by itself.
    mean : number or (n_columns,), default the columns' means
    mean_precision : number, by default learned
    dof : number, default 1 more than the side of Σ
    scale : number, (n_columns,) or (n_columns, n_columns), by default diagonal and learned
    resolution : "auto", number or (n_columns,)
        Each column's rounding step: a value stands for an interval that wide. 0 takes the values
        as exact. Only "auto" looks for rounding and censoring.
    """

    def _with_prior(self, columns: core.RealColumns, n_columns: int) -> core.Family:
        mean = numbers(self.mean, "mean", most_dimensions=1)
        mean_precision = number(self.mean_precision, "mean_precision")
        if isinstance(self.covariance, str) or self.covariance is None:
            scale = _matrix(self.scale, "scale", n_columns)
            dof = number(self.dof, "dof")
            return core.gaussian(columns, self._is_diagonal(), mean, mean_precision, dof, scale)
        if self.dof is not None or self.scale is not None:
            raise ValueError("dof and scale have no meaning when the covariance is known")
        covariance = _matrix(self.covariance, "covariance", n_columns)
        return core.known_covariance(columns, covariance, mean, mean_precision)


class IndependentGaussian(_Normal):
    """Normal clusters with independent priors on the mean and the covariance.

    ``Σ ~ InverseWishart(dof, scale)`` and ``μ ~ N(mean, inverse(mean_precision))``. In one
    dimension the defaults are Richardson and Green's (1997).

    Parameters
    ----------
    covariance : "full" or "diag"
    mean : number or (n_columns,), default the columns' midranges
    mean_precision : number, (n_columns,) or (n_columns, n_columns), default 1 / range²
    dof : number, default 3 more than the side of Σ
    scale, resolution
        As in `Gaussian`.
    """

    def _with_prior(self, columns: core.RealColumns, n_columns: int) -> core.Family:
        return core.independent_gaussian(
            columns,
            self._is_diagonal(),
            numbers(self.mean, "mean", most_dimensions=1),
            _matrix(self.mean_precision, "mean_precision", n_columns),
            number(self.dof, "dof"),
            _matrix(self.scale, "scale", n_columns),
        )


class StudentT(_Normal):
    """Clusters with heavy tails, which keep their outliers rather than shed them.

    A row is ``N(μ, Σ / u)``, with its own ``u ~ Gamma(tail_dof / 2, rate tail_dof / 2)``. μ and Σ
    have `Gaussian`'s prior.

    Parameters
    ----------
    covariance : "full" or "diag"
    tail_dof : number above 2, by default learned
        The degrees of freedom, shared by all clusters. Learned, they are infinite (which is
        `Gaussian`) with prior probability 1/2, and otherwise one of 3, 4, 6, 8, 12, 20 and 40.
    mean, mean_precision, dof, scale, resolution
        As in `Gaussian`.
    """

    def __init__(
        self,
        covariance: Any = "full",
        *,
        tail_dof: float | None = None,
        mean: Any = None,
        mean_precision: Any = None,
        dof: float | None = None,
        scale: Any = None,
        resolution: Any = "auto",
    ) -> None:
        super().__init__(
            covariance,
            mean=mean,
            mean_precision=mean_precision,
            dof=dof,
            scale=scale,
            resolution=resolution,
        )
        self.tail_dof = tail_dof

    def _with_prior(self, columns: core.RealColumns, n_columns: int) -> core.Family:
        return core.student(
            columns,
            self._is_diagonal(),
            numbers(self.mean, "mean", most_dimensions=1),
            number(self.mean_precision, "mean_precision"),
            number(self.dof, "dof"),
            _matrix(self.scale, "scale", n_columns),
            number(self.tail_dof, "tail_dof"),
        )

    def _unpack(self, stored: np.ndarray, scales: np.ndarray) -> dict[str, np.ndarray]:
        d, inverse_dof = len(scales), stored[..., -1:]
        covariances = stored[..., d:-1] / (1 - 2 * inverse_dof)
        return super()._unpack(np.concatenate([stored[..., :d], covariances], axis=-1), scales)

    def _describe(self) -> str:
        return super()._describe().replace("Gaussian", "Student-t")


def _is(value: Any, word: str) -> bool:
    return isinstance(value, str) and value == word


def _matrix(value: Any, name: str, n_columns: int) -> list[float]:
    entries = numbers(value, name, most_dimensions=2)
    if np.ndim(value) > 0 and len(value) != n_columns:
        raise ValueError(
            f"{name} has shape {np.shape(value)}, but the data have {n_columns} columns"
        )
    return entries


def _rounding_notes(roundings: list[core.Rounding], names: list[str]) -> list[str]:
    rounded: dict[str, list[str]] = {}
    notes = []
    for name, rounding in zip(names, roundings, strict=True):
        if steps := [f"{step:.4g}" for step in (rounding.step, *rounding.coarser_steps) if step]:
            rounded.setdefault(" or ".join(steps), []).append(name)
        for side, limit in (("below", rounding.censored_below), ("above", rounding.censored_above)):
            if limit is not None:
                notes.append(f"{name} is censored: {limit:.6g} stands for anything at or {side} it")
    if rounded:
        steps_text = [f"{step} ({listing(columns)})" for step, columns in rounded.items()]
        notes.insert(0, f"Values are taken as rounded, to steps of {listing(steps_text)}")
    return notes
