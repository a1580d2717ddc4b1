import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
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

import dimmix as dm
from dimmix.running import interrupts, runner
from dimmix.running.threads import Threads
from dimmix.storage import load

ENDLESS = 10**15


@pytest.fixture(autouse=True)
def _ctrl_c_as_on_a_terminal():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def press_ctrl_c(patch, when, times=1):
    """At the start of the first round for which ``when(run, step)`` holds of every chain."""
    advance = Threads.advance

    def advance_and_press(self, steps):
        if all(when(run, step) for run, step in steps.items()):
            for _ in range(times):
                signal.raise_signal(signal.SIGINT)
        advance(self, steps)

    patch.setattr(Threads, "round_work", 1e6)
    patch.setattr(Threads, "advance", advance_and_press)


@pytest.mark.parametrize("name", MODELS)
def test_the_draws_so_far_stay_and_the_checkpoint_goes_on(name, tmp_path, monkeypatch):
    model, data = case(name, n_draws=10**6, checkpoint=tmp_path / "run")
    with monkeypatch.context() as patch:
        press_ctrl_c(patch, lambda run, step: run.record.n_draws >= 20, times=2)
        with pytest.raises(KeyboardInterrupt) as raised:
            model.fit(**data)
    assert raised.type is KeyboardInterrupt
    n_draws = model.posterior_.n_draws
    assert 20 <= n_draws < 10**6
    assert_same_fit(model, load(tmp_path / "run"))
    model.save(tmp_path / "saved")
    assert_same_fit(model, load(tmp_path / "saved"))
    unbroken = fit(name, n_draws=4 * n_draws + 200)
    for key, trace in model.posterior_.trace.items():
        assert np.array_equal(trace, unbroken.posterior_.trace[key][:, :n_draws])
    assert_same_fit(unbroken, model.set_params(n_draws=unbroken.n_draws).fit(**data))


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("endless", ["n_warmup", "thin"])
def test_it_ends_a_round_under_way_and_keeps_the_earlier_fit(endless, n_jobs, monkeypatch):
    model = fit("MFM", n_jobs=n_jobs)
    summary, advance = model.summary(), Threads._advance
    monkeypatch.setattr(Threads, "round_work", np.inf)
    monkeypatch.setattr(runner, "_LONGEST_ROUND_SECONDS", np.inf)

    def press_and_advance(self, run, step):
        if run.number == 0 and ENDLESS in (step.count, step.thin):
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        advance(self, run, step)

    monkeypatch.setattr(Threads, "_advance", press_and_advance)
    with pytest.raises(KeyboardInterrupt):
        model.set_params(**{endless: ENDLESS}).fit(rows().iloc[:, :1])
    assert model.summary() == summary
    assert model.n_features_in_ == 3
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("dimmix")]


def test_ctrl_c_while_the_draws_are_summed_up_does_not_lose_them(monkeypatch):
    unbroken, adopt = fit("MFM"), dm.MFM._adopt
    monkeypatch.setattr(
        dm.MFM, "_adopt", lambda *given: (signal.raise_signal(signal.SIGINT), adopt(*given))
    )
    model, data = case("MFM")
    with pytest.raises(KeyboardInterrupt):
        model.fit(**data)
    assert_same_fit(unbroken, model)


def test_a_later_ctrl_c_does_not_wait(monkeypatch):
    monkeypatch.setattr(interrupts, "_ECHO_SECONDS", -1)
    press_ctrl_c(monkeypatch, lambda run, step: run.record.n_draws > 0, times=2)
    model, data = case("MFM")
    with pytest.raises(KeyboardInterrupt):
        model.fit(**data)
    assert not hasattr(model, "posterior_")


def test_a_programs_own_handler_decides(monkeypatch):
    unbroken, heard = fit("MFM"), []
    press_ctrl_c(monkeypatch, lambda run, step: True)
    signal.signal(signal.SIGINT, lambda *details: heard.append(details))
    assert_same_fit(unbroken, fit("MFM"))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert heard


def test_a_fit_can_run_outside_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert_same_fit(fit("MFM"), pool.submit(fit, "MFM").result())


@pytest.mark.parametrize("has_drawn", [True, False])
def test_the_command_writes_what_it_has(tmp_path, has_drawn):
    rows().to_csv(tmp_path / "rows.csv", index=False)
    out, checkpoint = tmp_path / "out", tmp_path / "run"
    options = ["--draws", 10**6, "--thin", 100 if has_drawn else ENDLESS, "--jobs", 1, "--json"]
    options += ["--out", out, "--checkpoint", checkpoint]
    with python_process("-m", "dimmix", "cluster", tmp_path / "rows.csv", *options) as process:
        wait_until(checkpoint.exists, process)
        first = checkpoint.read_bytes()
        wait_until(lambda: has_draws(checkpoint) if has_drawn else checkpoint.read_bytes() != first)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=120)
    assert process.returncode == 130
    assert errors.startswith("dimmix: interrupted")
    assert len(errors.splitlines()) == 1
    if has_drawn:
        assert json.loads(output)["n_clusters"] == load(out / "model.dimmix").n_clusters_
        assert (out / "labels.csv").exists()
    else:
        assert not output
