"""What the studies share: the command line, kept results, tables and the style of figures."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from joblib import Memory
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

ROOT = Path(__file__).parent.parent
# Okabe and Ito's colours: cool for the dimension mixtures, warm for their twins.
BLUE, SKY, RED, ORANGE, GREEN = "#0072b2", "#56b4e9", "#d55e00", "#e69f00", "#009e73"
GREY, INK = "#a5adb5", "#222222"
STYLE: Any = {
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "lines.markersize": 4,
    "lines.linewidth": 1.3,
}

Result = TypeVar("Result")


@dataclass(frozen=True)
class Study:
    quick: bool
    out: Path

    def kept(self, run: Callable[..., Result], *arguments: Any) -> Result:
        """``run(*arguments)``, read back if it is in the output folder already."""
        return Memory(self.out / "results", verbose=0).cache(run)(*arguments)

    def draw(self, name: str, figure: Callable[..., Figure], *arguments: Any) -> None:
        with rc_context(STYLE):
            save(figure(*arguments), self.out / f"{name}.png")


def command_line(description: str | None, arguments: Sequence[str] | None = None) -> Study:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a small version, in seconds")
    parser.add_argument("--out", type=Path, help="for figures and results; default build/studies")
    options = parser.parse_args(arguments)
    out = options.out or ROOT / "build" / "studies"
    return Study(options.quick, out / "quick" if options.quick else out)


def save(figure: Figure, file: Path) -> None:
    """As a PNG with a palette, which is a third of the size."""
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file, dpi=150)
    with Image.open(file) as image:
        small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    small.save(file, optimize=True)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints it in Markdown."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |")


def mean_and_error(values: Any) -> tuple[np.ndarray, np.ndarray]:
    """Over the first axis, whose entries are independent."""
    return np.mean(values, axis=0), np.std(values, axis=0, ddof=1) / np.sqrt(len(values))


def plus_minus(values: Any, form: str = ".2f") -> str:
    mean, error = mean_and_error(values)
    return f"{mean:{form}} ± {error:{form.lstrip('+')}}".replace("-", "−")
