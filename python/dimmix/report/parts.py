"""What a page is made of. All their text is plain, and the template escapes it."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

WIDTH = 8.6  # inches
_STYLE = {
    "font.size": 9.5,
    "axes.edgecolor": "#777777",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",  # The browser sets the text, in whatever script it is.
    "svg.hashsalt": "dimmix",  # The same fit then gives the same file.
}


@dataclass(frozen=True)
class Cell:
    text: str
    swatch: str | None = None  # a colour to show before the text
    tint: float = 0.0  # from -1, blue, to 1, orange
    note: str | None = None  # a second, smaller line
    is_prose: bool = False


@dataclass(frozen=True)
class Table:
    head: list[Cell]
    rows: list[list[Cell]]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    address: str  # a data: URL
    description: str
    caption: str


@dataclass(frozen=True)
class Alert:
    text: str


Part = str | Table | Picture | Alert


@dataclass(frozen=True)
class Section:
    title: str
    parts: list[Part] = field(default_factory=list)


@contextmanager
def drawing() -> Iterator[None]:
    """The user's own Matplotlib settings neither shape the page nor change."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # Matplotlib's fonts only measure the text here.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(count: int, height: float, across: int = 2) -> list[Axes]:
    """On a new figure; ``height`` is that of each row of them."""
    across = min(count, across)
    down = -(-count // across)
    figure = Figure((WIDTH, height * down), layout="constrained")
    grid = figure.add_gridspec(down, across, wspace=0.05, hspace=0.05)
    return [figure.add_subplot(grid[at]) for at in range(count)]


def picture(ax: Axes, description: str, caption: str) -> Picture:
    """Of the whole figure that ``ax`` is on."""
    assert isinstance(ax.figure, Figure)
    # Left to savefig, the layout would cost a second drawing of everything.
    ConstrainedLayoutEngine().execute(ax.figure)
    ax.figure.set_layout_engine(None)
    svg = io.BytesIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    ax.figure.savefig(svg, format="svg", dpi=170, metadata=metadata)
    encoded = base64.b64encode(svg.getvalue()).decode()
    return Picture(f"data:image/svg+xml;base64,{encoded}", description, caption)


def percent(share: float) -> str:
    """Draws never prove that something is certain or impossible."""
    return "over 99%" if share >= 0.995 else "under 1%" if share <= 0.005 else f"{share:.0%}"


def fine_percent(share: float) -> str:
    return "under 0.1%" if 0 < share < 0.001 else f"{share:.1%}"


def heads(*names: str) -> list[Cell]:
    return list(map(Cell, names))
