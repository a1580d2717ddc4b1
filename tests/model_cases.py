"""A small fit of each model, and what it means for two fits to be the same."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse, stats

import dimmix as dm
from dimmix.storage import load

MODELS = ["MFM", "DPM", "HMFM", "HDP", "MFFM", "IBP"]


def rows(n_rows=40):
    """Rounded, and with a constant column, so that the facts and the state are not trivial."""
    rng = np.random.default_rng(0)
    values = rng.standard_normal((n_rows, 2)) + np.outer(np.arange(n_rows) % 2, [6, 0])
    return pd.DataFrame(values.round(1), columns=["length", "größe"]).assign(site=3.0)


def feature_rows():
    rng = np.random.default_rng(0)
    values = rng.integers(2, size=(30, 2)) @ [[3, 3, 0, 0], [0, 0, 3, 3]] + rng.random((30, 4))
    values[3, 1] = np.nan
    return values


def documents():
    rates = np.tile([[3, 3, 3, 0, 0, 0], [0, 0, 0, 3, 3, 3]], (5, 1))
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(rates))
    return {"X": counts, "vocabulary": ["cat", "dog", "émeu", "oak", "elm", "yew"]}


def case(name, **settings):
    """An unfitted model, and the keywords for its ``fit``."""
    learned = stats.gamma(2, scale=0.5)
    own, data = {
        "MFM": ({"prior": stats.poisson(2, loc=1)}, {"X": rows()}),
        "DPM": ({"alpha": learned, "family": dm.IndependentGaussian("diag")}, {"X": rows()}),
        "HMFM": ({}, documents()),
        "HDP": ({}, {"X": rows(), "groups": ["north", "south", "east", "west"] * 10}),
        "MFFM": ({}, {"X": feature_rows()}),
        "IBP": ({"alpha": learned}, {"X": feature_rows()}),
    }[name]
    shared = {"n_chains": 2, "n_warmup": 40, "n_draws": 30, "random_state": 5}
    return getattr(dm, name)(**own | shared | settings), data


def fit(name, **settings):
    model, data = case(name, **settings)
    return model.fit(**data)


def scores(model):
    """Of the data of its case."""
    _, data = case(type(model).__name__)
    return model.score_samples(**{key: data[key] for key in data.keys() - {"vocabulary"}})


def assert_same_fit(first, second):
    assert type(first) is type(second)
    assert first.summary() == second.summary()
    one, other = first.posterior_, second.posterior_
    assert one.n_warmup == other.n_warmup
    np.testing.assert_equal(one.trace, other.trace)
    np.testing.assert_equal(one.kept_draws, other.kept_draws)
    np.testing.assert_equal(one.pmf(min_share=0.1), other.pmf(min_share=0.1))
    np.testing.assert_equal(_fitted_arrays(first), _fitted_arrays(second))


def _fitted_arrays(model):
    return {
        name: value
        for name, value in vars(model).items()
        if name.endswith("_") and isinstance(value, np.ndarray | float | int)
    }


@contextmanager
def python_process(*arguments):
    """It can import this module, takes Ctrl-C as from a terminal, and ends with the block."""
    paths = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    with subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, process=None):
    deadline = time.monotonic() + 180
    while not condition():
        assert process is None or process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_draws(checkpoint):
    try:
        return load(checkpoint).posterior_.n_draws > 0
    except FileNotFoundError:
        return False
    except ValueError as error:
        if "no draws yet" in str(error):
            return False
        raise
