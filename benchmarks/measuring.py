"""What every benchmark shares: CPU clocks, and the figure that it reports."""

import os
import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

# What the yardstick took on the machine where the peers were measured.
REFERENCE_YARDSTICK_SECONDS = 0.073


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    # The most that it may be, or with `at_least` the least.
    target: float | None = None
    baseline: float | None = None
    at_least: bool = False

    @property
    def is_met(self) -> bool:
        if self.target is None:
            return True
        return self.value >= self.target if self.at_least else self.value <= self.target


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float
    exit_code: int


@cache
def yardstick_seconds() -> float:
    timer = timeit.Timer("sum(i*i for i in range(10**6))", timer=time.process_time)
    return min(timer.repeat(repeat=5, number=5)) / 5


def scaled(reference_time: float) -> float:
    """A time from the reference machine, as it would be on this one."""
    return reference_time * yardstick_seconds() / REFERENCE_YARDSTICK_SECONDS


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median CPU time of a call in this process."""
    return statistics.median(timeit.repeat(work, timer=time.process_time, number=1, repeat=repeats))


def command_cost(*arguments: object) -> Cost:
    """What one run of `esr` costs, from the start of its process."""
    started = time.perf_counter()
    command = [Path(sys.executable).with_name("esr"), *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    wall = time.perf_counter() - started
    return Cost(usage.ru_utime + usage.ru_stime, wall, peak_bytes / 1e6, process.returncode)
