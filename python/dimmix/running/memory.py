"""Whether a run's traces will fit in memory."""

import math
import os
import resource
from contextlib import suppress
from pathlib import Path

from dimmix.running.settings import Settings

_SHARE = 0.8
_WORKING_BYTES = 12  # for each draw, while a trace is moved or judged
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> int:
    """The bytes that the machine, the container and ``ulimit -v`` allow this process."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    if (address_space := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
        limits.append(address_space)
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def require_room(traces: list[tuple[str, bool]], settings: Settings) -> None:
    """``traces`` is a chain's: each one's name, and whether it is a count."""
    if settings.n_draws is None:
        return
    draw_bytes = _WORKING_BYTES + sum(4 if is_count else 8 for _, is_count in traces)
    needed, allowed = draw_bytes * settings.n_chains * settings.n_draws, _SHARE * memory_limit()
    if needed > allowed:
        factor = 10 ** math.ceil(math.log10(needed / allowed))
        raise ValueError(
            f"the traces of n_draws={settings.n_draws:,} in each of {settings.n_chains} chains "
            f"would take {needed / 1e9:,.1f} GB of memory, and there is room for "
            f"{allowed / 1e9:,.1f}. As many sweeps fit with thin={settings.thin * factor} and "
            f"n_draws={math.ceil(settings.n_draws / factor)}"
        )
