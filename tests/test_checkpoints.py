import errno
import resource
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from model_cases import (
    MODELS,
    assert_same_fit,
    case,
    fit,
    has_draws,
    python_process,
    rows,
    wait_until,
)
from scipy import sparse, stats

import dimmix as dm
from dimmix.running.threads import Threads
from dimmix.storage import checkpoint, container, load
from dimmix.storage.fingerprint import fingerprint

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.dimmix"


def write_after_every_round(patch, round_work):
    """Returns a list that gathers each version of the file."""
    versions, write = [], container.write

    def write_and_copy(path, content):
        write(path, content)
        versions.append(path.read_bytes())

    patch.setattr(Threads, "round_work", round_work)
    patch.setattr(checkpoint, "_SHORTEST_PAUSE_SECONDS", 0)
    patch.setattr(checkpoint, "pause_after", lambda cost: 0)
    patch.setattr(container, "write", write_and_copy)
    return versions


@contextmanager
def room_for(n_bytes):
    """A write past this size fails in the kernel, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", MODELS)
def test_every_checkpoint_leads_to_the_unbroken_run(name, file, monkeypatch):
    unbroken = fit(name, thin=3)
    with monkeypatch.context() as patch:
        versions = write_after_every_round(patch, unbroken_work(name, file, thin=3) / 16)
        assert_same_fit(unbroken, fit(name, thin=3, checkpoint=file))
    assert len(versions) >= 8
    for version in versions:
        file.write_bytes(version)
        assert_same_fit(unbroken, fit(name, thin=3, checkpoint=file, n_jobs=1))


def unbroken_work(name, file, **settings):
    fit(name, checkpoint=file, **settings)
    work = container.read(file)["checkpoint"]["chains"][0]["state"]["work"][0]
    file.unlink()
    return work


def test_a_run_that_chooses_its_length_chooses_the_same_again(file, monkeypatch):
    free, work_cap = {"n_warmup": None, "n_draws": None}, 6e7
    monkeypatch.setattr("dimmix.running.runner.most_work", lambda n_cells: work_cap)
    # Chains that disagree make warm-up double, and only the cap ends an imprecise run.
    monkeypatch.setattr("dimmix.running.runner.r_hat", lambda trace: 2.0)
    unbroken = fit("MFM", **free)
    with monkeypatch.context() as patch:
        versions = write_after_every_round(patch, work_cap / 8)
        fit("MFM", **free, checkpoint=file)
    plans = []
    for version in versions:
        file.write_bytes(version)
        plans.append(container.read(file)["checkpoint"]["plan"])
        assert_same_fit(unbroken, fit("MFM", **free, checkpoint=file))
    assert any(plan["warmup_target"] and not plan["is_sampling"] for plan in plans)
    assert len({plan["draw_target"] for plan in plans}) > 2


def test_a_run_that_is_killed_again_and_again_gives_the_unbroken_draws(file):
    # It spends most of its time in writing, so that is where most kills land.
    script = f"""
