"""Priors as users give them (numbers and frozen ``scipy.stats`` distributions), for the core.

A *description* is the same prior as plain JSON, for saved models.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from dimmix._core.processes import CountPrior
from dimmix.arguments import is_number

Description = dict[str, Any]

MOST_TABLE_ROWS = 1_000_000
_NATIVE: dict[str, Callable[..., CountPrior]] = {
    "geom": CountPrior.geometric,
    "poisson": CountPrior.poisson,
    "nbinom": CountPrior.negative_binomial,
    "betanbinom": CountPrior.beta_negative_binomial,
    "randint": CountPrior.uniform,
    "zipf": CountPrior.zipf,
}


@dataclass(frozen=True)
class Concentration:
    """A fixed ``value``, or a Gamma(``shape``, ``rate``) prior whose mean is ``value``."""

    value: float
    shape: float | None = None
    rate: float | None = None

    @property
    def learned(self) -> tuple[float, float] | None:
        return None if self.shape is None or self.rate is None else (self.shape, self.rate)


def count_prior(frozen: Any, *, name: str = "prior") -> CountPrior:
    """The core's form of a prior on a count. Errors call it ``name``."""
    return _checked_count_prior(frozen, name)[1]


def describe_count_prior(frozen: Any, *, name: str = "prior") -> Description:
    """A prior on a count as JSON.

    One of SciPy's distributions has the keys ``family``, ``shapes`` and ``loc``. Any other has
    ``family`` (``"table"``), ``counts`` and ``probabilities``.
    """
    return _checked_count_prior(frozen, name)[0]


def restore_count_prior(description: Description) -> Any:
    """The ``scipy.stats`` distribution that `describe_count_prior` described."""
    from scipy import stats

    family = description["family"]
    if family == "table":
        return stats.rv_discrete(values=(description["counts"], description["probabilities"]))
    distribution = getattr(stats, family, None)
    if not isinstance(distribution, stats.rv_discrete):
        raise ValueError(f"scipy.stats has no distribution on counts called {family!r}")
    return distribution(*description["shapes"], loc=description["loc"])


def count_prior_text(frozen: Any) -> str:
    """A prior on a count in a few characters, such as ``poisson(3, loc=1)``."""
    return _text(describe_count_prior(frozen))


def count_table(frozen: Any) -> tuple[np.ndarray, np.ndarray]:
    """The counts that a prior of finite support allows, and their log probabilities."""
    distribution, shapes, loc, _ = _parts(frozen)
    if hasattr(distribution, "xk"):
        counts = np.asarray(distribution.xk, dtype=float)
        with np.errstate(divide="ignore"):
            log_masses = np.log(np.asarray(distribution.pk, dtype=float))
    else:
        low, high = map(float, distribution.support(*shapes))
        if math.isnan(low):
            raise ValueError("SciPy finds its parameters invalid")
        if math.isinf(high - low):
            raise ValueError(
                f"this distribution is not supported; use one of {', '.join(_NATIVE)}, "
                "or any of finite support"
            )
        if high - low >= MOST_TABLE_ROWS:
            raise ValueError(f"its support is past the limit of {MOST_TABLE_ROWS:,} counts")
        counts = np.arange(low, high + 1)
        with np.errstate(divide="ignore"):
            log_masses = np.asarray(distribution.logpmf(counts, *shapes), dtype=float)
    allowed = log_masses != -np.inf
    return counts[allowed] + loc, log_masses[allowed]


def concentration(value: Any, *, name: str) -> Concentration:
    """A positive number, which is fixed, or a frozen ``scipy.stats.gamma``, which is learned."""
    if is_number(value):
        if not 0 < value < math.inf:
            raise ValueError(f"{name} must be positive and finite; got {value}")
        return Concentration(float(value))
    if _scipy_name(getattr(value, "dist", None)) != "gamma":
        raise TypeError(
            f"{name} must be a positive number, or a frozen scipy.stats.gamma such as "
            f"stats.gamma(2, scale=0.5) to learn it; got {_kind(value)}"
        )
    with _blame(name):
        _, (shape,), loc, scale = _parts(value)
        if loc != 0:
            raise ValueError(
                f"a gamma prior must have loc=0, not {loc:g}; give its scale as scale=..."
            )
        if not (shape > 0 and scale > 0 and 0 < shape * scale < math.inf and 1 / scale < math.inf):
            raise ValueError(
                f"a gamma prior needs a positive, finite shape and scale; got {shape} and {scale}"
            )
    return Concentration(shape * scale, shape, 1 / scale)


