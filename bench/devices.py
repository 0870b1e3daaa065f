"""The host's share of `--device auto` and `cuda`, beside `cpu`, with a stand-in card that takes no time.

This says nothing of a GPU's speed. It gives the least time that any GPU could leave.
"""

import json
import os
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path

from bench import floor, page_cache
from bench.corpus import Corpus
from bench.harness import BenchError, Cost, Setup, clear_output, run_pinned, say
from bench.table import Row, figure

MOST_AUTO_OVER_CPU = 1.03
TARGET_CUDA = 3
ROUNDS_PER_REPEAT = 3  # a difference of 3% needs more runs than the other parts
JOBS = 2
STAND_IN = "cuda-emulated"


def run_on(setup: Setup, device: str, arguments: Sequence[object], timed: bool = True) -> str:
    """Gives the run's cost if it is timed, and otherwise its report. `auto` uses the card from its first check."""
    card = {"TTSPREP_CUDA_MODULE": str(setup.build / "libttsprep_bench_card.so"), "TTSPREP_GPU_MIN_RUN_S": "0"}
    command = [setup.build / "ttsprep_bench_trusting", *arguments, "--device", device, "-j", JOBS]
    whole = [setup.build / "ttsprep_bench_measure", *command, "--quiet"] if timed else [*command, "--json"]
    return run_pinned(whole, setup.cpus, os.environ | card)


def in_turn(setup: Setup, devices: Sequence[str], time: Callable[[str], Cost]) -> dict[str, list[Cost]]:
    """Each round starts with another device, so that none always follows the same one."""
    costs: dict[str, list[Cost]] = {device: [] for device in devices}
    for turn in range(ROUNDS_PER_REPEAT * setup.repeats):
        for place in range(len(devices)):
            device = devices[(turn + place) % len(devices)]
            costs[device].append(time(device))
    return costs


def compare(command: str, device: str, costs: dict[str, list[Cost]]) -> list[Row]:
    """The ratio is the median of the rounds' ratios."""
    least = TARGET_CUDA if device == "cuda" else 1 / MOST_AUTO_OVER_CPU
    rows = []
    for clock, field in (("wall time", "seconds"), ("CPU time", "cpu_seconds")):
        ours, cpu = ([getattr(cost, field) for cost in costs[name]] for name in (device, "cpu"))
        ratio = statistics.median(theirs / own for own, theirs in zip(ours, cpu, strict=True))
        what = f"`{command} --device {device}`, stand-in card, {clock}"
        own_s, cpu_s = (f"{figure(statistics.median(times))} s" for times in (ours, cpu))
        rows.append(Row(what, own_s, f"`--device cpu`: {cpu_s}", ratio, f"at least {figure(least)}x", ratio >= least))
    return rows


def time_reads_and_writes(setup: Setup, corpus: Corpus) -> float:
    """CPU seconds to read the recordings, and to write files like those of the build in scratch/out."""
    listing = setup.scratch / "reads.txt"
    recordings = sorted(corpus.manifest.parent.glob("clip_*"))
    listing.write_text("".join(f"{path.stat().st_size} {path}\n" for path in recordings), encoding="utf-8")
    command = [setup.build / "ttsprep_bench_measure", setup.build / "ttsprep_bench_read", listing, JOBS]
    frames: int = json.loads((setup.scratch / "out/build.json").read_text(encoding="utf-8"))["counts"]["frames"]
    return Cost(**json.loads(run_pinned(command, setup.cpus))).cpu_seconds + frames * floor.time_floor(setup)[1]


def run_build(setup: Setup, corpus: Corpus) -> list[Row]:
    say("timing builds with a stand-in card")
    output = setup.scratch / "out"
    page_cache.load(corpus.manifest)
    plain_s: list[float] = []

    def time(device: str) -> Cost:
        clear_output(setup)
        cost = Cost(**json.loads(run_on(setup, device, ["build", corpus.manifest, "-o", output])))
        summary = json.loads((output / "build.json").read_text(encoding="utf-8"))
        found = summary["counts"]["computed"], summary["device"], summary["feature_device"]
        if found != (corpus.clips, "cpu" if device == "cpu" else STAND_IN, STAND_IN if device == "cuda" else "cpu"):
            raise BenchError(f"--device {device} gave {found} as its clips, and its devices for checks and features")
        if device == "cpu" and len(plain_s) < setup.repeats:
            plain_s.append(time_reads_and_writes(setup, corpus))
        return cost

    costs = in_turn(setup, ("cpu", "auto", "cuda"), time)
    clear_output(setup)
    host_s, least_s = statistics.median(cost.cpu_seconds for cost in costs["cuda"]), statistics.median(plain_s)
    setup.notes.append(
        f"The stand-in card's copies and kernels take no time; medians of {len(costs['cpu'])} rounds on {JOBS} cores."
    )
    return [
        *compare("build", "auto", costs),
        *compare("build", "cuda", costs),
        Row("The same", f"{figure(host_s)} s", f"plain reads and writes: {figure(least_s)} s", least_s / host_s),
    ]


def run_verify(setup: Setup, folder: Path) -> list[Row]:
    say("timing ttsprep verify with a stand-in card")
    if json.loads(run_on(setup, "auto", ["verify", folder], timed=False))["device"] != STAND_IN:
        raise BenchError("verify --device auto did not use the stand-in card")
    costs = in_turn(setup, ("cpu", "auto"), lambda name: Cost(**json.loads(run_on(setup, name, ["verify", folder]))))
    return compare("verify DIR", "auto", costs)
