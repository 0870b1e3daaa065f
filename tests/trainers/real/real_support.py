"""What the three trainers' tests share: the command, corpora of recorded speech, and the judging of a scenario."""

import functools
import json
import os
import random
import shlex
import subprocess
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

import librosa
import numpy as np
import soundfile

PROGRAM = Path(__file__).resolve().parents[3] / os.environ.get("TTSPREP_BUILD", "build") / "ttsprep"
SEED = os.environ.get("SEED", "0")
RATE_HZ = 22050
MIN_SHARE = 0.999  # of values within a tolerance, as in tests/nemo/test_features.py


def ttsprep(*arguments, status=0, stdin=None):
    """Fails on any other exit status; status=None accepts all."""
    command = [str(part) for part in (PROGRAM, *arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    assert status in (None, done.returncode), f"{shlex.join(command)}\n{done.stdout}{done.stderr}"
    return done


def read_manifest(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def entries_of(data, name):
    """With paths that serve from anywhere."""
    entries = read_manifest(data / name / "manifest.jsonl")
    for entry in entries:
        entry["audio_filepath"] = str(data / name / entry["audio_filepath"])
        entry.pop("alignment_filepath", None)
    return entries


def write_manifest(path, entries):
    path.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    return path


Built = namedtuple("Built", "folder training validation command")


def build(scratch, training, validation, *settings):
    """The folder's name has what a shell, YAML and JSON must each quote."""
    folder = scratch / 'Ann\'s "voice" #1'
    held_out = ["--val", write_manifest(scratch / "val.jsonl", validation)] if validation else []
    manifest = write_manifest(scratch / "train.jsonl", training)
    done = ttsprep("build", manifest, *held_out, "-o", folder, "max_rejected=0", *settings)
    ttsprep("verify", folder, "--deep")
    kept = [read_manifest(folder / name) if (folder / name).exists() else [] for name in ("train.jsonl", "val.jsonl")]
    assert [len(entries) for entries in kept] == [len(training), len(validation)]
    return Built(folder, *kept, shlex.split(done.stdout.splitlines()[-1]))


def stem_of(entry):
    return Path(entry["audio_filepath"]).stem


def share_within(ours, theirs, tolerance):
    assert [np.shape(array) for array in ours] == [np.shape(array) for array in theirs]
    return np.mean(np.concatenate([np.abs(a - b).ravel() for a, b in zip(ours, theirs, strict=True)]) <= tolerance)


# ---- Scenarios


@dataclass
class Clip:
    """What its maker means a line to be."""

    name: str
    samples: np.ndarray
    text: str
    speaker: str
    rate_hz: int = RATE_HZ
    suffix: str = ".wav"
    subtype: str | None = "PCM_16"

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / f"{self.name}{self.suffix}", self.samples, self.rate_hz, subtype=self.subtype)

    def resample(self, rate_hz):
        self.samples = librosa.resample(self.samples, orig_sr=self.rate_hz, target_sr=rate_hz)
        self.rate_hz = rate_hz

    def make_stereo(self):
        self.samples = np.stack([self.samples, 0.5 * self.samples], axis=1)

    def cut(self, n_samples):
        """Keeps that many from the middle."""
        start = (len(self.samples) - n_samples) // 2
        self.samples = self.samples[start : start + n_samples]


@functools.cache
def pool(data):
    """Eight short sentences, from four speakers."""
    by_speaker = {}
    for entry in sorted(entries_of(data, "timit"), key=lambda entry: entry["duration"]):
        if len(entry["text"]) > 30 and "_sa" not in stem_of(entry):
            by_speaker.setdefault(entry["speaker"], []).append(entry)
    chosen = [entry for entries in list(by_speaker.values())[:4] for entry in entries[:2]]
    return [(entry, librosa.load(entry["audio_filepath"], sr=RATE_HZ)[0]) for entry in chosen]


class Dataset:
    """Six clips in a seeded order, of which one in the middle is the victim."""

    def __init__(self, data, folder, name):
        self.folder = folder
        self.random = random.Random(f"{SEED} {name}")
        self.clips = [
            Clip(stem_of(entry), 0.5 * samples / np.abs(samples).max(), entry["text"] + ".", entry["speaker"])
            for entry, samples in self.random.sample(pool(data), 6)
        ]
        self.index = self.random.randrange(1, 4)
        self.victim = self.clips[self.index]
        self.other = self.clips[0]
        self.settings = []  # for verify

    @property
    def speakers(self):
        return sorted({clip.speaker for clip in self.clips})

    def write_audio(self):
        for clip in self.clips:
            clip.write(self.folder / "wavs")

    def edit_line(self, name, change, skipped=0):
        """Replaces the victim's line in a list with change(line)."""
        lines = (self.folder / name).read_text(encoding="utf-8").split("\n")
        lines[skipped + self.index] = change(lines[skipped + self.index])
        (self.folder / name).write_text("\n".join(lines), encoding="utf-8")


Scenario = namedtuple("Scenario", "make codes is_local")


class Scenarios(dict):
    def sound(self, make):
        self[make.__name__] = Scenario(make, set(), False)

    def fault(self, *codes, is_local=True):
        """A local fault is of the victim alone, so no other line may get an error."""
        return lambda make: self.__setitem__(make.__name__, Scenario(make, set(codes), is_local))

    def check_balance(self):
        n_sound = sum(not scenario.codes for scenario in self.values())
        assert len(self) >= 20
        assert 3 * n_sound >= len(self)
        return f"{len(self)} scenarios, {n_sound} of them sound"


def faults_of(run):
    """What run() yields, and any exception that stops it."""
    faults = []
    try:
        for fault in run():
            faults.append(fault)
    except Exception as error:  # noqa: BLE001
        faults.append(f"crash: {error!r}")
    return faults


def judge(scenario, dataset, run_trainer, line):
    """`verify` comes first, since the trainer may write to its caches."""
    done = ttsprep("verify", dataset.folder, "--json", *dataset.settings, status=None)
    assert done.returncode in (0, 1), done.stderr
    errors = [finding for finding in json.loads(done.stdout)["findings"] if finding["severity"] == "error"]
    faults = faults_of(run_trainer)
    print("trainer:", faults, "\nverify:", [(error["line"], error["message"]) for error in errors])
    assert bool(faults) == bool(scenario.codes), "the trainer does not bear the scenario out"
    assert done.returncode == bool(faults), "a fault was missed" if faults else "an error is false"
    assert {error["code"] for error in errors} == scenario.codes
    if scenario.is_local:
        assert {error["line"] for error in errors} == {line}
