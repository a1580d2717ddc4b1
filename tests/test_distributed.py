import json
import os
import signal
import socket
import sys
import threading
from multiprocessing import TimeoutError as JoblibTimeout

import distributed
import joblib
import pytest
from model_cases import MODELS, assert_same_fit, case, fit, rows, wait_until

from dimmix.cli import main, results
from dimmix.running import remote
from dimmix.running.threads import Threads
from dimmix.storage import load


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            memory_limit=None,
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, timeout=120) as client,
    ):
        yield client


@pytest.fixture
def on_cluster(client, monkeypatch):
    client.wait_for_workers(2, timeout=120)
    monkeypatch.setattr(remote.Remote, "round_work", 3e6)
    return lambda: joblib.parallel_config(backend="dask")


def forbid_local_rounds(patch):
    """The workers are other processes, and so are not affected."""
    patch.delattr(Threads, "advance")
    patch.delattr(remote.Recipe, "build")


def once_drawing(patch, action):
    """Acts before the round that follows the first draws."""
    advance, actions = remote.Remote.advance, [action]

    def act_and_advance(self, steps):
        if actions and all(run.record.n_draws >= 4 for run in steps):
            actions.pop()()
        advance(self, steps)

    patch.setattr(remote.Remote, "advance", act_and_advance)


@pytest.mark.parametrize("name", MODELS)
def test_the_draws_equal_the_local_ones(name, on_cluster, monkeypatch):
    local = fit(name, n_chains=3, thin=2)
    forbid_local_rounds(monkeypatch)
    with on_cluster():
        assert_same_fit(local, fit(name, n_chains=3, thin=2))


def test_a_worker_that_lacks_large_data_is_sent_them(client, on_cluster, monkeypatch):
    local = fit("MFM", n_warmup=None)
    forbid_local_rounds(monkeypatch)
    monkeypatch.setattr(remote, "_CELLS_SENT_EVERY_ROUND", 0)
    sent, answers = [], remote.Remote._answers
    monkeypatch.setattr(
        remote.Remote,
        "_answers",
        lambda self, tasks: sent.append(tasks[0].recipe is not None) or answers(self, tasks),
    )
    forget = "from dimmix.running import remote; remote._models.clear()"
    once_drawing(monkeypatch, lambda: client.run(exec, forget, {}))
    with on_cluster():
        assert_same_fit(local, fit("MFM", n_warmup=None))
    assert sent[0]
    assert True in sent[1:]
    assert False in sent


def test_ctrl_c_leaves_the_round_and_the_checkpoint_goes_on(on_cluster, monkeypatch, tmp_path):
    model, data = case("MFM", n_draws=1000, checkpoint=tmp_path / "run")
    main_thread, call = threading.main_thread().ident, joblib.Parallel._retrieve

    def press_while_waiting():
        def press_and_wait(self):
            signal.pthread_kill(main_thread, signal.SIGINT)
            return call(self)

        patch.setattr(joblib.Parallel, "_retrieve", press_and_wait)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with on_cluster():
        with monkeypatch.context() as patch:
            once_drawing(patch, press_while_waiting)
            with pytest.raises(KeyboardInterrupt):
                model.fit(**data)
        signal.signal(signal.SIGINT, before)
        assert 0 < model.posterior_.n_draws < 1000
        assert_same_fit(model, load(tmp_path / "run"))
        model.fit(**data)
    assert_same_fit(fit("MFM", n_draws=1000), model)
    assert_same_fit(fit("MFM", n_draws=1100), model.set_params(n_draws=1100).fit(**data))


def test_a_round_that_stays_silent_is_sent_again(client, on_cluster, monkeypatch):
    dawdle_once = """
import time
from dimmix.running.course import Step
take = Step.take
Step.take = lambda *given: (setattr(Step, "take", take), time.sleep(1), take(*given))[-1]
"""
    local, call, timeouts = fit("MFM"), joblib.Parallel.__call__, set()
    monkeypatch.setattr(remote, "_FIRST_PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(remote, "_MOST_ATTEMPTS", 12)
    monkeypatch.setattr(
        joblib.Parallel,
        "__call__",
        lambda self, tasks: timeouts.add(self.timeout) or call(self, tasks),
    )
    client.run(exec, dawdle_once, {})
    with on_cluster():
        assert_same_fit(local, fit("MFM"))
    assert len(timeouts) > 1


def test_a_cluster_that_never_answers_leaves_the_draws_so_far(on_cluster, monkeypatch):
    def lose(self, tasks):
        raise JoblibTimeout

    once_drawing(monkeypatch, lambda: monkeypatch.setattr(joblib.Parallel, "__call__", lose))
    model, data = case("MFM")
    with on_cluster(), pytest.raises(ConnectionError, match="lost a round 5 times"):
        model.fit(**data)
    assert model.posterior_.n_draws == 4


def test_a_worker_with_another_version_is_named(on_cluster, monkeypatch):
    monkeypatch.setattr("dimmix.__version__", "0.0.1")
    with on_cluster(), pytest.raises(ValueError, match=r"a worker has dimmix .* 0\.0\.1"):
        fit("MFM")


@pytest.fixture
def command(tmp_path, capsys):
    rows().to_csv(tmp_path / "rows.csv", index=False)

    def command(*options):
        with pytest.raises(SystemExit) as ending:
            main(["cluster", str(tmp_path / "rows.csv"), "--seed=1", "--draws=50", *options])
        return ending.value.code, capsys.readouterr().out

    return command


def test_the_command_takes_a_scheduler(client, on_cluster, command, monkeypatch):
    _, local = command("--json")
    forbid_local_rounds(monkeypatch)
    code, output = command("--json", "--scheduler", client.scheduler.address)
    assert code == 0
    assert json.loads(output) == json.loads(local)


def test_the_command_says_why_it_has_no_scheduler(command, monkeypatch):
    monkeypatch.setattr(results, "_CONNECTION_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert f"cannot reach a Dask scheduler at {address}" in command("--scheduler", address)[0]
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "dimmix[dask]" in command("--scheduler", address)[0]


def test_a_worker_killed_in_mid_round_changes_nothing(client, on_cluster, monkeypatch, tmp_path):
    local = fit("MFM", n_chains=4, n_draws=600)
    monkeypatch.setattr(remote, "_CELLS_SENT_EVERY_ROUND", 0)
    address, pid = next(iter(client.run(os.getpid).items()))
    # Its next task stops half way and says so, which leaves no doubt about when it dies.
    stall = f"""
import pathlib, time
from dimmix.running.course import Step
Step.take = lambda *given: (pathlib.Path({str(tmp_path / "stalled")!r}).touch(), time.sleep(600))
"""
    killer = threading.Thread(
        target=lambda: (wait_until((tmp_path / "stalled").exists), os.kill(pid, signal.SIGKILL))
    )
    once_drawing(
        monkeypatch, lambda: (client.run(exec, stall, {}, workers=[address]), killer.start())
    )
    with on_cluster():
        model = fit("MFM", n_chains=4, n_draws=600)
    killer.join()
    assert (tmp_path / "stalled").exists()
    assert_same_fit(local, model)
    client.wait_for_workers(2, timeout=120)
    assert pid not in client.run(os.getpid).values()