from model_cases import fit
from dimmix.running.threads import Threads
from dimmix.storage import checkpoint
Threads.round_work, checkpoint.pause_after = 1e5, lambda cost: 0
checkpoint._SHORTEST_PAUSE_SECONDS = 0
fit("MFM", n_draws=10**6, checkpoint={str(file)!r})
"""
    n_draws = 0
    for _ in range(2):
        with python_process("-c", script) as process:
            wait_until(
                lambda n=n_draws: has_draws(file) and load(file).posterior_.n_draws > n + 20,
                process,
            )
        n_draws = load(file).posterior_.n_draws
    file.with_name(f".{file.name}.0123456789abcdef.partial").touch()
    total = 3 * n_draws + 1000
    assert_same_fit(fit("MFM", n_draws=total), fit("MFM", n_draws=total, checkpoint=file))
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("name", MODELS)
def test_a_larger_n_draws_extends_a_finished_run(name, file, monkeypatch):
    assert_same_fit(fit(name, checkpoint=file), load(file))
    unbroken = fit(name, n_draws=600)
    assert_same_fit(unbroken, fit(name, n_draws=600, checkpoint=str(file), max_time=1e6))
    monkeypatch.delattr(Threads, "advance")
    monkeypatch.delattr(container, "write")
    assert_same_fit(unbroken, fit(name, n_draws=600, checkpoint=file))


def test_fixed_and_free_lengths_extend_each_other(file):
    fit("MFM", n_draws=70, checkpoint=file)
    n_draws = fit("MFM", n_draws=None, checkpoint=file).posterior_.n_draws + 9
    assert n_draws > 200
    assert_same_fit(fit("MFM", n_draws=n_draws), fit("MFM", n_draws=n_draws, checkpoint=file))


def test_with_no_seed_the_checkpoint_remembers_the_one_it_drew(file):
    fit("MFM", random_state=None, checkpoint=file)
    seed = container.read(file)["checkpoint"]["seed"]
    longer = fit("MFM", random_state=None, n_draws=90, checkpoint=file)
    assert_same_fit(fit("MFM", random_state=seed, n_draws=90), longer)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"random_state": 6}, r"random_state=5 \(now 6\)"),
        ({"prior": stats.poisson(3, loc=1)}, r"prior=poisson\(2, loc=1\) \(now poisson\(3"),
        ({"gamma": stats.gamma(2), "thin": 2}, "gamma=1.0 .* thin=1"),
        ({"family": dm.Gaussian("diag")}, "family=None"),
        ({"n_chains": 3}, "n_chains"),
        ({"n_warmup": None}, "n_warmup"),
        ({"sampler": "collapsed"}, "sampler"),
        ({"n_draws": 29}, "holds 30 draws, more than n_draws=29"),
        ({"n_draws": 10**14}, "thin="),
        ({"X": rows().rename(columns={"site": "plot"})}, "other column names"),
        ({"X": rows().iloc[::-1]}, "other data"),
        ({"X": rows().replace({"site": {3.0: 4.0}})}, "other data"),
    ],
)
def test_other_data_or_settings_are_refused_by_name(file, change, cause):
    model = fit("MFM", checkpoint=file)
    before, summary = file.read_bytes(), model.summary()
    model.set_params(**{name: value for name, value in change.items() if name != "X"})
    with pytest.raises(ValueError, match=cause):
        model.fit(change.get("X", rows()))
    assert file.read_bytes() == before
    assert model.summary() == summary


def test_a_file_that_is_not_this_runs_checkpoint_is_left_alone(file):
    fit("DPM", checkpoint=file)
    other_model = file.read_bytes()
    fit("MFM").save(file)
    saved = file.read_bytes()
    for content, cause in [
        (other_model, "another model: DPM"),
        (saved, "saved model"),
        (saved[:-40], "damaged"),
        (b"a,b\n1,2\n", "not a dimmix file"),
        (b"", "empty"),
    ]:
        file.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            fit("MFM", checkpoint=file)
        assert file.read_bytes() == content


def test_a_bad_path_fails_before_the_run(file, monkeypatch):
    model = fit("MFM", checkpoint=file)
    with pytest.raises(ValueError, match="this model's checkpoint"):
        model.save(file)
    monkeypatch.delattr(Threads, "advance")
    with pytest.raises(FileNotFoundError, match="cannot write"):
        fit("MFM", checkpoint=file.parent / "absent" / "run")
    for path, cause in [(file.parent, "folder"), (True, "checkpoint must be"), ("", "path")]:
        with pytest.raises(ValueError, match=cause):
            fit("MFM", checkpoint=path)


def test_a_warm_up_that_max_time_cut_short_does_not_pass_for_a_whole_one(file):
    fit("MFM", max_time=1e-9, checkpoint=file)
    with pytest.raises(ValueError, match="cut short by max_time"):
        fit("MFM", checkpoint=file)
    assert fit("MFM", max_time=1e6, checkpoint=file).posterior_.n_draws == 30


def test_a_full_disk_costs_neither_the_checkpoint_nor_the_draws(file):
    fit("MFM", checkpoint=file)
    before = file.read_bytes()
    model, data = case("MFM", n_draws=200, checkpoint=file)
    with (
        pytest.raises(OSError, match=r"cannot write .* unharmed") as failure,
        room_for(len(before)),
    ):
        model.fit(**data)
    assert failure.value.errno == errno.EFBIG
    assert model.posterior_.n_draws > 30
    assert file.read_bytes() == before
    assert list(file.parent.iterdir()) == [file]
    assert_same_fit(fit("MFM", n_draws=200), model.fit(**data))


@pytest.mark.parametrize("cost", [1e-4, 0.01, 0.1, 0.3, 0.4, 3, 100])
def test_writes_are_frequent_and_cheap(cost):
    period = cost + checkpoint.pause_after(cost)
    assert cost / period < 0.05
    assert period <= 10 or cost / 10 > 0.047


def test_the_data_are_known_by_their_values():
    counts = np.arange(6).reshape(3, 2)
    alike = [counts, counts.tolist(), np.asfortranarray(counts, float), pd.DataFrame(counts)]
    assert len({fingerprint((X,)) for X in alike}) == 1
    assert fingerprint((sparse.coo_matrix(counts),)) == fingerprint((sparse.csc_array(counts),))
    unlike = [
        (counts,),
        (counts.reshape(2, 3),),
        (counts + 1e-12,),
        (np.ma.masked_equal(counts, 2),),
        (np.ma.masked_equal(counts, 3),),
        (sparse.csr_array(counts),),
        (sparse.csr_array(counts[::-1]),),
        (pd.DataFrame(counts).astype({0: "category"}),),
        (pd.DataFrame(counts).astype({0: pd.CategoricalDtype([4, 2, 0])}),),
        (pd.DataFrame({"a": ["x", None, "y"]}),),
        (pd.DataFrame({"a": ["x", "y", None]}),),
        (counts, None),
        (counts, ["a", "a", "b"]),
        (counts, ["a", "b", "b"]),
        (counts, None, {"x": 0, "y": 1}),
        (counts, None, {"x": 1, "y": 0}),
    ]
    assert len(set(map(fingerprint, unlike))) == len(unlike)
