"""Each kernel under each instruction set, against the processor's arithmetic."""

import json
import subprocess

from bench.measure import PROGRAMS, figure, show


def main() -> None:
    program = PROGRAMS / "dimmix_kernels_bench"
    output = subprocess.run([program], capture_output=True, check=True, text=True).stdout
    timings = [json.loads(line) for line in output.splitlines()]
    sets = list(dict.fromkeys(timing["set"] for timing in timings))
    peak = timings[-1]["operations"] / timings[-1]["ns_per_row"]
    by_case: dict[tuple[str, ...], list[dict[str, float]]] = {}
    for timing in timings[:-1]:
        case = (timing["kernel"], str(timing["columns"] or "-"), str(timing["components"]))
        by_case.setdefault(case, []).append(timing)
    rows = [
        [
            *case,
            *(figure(one["ns_per_row"]) for one in each),
            f"{each[-1]['operations'] / each[-1]['ns_per_row'] / peak:.0%}",
        ]
        for case, each in by_case.items()
    ]
    title = f"Nanoseconds per row; the peak is {figure(peak)} multiply-adds a nanosecond"
    show(title, ["kernel", "columns", "components", *sets, "share of the peak"], rows)
