"""A chain's draws as a few flat arrays, and the checks that they are whole."""

from typing import Any

import numpy as np

from dimmix.running.record import Record, Snapshot

# A snapshot's arrays, and the kinds of number in each.
_PARTS = {"labels": "iu", "weights": "f", "parameters": "f", "hyperparameters": "f"}


def describe_record(record: Record) -> dict[str, Any]:
    snapshots = record.snapshots
    description = {
        "traces": {name: record.trace(name) for name in record.names},
        "size_stride": record.size_stride,
        "size_draws": record.size_draws,
        "sizes": record.sizes,
        "snapshot_stride": record.snapshot_stride,
        "new_shares": np.array([one.new_share for one in snapshots]),
    }
    for part, kinds in _PARTS.items():
        arrays = [getattr(one, part) for one in snapshots]
        description[part] = np.concatenate(arrays) if arrays else np.empty(0, kinds[0])
        description[f"{part}_lengths"] = np.array(list(map(len, arrays)), dtype=np.int64)
    return description


def restore_record(description: dict[str, Any]) -> Record:
    traces = description["traces"]
    n_draws = len(traces.get("log_joint", ()))
    for name in traces:
        is_count = flat_array(traces, name, "if").dtype.kind == "i"
        require(len(traces[name]) == n_draws and not np.isnan(traces[name]).any(), name)
        require(not is_count or traces[name].min(initial=0) >= 0, name)
    size_stride = _stride(description, "size_stride")
    size_draws, sizes = (flat_array(description, name, "i") for name in ("size_draws", "sizes"))
    require(len(sizes) == len(size_draws) and (sizes >= 0).all(), "sizes")
    is_in_order = (np.diff(size_draws, prepend=0, append=max(n_draws - 1, 0)) >= 0).all()
    require(is_in_order and not (size_draws % size_stride).any(), "size_draws")
    stride = _stride(description, "snapshot_stride")
    snapshots = _snapshots(description, range(0, n_draws, stride))
    if snapshots:
        counts = list(traces.values())[1]
        require(counts.dtype.kind == "i" and next(iter(traces)) == "log_joint", "traces")
        require([len(one.weights) for one in snapshots] == counts[::stride].tolist(), "weights")
    return Record(n_draws, traces, size_draws, sizes, size_stride, snapshots, stride)


def flat_array(fields: dict[str, Any], name: str, kinds: str) -> np.ndarray:
    array: np.ndarray = fields[name]
    require(isinstance(array, np.ndarray) and array.ndim == 1 and array.dtype.kind in kinds, name)
    return array


def require(is_sound: Any, name: str) -> None:
    if not is_sound:
        raise ValueError(f"its {name!r} does not fit the rest")


def _stride(description: dict[str, Any], name: str) -> int:
    stride: int = description[name]
    require(type(stride) is int and 0 < stride < 2**62 and stride.bit_count() == 1, name)
    return stride


def _snapshots(description: dict[str, Any], draws: range) -> list[Snapshot]:
    shares = flat_array(description, "new_shares", "f")
    require(len(shares) == len(draws) and ((shares >= 0) & (shares <= 1)).all(), "new_shares")
    parts = {}
    for part, kinds in _PARTS.items():
        values = flat_array(description, part, kinds)
        lengths = flat_array(description, f"{part}_lengths", "i")
        require(len(lengths) == len(draws) and (lengths >= 0).all(), part)
        require(sum(lengths.tolist()) == len(values) and np.isfinite(values).all(), part)
        require(part not in ("labels", "weights") or values.min(initial=0) >= 0, part)
        parts[part] = np.split(values, lengths.cumsum()[:-1])
    return [
        Snapshot(draw, **{part: parts[part][at] for part in parts}, new_share=float(shares[at]))
        for at, draw in enumerate(draws)
    ]
