"""Ctrl-C as a request to stop, which is met where the draws are whole."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Self

from dimmix._core.chains import CancelFlag

# Wrappers and process groups often deliver one Ctrl-C twice.
_ECHO_SECONDS = 1.0


class Interrupts:
    """Holds back the first KeyboardInterrupt until the block ends. A later one goes through."""

    def __init__(self) -> None:
        self.cancel = CancelFlag()
        self._requested_at: float | None = None
        self._is_open = False
        self._previous: Any = None

    @property
    def is_requested(self) -> bool:
        return self._requested_at is not None

    def __enter__(self) -> Self:
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and callable(handler := signal.getsignal(signal.SIGINT)):
            self._previous = handler
            signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.cancel.set()
        if self._previous is not None:
            signal.signal(signal.SIGINT, self._previous)
        if self.is_requested and kind is None:
            raise KeyboardInterrupt

    @contextmanager
    def abandonable(self) -> Iterator[None]:
        """A stretch that changes nothing, and so can be left as soon as a stop is requested."""
        try:
            self._is_open = True
            if self.is_requested:
                raise Stop
            yield
        finally:
            self._is_open = False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        try:
            self._previous(number, frame)
        except KeyboardInterrupt:
            if self._requested_at is None:
                self._requested_at = time.monotonic()
                self.cancel.set()
                if self._is_open:
                    raise Stop from None
            elif time.monotonic() - self._requested_at > _ECHO_SECONDS:
                raise


class Stop(KeyboardInterrupt):
    """Leaves the run loop with every chain and record whole."""
