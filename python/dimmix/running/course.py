"""Where a fit stands between two rounds. It is all that a checkpoint must hold."""

from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np

from dimmix._core.chains import CancelFlag, Chain, Limits
from dimmix.running.memory import require_room
from dimmix.running.record import Record
from dimmix.running.settings import Settings

_RECENT_SWEEPS = 4096


class Model(Protocol):
    def chain(self, seed: int, number: int, /) -> Chain: ...


@dataclass(frozen=True, eq=False)
class ParkedChain:
    """A chain as plain data, which can travel."""

    state: dict[str, np.ndarray]
    traces: list[tuple[str, bool]]
    is_searching: bool
    is_settled: bool
    n_warmup_sweeps: int
    n_draws: int
    work: float

    @classmethod
    def of(cls, chain: Chain) -> Self:
        counters = chain.n_warmup_sweeps, chain.n_draws, chain.work
        return cls(chain.save(), chain.traces, chain.is_searching, chain.is_settled, *counters)

    def save(self) -> dict[str, np.ndarray]:
        return self.state


def restored_chain(model: Model, seed: int, number: int, state: dict[str, np.ndarray]) -> Chain:
    chain = model.chain(seed, number)
    chain.restore(state)
    return chain


@dataclass(frozen=True)
class Step:
    """What a round asks of one chain."""

    thin: int | None  # None in warm-up
    count: int | None
    work: float
    seconds: float

    def take(self, chain: Chain, n_threads: int = 1, cancel: CancelFlag | None = None) -> Any:
        limits = Limits(self.count, self.work, self.seconds, n_threads, cancel)
        if self.thin is None:
            return chain.warm_up(limits)[-_RECENT_SWEEPS:]
        return chain.sample(limits, self.thin)


@dataclass(eq=False)
class Run:
    """One chain, and what it has drawn."""

    number: int
    chain: Chain | ParkedChain
    record: Record = field(default_factory=Record)
    warmup_log_joints: np.ndarray = field(default_factory=lambda: np.empty(0))

    def keep(self, step: Step, result: Any) -> None:
        """Takes in what `Step.take` returned."""
        if step.thin is None:
            recent = np.concatenate([self.warmup_log_joints, result])
            self.warmup_log_joints = recent[-_RECENT_SWEEPS:]
        else:
            self.record.extend(result)


@dataclass
class Plan:
    """What the run loop has decided so far, where the lengths are left to it."""

    warmup_target: int = 0  # 0 while each chain goes on until it has settled
    is_sampling: bool = False
    was_hurried: bool = False  # whether max_time cut warm-up short
    draw_target: int = 25
    # The work and the draws when that target was set, or 0 before the first draws.
    work_before: float = 0.0
    draws_before: int = 0


@dataclass(eq=False)
class Course:
    seed: int
    runs: list[Run]
    plan: Plan = field(default_factory=Plan)

    @classmethod
    def start(cls, model: Model, settings: Settings) -> Self:
        chains = [model.chain(settings.seed, number) for number in range(settings.n_chains)]
        require_room(chains[0].traces, settings)
        return cls(settings.seed, [Run(number, chain) for number, chain in enumerate(chains)])

    @property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs]

    @property
    def n_warmup(self) -> int:
        return max(run.chain.n_warmup_sweeps for run in self.runs)

    @property
    def n_draws(self) -> int:
        return min(run.record.n_draws for run in self.runs)

    @property
    def most_draws(self) -> int:
        return max(run.record.n_draws for run in self.runs)

    @property
    def work(self) -> float:
        """The mean over the chains."""
        return sum(run.chain.work for run in self.runs) / len(self.runs)
