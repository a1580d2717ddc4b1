"""``python -m bench [SECTION ...]`` prints tables of ratios; with no section, all of them."""

import platform
import sys
from importlib import import_module

from dimmix._core.chains import kernels

SECTIONS = [
    "mixing",
    "sweeps",
    "right_answer",
    "scaling",
    "kernels",
    "real_data",
    "topics",
    "features",
]

if __name__ == "__main__":
    wanted, sys.argv[1:] = sys.argv[1:] or SECTIONS, []
    if unknown := set(wanted) - set(SECTIONS):
        sys.exit(f"no section {', '.join(unknown)}; there are {', '.join(SECTIONS)}")
    print(f"{platform.machine()}, {kernels()} kernels, Python {platform.python_version()}")
    for section in wanted:
        import_module(f"bench.{section}").main()
