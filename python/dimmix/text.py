"""Small pieces of prose and layout, for summaries and messages."""

from collections.abc import Mapping, Sequence


def listing(items: Sequence[str], most: int = 5, *, conjunction: str = "and") -> str:
    """``a, b and c``; of a long list, the first few and a count."""
    shown = list(items) if len(items) <= most + 1 else [*items[:most], f"{len(items) - most} more"]
    return f" {conjunction} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def with_reasons(reasons: Mapping[str, str], most: int = 5) -> str:
    """``a (why) and b (why)``."""
    return listing([f"{name} ({why})" for name, why in reasons.items()], most)


def printable(name: object) -> str:
    text = str(name)
    return text if text.isprintable() else repr(text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented lines, with the first column aligned left and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(["", row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    ]
