"""Rounds on this process's threads, where the chains are advanced in place."""

from concurrent.futures import ThreadPoolExecutor, wait

from dimmix._core.chains import Chain
from dimmix.running.course import Run, Step
from dimmix.running.interrupts import Interrupts
from dimmix.running.settings import Settings

_SIGNAL_POLL_SECONDS = 0.05


class Threads:
    """Even one chain gets a thread, which leaves the main one free to hear Ctrl-C. joblib's own
    threads are polled every 10 ms, which is longer than most rounds of a small fit."""

    round_work = 4e8

    def __init__(self, settings: Settings, interrupts: Interrupts) -> None:
        self.width = settings.n_parallel_chains
        self._threads_per_chain = settings.threads_per_chain
        self._cancel = interrupts.cancel
        self._pool = ThreadPoolExecutor(self.width, thread_name_prefix="dimmix")

    def advance(self, steps: dict[Run, Step]) -> None:
        tasks = [self._pool.submit(self._advance, run, step) for run, step in steps.items()]
        while wait(tasks, _SIGNAL_POLL_SECONDS).not_done:
            pass
        for task in tasks:
            task.result()

    def close(self) -> None:
        self._cancel.set()
        self._pool.shutdown(cancel_futures=True)

    def _advance(self, run: Run, step: Step) -> None:
        assert isinstance(run.chain, Chain)
        run.keep(step, step.take(run.chain, self._threads_per_chain, self._cancel))
