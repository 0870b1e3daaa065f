"""NeMo's HiFi-GAN on what ttsprep writes, and verify's verdicts against what the real dataset and model do."""

import json
import os
import shlex
from pathlib import Path

import hydra
import lightning.pytorch as lightning
import numpy as np
import pytest
import soundfile
import torch
from nemo.collections.tts.models import HifiGanModel
from nemo_support import ONE_CPU_STEP, compose, nemo_args, read_manifest, write_manifest

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

# NeMo's own switch for narrow discriminators. The data meets the same code.
SMALL = ["++model.debug=true", "model.generator.upsample_initial_channel=16"]
if os.environ.get("QUICK"):
    SMALL += ["model.generator.resblock_kernel_sizes=[3]", "model.generator.resblock_dilation_sizes=[[1,3,5]]"]
ONE_STEP = [f"++{override.lstrip('+')}" for override in ONE_CPU_STEP] + ["trainer.devices=1"]
PRECOMPUTED = ["model/train_ds=train_ds_finetune", "model/validation_ds=val_ds_finetune"]


@pytest.fixture(scope="module")
def conf(nemo_root, data):
    """The folder of hifigan.yaml, with its config groups."""
    for folder in (nemo_root / "examples/tts/conf/hifigan", data / "nemo_hifigan"):
        if (folder / "model").is_dir():
            return folder
    return pytest.skip("needs the config groups beside hifigan.yaml")


def write_clip(path, seconds, f0_hz, rate=22050, channels=1):
    times = np.arange(round(seconds * rate)) / rate
    voice = sum(np.sin(2 * np.pi * k * f0_hz * times) / k for k in range(1, 6))
    voice *= np.sin(np.pi * times * f0_hz / 40) ** 2
    soundfile.write(path, np.stack([0.2 * voice] * channels, axis=1), rate)
    return {"audio_filepath": str(path), "duration": len(times) / rate}


