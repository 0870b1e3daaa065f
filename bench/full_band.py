"""Makes distinct 48 kHz FLAC files that cost as much to decode as studio recordings do.

Upsampled speech has nothing above its old band, so FLAC would predict it too well. Each file here is a source clip at
a speed and level of its own, with a weaker copy of its hiss moved into the upper band, over a microphone's noise.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from bench.corpus import RATE_HZ, SEED, Corpus, Source

HIGH_RATE_HZ = 48000
HISS_FROM_HZ, HISS_TO_HZ = 4000, 10000
FALL_DB_PER_COPY = 14
NOISE_RMS = 1.5e-4  # -76 dB of full scale, about what VCTK has above 3 kHz


def widen(samples: NDArray[np.float32]) -> NDArray[np.float64]:
    """Repeats the band of the hiss above itself, more weakly each time."""
    size = 1 << len(samples).bit_length()
    spectrum = np.fft.rfft(samples, size)
    first, end = (hz * size // HIGH_RATE_HZ for hz in (HISS_FROM_HZ, HISS_TO_HZ))
    for copy, start in enumerate(range(end, len(spectrum), end - first), 1):
        band = spectrum[start : start + end - first]
        band += spectrum[first : first + len(band)] * 10 ** (-copy * FALL_DB_PER_COPY / 20)
    return np.fft.irfft(spectrum)[: len(samples)].astype(np.float64)


def write_corpus(folder: Path, sources: Sequence[Source], seconds: float) -> Corpus:
    """The sources in turn, and round again, until the files reach `seconds`."""
    folder.mkdir()
    random = np.random.default_rng(SEED)
    lines: list[str] = []
    total_s = 0.0
    while total_s < seconds:
        source, path = sources[len(lines) % len(sources)], folder / f"clip_{len(lines):05}.flac"
        samples = widen(soxr.resample(source.samples, RATE_HZ * random.uniform(0.9, 1.1), HIGH_RATE_HZ))
        samples = random.uniform(0.4, 0.8) * samples + random.normal(0, NOISE_RMS, len(samples))
        soundfile.write(path, samples.clip(-1, 1), HIGH_RATE_HZ, subtype="PCM_16")
        duration_s = len(samples) / HIGH_RATE_HZ
        lines.append(json.dumps({"audio_filepath": str(path), "text": source.text, "duration": duration_s}) + "\n")
        total_s += duration_s
    manifest = folder / "train.jsonl"
    manifest.write_text("".join(lines), encoding="utf-8")
    return Corpus(manifest, len(lines), total_s)
