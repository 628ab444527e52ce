"""Measuring on one core. A figure is the least of several runs, which is the one that other work disturbed least."""

import os
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"
BINARY = Path(os.environ.get("HLORULES_BINARY", REPOSITORY / "build/hlorules")).resolve()
CORES = os.sched_getaffinity(0)


class Usage(NamedTuple):
    cpu: float
    wall: float


def use_cores(count):
    os.sched_setaffinity(0, sorted(CORES)[:count])


def run_once(*command, status=0):
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, waited, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(waited)
    assert process.returncode == status, f"exit {process.returncode}: {command}"
    return Usage(usage.ru_utime + usage.ru_stime, time.perf_counter() - start)


def run(*command, status=0, runs=15):
    usages = [run_once(*command, status=status) for _ in range(runs)]
    return Usage(*map(min, zip(*usages, strict=True)))


def peak_bytes(*command):
    """GNU time starts the command, since a child of this process would inherit its peak."""
    done = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) * 1024


def call(function, runs=5):
    """CPU seconds."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def ms(seconds):
    return f"{seconds * 1e3:,.{1 if seconds < 0.1 else 0}f} ms"


def table(*headings):
    print()
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
