"""Opening a file, with errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Whatever goes wrong with reading becomes a ValueError of one line."""
    try:
        yield
    except OSError as error:
        raise ValueError(f"{source}: {(error.strerror or str(error)).lower()}") from None
    except ValueError as error:
        raise ValueError(f"{source}: {' '.join(str(error).splitlines())}") from None


def read_text(path: Path, encoding: str) -> str:
    try:
        return path.read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"the file is not {encoding.removesuffix('-sig')} text; save it as UTF-8, "
            "or name its encoding, such as --encoding cp1252 or --encoding utf-16"
        ) from None
    except LookupError:
        raise ValueError(f"--encoding {encoding} is not a known text encoding") from None
