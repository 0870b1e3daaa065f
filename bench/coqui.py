"""Times a whole build with layout=coqui beside Coqui's own precomputation of pitch and energy, on the same two cores.

`make bench-coqui` runs it. It needs the Python of `scripts/reference-env trainers`.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from bench.corpus import RATE_HZ, Corpus, read_sources, take, write_corpus
from bench.harness import BenchError, Setup, clear_output, run_peer, say, time_ttsprep

TARGET_RATIO = 500
HOP_SAMPLES = 256
JOBS = 2
COQUIS_USUAL_FMIN_HZ = 1  # which it raises to what its window holds


class FrameCost(NamedTuple):
    elapsed_us: float
    cpu_us: float


def per_frame(seconds: float, cpu_seconds: float, corpus: Corpus) -> FrameCost:
    n_frames = corpus.seconds * RATE_HZ / HOP_SAMPLES
    return FrameCost(1e6 * seconds / n_frames, 1e6 * cpu_seconds / n_frames)


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):,.0f} ({min(ratios):,.0f} to {max(ratios):,.0f})"


def time_build(setup: Setup, corpus: Corpus) -> FrameCost:
    clear_output(setup)
    arguments = ["build", corpus.manifest, "-o", setup.scratch / "out", "layout=coqui", "max_rejected=0"]
    cost = time_ttsprep(setup, arguments, JOBS)
    return per_frame(cost.seconds, cost.cpu_seconds, corpus)


def time_coqui(setup: Setup, corpus: Corpus, *changes: object) -> FrameCost:
    """With the audio and the configuration of a build."""
    time_build(setup, corpus)
    arguments = [setup.scratch / "out/config_fastspeech2.json", JOBS, *changes]
    result = run_peer(Path(sys.executable), "coqui_caches", arguments, setup.cpus)
    setup.versions["Coqui"] = result["version"]
    return per_frame(result["seconds"], result["cpu_seconds"], corpus)


def compare(setup: Setup, manifest: Path, seconds: float, coqui_seconds: float) -> None:
    """The two sides take turns, so that a change in the machine's speed meets both."""
    sources = read_sources(manifest, coqui_seconds)
    large = write_corpus(setup.scratch / "large", take(sources, seconds))
    small = write_corpus(setup.scratch / "small", sources)
    ours, same, usual = [], [], []
    for repeat in range(setup.repeats):
        say(f"round {repeat + 1} of {setup.repeats}")
        ours.append(time_build(setup, large))
        same.append(time_coqui(setup, small))
        usual.append(time_coqui(setup, small, COQUIS_USUAL_FMIN_HZ))
    print(f"ttsprep on {large.seconds:.0f} s of speech, and Coqui {setup.versions['Coqui']} on {small.seconds:.0f} s\n")
    print(f"| Work | µs per frame | Times as long as the build (target {TARGET_RATIO}) | In CPU time |")
    print(f"|---|---|---|---|\n| The whole build | {statistics.median(own.elapsed_us for own in ours):.2f} | | |")
    for name, costs in (("with the build's configuration", same), ("with its default `pitch_fmin`", usual)):
        elapsed = spread([theirs.elapsed_us / own.elapsed_us for theirs, own in zip(costs, ours, strict=True)])
        cpu = spread([theirs.cpu_us / own.cpu_us for theirs, own in zip(costs, ours, strict=True)])
        print(f"| Coqui, {name} | {statistics.median(cost.elapsed_us for cost in costs):,.0f} | {elapsed} | {cpu} |")


def main() -> None:
    data = os.environ.get("TTSPREP_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--manifest", type=Path, default=data and f"{data}/ljspeech/manifest.jsonl", required=not data)
    parser.add_argument("--seconds", type=float, default=3600, help="of speech for ttsprep")
    parser.add_argument("--coqui-seconds", type=float, default=140, help="of speech for Coqui")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < JOBS:
        sys.exit("bench: this needs two CPUs")
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(options.build.resolve(), Path(scratch), Path(sys.executable), (cpus[0], cpus[1]), options.repeats)
        try:
            compare(setup, options.manifest, options.seconds, options.coqui_seconds)
        except BenchError as error:
            sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
