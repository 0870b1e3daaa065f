"""`ttsprep verify` on a corpus of LJSpeech's size, against a program that only reads the same files."""

import json
import os
import shutil
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

from bench import devices, machine
from bench.corpus import Source, write_corpus
from bench.harness import ROOT, BenchError, Cost, Setup, run_pinned, say, time_ttsprep
from bench.table import Row, figure

LJSPEECH_UTTERANCES = 13100
TARGET_TIMES_READING = 2
JOBS = 2
HEADER_BYTES = 4096  # one page
TRAINING_YAML = ROOT / "bench/training.yaml"

Reads = list[tuple[int, Path]]  # the bytes to read from the start of each file


@dataclass(frozen=True)
class Case:
    name: str
    arguments: list[object]
    baseline: str
    reads: Reads
    has_target: bool = True


def build_folder(setup: Setup, sources: Sequence[Source], count: int) -> Path:
    corpus = write_corpus(setup.scratch / "verify_input", list(islice(cycle(sources), count)))
    folder = setup.scratch / "verify"
    time_ttsprep(setup, ["build", corpus.manifest, "-o", folder, "-c", TRAINING_YAML, "--quiet"], JOBS)
    shutil.rmtree(corpus.manifest.parent)  # to leave the page cache to the folder
    os.sync()
    setup.notes.append(
        f"Verification: {count:,} distinct utterances, {corpus.seconds / 3600:.1f} h, on {JOBS} cores; median of "
        f"{setup.repeats} runs that alternate with the reader's. A ratio under 1 means that reading is faster."
    )
    return folder


def whole(paths: Sequence[Path]) -> Reads:
    return [(path.stat().st_size, path) for path in paths]


def utterance_files(folder: Path, kinds: Sequence[str]) -> list[Path]:
    """Utterance by utterance, in the order in which verify takes them."""
    return [
        path
        for audio in sorted((folder / "audio").iterdir())
        for path in (audio, *(folder / "sup_data" / kind / f"{audio.stem}.pt" for kind in kinds))
    ]


def make_cases(folder: Path) -> list[Case]:
    stored = whole(utterance_files(folder, sorted(path.name for path in (folder / "sup_data").iterdir())))
    loaded = whole([folder / "train.jsonl", *utterance_files(folder, ["pitch", "energy"])])
    headers = [(min(size, HEADER_BYTES) if path.suffix == ".wav" else size, path) for size, path in loaded]
    command = ["-c", TRAINING_YAML, *(folder / "nemo.args").read_text(encoding="utf-8").splitlines()]
    return [
        Case("`verify DIR`", [folder], "reading every file", loaded[:1] + stored),
        Case("`verify -c`", [*command], "reading the audio, pitch and energy", loaded),
        # Without trimming, verify -c needs only the audio's length, so this is the stricter floor.
        Case("`verify -c`", [*command], "the same, but only the audio's header", headers, has_target=False),
    ]


def time_reader(setup: Setup, list_path: Path) -> float:
    command = [setup.build / "ttsprep_bench_measure", setup.build / "ttsprep_bench_read", list_path, JOBS]
    return Cost(**json.loads(run_pinned(command, setup.cpus[:JOBS]))).seconds


def measure(setup: Setup, case: Case, count: int) -> Row:
    list_path = setup.scratch / "reads.txt"
    list_path.write_text("".join(f"{size} {path}\n" for size, path in case.reads), encoding="utf-8")
    n_bytes = sum(size for size, _ in case.reads)
    if n_bytes > machine.available_bytes():
        setup.notes.append(f"**The files of {case.name} do not fit in the page cache; lower --verify-utterances.**")

    # These two untimed runs warm the cache, and show that each side does all its work.
    arguments = ["verify", *case.arguments, "--device", "cpu"]
    result = json.loads(run_pinned([setup.build / "ttsprep", *arguments, "--json"], setup.cpus))
    n_read = int(run_pinned([setup.build / "ttsprep_bench_read", list_path, JOBS], setup.cpus))
    if (result["utterances"], n_read) != (count, n_bytes):
        raise BenchError(f"{case.name} took {result['utterances']} of {count} clips; read {n_read} of {n_bytes} bytes")

    pairs = [
        (time_ttsprep(setup, [*arguments, "--quiet"], JOBS).seconds, time_reader(setup, list_path))
        for _ in range(setup.repeats)
    ]
    verify_s, read_s = (statistics.median(times) for times in zip(*pairs, strict=True))
    return Row(
        f"{case.name}, {count:,} utterances",
        f"{figure(verify_s)} s",
        f"{case.baseline} ({figure(n_bytes / 1e6)} MB): {figure(read_s)} s",
        read_s / verify_s,
        f"at least {1 / TARGET_TIMES_READING:g}x" if case.has_target else "",
        verify_s <= TARGET_TIMES_READING * read_s if case.has_target else None,
    )


def run(setup: Setup, sources: Sequence[Source], count: int) -> list[Row]:
    say(f"building {count:,} utterances to verify")
    folder = build_folder(setup, sources, count)
    say("timing ttsprep verify")
    rows = [measure(setup, case, count) for case in make_cases(folder)]
    rows += devices.run_verify(setup, folder)
    shutil.rmtree(folder)
    return rows
