"""The manual's pages, their fenced blocks, and what it means for one to show a sample's output."""

import re
from typing import NamedTuple

from programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NUMBER = r"-?\d+(?:,\d{3})*(?:\.\d+)?"


class Block(NamedTuple):
    language: str
    text: str

    @property
    def file_name(self):
        """A block that is a whole file names it in a first comment."""
        named = re.match(r"(?://|#) (\w+\.(?:cpp|txt))\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        lines = re.sub(r"(^|\s)#.*", "", self.text).replace("\\\n", " ").splitlines()
        return [" ".join(line.split()) for line in lines if line.strip()]


def blocks(page):
    fenced = r"^ *(```+|~~~+)(.*?)\n(.*?)^ *\1"
    found = re.findall(fenced, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [Block(language, text) for _, language, text in found]


def shows(shown, printed):
    """Whether each line shown was printed. "..." stands for any text."""
    return all(any(is_alike(ours, theirs) for theirs in lines(printed)) for ours in lines(shown))


def lines(text):
    """Without the numbers of a table's rows, since clusters of like size can change places."""
    unnumbered = re.sub(r"^ *\d+  ", "", text, flags=re.MULTILINE)
    return [" ".join(line.split()) for line in unnumbered.splitlines() if line.strip()]


def is_alike(shown, printed):
    parts = re.split(rf"(\.\.\.|{NUMBER})", shown)
    pattern = "".join(
        re.escape(part) if at % 2 == 0 else ".*" if part == "..." else f"({NUMBER})"
        for at, part in enumerate(parts)
    )
    match = re.fullmatch(pattern, printed)
    numbers = [part for part in parts[1::2] if part != "..."]
    return bool(match) and all(map(is_near, numbers, match.groups()))


def is_near(shown, printed):
    """Other processors give other draws, so a number may be off by a tenth of itself or of 1.
    Only one that does not depend on draws is shown to four decimals."""
    if re.search(r"\.\d{4}", shown):
        return shown == printed
    ours, theirs = (float(number.replace(",", "")) for number in (shown, printed))
    return abs(ours - theirs) <= 0.1 * max(abs(ours), 1) + 1e-9
