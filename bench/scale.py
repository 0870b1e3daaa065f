"""How `ttsprep build` grows with the length of a recording, and how soon it reruns and stops."""

import json
import os
import signal
import statistics
import struct
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from bench import page_cache
from bench.corpus import RATE_HZ, Source, take, write_corpus
from bench.harness import BenchError, Cost, Setup, clear_output, say, time_ttsprep
from bench.plain_io import copy_name
from bench.table import Row, figure

DISTINCT_CLIPS = 200  # the other inputs are copies, each with an ending of its own
RERUN_UTTERANCES = 2_000
TARGET_GROWTH = 0.15
TARGET_RERUN_SHARE = 0.03
TARGET_HOUR_BYTES = 1e9
TARGET_STOP_S = 1.0
NO_PRIOR = "features=[log_mel,pitch,energy]"


def arguments_for(output: Path, manifest: Path, settings: Sequence[str]) -> list[str]:
    return ["build", str(manifest), "-o", str(output), "--device", "cpu", "--quiet", *settings]


def time_build_into(setup: Setup, output: Path, manifest: Path, n_computed: int, settings: Sequence[str] = ()) -> Cost:
    cost = time_ttsprep(setup, arguments_for(output, manifest, settings), 2)
    counts = json.loads((output / "build.json").read_text(encoding="utf-8"))["counts"]
    if counts["computed"] != n_computed or counts["kept"] != counts["entries"]:
        raise BenchError(f"{manifest}: expected {n_computed} computed and none left out, but got {counts}")
    return cost


def start_cached(setup: Setup, manifest: Path) -> None:
    clear_output(setup)  # first, as it can take minutes, in which the audio may leave the cache
    page_cache.load(manifest)


def time_build(setup: Setup, manifest: Path, n_computed: int, settings: Sequence[str] = ()) -> Cost:
    """Builds from the page cache into an empty folder, unless nothing is to be computed."""
    if n_computed > 0:
        start_cached(setup, manifest)
    return time_build_into(setup, setup.scratch / "out", manifest, n_computed, settings)


def median(runs: Sequence[Cost]) -> Cost:
    return Cost(
        seconds=statistics.median(run.seconds for run in runs),
        cpu_seconds=statistics.median(run.cpu_seconds for run in runs),
        peak_bytes=max(run.peak_bytes for run in runs),
    )


def multiply(manifest: Path, count: int) -> Path:
    """A manifest of `count` entries beside the given one, each a copy of one of its files.

    The last two samples differ, since exact copies would all be reported as duplicates.
    """
    entries = [json.loads(line) for line in manifest.read_text(encoding="utf-8").splitlines()]
    longer = manifest.with_name(f"{count}.jsonl")
    with longer.open("w", encoding="utf-8") as lines:
        for index in range(count):
            entry, path = entries[index % len(entries)], manifest.with_name(copy_name(index))
            if not path.exists():
                ending = struct.pack("<2h", *divmod(index, 512))
                path.write_bytes(Path(entry["audio_filepath"]).read_bytes()[: -len(ending)] + ending)
            lines.write(json.dumps(entry | {"audio_filepath": str(path)}) + "\n")
    return longer


def per_item(run: Cost, count: float) -> str:
    return f"{figure(1e6 * run.seconds / count)} us ({figure(1e6 * run.cpu_seconds / count)} of CPU)"


def growth_row(what: str, small: tuple[Cost, float], large: tuple[Cost, float]) -> Row:
    growth = (large[0].seconds / large[1]) / (small[0].seconds / small[1]) - 1
    return Row(
        what,
        f"{per_item(*large)}: {growth:+.1%}",
        per_item(*small),
        target=f"under {TARGET_GROWTH:+.0%}",
        met=growth < TARGET_GROWTH,
    )


def rerun_row(what: str, first: Cost, rerun: Cost, count: int) -> Row:
    share = rerun.seconds / first.seconds
    return Row(
        what,
        f"{per_item(rerun, count)}: {share:.1%}",
        f"first run: {per_item(first, count)}",
        target=f"under {TARGET_RERUN_SHARE:.0%}",
        met=share < TARGET_RERUN_SHARE,
    )


