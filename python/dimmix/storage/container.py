"""The file itself: a zip of one JSON document and the arrays that it names."""

import glob
import json
import math
import os
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

import dimmix
from dimmix.storage.values import decode, encode

VERSION = 1
_DOCUMENT = "dimmix.json"
_ZIP_SIGNATURE = b"PK\x03\x04"


def as_path(path: Any, name: str) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise ValueError(f"{name} must be the path of a file; got {path!r}")
    return Path(path).expanduser()


def write(path: Path, content: dict[str, Any]) -> None:
    """Whatever happens, ``path`` holds either all of this or what it held before."""
    arrays: dict[str, np.ndarray] = {}

    def place(array: np.ndarray) -> str:
        name = f"{len(arrays)}.npy"
        arrays[name] = array
        return name

    header = {"format": "dimmix", "version": VERSION, "written_by": dimmix.__version__}
    document = json.dumps(header | {"content": encode(content, place)}, allow_nan=False)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), document)
        for name, array in arrays.items():
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of ``path`` once it is whole."""
    try:
        with _replacing(path) as file:
            yield file
    except OSError as error:
        kept = "; the file that was there is unharmed" if path.is_file() else ""
        message = f"cannot write {path}: {error.strerror or error}{kept}"
        raise (OSError(error.errno, message) if error.errno else OSError(message)) from error


def read(path: Path) -> Any:
    with path.open("rb") as file:
        if (start := file.read(len(_ZIP_SIGNATURE))) != _ZIP_SIGNATURE:
            fault = "is not a dimmix file, or is damaged" if start else "is empty"
            raise ValueError(f"{path} {fault}")
        with blaming_damage(path):
            archive = zipfile.ZipFile(file)
            is_ours = _DOCUMENT in archive.namelist()
        if not is_ours:
            raise ValueError(f"{path} is not a dimmix file, or is damaged")
        with blaming_damage(path):
            _check_members(archive, os.fstat(file.fileno()).st_size)
            document = json.loads(archive.read(_DOCUMENT))
            version, writer = document["version"], document["written_by"]
        if version != VERSION:
            raise ValueError(
                f"{path} is in version {version} of the format, from dimmix {writer}; "
                f"dimmix {dimmix.__version__} reads version {VERSION}"
            )
        with blaming_damage(path):
            return decode(document["content"], lambda name: _read_array(archive, name))


def remove_leftovers(path: Path) -> None:
    """Of writes that were killed half way."""
    target = path.resolve()
    for leftover in target.parent.glob(_partial_name(glob.escape(target.name), "?" * 16)):
        with suppress(OSError):
            leftover.unlink()


@contextmanager
def blaming_damage(path: Path) -> Iterator[None]:
    """Content that is not what the format promises can fail in any way."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        if isinstance(error, zipfile.BadZipFile | EOFError):
            cause = f"it is cut short or corrupted ({error})"
        raise ValueError(f"{path} is damaged: {cause}") from error


def _check_members(archive: zipfile.ZipFile, file_size: int) -> None:
    """Since nothing is compressed, no file can ask for more memory than its own size."""
    members = archive.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("its members are compressed")
    if sum(member.file_size for member in members) > file_size:
        raise ValueError("its members are larger than it is")


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size - member.tell():
            raise ValueError(f"{name} is not of the size that it states")
    with archive.open(name) as member:  # Reading to the end makes zipfile verify the checksum.
        array: np.ndarray = np.lib.format.read_array(member, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise OSError("it is a folder or a device")
    partial = target.with_name(_partial_name(target.name, secrets.token_hex(8)))
    try:
        with partial.open("xb") as file:
            with suppress(OSError):
                partial.chmod(target.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def _partial_name(name: str, token: str) -> str:
    return f".{name}.{token}.partial"
