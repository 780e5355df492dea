"""The stopwatches and the table of the speed benchmark. It imports nothing heavy, which would count as memory."""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

HEADER = "| job | through | wall | CPU | peak memory | note |\n" + "| --- " * 6 + "|"
COMMAND = (sys.executable, "-m", "portrait_style")


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float
    megabytes: float | None = None

    @classmethod
    def median_of(cls, timings: Iterable["Timing"]) -> "Timing":
        walls, cpus, peaks = zip(*((one.wall, one.cpu, one.megabytes) for one in timings), strict=True)
        return cls(median(walls), median(cpus), max(filter(None, peaks), default=None))

    def without_memory(self) -> "Timing":
        """For a job that shares its process with others."""
        return Timing(self.wall, self.cpu)

    def rate(self, count: int, things: str) -> str:
        return f"{count / self.wall:.3g} {things} a second"


def report(job: str, through: str, timing: Timing, note: str = "") -> None:
    seconds = (f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} s" for value in (timing.wall, timing.cpu))
    memory = "" if timing.megabytes is None else f"{timing.megabytes:.0f} MB"
    print("|", " | ".join([job, through, *seconds, memory, note]), "|", flush=True)


def peak_megabytes(process: int | str = "self") -> float:
    """Not getrusage's figure, which starts at the parent's."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def timed(job: Callable[[], object], repeats: int = 1) -> Timing:
    def once() -> Timing:
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        return Timing(time.perf_counter() - wall, time.process_time() - cpu, peak_megabytes())

    return Timing.median_of(once() for _ in range(repeats))


def timed_program(words: Sequence[object], repeats: int = 1, **environment: str) -> Timing:
    """Its memory is at least this process's, so call it from a small one."""

    def once() -> Timing:
        with tempfile.TemporaryFile("w+") as log:
            started = time.perf_counter()
            with subprocess.Popen(list(map(str, words)), stdout=log, stderr=log, env=os.environ | environment) as child:
                _, status, used = os.wait4(child.pid, 0)
            wall = time.perf_counter() - started
            if status:
                log.seek(0)
                raise RuntimeError(f"{child.args} failed:\n{log.read()}")
        return Timing(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)

    return Timing.median_of(once() for _ in range(repeats))


def in_new_process(function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **keywords).result()
