"""Plants faults in a clean corpus and counts how many `ttsprep build` ranks first.

python tests/report/planted.py build/ttsprep MANIFEST --seeds 100 101 [SETTING...]
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

N_FAULTS, TOP = 30, 40


def from_db(decibels):
    return 10 ** (decibels / 20)


def clipped(x, _rate, rng):
    """Driven 5 to 12 dB past full scale, and brought back to its own peak."""
    peak = np.abs(x).max()
    return np.clip(x * from_db(rng.uniform(5, 12)), -peak, peak)


def offset(x, _rate, rng):
    return x + rng.choice([-1, 1]) * rng.uniform(0.02, 0.1)


def quiet(x, _rate, rng):
    return x * from_db(-rng.uniform(12, 30))


def noisy(x, _rate, rng):
    """White or brownish noise, 5 to 20 dB under the clip."""
    noise = signal.lfilter([1], [1, -rng.choice([0, 0.9])], rng.standard_normal(len(x)))
    return x + noise * x.std() / noise.std() * from_db(-rng.uniform(5, 20))


def padded(x, rate, rng):
    silence = rng.standard_normal(int(rate * rng.uniform(1, 3))) * from_db(-70)
    return np.concatenate([silence, x] if rng.random() < 0.5 else [x, silence])


def upsampled(x, rate, rng):
    low_rate = int(rng.choice([8000, 11025]))
    return signal.resample_poly(signal.resample_poly(x, low_rate, rate), rate, low_rate)


def interrupted(x, rate, rng):
    """A pause of 1.5 to 3 s in the middle."""
    return np.insert(x, len(x) // 2, np.zeros(int(rate * rng.uniform(1.5, 3))))


def cut_off(x, _rate, rng):
    return x[: int(len(x) * rng.uniform(0.5, 0.8))]


AUDIO_FAULTS = {f.__name__: f for f in (clipped, offset, quiet, noisy, padded, upsampled, interrupted, cut_off)}
KINDS = (*AUDIO_FAULTS, "swapped", "duplicate")


def plant(manifest, folder, seed, kinds=KINDS):
    """Writes FOLDER/planted.jsonl, and returns it with the kind of fault on each line number that has one."""
    rng = np.random.default_rng(seed)
    entries = [json.loads(line) for line in manifest.read_text().splitlines()]
    # Without its language "Mr" would not be spelled out, and such a clip would not be clean.
    entries = [
        {"audio_filepath": str(manifest.parent / e["audio_filepath"]), "text": e["text"], "language": e.get("language")}
        for e in entries
    ]
    chosen = [int(i) for i in rng.permutation(len(entries))]
    faults = {chosen.pop(): kinds[i % len(kinds)] for i in range(N_FAULTS)}
    swapped = [i for i, kind in faults.items() if kind == "swapped"]
    for i, text in zip(np.roll(swapped, 1), [entries[i]["text"] for i in swapped], strict=True):
        entries[i]["text"] = text
    folder.mkdir(parents=True, exist_ok=True)
    for i, kind in faults.items():
        if kind == "swapped":
            continue
        x, rate = soundfile.read(entries[chosen.pop() if kind == "duplicate" else i]["audio_filepath"])
        x = x * rng.uniform(0.7, 1) if kind == "duplicate" else AUDIO_FAULTS[kind](x, rate, rng)
        entries[i]["audio_filepath"] = str(folder / f"clip{i}.wav")
        soundfile.write(entries[i]["audio_filepath"], np.clip(x, -1, 1), rate, "PCM_16")
    planted = folder / "planted.jsonl"
    planted.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return planted, {i + 1: kind for i, kind in faults.items()}


@dataclass
class Outcome:
    missed: list  # the kinds of the faults outside the top
    n_flagged_faults: int
    n_flagged_clean: int
    n_clean: int


def read_lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def trial(command, manifest, folder, seed, settings=(), kinds=KINDS):
    """A fault that the build rejects outright takes a place at the top."""
    planted, faults = plant(manifest, folder / f"in{seed}", seed, kinds)
    subprocess.run([command, "build", planted, "-o", folder / "out", "--quiet", *settings], check=True)
    measured = sorted(read_lines(folder / "out" / "measures.jsonl"), key=lambda clip: clip["rank"])
    rejected = [clip["line"] for clip in read_lines(folder / "out" / "rejected.jsonl")]
    ranked = rejected + [clip["line"] for clip in measured]
    flagged = {*rejected, *(clip["line"] for clip in read_lines(folder / "out" / "suspects.jsonl"))}
    missed = [kind for line, kind in faults.items() if line not in ranked[:TOP]]
    return Outcome(missed, len(flagged & faults.keys()), len(flagged - faults.keys()), len(ranked) - len(faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("command", type=Path)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--seeds", type=int, nargs="+", required=True)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    args = parser.parse_args()
    for seed in args.seeds:
        with tempfile.TemporaryDirectory() as folder:
            o = trial(args.command.resolve(), args.manifest.resolve(), Path(folder), seed, args.settings, args.kinds)
        print(
            f"seed {seed}: {N_FAULTS - len(o.missed)} of {N_FAULTS} in the top {TOP}, {o.n_flagged_faults} flagged;",
            f"{o.n_flagged_clean} of {o.n_clean} clean clips flagged; missed {dict(Counter(o.missed))}",
            flush=True,
        )


if __name__ == "__main__":
    main()
