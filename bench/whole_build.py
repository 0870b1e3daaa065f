"""Whole runs of `ttsprep build`, against the loop of NeMo's extract_sup_data.py."""

import json
import os
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import page_cache
from bench.corpus import Corpus, Source, take, write_corpus
from bench.harness import BenchError, Setup, clear_output, run_peer, say, time_ttsprep
from bench.table import Row, Speed, comparison

TARGET_OVER_NEMO = 600
TARGET_TWO_CORES = 1.8
TARGET_PEAK_MB = 100
MIN_BUSY = 0.9  # below this, other work slowed NeMo and flatters the ratio
NEMO_SECONDS_PER_WORKER = 70  # of audio, which takes it about half as long


@dataclass(frozen=True)
class Build:
    seconds_per_frame: float
    cpu_seconds_per_frame: float
    peak_bytes: int


def time_build(setup: Setup, corpus: Corpus, jobs: int, settings: Sequence[str] = (), is_cached: bool = True) -> Build:
    """Builds into an empty scratch/out, which is left in place."""
    output = setup.scratch / "out"
    clear_output(setup)
    (page_cache.load if is_cached else page_cache.evict)(corpus.manifest)
    arguments = ["build", corpus.manifest, "-o", output, "--device", "cpu", "--quiet", *settings]
    cost = time_ttsprep(setup, arguments, jobs)
    summary = json.loads((output / "build.json").read_text(encoding="utf-8"))
    if summary["counts"]["computed"] != corpus.clips:
        reason = (output / "rejected.jsonl").read_text(encoding="utf-8").partition("\n")[0]
        raise BenchError(f"ttsprep did not prepare every clip; give a manifest of English speech. First: {reason}")
    setup.versions["ttsprep"] = f"{summary['ttsprep_version']} ({summary['simd']})"
    frames = summary["counts"]["frames"]
    return Build(cost.seconds / frames, cost.cpu_seconds / frames, cost.peak_bytes)


def median_speed(builds: Sequence[Build]) -> Speed:
    return Speed(statistics.median(build.seconds_per_frame for build in builds))


def time_nemo(setup: Setup, sources: Sequence[Source]) -> Speed:
    # A DataLoader deals clips to its workers in turn. Equal pairs keep either from waiting for the other at the end.
    pairs = [source for source in take(sources, NEMO_SECONDS_PER_WORKER) for _ in range(2)]
    corpus = write_corpus(setup.scratch / "nemo", pairs)
    say(f"timing NeMo on {corpus.clips} clips ({corpus.seconds:.0f} s)")
    os.sync()
    result = run_peer(Path(sys.executable), "nemo_loop", [corpus.manifest, setup.scratch / "nemo_cache"], setup.cpus)
    setup.versions["NeMo"] = result["versions"]
    busy = result["cpu_seconds"] / (2 * result["seconds"])
    note = f"NeMo's workers had {busy:.0%} of the two CPUs"
    setup.notes.append(f"{note}." if busy >= MIN_BUSY else f"**{note}, so the machine was not idle; run this again.**")
    return Speed(result["seconds"] / result["frames"])


def run(setup: Setup, sources: Sequence[Source], corpus: Corpus) -> list[Row]:
    builds: dict[int, list[Build]] = {1: [], 2: []}
    uncached: list[Build] = []
    for repeat in range(setup.repeats):
        uncached.append(time_build(setup, corpus, 2, is_cached=False))
        for jobs, results in builds.items():  # alternating, so that a slow spell falls on both
            results.append(time_build(setup, corpus, jobs))
        times = ", ".join(f"-j {jobs}: {1e6 * done[-1].seconds_per_frame:.2f}" for jobs, done in builds.items())
        say(f"ttsprep build, round {repeat + 1} of {setup.repeats}: {times} us/frame")
    one_core, two_cores = median_speed(builds[1]), median_speed(builds[2])
    peak_mb = max(build.peak_bytes for build in builds[1] + builds[2]) / 1e6
    return [
        comparison("Whole build, 2 cores", two_cores, "NeMo, 2 workers", time_nemo(setup, sources), TARGET_OVER_NEMO),
        comparison("2 cores against 1", two_cores, "ttsprep -j 1", one_core, TARGET_TWO_CORES),
        Row("Whole build, 2 cores, audio not in the page cache", str(median_speed(uncached))),
        Row("Peak memory", f"{peak_mb:.0f} MB", target=f"under {TARGET_PEAK_MB} MB", met=peak_mb < TARGET_PEAK_MB),
    ]