def describe_concentration(value: Any, *, name: str = "concentration") -> float | Description:
    """A concentration as JSON: the number, or the keys ``family``, ``shape`` and ``scale``."""
    checked = concentration(value, name=name)
    if checked.shape is None:
        return checked.value
    return {"family": "gamma", "shape": checked.shape, "scale": _parts(value)[3]}


def restore_concentration(description: float | Description) -> Any:
    """The number or ``scipy.stats.gamma`` that `describe_concentration` described."""
    if not isinstance(description, dict):
        return description
    from scipy import stats

    return stats.gamma(description["shape"], scale=description["scale"])


def concentration_text(value: Any) -> str:
    """A concentration in a few characters: ``1`` or ``gamma(2, scale=0.5)``."""
    description = describe_concentration(value)
    if not isinstance(description, dict):
        return f"{description:g}"
    scale = "" if description["scale"] == 1 else f", scale={description['scale']:g}"
    return f"gamma({description['shape']:g}{scale})"


def _checked_count_prior(frozen: Any, name: str) -> tuple[Description, CountPrior]:
    from scipy import stats

    distribution = getattr(frozen, "dist", frozen)
    lacks_shapes = distribution is frozen and getattr(frozen, "numargs", 0) > 0
    if not isinstance(distribution, stats.rv_discrete) or lacks_shapes:
        raise TypeError(
            f"{name} must be a frozen scipy.stats distribution on counts, such as "
            f"stats.geom(0.1); got {_kind(frozen)}"
        )
    family = _scipy_name(distribution)
    with _blame(f"{name} ({family})" if family else name):
        _, shapes, loc, _ = _parts(frozen)
        description = {"family": family, "shapes": shapes, "loc": loc}
        if family in _NATIVE:
            return description, _NATIVE[family](*shapes, loc)
        counts, log_masses = count_table(frozen)
        prior = CountPrior.table(counts, log_masses)
    if family is None or not all(map(is_number, shapes)):
        given = getattr(distribution, "pk", None)
        masses = np.exp(log_masses) if given is None else np.asarray(given)[np.asarray(given) > 0]
        description = {
            "family": "table",
            "counts": counts.astype(np.int64).tolist(),
            "probabilities": masses.tolist(),
        }
    return description, prior


def _parts(frozen: Any) -> tuple[Any, list[Any], float, float]:
    """The distribution, its shapes, loc and scale, whether given by position or by keyword."""
    distribution = getattr(frozen, "dist", frozen)
    shape_names = (distribution.shapes or "").replace(",", " ").split()
    given = dict(zip([*shape_names, "loc", "scale"], getattr(frozen, "args", ()), strict=False))
    given = {"loc": 0, "scale": 1} | given | getattr(frozen, "kwds", {})
    if np.ndim(frozen.support()[0]) > 0:
        raise ValueError("its parameters must be single numbers, not arrays")
    # A shape that is still an array belongs to one distribution, as in poisson_binom.
    shapes = [np.asarray(given[shape], dtype=float).tolist() for shape in shape_names]
    return distribution, shapes, float(given["loc"]), float(given["scale"])


def _scipy_name(distribution: Any) -> str | None:
    """Its name in scipy.stats. A user's own class has none, whatever it calls itself."""
    from scipy import stats

    name = getattr(distribution, "name", None)
    if isinstance(name, str) and type(getattr(stats, name, None)) is type(distribution):
        return name
    return None


def _kind(value: Any) -> str:
    if name := _scipy_name(value):
        return f"{name} without its parameters"
    return _scipy_name(getattr(value, "dist", None)) or repr(value)


def _text(description: Description) -> str:
    if description["family"] == "table":
        counts = description["counts"]
        return f"a table on {counts[0]} to {counts[-1]}"
    arguments = [f"{shape:.10g}" for shape in description["shapes"]]
    if description["loc"]:
        arguments.append(f"loc={description['loc']:.10g}")
    return f"{description['family']}({', '.join(arguments)})"


@contextmanager
def _blame(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
