"""A progress bar that appears only once a run has lasted long enough to need one."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 1.5


class ProgressBar:
    def __init__(self, wanted: bool | str) -> None:
        self._is_wanted = _someone_is_watching() if wanted == "auto" else bool(wanted)
        self._is_automatic = wanted == "auto"
        self._due = time.monotonic() + (_PATIENCE_SECONDS if self._is_automatic else 0)
        self._bar: Progress | None = None

    def show(self, stage: str, done: int, total: int | None) -> None:
        if not self._is_wanted or time.monotonic() < self._due:
            return
        if self._bar is None:
            self._bar = _start(transient=self._is_automatic)
        (task,) = self._bar.tasks
        task.total = total  # update() cannot set it back to unknown.
        self._bar.update(task.id, description=stage, completed=done, refresh=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _start(*, transient: bool) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    bar = Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=transient,
        auto_refresh=False,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar
