"""Compares ttsprep's speed with NeMo's and librosa's, and prints a Markdown table. `make bench` runs it.

It needs the Python of `scripts/reference-env nemo`, two idle cores, and about 1 GB of disk for each hour of audio.
The part on `verify` needs 1 MB of disk for each utterance, and 0.7 MB of free memory; it removes its files afterwards.
A missed target is shown in the table and does not change the exit status.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from bench import chart, devices, floor, growth, kernels, machine, other_inputs, real_job, scale, verify, whole_build
from bench.corpus import Corpus, read_sources, take, write_corpus
from bench.harness import ROOT, BenchError, Setup, say
from bench.table import Row, markdown

SYNTHETIC = ROOT / "data-samples/manifest.jsonl"


def default_manifest() -> Path:
    data = os.environ.get("TTSPREP_DATA")
    return Path(data, "ljspeech/manifest.jsonl") if data else SYNTHETIC


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build folder made with TTSPREP_BENCH=ON")
    parser.add_argument("--librosa1", type=Path, required=True, help="the Python of `scripts/reference-env librosa1`")
    parser.add_argument(
        "--manifest",
        type=Path,
        default=default_manifest(),
        help="English speech to make the corpus from (default: ljspeech in TTSPREP_DATA, else data-samples)",
    )
    parser.add_argument("--hours", type=float, default=1.0, help="length of the corpus (default: 1)")
    parser.add_argument("--repeats", type=int, default=5, help="runs to take the median of (default: 5)")
    parser.add_argument("--scratch", type=Path, help="a folder on the disk to measure (default: the build folder)")
    parser.add_argument(
        "--verify-utterances",
        type=int,
        default=verify.LJSPEECH_UTTERANCES,
        help="size of the folder to verify; 0 leaves that part out (default: %(default)s, as LJSpeech)",
    )
    parser.add_argument("--verify-only", action="store_true", help="leave out every other part")
    parser.add_argument("--flac-only", action="store_true", help="run only the part on 48 kHz FLAC")
    parser.add_argument("--mfa", type=Path, help="the mfa command, as beside `scripts/reference-env mfa`")
    parser.add_argument("--scale", action="store_true", help="run only the part on scale (7 GB of disk, 40 minutes)")
    parser.add_argument("--chart", type=Path, help="write the ratios against other programs to this SVG file")
    arguments = parser.parse_args()
    if not 0 < arguments.hours <= 1000 or arguments.repeats < 1:
        parser.error("--hours must be above 0 and at most 1000, and --repeats at least 1")
    return arguments


def conditions(setup: Setup, manifest: Path, n_sources: int, corpus: Corpus | None) -> list[str]:
    origin = f"{n_sources} clips of {manifest.parent.name}/{manifest.name}"
    if manifest == SYNTHETIC:
        origin += ". **This speech is synthetic**; use `make bench MANIFEST=FILE` for figures on recorded speech"
    file_system = machine.file_system(setup.scratch)
    if file_system in ("tmpfs", "ramfs"):
        file_system += ", **which is memory, not a disk** (see --scratch)"
    cpu = f"CPU: {machine.describe_cpus(setup.cpus)}."
    if corpus is None:
        return [cpu, f"Speech: {origin}.", f"File system: {file_system}.", *setup.notes]
    return [
        cpu,
        f"Versions: {', '.join(f'{name} {version}' for name, version in setup.versions.items())}.",
        f"Corpus: {corpus.clips} distinct 16-bit WAV files at 22,050 Hz, {corpus.seconds / 3600:.2f} h, from {origin}.",
        f"Builds: wall time from start to exit, median of {setup.repeats}, into an empty folder on {file_system}.",
        "Inputs are in the page cache unless a row says not, and neither side waits for its writes to be flushed.",
        "ttsprep writes audio, log-mel, pitch, energy, prior and tokens, and verifies them.",
        "NeMo computes pitch and the prior and writes pitch: one pass over fewer clips, without start-up or warm-up.",
        *setup.notes,
    ]


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    setup = Setup(
        arguments.build.resolve(), scratch, arguments.librosa1.absolute(), machine.choose_cpus(), arguments.repeats
    )
    manifest, seconds = arguments.manifest.resolve(), 3600 * arguments.hours
    sources = read_sources(manifest, seconds)
    rows: list[Row] = []
    corpus = None
    if arguments.scale:
        rows += scale.run(setup, sources)
        rows += growth.run(setup, sources)
    elif arguments.flac_only:
        rows += real_job.run(setup, sources, seconds, arguments.mfa)
    elif not arguments.verify_only:
        say(f"making {arguments.hours:g} h of audio from {manifest}")
        corpus = write_corpus(scratch / "wav", take(sources, seconds))
        rows += whole_build.run(setup, sources, corpus)
        rows += real_job.run(setup, sources, seconds, arguments.mfa)
        rows += floor.run(setup, corpus)
        rows += devices.run_build(setup, corpus)
        rows += kernels.run(setup, sources)
        rows += other_inputs.run(setup, sources, seconds / 12)
    if arguments.verify_utterances > 0 and not (arguments.scale or arguments.flac_only):
        rows += verify.run(setup, sources, arguments.verify_utterances)

    if arguments.chart:
        arguments.chart.write_text(chart.svg(rows), encoding="utf-8")
    print(f"\n{markdown(rows)}\n")
    for line in conditions(setup, manifest, len(sources), corpus):
        print(f"- {line}")


def main() -> None:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=arguments.scratch or arguments.build) as scratch:
            run(arguments, Path(scratch).resolve())
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
