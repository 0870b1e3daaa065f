"""Times a whole build with layout=coqui beside Coqui's own precomputation of pitch and energy, on the same two cores.

`make bench-coqui` runs it. It needs the Python of `scripts/reference-env trainers`.
"""

import argparse
import os
import statistics
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from bench.corpus import RATE_HZ, Corpus, read_sources, take, write_corpus
from bench.harness import BenchError, Setup, clear_output, run_peer, time_ttsprep

TARGET_RATIO = 500
HOP_SAMPLES = 256
JOBS = 2
# Coqui raises its default lower limit of pitch to what its window holds.
RANGES = {"The layout's, from 65 Hz": [], "Coqui's default, from 22 Hz": [f"pitch_fmin={RATE_HZ / 1023 + 0.1}"]}


class FrameCost(NamedTuple):
    elapsed_us: float
    cpu_us: float


def per_frame(seconds: float, cpu_seconds: float, corpus: Corpus) -> FrameCost:
    n_frames = corpus.seconds * RATE_HZ / HOP_SAMPLES
    return FrameCost(1e6 * seconds / n_frames, 1e6 * cpu_seconds / n_frames)


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):,.0f} ({min(ratios):,.0f} to {max(ratios):,.0f})"


def time_build(setup: Setup, corpus: Corpus, settings: list[str]) -> FrameCost:
    clear_output(setup)
    arguments = ["build", corpus.manifest, "-o", setup.scratch / "out", "layout=coqui", "max_rejected=0", *settings]
    cost = time_ttsprep(setup, arguments, JOBS)
    return per_frame(cost.seconds, cost.cpu_seconds, corpus)


def time_coqui(setup: Setup, corpus: Corpus, settings: list[str]) -> FrameCost:
    """With the audio and the configuration of a build."""
    time_build(setup, corpus, settings)
    arguments = [setup.scratch / "out/config_fastspeech2.json", JOBS]
    result = run_peer(Path(sys.executable), "coqui_caches", arguments, setup.cpus)
    return per_frame(result["seconds"], result["cpu_seconds"], corpus)


def compare(setup: Setup, manifest: Path, seconds: float, coqui_seconds: float) -> None:
    """The two sides take turns, so that a change in the machine's speed meets both."""
    sources = read_sources(manifest, coqui_seconds)
    large = write_corpus(setup.scratch / "large", take(sources, seconds))
    small = write_corpus(setup.scratch / "small", sources)
    print(f"ttsprep on {large.seconds:.0f} s of speech, and Coqui {version('coqui-tts')} on {small.seconds:.0f} s\n")
    print(f"| Pitch range | Build, µs per frame | Coqui | Times as fast (target {TARGET_RATIO}) | In CPU time |")
    print("|---|---|---|---|---|")
    for name, settings in RANGES.items():
        pairs = [(time_build(setup, large, settings), time_coqui(setup, small, settings)) for _ in range(setup.repeats)]
        our_us, their_us = (statistics.median(pair[side].elapsed_us for pair in pairs) for side in (0, 1))
        elapsed = spread([theirs.elapsed_us / ours.elapsed_us for ours, theirs in pairs])
        cpu = spread([theirs.cpu_us / ours.cpu_us for ours, theirs in pairs])
        print(f"| {name} | {our_us:.2f} | {their_us:,.0f} | {elapsed} | {cpu} |", flush=True)


def main() -> None:
    data = os.environ.get("TTSPREP_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--manifest", type=Path, default=data and f"{data}/ljspeech/manifest.jsonl", required=not data)
    parser.add_argument("--seconds", type=float, default=3600, help="of speech for ttsprep")
    parser.add_argument("--coqui-seconds", type=float, default=70, help="of speech for Coqui")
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
