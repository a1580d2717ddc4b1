"""Telling columns that only label or describe the rows from those that measure them.

Each function gives the reason to leave a column out, or None to keep it.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dimmix.files.numbers import Floats, matches
from dimmix.files.spelling import DATE

_THING = "(sample|subject|patient|participant|respondent|case|record|serial|specimen|customer)"
_IDENTIFIER_NAME = rf"(.* )?(id|uuid|guid|identifier)|id .*|{_THING} (number|no|nr|num)"
_ROW_NAME = r"(unnamed \d+|row ?(names?|number|no|num)?|obs|observation|#)"
_COUNTER_NAME = rf"{_ROW_NAME}|{_THING}|index|idx|no|nr"
_REMARK_NAME = r"(.* )?(comments?|notes?|remarks?|description)"
_DAY_NUMBERS = [(2e4, 6e4), (1900_01_01, 2199_12_31), (1e8, 4e12)]  # Excel, yyyymmdd, Unix time
_LONG_RUN = 20  # rows after which 1, 2, 3, ... is no accident, whatever the column's name
_MANY_CATEGORIES = 20


def _is_named(name: object, pattern: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower()
    return re.fullmatch(pattern, " ".join(re.findall(r"[^\W_]+|#", spaced))) is not None


def has_identifier_name(name: object) -> bool:
    return _is_named(name, _IDENTIFIER_NAME)


def role_of_numbers(name: object, values: Floats) -> str | None:
    """Being sorted or all distinct is never enough: measurements often are."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return "empty"
    if np.any(known != np.round(known)):
        return None
    counts_up = values[0] in (0, 1) and bool(np.all(np.diff(values) == 1))
    if counts_up and len(values) >= _LONG_RUN:
        return "identifier" if has_identifier_name(name) else "row numbers"
    if has_identifier_name(name) and known.min() >= 0:
        return "identifier"
    if _is_named(name, _COUNTER_NAME) and len(np.unique(known)) == len(values) > 1:
        if _is_named(name, _ROW_NAME) or (known.min() in (0, 1) and np.ptp(known) < len(known)):
            return "row numbers"
        if _is_named(name, _THING):
            return "identifier"
    is_day = any(low <= known.min() and known.max() <= high for low, high in _DAY_NUMBERS)
    if is_day and _is_named(name, r"(.* )?(date|timestamp)( .*)?"):
        return "dates"
    return None


def role_of_text(name: object, text: pa.Array) -> str | None:
    known = text.drop_null()
    if len(known) == 0:
        return "empty"
    distinct = pc.unique(known)
    sample = distinct[:1_000]
    if matches(sample, DATE).mean() >= 0.8:
        return "dates"
    if has_identifier_name(name):
        return "identifier"
    words = pc.mean(pc.count_substring_regex(sample, r"\S+")).as_py()
    seldom_repeats = len(distinct) == len(known) > 2 or (
        len(distinct) > max(_MANY_CATEGORIES, len(known) / 2)
    )
    if _is_named(name, _REMARK_NAME) and (seldom_repeats or words >= 3):
        return "free text"
    if seldom_repeats:
        return "free text" if words > 3 else "identifier"
    return "free text" if words >= 6 and len(distinct) > _MANY_CATEGORIES else None
