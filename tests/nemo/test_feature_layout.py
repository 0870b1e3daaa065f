"""layout=nemo_features: the files are the real featurizers', and FastPitch trains on them with TextToSpeechDataset."""

import json
import math
from pathlib import Path

import nemo
import numpy as np
import pytest
import torch
from hydra.utils import instantiate
from nemo_support import (
    SAMPLES,
    UNREPORTED_FRAMES,
    compose,
    make_dataset,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    portable_entries,
    read_manifest,
    training_step,
    write_manifest,
)

# The configuration's logging wants a vocoder.
NO_LOGGING = ["~model.log_config"]


@pytest.fixture
def yaml(nemo_root):
    return nemo_root / "examples/tts/conf/fastpitch/fastpitch_22050.yaml"


@pytest.fixture
def check_trains(ttsprep, yaml):
    def run(folder, before=()):
        overrides = [*before, *nemo_args(folder), *NO_LOGGING]
        ttsprep("verify", folder, "--deep", "--strict")
        ttsprep("verify", "-c", yaml, *overrides, "--strict", "--nemo", "2.4")
        config = compose(yaml, overrides)
        preprocessor = instantiate(config.model.preprocessor)
        with no_cache_writes(folder):
            dataset = make_dataset(config)
            for item in (dataset[index] for index in range(len(dataset))):
                length = torch.tensor([item["audio_len"]])
                frames = preprocessor(input_signal=item["audio"][None], length=length)[0].shape[-1]
                assert item["pitch"].shape == item["energy"].shape == item["align_prior"].shape[:1] == (frames,)
                assert item["pitch"].isfinite().all()
                assert item["energy"].isfinite().all()
            if nemo.__version__ == "3.0.0":
                with pytest.raises(Exception, match=r"unsafe target '.*PitchFeaturizer' is blocked"):
                    make_fastpitch(yaml, overrides)
                pytest.skip("the dataset loads, but NeMo 3.0.0's FastPitch refuses NeMo's own featurizers")
            model = make_fastpitch(yaml, overrides)
            assert math.isfinite(training_step(model))
        return model

    return run


def test_several_speakers(ttsprep, check_trains, tmp_path):
    folder = tmp_path / "with space"
    ttsprep("build", SAMPLES / "manifest.jsonl", "--val", SAMPLES / "val.jsonl", "-o", folder, "layout=nemo_features")
    assert check_trains(folder).fastpitch.speaker_emb.num_embeddings == 2


def test_from_the_yaml_file_with_no_speakers(ttsprep, check_trains, yaml, nemo_root, tmp_path):
    entries = [
        {key: entry[key] for key in ("audio_filepath", "text")} for entry in portable_entries(SAMPLES / "val.jsonl")
    ]
    dictionaries = nemo_root / "scripts/tts_dataset_files"
    overrides = [
        f"phoneme_dict_path='{dictionaries / 'ipa_cmudict-0.7b_nv23.01.txt'}'",
        f"heteronyms_path='{dictionaries / 'heteronyms-052722'}'",
        "train_ds_meta={old:{manifest_path:gone.json,audio_dir:gone,feature_dir:gone}}",
        "hop_length=200",
    ]
    ttsprep("build", write_manifest(tmp_path / "m.json", entries), "-o", tmp_path / "out", "-c", yaml, *overrides)
    model = check_trains(tmp_path / "out", before=overrides)
    assert model.preprocessor.hop_length == 200
    assert len(model.train_dataloader().dataset) == len(entries)


def test_files_and_statistics_are_the_featurizers(ttsprep, yaml, data, tmp_path, report):
    entries = (
        portable_entries(data / "ljspeech/manifest.jsonl")[1:8:6] + portable_entries(data / "mixed/manifest.jsonl")[:1]
    )
    folder = tmp_path / "out"
    ttsprep(
        "build", write_manifest(tmp_path / "m.json", entries), "-o", folder, "layout=nemo_features", "durations=none"
    )
    config = compose(yaml, nemo_args(folder))
    pitch_featurizer, energy_featurizer = instantiate(config.pitch_feature), instantiate(config.energy_feature)
    voiced, same_pitch, mel_errors, energy_errors = {}, [], [], []
    for entry in read_manifest(folder / "m.json"):
        ours = {
            name: np.load(folder / "features" / name / f"{Path(entry['audio_filepath']).stem}.npy")
            for name in ("pitch", "voiced_mask", "energy", "mel_spec")
        }
        pitch, mask, _ = pitch_featurizer.compute_pitch(entry, folder / "audio")
        energy = energy_featurizer.compute_energy(entry, folder / "audio")
        mel = energy_featurizer.spec_featurizer.compute_mel_spec(entry, folder / "audio")
        for name, theirs in (("pitch", pitch), ("voiced_mask", mask), ("energy", energy), ("mel_spec", mel)):
            assert (ours[name].dtype, ours[name].shape) == (theirs.dtype, theirs.shape)
        same_pitch += list(np.isclose(ours["pitch"], pitch, rtol=1e-5) & (ours["voiced_mask"] == mask))
        # From 2.5 on NeMo pads with zeros, which reach two frames at each end, and blanks the last.
        inner = slice(2, -3) if UNREPORTED_FRAMES else slice(None)
        mel_errors.append(np.abs(ours["mel_spec"] - mel)[:, inner].max())
        energy_errors.append(np.abs(ours["energy"][inner] / energy[inner] - 1).max())
        for key in ("default", entry["speaker"]):
            voiced.setdefault(key, []).append(np.stack([pitch[mask], ours["energy"][mask]]).astype(float))
    report(f"pitch {sum(same_pitch)} of {len(same_pitch)}, mel {max(mel_errors):.1e}, energy {max(energy_errors):.1e}")
    assert np.mean(same_pitch) >= 0.999
    assert max(mel_errors) <= 1e-3
    assert max(energy_errors) <= 1e-4

    statistics = json.loads((folder / "feature_stats.json").read_text(encoding="utf-8"))
    assert list(statistics) == ["default", "LJ", "p225"]
    for key, parts in voiced.items():
        for name, values in zip(("pitch", "energy"), np.concatenate(parts, axis=1), strict=True):
            assert statistics[key][f"{name}_mean"] == pytest.approx(values.mean(), rel=1e-6)
            assert statistics[key][f"{name}_std"] == pytest.approx(values.std(ddof=1), rel=1e-6)
