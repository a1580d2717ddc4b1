"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

_RUN = "Running"
_READING = "Reading the file"

Seed = Annotated[int | None, Option(help="The same seed and data give the same result.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Write the results to this folder.")]
Json = Annotated[bool, Option("--json", help="Print JSON in place of the summary.")]

Chains = Annotated[int, Option(help="Chains to run.", rich_help_panel=_RUN)]
Draws = Annotated[
    int | None, Option(help="Draws in each chain; by default, enough.", rich_help_panel=_RUN)
]
Thin = Annotated[int, Option(help="Sweeps for each draw.", rich_help_panel=_RUN)]
Jobs = Annotated[int, Option(help="Cores to use; -1 is all.", rich_help_panel=_RUN)]
MaxTime = Annotated[
    float | None, Option(metavar="SECONDS", help="Stop by then.", rich_help_panel=_RUN)
]
Checkpoint = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Save the run here as it goes, and go on from it if it is there.",
        rich_help_panel=_RUN,
    ),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run the chains on this Dask cluster.", rich_help_panel=_RUN),
]

Ignore = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Leave a column out. Repeatable.", rich_help_panel=_READING),
]
Sheet = Annotated[str | None, Option(help="The workbook's sheet.", rich_help_panel=_READING)]
Separator = Annotated[str | None, Option(help="What parts the cells.", rich_help_panel=_READING)]
Decimal = Annotated[str | None, Option(help="The decimal mark: . or ,", rich_help_panel=_READING)]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the first row names the columns.",
        rich_help_panel=_READING,
    ),
]
SkipRows = Annotated[int, Option(help="Lines to skip at the top.", rich_help_panel=_READING)]
Encoding = Annotated[str, Option(help="The text's encoding.", rich_help_panel=_READING)]
