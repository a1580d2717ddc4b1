"""``python -m bench [SECTION[:PART,...] ...]`` prints tables; with no section, all of them."""

import platform
import sys
import warnings
from importlib import import_module

from sklearn.exceptions import ConvergenceWarning

from bench.measure import chosen
from dimmix._core.chains import kernels

SECTIONS = [
    *("mixing", "sweeps", "right_answer", "scaling", "kernels", "real_data", "topics", "features"),
    *("operations", "embedding", "commands", "reading", "priors", "interrupts"),
]

if __name__ == "__main__":
    parts_of = {}
    for argument in sys.argv[1:]:
        section, _, parts = argument.partition(":")
        parts_of[section] = parts.split(",") if parts else []
    sections = chosen(dict.fromkeys(SECTIONS), list(parts_of))
    print(f"{platform.machine()}, {kernels()} kernels, Python {platform.python_version()}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    for section in sections:
        import_module(f"bench.{section}").main(*parts_of.get(section, []))