def idle_rerun(setup: Setup, manifest: Path) -> Row:
    say(f"timing a first run and reruns on {RERUN_UTTERANCES:,} utterances")
    first = time_build(setup, manifest, RERUN_UTTERANCES)
    os.sync()
    rerun = median([time_build(setup, manifest, 0) for _ in range(setup.repeats)])
    return rerun_row("Rerun with nothing to do, for each utterance", first, rerun, RERUN_UTTERANCES)


def write_recording(setup: Setup, sources: Sequence[Source], seconds: int) -> Path:
    parts = take(sources, seconds)
    audio, manifest = setup.scratch / f"{seconds}.wav", setup.scratch / f"{seconds}.jsonl"
    samples = np.concatenate([part.samples for part in parts])[: seconds * RATE_HZ]
    soundfile.write(audio, samples.clip(-1, 1), RATE_HZ, subtype="PCM_16")
    entry = {"audio_filepath": str(audio), "text": " ".join(part.text for part in parts)}
    manifest.write_text(json.dumps(entry) + "\n", encoding="utf-8")
    return manifest


def long_recording(setup: Setup, tenth_manifest: Path, hour_manifest: Path) -> list[Row]:
    say("timing one recording of six minutes, and one of an hour")
    tenth = median([time_build(setup, tenth_manifest, 1, [NO_PRIOR]) for _ in range(setup.repeats)])
    hour = median([time_build(setup, hour_manifest, 1, [NO_PRIOR]) for _ in range(setup.repeats)])
    return [
        growth_row("Time for each second of a one-hour recording, against six minutes", (tenth, 360), (hour, 3600)),
        Row(
            "Peak memory for that hour",
            f"{hour.peak_bytes / 1e6:.0f} MB",
            target=f"under {TARGET_HOUR_BYTES / 1e6:.0f} MB",
            met=hour.peak_bytes < TARGET_HOUR_BYTES,
        ),
    ]


def seconds_to_stop(setup: Setup, manifest: Path, settings: Sequence[str], delay_s: float) -> float:
    clear_output(setup)
    command = [str(setup.build / "ttsprep"), *arguments_for(setup.scratch / "out", manifest, settings), "-j", "2"]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on SIG_IGN
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        signal.signal(signal.SIGINT, before)
        time.sleep(delay_s)
        start = time.monotonic()
        process.send_signal(signal.SIGINT)
        if process.wait() != -signal.SIGINT:
            raise BenchError(f"{manifest}: the build ended with {process.returncode}, not by Ctrl-C at {delay_s} s")
        return time.monotonic() - start


def stopping(setup: Setup, what: str, manifest: Path, settings: Sequence[str], delays_s: Sequence[float]) -> Row:
    say(f"timing Ctrl-C {what}")
    longest = max(seconds_to_stop(setup, manifest, settings, delay_s) for delay_s in delays_s)
    return Row(
        f"Ctrl-C {what}, the longest of {len(delays_s)}",
        f"{longest:.2f} s",
        target=f"under {TARGET_STOP_S:g} s",
        met=longest < TARGET_STOP_S,
    )


def run(setup: Setup, sources: Sequence[Source]) -> list[Row]:
    sentences = multiply(write_corpus(setup.scratch / "sentences", sources[:DISTINCT_CLIPS]).manifest, RERUN_UTTERANCES)
    hour = write_recording(setup, sources, 3600)
    rows = [
        idle_rerun(setup, sentences),
        *long_recording(setup, write_recording(setup, sources, 360), hour),
        stopping(setup, "among sentences", sentences, [], (0.05, 0.2, 0.5)),
        stopping(setup, "in that hour", hour, [NO_PRIOR], (0.1, 0.3, 0.5)),
        stopping(setup, "while the aligner trains", sentences, ["durations=align"], (0.5, 1, 2, 4)),
    ]
    clear_output(setup)
    setup.notes.append("Scale: wall time with -j 2. The rerun's utterances are whole clips.")
    return rows
