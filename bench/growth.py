"""Whether an utterance costs more in a corpus of 131,000 than in one of 13,100.

A short build can stay in the page cache where a long one does not, and two lone builds then compare memory with the
disk. The same recordings are therefore built as one corpus and as ten, from the disk and onto it. The lone builds are
shown too, beside their reads and writes alone.
"""

import dataclasses
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from bench import page_cache, plain_io
from bench.corpus import RATE_HZ, Source, write_corpus
from bench.harness import BenchError, Cost, Setup, clear_output, say, time_command
from bench.scale import (
    DISTINCT_CLIPS,
    growth_row,
    median,
    multiply,
    rerun_row,
    start_cached,
    time_build,
    time_build_into,
)
from bench.table import Row

FEW, MANY = 13_100, 131_000
SHORT_CLIP_S = 0.12  # so that MANY fit in 5 GB, and the cost of each entry outweighs that of its samples
MAX_ROUNDS = 3  # one takes some minutes
TARGET_BYTES_PER_UTTERANCE = 1000


def write_fragments(setup: Setup, sources: Sequence[Source]) -> Path:
    middles = [source.samples[len(source.samples) // 2 :][: round(SHORT_CLIP_S * RATE_HZ)] for source in sources]
    clips = [Source(middles[index % len(middles)], "a word") for index in range(DISTINCT_CLIPS)]
    return multiply(write_corpus(setup.scratch / "short", clips).manifest, MANY)


def split(manifest: Path) -> list[Path]:
    lines = manifest.read_text(encoding="utf-8").splitlines(keepends=True)
    parts = [manifest.with_name(f"part_{index}.jsonl") for index in range(MANY // FEW)]
    for index, part in enumerate(parts):
        part.write_text("".join(lines[index * FEW : (index + 1) * FEW]), encoding="utf-8")
    return parts


def time_through_disk(setup: Setup, whole: Path, parts: Sequence[Path]) -> Cost:
    """Builds each part of `whole` into a folder of its own. The wall time includes one flush, after the last."""
    clear_output(setup)
    page_cache.evict(whole)
    runs = [time_build_into(setup, setup.scratch / "out" / part.stem, part, MANY // len(parts)) for part in parts]
    start = time.monotonic()
    os.sync()
    flush_s = time.monotonic() - start
    return Cost(
        seconds=sum(run.seconds for run in runs) + flush_s,
        cpu_seconds=sum(run.cpu_seconds for run in runs),
        peak_bytes=max(run.peak_bytes for run in runs),
    )


def as_one_and_as_ten(setup: Setup, whole: Path, parts: Sequence[Path]) -> Row:
    n_rounds = min(setup.repeats, MAX_ROUNDS)
    small, large = list[Cost](), list[Cost]()
    turns = [(small, parts), (large, [whole])]
    for index in range(n_rounds):
        for costs, manifests in turns:
            costs.append(time_through_disk(setup, whole, manifests))
        turns.reverse()  # so that neither always goes first
        say(f"round {index + 1} of {n_rounds}: {small[-1].seconds:.1f} s as ten, {large[-1].seconds:.1f} s as one")
    by_round = ", ".join(f"{one.seconds / ten.seconds - 1:+.1%}" for one, ten in zip(large, small, strict=True))
    setup.notes.append(f"Growth against ten builds compares the medians of the rounds, which gave {by_round}.")
    what = f"Time for each of {MANY:,} utterances, against ten builds of {FEW:,}, uncached and flushed"
    return growth_row(what, (median(small), MANY), (median(large), MANY))


def time_plain_io(setup: Setup, manifest: Path, count: int, sizes_bytes: Sequence[int]) -> Cost:
    start_cached(setup, manifest)
    arguments = [manifest.parent, count, setup.scratch / "out", *sizes_bytes]
    return time_command(setup, [sys.executable, "-m", "bench.plain_io", *arguments], plain_io.N_WORKERS)


def system_alone(setup: Setup, whole: Path, part: Path) -> Row:
    """Takes the sizes of an utterance's files from the build in scratch/out, which this replaces."""
    first = Path(plain_io.copy_name(0)).stem
    sizes_bytes = [path.stat().st_size for path in (setup.scratch / "out").glob(f"**/{first}.*")]
    if not sizes_bytes:
        raise BenchError(f"the build wrote no file for {first}")
    few = median([time_plain_io(setup, part, FEW, sizes_bytes) for _ in range(setup.repeats)])
    many = time_plain_io(setup, whole, MANY, sizes_bytes)
    what = f"The same for plain reads, and writes of {len(sizes_bytes)} such files, without ttsprep"
    return dataclasses.replace(growth_row(what, (few, FEW), (many, MANY)), target="", met=None)


def lone_builds(setup: Setup, whole: Path, part: Path) -> list[Row]:
    few = median([time_build(setup, part, FEW) for _ in range(setup.repeats)])
    many = time_build(setup, whole, MANY)
    rerun = time_build(setup, whole, 0)
    peak_bytes = max(many.peak_bytes, rerun.peak_bytes)
    added = (peak_bytes - few.peak_bytes) / (MANY - FEW)
    return [
        growth_row(f"The same against one build of {FEW:,}, each cached as far as it stays", (few, FEW), (many, MANY)),
        system_alone(setup, whole, part),
        rerun_row(f"Rerun on the {MANY:,} fragments, for each", many, rerun, MANY),
        Row(
            "Memory for each further utterance",
            f"{added:.0f} bytes, {peak_bytes / 1e6:.0f} MB in all",
            f"{few.peak_bytes / 1e6:.0f} MB",
            target=f"under {TARGET_BYTES_PER_UTTERANCE} bytes",
            met=added < TARGET_BYTES_PER_UTTERANCE,
        ),
    ]


def run(setup: Setup, sources: Sequence[Source]) -> list[Row]:
    say(f"timing {FEW:,} and {MANY:,} short utterances")
    whole = write_fragments(setup, sources)
    parts = split(whole)
    setup.notes.append(
        f"The {MANY:,} utterances last {SHORT_CLIP_S} s each. Such fragments draw a warning for about every other"
        " entry, and the memory includes those."
    )
    return [as_one_and_as_ten(setup, whole, parts), *lone_builds(setup, whole, parts[0])]
