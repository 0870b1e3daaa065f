"""What the parts share: where things are, and running a program on chosen CPUs."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]


class BenchError(Exception):
    """The benchmark cannot go on; the message says why."""


@dataclass(frozen=True)
class Setup:
    build: Path
    scratch: Path
    librosa1_python: Path
    cpus: tuple[int, int]
    repeats: int
    versions: dict[str, str] = field(default_factory=dict)  # each part adds what it ran
    notes: list[str] = field(default_factory=list)  # and any lines to print under the table


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def say(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def run_pinned(command: Sequence[object], cpus: Sequence[int], environment: dict[str, str] | None = None) -> str:
    """Returns the command's standard output."""
    words = [str(word) for word in command]
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cpus)  # the child inherits it
    try:
        done = subprocess.run(words, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    finally:
        os.sched_setaffinity(0, allowed)
    if done.returncode != 0:
        raise BenchError(f"{shlex.join(words)}\nended with status {done.returncode}:\n{done.stderr[-4000:]}")
    return done.stdout


def time_command(setup: Setup, command: Sequence[object], n_cpus: int) -> Cost:
    """One whole run, from start to exit."""
    return Cost(**json.loads(run_pinned([setup.build / "ttsprep_bench_measure", *command], setup.cpus[:n_cpus])))


def time_ttsprep(setup: Setup, arguments: Sequence[object], jobs: int) -> Cost:
    return time_command(setup, [setup.build / "ttsprep", *arguments, "-j", jobs], jobs)


def run_peer(python: Path, module: str, arguments: Sequence[object], cpus: Sequence[int]) -> dict[str, Any]:
    """Runs a module of bench.peers, whose last line of output is a JSON object."""
    # These two hold OpenBLAS to an older kernel, which would slow the peer.
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    # Each process has one CPU, so further threads would only get in its way.
    environment |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    output = run_pinned([python, "-m", f"bench.peers.{module}", *arguments], cpus, environment)
    result: dict[str, Any] = json.loads(output.splitlines()[-1])
    return result


def clear_output(setup: Setup) -> None:
    shutil.rmtree(setup.scratch / "out", ignore_errors=True)
    os.sync()  # so that the next run does not pay for the last one's writes
