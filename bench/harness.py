"""What every benchmark job shares: its inputs, its rows, and timing on one thread."""

import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
MEMORY_CAP = 8 << 30


@dataclass(frozen=True)
class Setting:
    """Where things are. `data` holds `networks/`, `programs/` and `induction/`."""

    data: Path
    command: Path
    scratch: Path
    patience: float
    """Seconds after which a peer counts as not finishing."""


@dataclass(frozen=True)
class Row:
    """One job on one input. Times are CPU seconds; None did not finish."""

    job: str
    input: str
    ours: float | None
    peer: str = ""
    theirs: float | None = None
    agree: bool | None = None
    note: str = ""


@dataclass(frozen=True)
class Run:
    seconds: float
    wall: float
    output: str


def run_once(words: Sequence[str | Path], patience: float) -> Run | None:
    """A whole process, or None if it fails or outlasts `patience` seconds."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        # The whole group, since ProbLog leaves its compiler running, which would slow later jobs.
        timer = threading.Timer(patience, os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 10, 20, 30):  # solvers report their verdict this way
            return None
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Run(usage.ru_utime + usage.ru_stime, wall, text)


def run_for_memory(words: Sequence[str | Path], patience: float) -> tuple[Run | None, str]:
    """As `run_once`, with the peak memory in words.

    A child of this process would inherit its peak, so GNU time stands between them.
    """
    with tempfile.NamedTemporaryFile("r") as peak:
        run = run_once(["time", "-f", "%M", "-o", peak.name, *words], patience)
        return run, f"{int(peak.read()) / 1024:.0f} MiB" if run else ""


def time_process(words: Sequence[str | Path], patience: float) -> Run | None:
    """The best of up to seven runs; a slow command runs once."""
    runs: list[Run] = []
    while len(runs) < 7 and sum(run.wall for run in runs) < 0.5:
        if (run := run_once(words, patience)) is None:
            return None
        runs.append(run)
    return min(runs, key=lambda run: run.seconds)


def time_call(call: Callable[[], T]) -> tuple[float, T]:
    """The least CPU time of up to seven calls in this process, and the last result."""
    times: list[float] = []
    while True:
        start = time.process_time()
        result = call()
        times.append(time.process_time() - start)
        if len(times) == 7 or sum(times) > 0.5:
            return min(times), result
