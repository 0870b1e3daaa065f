"""Small checkpoints that the real NeMo saves from its own YAML files."""

import contextlib

import torch
from nemo.collections.tts.models import FastPitchModel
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


def make_model(config):
    with open_dict(config.model):
        for section in ("train_ds", "validation_ds"):
            config.model[section].defer_setup = True
    torch.manual_seed(1)
    return FastPitchModel(cfg=config.model)


def save_checkpoint(nemo_root, yaml, path, *overrides):
    with contextlib.chdir(nemo_root):  # from where the file names its dictionaries
        model = make_model(compose(nemo_root / yaml, [*EARLIER_DATA, *SMALL, *overrides]))
        with open_dict(model.cfg):
            del model.cfg.train_ds.defer_setup, model.cfg.validation_ds.defer_setup
        model.save_to(str(path))
    return path
