"""What the plots share: colours, axes, and users' text."""

import colorsys
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

BLUE, GREY, INK = "#1f6fb2", "#bcc3ca", "#222222"
# Okabe and Ito's colours for colour-blind readers, without the yellow and black, then darker ones.
_FIRST_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#5d3a9b", "#999933", "#882255", "#6b6b6b"),
)
_WIDE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Micro Hei", "Noto Sans Devanagari"),
    *("Noto Sans Thai", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)
_MOST_TICKS = 40


def axes(ax: Axes | None) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax must be one Matplotlib Axes; got {type(ax).__name__}")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def colour(number: int) -> str:
    if number < len(_FIRST_COLOURS):
        return _FIRST_COLOURS[number]
    return to_hex(colorsys.hls_to_rgb(number * 0.618034 % 1, 0.35 + 0.1 * (number % 3), 0.6))


def colours(numbers: np.ndarray) -> np.ndarray:
    return np.array(list(map(colour, numbers)), dtype=str)


def short(name: Any, most: int = 32) -> str:
    """On one line, and without the control characters that SVG forbids."""
    whole = f"{name:.10g}" if isinstance(name, float) else str(name)
    text = "".join(
        " " if unicodedata.category(letter) in ("Cc", "Cs") or letter in "\ufffe\uffff" else letter
        for letter in whole[: most + 1]
    )
    return text if len(text) <= most else f"{text[: most - 1]}…"


def literal() -> dict[str, Any]:
    """The properties of users' text: no mathematics, and other scripts from installed fonts."""
    families = [*rcParams["font.family"], *_installed_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def name_axis(axis: Axis, name: Any) -> None:
    axis.set_label_text(short(name, 48), **literal())


def name_ticks(axis: Axis, names: Sequence[Any], most: int = 24, **style: Any) -> None:
    """At 0, 1, 2, ...; of many names, every few."""
    positions = range(0, len(names), -(-len(names) // _MOST_TICKS))
    axis.set_ticks(positions, [short(names[at], most) for at in positions], **literal(), **style)


def slanted(names: Sequence[Any]) -> dict[str, Any]:
    """The style of names along the bottom, which lean if they would not fit."""
    if len(names) * max(len(short(name)) + 1 for name in names) <= 40:
        return {}
    return {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": "small"}


def whole_ticks(axis: Axis, most: int = 10) -> None:
    axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def note(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="right", fontsize="small", color="#555555")


def stacked_shares(ax: Axes, shares: np.ndarray, names: Sequence[str], fills: list[str]) -> None:
    """A bar for each row of ``shares``, from the top, with a key to its columns."""
    starts = shares.cumsum(axis=1) - shares
    for part, fill in enumerate(fills):
        seen = np.flatnonzero(shares[:, part] > 0.002)
        ax.barh(seen, shares[seen, part], left=starts[seen, part], color=fill)
    patches = [Patch(color=fill) for fill in fills]
    key = ax.legend(
        patches,
        [""] * len(fills),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        handlelength=1,
    )
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(text=short(name, 16), **literal())
    ax.set(xlim=(0, 1), ylim=(len(shares) - 0.5, -0.5))
    ax.xaxis.set_major_formatter(PercentFormatter(1))


@cache
def _installed_wide_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _WIDE_FONTS if name in installed]
