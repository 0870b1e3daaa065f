"""The stored features of recorded speech against what NeMo's TTSDataset computes from the written audio."""

import json
import zipfile
from collections import namedtuple
from hashlib import sha256
from pathlib import Path

import librosa
import numpy as np
import pytest
import scipy.stats
import torch
from nemo.collections.tts.modules.fastpitch import average_features
from nemo_support import (
    ALL_FEATURES,
    SIX_FEATURES,
    compose,
    load_items,
    make_dataset,
    nemo_args,
    portable_entries,
    read_manifest,
    stored,
    write_manifest,
)

# Set, lines of its manifest, settings. librosa takes about 5 ms a frame, which decides how many there are.
SETS = [
    ("ljspeech", range(9), []),
    ("arctic_slt", range(0, 593, 33), ["-c", "16000"]),
    ("emu_ae", range(7), ["-c", "24000", "alignment_tier=Phonetic"]),
    ("mixed", [0, 1, 2, 3, 5, 6, 7, 9], ["-c", "44100", "trim=true"]),  # the clips in Latin letters
    ("ptdb_tug", range(2), ["-c", "48000"]),
    ("mixed", [0, 1], ["-c", "96000"]),
]
MIN_FRAMES = 15000
MIN_SHARE = 0.999

Prepared = namedtuple("Prepared", "name folder entries references")

# NeMo's side takes minutes, and test_features_on_cuda.py needs the same items.
NEMO_ITEMS = {}


def nemo_items(name, config, entries, cache):
    """What NeMo computes when its own cache is empty. It does so once for a set whose audio and texts are the same."""
    clips = [(sha256(Path(entry["audio_filepath"]).read_bytes()).digest(), entry["text"]) for entry in entries]
    key = (name, *clips)
    if key not in NEMO_ITEMS:
        dataset = make_dataset(config, sup_data_types=SIX_FEATURES, sup_data_path=str(cache), pitch_norm=False)
        items = load_items(dataset)
        assert len(list(cache.rglob("*.pt"))) == 5 * len(entries), "NeMo computes and saves every feature but the prior"
        NEMO_ITEMS[key] = items
    return NEMO_ITEMS[key]


@pytest.fixture(scope="module")
def prepared(ttsprep, data, fastpitch_yaml, tmp_path_factory):
    """Each set as built, beside NeMo's items."""
    result = []
    for name, lines, settings in SETS:
        scratch = tmp_path_factory.mktemp(name)
        source = portable_entries(data / name / "manifest.jsonl")
        manifest = write_manifest(scratch / "train.jsonl", [source[line] for line in lines])
        folder = scratch / "out"
        ttsprep("build", manifest, *settings, ALL_FEATURES, "max_rejected=0", "-o", folder)
        config = compose(fastpitch_yaml, nemo_args(folder))
        entries = read_manifest(folder / manifest.name)
        assert len(entries) == len(lines)
        title = f"{name} at {config.sample_rate} Hz"
        result.append(Prepared(title, folder, entries, nemo_items(title, config, entries, scratch / "nemo_cache")))
    return result


def paired(sets, kind):
    """Our values and NeMo's for every cell of the sets, as two flat float64 arrays."""
    ours = [stored(one.folder, kind, entry).squeeze(0) for one in sets for entry in one.entries]
    theirs = [getattr(item, kind) for one in sets for item in one.references]
    assert [(tensor.shape, tensor.dtype) for tensor in ours] == [(tensor.shape, tensor.dtype) for tensor in theirs]
    return [torch.cat([tensor.flatten() for tensor in side]).double().numpy() for side in (ours, theirs)]


def same_bin(ours_hz, theirs_hz):
    """Bins are 0.58% apart, and an unvoiced frame is 0."""
    return np.abs(ours_hz - theirs_hz) <= 1e-6 * theirs_hz


def test_pitch(prepared, report):
    def agreement(sets):
        return same_bin(*paired(sets, "pitch")) & np.equal(*paired(sets, "voiced_mask"))

    for one in prepared:
        agree = agreement([one])
        report(f"{one.name}: same bin and voicing on {agree.sum()} of {agree.size} frames")
    agree = agreement(prepared)
    report(f"all: {agree.sum()} of {agree.size} frames ({agree.mean():.4%})")
    assert agree.size >= MIN_FRAMES
    assert agree.mean() >= MIN_SHARE


