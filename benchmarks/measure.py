"""What every benchmark shares: timing, peak memory, and printing a table."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

from askless.wording import rounded

# A child's peak memory starts from its parent's, so a small process stands in between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def once(job: Callable[[], object]) -> float:
    """The time of one call of `job`."""
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def cpu_seconds() -> float:
    """The CPU time so far of this process, and of its children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def seconds(job: Callable[[], object], repeats: int = 5, warm_up: bool = True) -> float:
    """The median time of `job`, after one untimed call that loads its kernels."""
    if warm_up:
        job()
    return statistics.median(once(job) for _ in range(repeats))


def process(command: Sequence[object]) -> tuple[float, float]:
    """Seconds and peak memory in MiB of a command, which must succeed."""
    elapsed, peak = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]).split()
    return float(elapsed), float(peak) / 1024


def show(rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows as a Markdown table, with three significant digits."""

    def cell(value: object) -> str:
        return rounded(value) if isinstance(value, float) else str(value)

    columns = list(dict.fromkeys(column for row in rows for column in row))
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for row in rows:
        print("| " + " | ".join(cell(row.get(column, "")) for column in columns) + " |")
    print(flush=True)
