"""The options that several commands take."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

_RUN = "Running"
_READING = "Reading the file"

TableFile = Annotated[Path, Argument(help="A table: CSV, TSV, .xlsx, .parquet or .npy.")]
Seed = Annotated[int | None, Option(help="The same seed and data give the same result.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Write the results to this folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]


def _running(text: str, metavar: str | None = None) -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel=_RUN)


def _reading(text: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=text, metavar=metavar, rich_help_panel=_READING)


@dataclass(frozen=True)
class Run:
    seed: Seed = None
    out: Out = None
    as_json: Json = False
    chains: Annotated[int, _running("Chains to run.")] = 4
    warmup: Annotated[int | None, _running("Sweeps of warm-up; by default, enough.")] = None
    draws: Annotated[int | None, _running("Draws in each chain; by default, enough.")] = None
    thin: Annotated[int, _running("Sweeps for each draw.")] = 1
    jobs: Annotated[int, _running("Cores to use; -1 is all.")] = -1
    max_time: Annotated[float | None, _running("Stop by then.", "SECONDS")] = None
    checkpoint: Annotated[
        Path | None,
        _running("Save the run here as it goes, and go on from it if it is there.", "FILE"),
    ] = None
    scheduler: Annotated[
        str | None, _running("Run the chains on this Dask cluster.", "ADDRESS")
    ] = None

    def parameters(self) -> dict[str, Any]:
        """As every estimator takes them."""
        return {
            "random_state": self.seed,
            "n_chains": self.chains,
            "n_warmup": self.warmup,
            "n_draws": self.draws,
            "thin": self.thin,
            "n_jobs": self.jobs,
            "max_time": self.max_time,
            "checkpoint": self.checkpoint,
        }


@dataclass(frozen=True)
class Layout:
    """Its fields are keywords of `read_table` and of `read_corpus`."""

    sheet: Annotated[str | None, _reading("The workbook's sheet.")] = None
    separator: Annotated[str | None, _reading("What parts the cells.")] = None
    header: Annotated[
        bool | None, _reading("Whether the first row names the columns.", "--header/--no-header")
    ] = None
    skip_rows: Annotated[int, _reading("Lines to skip at the top.")] = 0
    encoding: Annotated[str, _reading("The text's encoding.")] = "utf-8-sig"


@dataclass(frozen=True)
class Reading(Layout):
    """Its fields are the keywords of `read_table`."""

    decimal: Annotated[str | None, _reading("The decimal mark: . or ,")] = None
    ignore: Annotated[
        list[str] | None, _reading("Leave a column out. Repeatable.", metavar="COLUMN")
    ] = None


def spread_out(command: Callable[..., None]) -> Callable[..., None]:
    """For Typer, which has no groups of options: each dataclass parameter becomes its fields."""
    parameters = inspect.signature(command).parameters
    groups = {
        name: inspect.signature(one.annotation).parameters
        for name, one in parameters.items()
        if is_dataclass(one.annotation) and isinstance(one.annotation, type)
    }

    @wraps(command)
    def spread(**given: Any) -> None:
        for name, fields in groups.items():
            given[name] = parameters[name].annotation(**{key: given.pop(key) for key in fields})
        command(**given)

    flat = [
        one.replace(kind=one.KEYWORD_ONLY)
        for name, parameter in parameters.items()
        for one in groups.get(name, {name: parameter}).values()
    ]
    vars(spread)["__signature__"] = inspect.Signature(flat)
    spread.__annotations__ = {one.name: one.annotation for one in flat}
    return spread
