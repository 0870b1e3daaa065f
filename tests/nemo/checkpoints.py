"""Small checkpoints that the real NeMo saves from its own YAML files.

As a program, it takes the folder TTSPREP_DATA and another, in which it leaves the two that the walk-through needs.
"""

import contextlib
import sys
from pathlib import Path

import torch
from nemo.collections.tts.models import FastPitchModel, HifiGanModel
from nemo_support import compose
from omegaconf import open_dict

CONF = "examples/tts/conf"
ENGLISH_YAML = f"{CONF}/fastpitch_align_v1.05.yaml"
GERMAN_YAML = f"{CONF}/de/fastpitch_align_22050_grapheme.yaml"
SPANISH_YAML = f"{CONF}/es/fastpitch_align_44100.yaml"

SMALL = [
    "model.symbols_embedding_dim=32",
    *(f"model.{part}_fft.{size}" for part in ("input", "output") for size in ("n_layer=1", "d_inner=32", "d_head=8")),
    *(f"model.{part}_predictor.filter_size=16" for part in ("duration", "pitch")),
]

# Of the training that made the checkpoint, on another machine.
EARLIER_DATA = [
    "train_dataset=/gone/train.json",
    "validation_datasets=/gone/val.json",
    "sup_data_path=/gone/sup",
    "pitch_mean=150",
    "pitch_std=40",
    "model.train_ds.dataset.ignore_file=/gone/ignored.pkl",
]


def make_model(config, kind=FastPitchModel):
    with open_dict(config.model):
        for section in ("train_ds", "validation_ds"):
            config.model[section].defer_setup = True
    torch.manual_seed(1)
    return kind(cfg=config.model)


def save(model, path):
    with open_dict(model.cfg):
        del model.cfg.train_ds.defer_setup, model.cfg.validation_ds.defer_setup
    model.save_to(str(path))
    return path


def save_checkpoint(nemo_root, yaml, path, *overrides):
    with contextlib.chdir(nemo_root):  # from where the file names its dictionaries
        model = make_model(compose(nemo_root / yaml, [*EARLIER_DATA, *SMALL, *overrides]))
        return save(model, path)


def save_pair(data, folder):
    """Untrained, the model would give each letter no frame."""
    save_checkpoint(data / "nemo", SPANISH_YAML, folder / "base.nemo", "+model.min_token_duration=1")
    overrides = [*EARLIER_DATA[:2], "model.generator.upsample_initial_channel=32", "+model.debug=true"]
    save(
        make_model(compose(data / "nemo_hifigan/hifigan_44100.yaml", overrides), HifiGanModel), folder / "vocoder.nemo"
    )


if __name__ == "__main__":
    save_pair(*map(Path, sys.argv[1:]))
