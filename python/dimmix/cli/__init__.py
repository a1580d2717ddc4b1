"""The ``dimmix`` command."""

import gc
import pkgutil
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import dimmix
from dimmix.cli import commands
from dimmix.cli.options import spread_out


def _show_version(wanted: bool) -> None:
    if wanted:
        print(dimmix.__version__)
        raise typer.Exit


def _show_cmake_dir(wanted: bool) -> None:
    if wanted:
        # Beside the extension, which an editable install keeps apart from the Python files.
        folder = Path(import_module("dimmix._core").__file__ or "").parent / "lib/cmake/dimmix"
        if not folder.is_dir():
            raise FileNotFoundError(
                f"this copy has no CMake files in {folder}; install it with pip"
            )
        print(folder)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
    cmake_dir: Annotated[
        bool,
        typer.Option(
            "--cmake-dir",
            callback=_show_cmake_dir,
            help="Print the folder in which CMake's find_package(dimmix) finds the C++ library.",
        ),
    ] = False,
) -> None:
    """How many clusters, topics or features do your data hold, and how sure is that?"""


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(200_000)  # Imports and plots make many objects, and little garbage.
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{module.name}").command
        app.command(module.name)(spread_out(command))
    try:
        app(arguments, prog_name="dimmix")
    except (ValueError, OSError, MemoryError) as error:
        sys.exit(f"dimmix: {' '.join(str(error).split()) or 'out of memory'}")
