"""The layouts that are not NeMo's, against their definitions and against the trainers themselves.

TTSPREP_FASTSPEECH2    a checkout of ming024's FastSpeech 2
TTSPREP_FASTPITCH_DLE  the folder PyTorch/SpeechSynthesis/FastPitch of NVIDIA's DeepLearningExamples
"""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import librosa
import numpy as np
import pytest
import soundfile
import torch
from scipy.stats import betabinom
from sklearn.preprocessing import StandardScaler


def lines_of(path):
    return [line.split("|") for line in path.read_text(encoding="utf-8").splitlines()]


def mel_and_energy(path):
    magnitudes = np.abs(librosa.stft(soundfile.read(path)[0], n_fft=1024, hop_length=256, pad_mode="reflect"))
    mel = librosa.filters.mel(sr=22050, n_fft=1024, n_mels=80, fmax=8000) @ magnitudes
    return np.log(np.maximum(mel, 1e-5)), np.linalg.norm(magnitudes, axis=0)


def assert_same_mel(ours, theirs):
    assert ours.shape == theirs.shape
    assert np.mean(np.abs(ours - theirs) <= 1e-3) >= 0.999


def split(data, folder):
    """Arguments for ljspeech as two speakers whose numbers leave a gap, with four clips for validation."""
    entries = [json.loads(line) for line in (data / "ljspeech/manifest.jsonl").read_text().splitlines()]
    for index, entry in enumerate(entries):
        entry["speaker"] = 3 * (index % 2)
        for key in ("audio_filepath", "alignment_filepath"):
            entry[key] = str(data / "ljspeech" / entry[key])
    for name, part in (("train.jsonl", entries[:-4]), ("val.jsonl", entries[-4:])):
        (folder / name).write_text("".join(json.dumps(entry) + "\n" for entry in part))
    return [folder / "train.jsonl", "--val", folder / "val.jsonl", "-o", folder / "it's out"]


def test_ljspeech_has_hifigans_mel(ttsprep, data, tmp_path):
    arguments = split(data, tmp_path)
    ttsprep("build", *arguments, "layout=ljspeech", "features=[log_mel]")
    bank = librosa.filters.mel(sr=22050, n_fft=1024, n_mels=80, fmax=8000)
    rows = lines_of(arguments[-1] / "metadata.csv")
    assert len(rows) == 20
    for name, _, _ in rows:
        samples = soundfile.read(arguments[-1] / "wavs" / f"{name}.wav")[0]
        spectra = librosa.stft(np.pad(samples, 384, "reflect"), n_fft=1024, hop_length=256, center=False)
        mel = np.log(np.maximum(bank @ np.sqrt(np.abs(spectra) ** 2 + 1e-9), 1e-5))
        assert mel.shape[1] == len(samples) // 256
        assert_same_mel(np.load(arguments[-1] / "log_mel" / f"{name}.npy"), mel)


@pytest.fixture(scope="module")
def fastspeech2(ttsprep, data, tmp_path_factory):
    arguments = split(data, tmp_path_factory.mktemp("fastspeech2"))
    ttsprep("build", *arguments, "layout=fastspeech2")
    ttsprep("verify", arguments[-1], "--strict")
    return arguments[-1]


@pytest.fixture(scope="module", params=["false", "true"])
def fastpitch_dle(request, ttsprep, data, tmp_path_factory):
    arguments = split(data, tmp_path_factory.mktemp("fastpitch_dle"))
    ttsprep("build", *arguments, "layout=fastpitch_dle", f"pad_with_space={request.param}")
    ttsprep("verify", arguments[-1], "--strict")
    return arguments[-1]