def test_pitch_with_another_hop(ttsprep, data, tmp_path, report):
    """TTSDataset would use a quarter of the window, so this asks librosa itself."""
    manifest = write_manifest(tmp_path / "in.jsonl", portable_entries(data / "ljspeech/manifest.jsonl")[9:11])
    ttsprep("build", manifest, "win_length=800", "hop_length=275", "-o", tmp_path / "out")
    agree = []
    for entry in read_manifest(tmp_path / "out" / manifest.name):
        audio, rate_hz = librosa.load(entry["audio_filepath"], sr=None)
        low_hz, high_hz = librosa.note_to_hz(["C2", "C7"])
        theirs, _, _ = librosa.pyin(
            audio, fmin=low_hz, fmax=high_hz, sr=rate_hz, frame_length=800, hop_length=275, fill_na=0.0
        )
        agree.extend(same_bin(stored(tmp_path / "out", "pitch", entry).numpy(), theirs))
    report(f"same bin and voicing on {sum(agree)} of {len(agree)} frames")
    assert np.mean(agree) >= MIN_SHARE


def test_voiced_probability(prepared, report):
    error = np.abs(np.subtract(*paired(prepared, "p_voiced")))
    report(f"within 1e-5 on {np.mean(error <= 1e-5):.4%} of frames; largest error {error.max():.1e}")
    assert np.mean(error <= 1e-5) >= MIN_SHARE


def test_log_mel(prepared, report):
    shares = []
    for one in prepared:
        error = np.abs(np.subtract(*paired([one], "log_mel")))
        shares.append(np.mean(error <= 1e-3))
        report(f"{one.name}: within 1e-3 on {shares[-1]:.4%} of {error.size} cells; largest error {error.max():.1e}")
    assert min(shares) >= MIN_SHARE


def test_energy(prepared, report):
    ours, theirs = paired(prepared, "energy")
    error = np.max(np.abs(ours - theirs) / theirs)
    report(f"largest relative error {error:.1e} in {ours.size} frames")
    assert error <= 1e-4


def test_prior(prepared, report):
    errors = []
    for one in prepared:
        for entry, item in zip(one.entries, one.references, strict=True):
            frames, tokens = len(item.pitch), len(stored(one.folder, "tokens", entry))
            row = np.arange(1, frames + 1)[:, None]
            formula = scipy.stats.betabinom.pmf(np.arange(tokens), tokens - 1, row, frames + 1 - row)
            ours = stored(one.folder, "align_prior_matrix", entry).numpy()
            assert ours.shape == formula.shape
            errors.append(np.abs(ours - formula).max())
    report(f"largest error {np.max(errors):.1e} in {len(errors)} matrices")
    assert np.max(errors) <= 1e-6


@pytest.mark.parametrize("kind", ["pitch", "energy"])
def test_token_averages(prepared, report, kind):
    ours, theirs = [], []
    for one in prepared:
        for entry in one.entries:
            if "alignment_filepath" in entry["source"]:
                # In float64, because average_features subtracts running sums, which costs float32 several digits.
                track = stored(one.folder, kind, entry).double()
                theirs.append(average_features(track[None, None], stored(one.folder, "durations", entry)[None])[0, 0])
                ours.append(stored(one.folder, f"token_{kind}", entry))
    ours, theirs = torch.cat(ours), torch.cat(theirs)
    report(f"largest relative error {((ours - theirs).abs() / theirs)[theirs > 0].max():.1e} in {len(ours)} tokens")
    torch.testing.assert_close(ours, theirs, rtol=1e-6, atol=0)


def test_pitch_statistics(prepared, fastpitch_yaml, report):
    """As NeMo's scripts define them: over the voiced frames of the stored tracks, pooled, with the n - 1 deviation."""
    errors = []
    for one in prepared:
        tracks = {}
        for entry in one.entries:
            pitch = stored(one.folder, "pitch", entry).double()
            for key in ("default", str(entry["speaker"])):
                tracks.setdefault(key, []).append(pitch[pitch != 0])
        ours = json.loads((one.folder / "pitch_stats.json").read_text(encoding="utf-8"))
        assert ours.keys() == tracks.keys()
        for key, parts in tracks.items():
            std_hz, mean_hz = torch.std_mean(torch.cat(parts))
            errors += [abs(ours[key]["pitch_mean"] / mean_hz - 1), abs(ours[key]["pitch_std"] / std_hz - 1)]
        config = compose(fastpitch_yaml, nemo_args(one.folder))
        assert {"pitch_mean": config.pitch_mean, "pitch_std": config.pitch_std} == ours["default"]
    report(f"largest relative error {np.max(errors):.1e} in {len(errors)} figures")
    assert np.max(errors) <= 1e-6


def test_tensor_files(prepared, report):
    paths = [path for one in prepared for path in one.folder.rglob("*.pt")]
    assert len(paths) >= len(SIX_FEATURES) * sum(len(one.entries) for one in prepared)
    for path in paths:
        with zipfile.ZipFile(path) as archive:
            assert archive.testzip() is None, path
        assert torch.equal(torch.load(path, weights_only=True), torch.load(path, weights_only=True, mmap=True)), path
    report(f"{len(paths)} files have right checksums and load with weights_only and mmap")