@pytest.fixture(scope="module")
def home(ttsprep, tmp_path_factory):
    """build's arguments for ten stereo clips at 48 kHz, all shorter than NeMo's val_min_duration."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "wavs").mkdir()
    for index in range(10):
        write_clip(folder / "wavs" / f"{index}.wav", 0.8 + 0.07 * index, 100 + 17 * index, 48000, 2)
    train, val = folder / "train.json", folder / "val.json"
    ttsprep("manifest", folder, "--no-text", "-o", train, "--val", val, "--val-size", 2)
    return [train, "--val", val]


def make_model(config):
    torch.manual_seed(0)
    model = HifiGanModel(cfg=config.model, trainer=lightning.Trainer(**config.trainer))
    model.maybe_init_from_pretrained_checkpoint(cfg=config)
    return model


def take_step(model):
    before = model.generator.conv_post.bias.detach().clone()
    model.trainer.fit(model)
    assert not torch.equal(model.generator.conv_post.bias, before), "the optimiser changed nothing"
    assert torch.isfinite(model.trainer.callback_metrics["val_loss"])


def printed_command(ttsprep, *arguments):
    """Builds, and gives the script and the config of the training command that is printed."""
    words = shlex.split(json.loads(ttsprep("build", *arguments, "--json").stdout)["train_command"])
    options = dict(word.split("=", 1) for word in words[-2:])
    yaml, overrides = Path(options["--config-path"], options["--config-name"]), nemo_args(Path(words[4]).parent)
    ttsprep("verify", "--strict", "-c", yaml, *overrides)
    return Path(words[-3]).name, compose(yaml, [*overrides, *ONE_STEP])


@pytest.mark.parametrize(("name", "choices"), [("hifigan.yaml", ["model/generator=v2"]), ("hifigan_44100.yaml", [])])
def test_every_entry_loads_and_trains(ttsprep, conf, home, tmp_path, name, choices):
    script, config = printed_command(ttsprep, *home, "-o", tmp_path, "-c", conf / name, *choices, *SMALL)
    model = make_model(config)
    train, validation = model._train_dl.dataset, model._validation_dl.dataset
    assert script == "hifigan.py"
    assert [len(train[index][0]) for index in range(len(train))] == [config.train_n_segments] * 8
    lengths = [round(entry["duration"] * config.sample_rate) for entry in read_manifest(tmp_path / "val.json")]
    assert [len(validation[index][0]) for index in range(len(validation))] == lengths
    take_step(model)


def test_checkpoint_is_fine_tuned(ttsprep, conf, home, tmp_path):
    _, config = printed_command(ttsprep, *home, "-o", tmp_path / "first", "-c", conf / "hifigan_44100.yaml", *SMALL)
    saved, checkpoint = make_model(config), tmp_path / "hifigan.nemo"
    torch.nn.init.constant_(saved.generator.conv_post.bias, 0.125)
    saved.save_to(str(checkpoint))
    script, config = printed_command(ttsprep, *home, "-o", tmp_path / "tuned", "-c", checkpoint)
    model = make_model(config)
    assert (script, model.sample_rate) == ("hifigan_finetune.py", 44100)
    assert model.generator.conv_post.bias.item() == 0.125
    take_step(model)
    assert "takes the same mel" in ttsprep("verify", tmp_path / "tuned", "--vocoder", checkpoint).stdout
    refused = ttsprep("build", *home, "-o", tmp_path / "other", "-c", checkpoint, "highfreq=8000", status=2)
    assert "trained on another mel" in refused.stderr


def with_mel(entry, extra_frames=0, dtype=np.float32):
    path = Path(entry["audio_filepath"]).with_suffix(".npy")
    n_frames = soundfile.info(entry["audio_filepath"]).frames // 256 + 1 + extra_frames
    np.save(path, np.zeros((80, n_frames), dtype))
    return {**entry, "mel_filepath": str(path)}


# The error that verify must give, or None; overrides; the second training clip; and its mel.
SCENARIOS = {
    "sound": (None, [], {}, None),
    "other_rate": (None, [], {"rate": 16000}, None),
    "stereo": ("stereo_audio", [], {"channels": 2}, None),
    "empty_validation": ("empty_dataset", ["val_min_duration=3"], {}, None),
    "short_clip_in_a_batch": (None, ["train_min_duration=null"], {"seconds": 0.05}, None),
    "short_clip_alone": (
        "vocoder_short_clip",
        ["train_min_duration=null", "model.train_ds.dataloader_params.batch_size=1"],
        {"seconds": 0.05},
        None,
    ),
    "generator": ("vocoder_generator", ["model/generator=v1_44100"], {}, None),
    "kernels": ("vocoder_generator", ["model.generator.upsample_kernel_sizes=[16,15,4,4]"], {}, None),
    "bands": ("vocoder_generator", ["n_mel_channels=64"], {}, None),
    "segment": ("vocoder_segments", ["train_n_segments=2000"], {}, None),
    "validation_segment": (None, ["val_n_segments=2000"], {}, None),
    "exact_pad": ("vocoder_segments", ["model.preprocessor.exact_pad=false"], {}, None),
    "pad_to": ("vocoder_segments", ["model.preprocessor.pad_to=16"], {}, None),
    "mels": (None, PRECOMPUTED, {}, {}),
    "mels_with_exact_pad": (None, PRECOMPUTED, {}, {"extra_frames": -1}),
    "mels_for_one_set": ("settings_disagree", PRECOMPUTED[:1], {}, {}),
    "mel_too_long": ("mel_length", PRECOMPUTED, {}, {"extra_frames": 100_000}),
    "mel_float64": ("bad_dtype", PRECOMPUTED, {}, {"dtype": np.float64}),
    "mel_of_one_segment": (
        "vocoder_short_clip",
        [*PRECOMPUTED, "train_min_duration=null"],
        {"seconds": 2100 / 22050},
        {"extra_frames": -1},
    ),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_verify_agrees_with_training(ttsprep, conf, tmp_path, name):
    code, changes, clip, mel = SCENARIOS[name]
    entries = [
        write_clip(tmp_path / "a.wav", 0.9, 120),
        write_clip(tmp_path / "b.wav", **{"seconds": 0.8, "f0_hz": 170, **clip}),
        write_clip(tmp_path / "c.wav", 0.5, 230),
    ]
    if mel is not None:
        entries = [with_mel(entries[0]), with_mel(entries[1], **mel), with_mel(entries[2])]
    overrides = [
        f"train_dataset={write_manifest(tmp_path / 'train.json', entries[:2])}",
        f"validation_datasets={write_manifest(tmp_path / 'val.json', entries[2:])}",
        *("train_n_segments=2048", "val_n_segments=2048", "val_min_duration=null"),
        *(*SMALL, *ONE_STEP, "trainer.limit_train_batches=2", *changes),
    ]
    verdict = json.loads(ttsprep("verify", "--json", "-c", conf / "hifigan.yaml", *overrides, status=None).stdout)
    assert {found["code"] for found in verdict["findings"] if found["severity"] == "error"} == {code} - {None}
    config = compose(conf / "hifigan.yaml", overrides)
    if code is None:
        take_step(make_model(config))
    else:
        with pytest.raises((RuntimeError, ValueError, TypeError, KeyError)):
            take_step(make_model(config))


@pytest.mark.parametrize(
    "choice",
    [
        "model/generator=v3",
        "model/generator=[v1,v3]",
        "model/generator=v9",
        "model/generator=null",
        "+model/generator=v3",
        "++model/generator=v3",
        "+model/generator@spare=v3",
        "model/generator@spare=v3",
        "~model/generator=v1",
        "~model/generator=v2",
        "model=v1",
    ],
)
def test_choices_are_taken_as_hydra_takes_them(ttsprep, conf, choice):
    try:
        compose(conf / "hifigan.yaml", [choice])
        status = 0
    except (hydra.errors.HydraException, ValueError):
        status = 2
    ttsprep("config", "-c", conf / "hifigan.yaml", choice, status=status)


@pytest.mark.parametrize(
    "acoustic", ["fastpitch_align_v1.05.yaml", "fastpitch_align_44100.yaml", "de/fastpitch_align_22050_mix.yaml"]
)
@pytest.mark.parametrize("vocoder", ["hifigan.yaml", "hifigan_44100.yaml"])
def test_vocoder_mel_is_reported_where_the_mels_differ(ttsprep, nemo_root, conf, tmp_path, acoustic, vocoder):
    yaml = nemo_root / "examples/tts/conf" / acoustic
    manifest = write_manifest(tmp_path / "train.json", [])
    paths = [f"{key}={manifest}" for key in ("train_dataset", "validation_datasets", "sup_data_path")]
    verdict = json.loads(ttsprep("verify", "--json", "-c", yaml, *paths, "--vocoder", conf / vocoder, status=1).stdout)
    noise = 0.1 * torch.randn(1, 44100, generator=torch.Generator().manual_seed(0))
    ours, theirs = hydra.utils.instantiate(compose(yaml, []).model.preprocessor), compose(conf / vocoder, []).model
    # With the same padding, so that the frames line up.
    mels = [
        features.eval()(noise.clone(), torch.tensor([44100]))[0][..., :80]
        for features in (ours.featurizer, hydra.utils.instantiate(theirs.preprocessor, exact_pad=False))
    ]
    are_alike = torch.allclose(*mels, atol=0.02)
    assert ("vocoder_mel" not in {found["code"] for found in verdict["findings"]}) == are_alike