def run_in_checkout(variable, script, folder):
    checkout = os.environ.get(variable) or pytest.skip(f"needs the trainer's code, and {variable} is not set")
    command = [sys.executable, "-B", Path(__file__).parent / "trainers" / script, folder]
    path = os.pathsep.join([".", os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        command, cwd=checkout, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def inliers(values):
    lower, upper = np.percentile(values, [25, 75])
    return values[(values > lower - 1.5 * (upper - lower)) & (values < upper + 1.5 * (upper - lower))]


def test_fastspeech2_definitions(fastspeech2):
    means, stored = {"pitch": [], "energy": []}, {"pitch": [], "energy": []}
    for name, speaker, phones, _ in lines_of(fastspeech2 / "train.txt") + lines_of(fastspeech2 / "val.txt"):
        kinds = ("mel", "duration", "pitch", "energy", "frame_pitch")
        files = {kind: np.load(fastspeech2 / kind / f"{speaker}-{kind}-{name}.npy") for kind in kinds}
        mel, energy = mel_and_energy(fastspeech2 / "audio" / f"{speaker}-wav-{name}.wav")
        assert_same_mel(files["mel"], mel.T)
        assert not {phones[1:-1].split()[0], phones[1:-1].split()[-1]} & {"sil", "sp", "spn"}
        voiced = np.flatnonzero(files["frame_pitch"])
        tracks = {"pitch": np.interp(np.arange(len(energy)), voiced, files["frame_pitch"][voiced]), "energy": energy}
        for kind, track in tracks.items():
            parts = np.split(track, np.cumsum(files["duration"])[:-1])
            means[kind].append(np.array([part.mean() if len(part) else 0 for part in parts]))
            stored[kind].append(files[kind])
    statistics = json.loads((fastspeech2 / "stats.json").read_text())
    for kind, values in means.items():
        scaler = StandardScaler().fit(np.concatenate([inliers(part) for part in values])[:, None])
        scaled = scaler.transform(np.concatenate(values)[:, None])[:, 0]
        np.testing.assert_allclose(np.concatenate(stored[kind]), scaled, atol=1e-4)
        np.testing.assert_allclose(
            statistics[kind], [scaled.min(), scaled.max(), scaler.mean_[0], scaler.scale_[0]], rtol=1e-4
        )


def test_fastpitch_dle_definitions(fastpitch_dle):
    for mel_path, *_ in lines_of(fastpitch_dle / "val.txt"):
        name = Path(mel_path).stem
        assert_same_mel(
            torch.load(fastpitch_dle / mel_path).numpy(), mel_and_energy(fastpitch_dle / f"audio/{name}.wav")[0]
        )
        prior = torch.load(fastpitch_dle / f"alignment_priors/{name}.pt").numpy()
        n_frames, n_tokens = prior.shape
        rows = np.arange(1, n_frames + 1)[:, None]
        np.testing.assert_allclose(
            prior, betabinom.pmf(np.arange(n_tokens), n_tokens, rows, n_frames + 1 - rows), atol=1e-6
        )


def test_fastspeech2_trains(fastspeech2, ttsprep, tmp_path):
    seen = run_in_checkout("TTSPREP_FASTSPEECH2", "fastspeech2_step.py", fastspeech2)
    assert math.isfinite(seen["loss"])
    assert len(seen["lengths"]) == 24
    for n_tokens, n_durations, n_pitch, n_energy, n_frames, total in seen["lengths"]:
        assert n_tokens == n_durations == n_pitch == n_energy
        assert n_frames == total

    # We know every phone that it does.
    entry = {"audio_filepath": json.loads((fastspeech2 / "train.jsonl").read_text().splitlines()[0])["audio_filepath"]}
    share_s = soundfile.info(entry["audio_filepath"]).duration / len(seen["phones"])
    entry |= {"tokens": seen["phones"], "durations": [share_s] * len(seen["phones"])}
    (tmp_path / "all.jsonl").write_text(json.dumps(entry))
    ttsprep("build", tmp_path / "all.jsonl", "-o", tmp_path / "out", "layout=fastspeech2")


def test_fastpitch_dle_loads(fastpitch_dle, report):
    seen = run_in_checkout("TTSPREP_FASTPITCH_DLE", "fastpitch_dle_batch.py", fastpitch_dle)
    assert seen["is_finite"]
    assert len(seen["lengths"]) == 24
    for n_tokens, n_columns, n_frames, n_pitch, n_rows in seen["lengths"]:
        assert n_tokens == n_columns
        assert n_frames == n_pitch == n_rows
    report(f"{seen['mel_share']:.3%} of the mel within 1e-3 of its own; prior within {seen['prior_error']:.1e}")
    assert seen["mel_share"] >= 0.999
    assert seen["prior_error"] <= 1e-6
