"""How cells spell numbers, dates and missing values. The patterns suit both `re` and Arrow."""

import re
from unicodedata import normalize

MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "\\N", "?"]
# These could be categories, so they are missing only in a column of numbers.
MISSING_NUMBER = [
    *MISSING,
    "na",
    "n.a.",
    "NAN",
    "None",
    "none",
    "missing",
    ".",
    "-",
    "--",
    "–",
    "—",
]


def _number(point: str, groups: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{groups}][0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:[{point}][0-9]+)?|[0-9]+\.|[{point}][0-9]+)"
    signed = rf"[+-]?(?:{digits}(?:[eE][+-]?[0-9]+)?|(?i:inf|infinity))"
    return rf"(?:{signed}|\({digits}\)|{digits}-)"  # accounts write -5 as (5) or 5-


NUMBER = {".": _number(".", ", '’"), ",": _number(",", ". '’")}  # by decimal mark
ANY_NUMBER = f"(?:{NUMBER['.']}|{NUMBER[',']})"
WHOLE_NUMBER = r"[+-]?[0-9]+"

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?i:[ap]m)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?"
_DAY = "|".join(
    [
        r"\d{4}[-/.]\d\d?[-/.]\d\d?",
        r"\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)",
        r"(?:19|20)\d\d[-/](?:0\d|1[0-2])",
        rf"\d\d?\.?[- ]?{_MONTH}[- ,]*\d{{2,4}}",
        rf"{_MONTH}[- ](?:\d\d?(?:st|nd|rd|th)?,? )?\d{{2,4}}",
    ]
)
DATE = rf"(?:(?:[A-Z][a-z]+,? )?(?:{_DAY})(?:,?[T ]{_TIME})?|{_TIME})"


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return re.fullmatch(ANY_NUMBER, normalize("NFKC", cell).replace("−", "-").strip()) is not None


def is_text(cell: str) -> bool:
    """Whether a cell is neither a number nor a missing one."""
    return cell.strip() not in MISSING_NUMBER and not is_number(cell)


def quoted(value: object) -> str:
    """A cell or a name as it appears in a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:37] + "...")
