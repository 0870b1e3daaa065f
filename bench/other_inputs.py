"""Whole builds from audio that has to be decompressed or resampled."""

from collections.abc import Sequence

from bench.corpus import Source, take, write_corpus
from bench.harness import Setup, say
from bench.table import Row
from bench.whole_build import median_speed, time_build

RESAMPLERS = ("soxr_fft", "soxr_hq", "sinc_fastest", "sinc_medium", "sinc_best")
MAX_REPEATS = 3  # sinc_best is slow


def run(setup: Setup, sources: Sequence[Source], seconds: float) -> list[Row]:
    say("timing FLAC and 48 kHz input")
    clips = take(sources, seconds)
    flac = write_corpus(setup.scratch / "flac", clips, suffix="flac")
    high_rate = write_corpus(setup.scratch / "48000", clips, rate_hz=48000)
    cases = [("FLAC input", flac, list[str]())]
    cases += [(f"48 kHz input, `{name}`", high_rate, [f"resampler={name}"]) for name in RESAMPLERS]
    rows = []
    for name, corpus, settings in cases:
        builds = [time_build(setup, corpus, 2, settings) for _ in range(min(setup.repeats, MAX_REPEATS))]
        rows.append(Row(f"{name}, 2 cores, {corpus.seconds / 60:.0f} min", str(median_speed(builds))))
    return rows
