import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_cases import MODELS, assert_same_fit, case, fit

from dimmix.running import memory
from dimmix.running.record import Record, stack_traces
from dimmix.running.threads import Threads


def round_of(log_joints, counts):
    none = np.empty(0, dtype=np.int64)
    return {
        "traces": [("log_joint", False, log_joints), ("count", True, counts)],
        "size_stride": 1,
        "size_draws": none,
        "sizes": none,
        "snapshot_stride": 1,
        "snapshots": [],
    }


@pytest.mark.parametrize("name", MODELS)
def test_traces_that_cannot_fit_are_refused_with_a_thin_that_would(name, monkeypatch):
    with pytest.raises(ValueError, match="thin="):
        fit(name, n_draws=10**13)
    monkeypatch.setattr(memory, "memory_limit", lambda: 20_000)
    with pytest.raises(ValueError, match="GB of memory") as refusal:
        fit(name, n_draws=1000, thin=2)
    thin, n_draws = map(
        int, re.search(r"thin=(\d+) and n_draws=(\d+)", str(refusal.value)).groups()
    )
    assert thin * n_draws == 2000
    assert fit(name, n_draws=n_draws, thin=thin).posterior_.n_draws == n_draws


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "small").write_text("5000000\n")
    paths = [tmp_path / name for name in ("none", "absent", "small")]
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", paths)
    assert memory.memory_limit() == 5_000_000


@pytest.mark.parametrize("name", MODELS)
def test_the_length_of_the_rounds_changes_nothing(name, monkeypatch):
    whole = fit(name, n_warmup=None, n_draws=300, thin=2)
    monkeypatch.setattr(Threads, "round_work", 1.0)
    assert_same_fit(whole, fit(name, n_warmup=None, n_draws=300, thin=2))


def test_only_the_traces_grow_and_they_are_held_once(tmp_path):
    def beyond_traces(n_draws):
        model, data = case("MFM", n_chains=1, n_draws=n_draws, split_merge=False)
        model.fit(data["X"].iloc[:3]).save(tmp_path / "model")
        traces = model.posterior_.trace
        (record,) = model._outcome.records
        assert all(np.shares_memory(record.trace(name), traces[name]) for name in traces)
        assert len(model.posterior_.kept_draws) <= 256
        return (tmp_path / "model").stat().st_size - sum(one.nbytes for one in traces.values())

    assert beyond_traces(2**18) < 1.1 * beyond_traces(2**16)


def test_a_trace_is_moved_only_now_and_then():
    record, moves, values = Record(), 0, np.ones(100)
    for _ in range(2000):
        before = record.buffers.get("log_joint")
        record.extend(round_of(values, values))
        moves += record.buffers["log_joint"] is not before
    assert moves < 20


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.lists(st.integers(0, 2**40), max_size=5), st.booleans()), min_size=1))
def test_a_record_is_its_rounds_end_to_end(rounds):
    record, so_far, stacks = Record(), [], []
    for counts, is_stacked in rounds:
        record.extend(round_of(-np.array(counts, dtype=float), np.array(counts, dtype=float)))
        so_far = so_far + counts
        if is_stacked:
            stacks.append((stack_traces([record], ["count"])["count"], so_far))
    assert record.trace("count").tolist() == so_far == (-record.trace("log_joint")).tolist()
    assert all(stack.tolist() == [then] for stack, then in stacks)
