"""Coqui's own steps from a configuration to a training step, as its train_tts.py takes them, with a small model."""

import torch
from TTS.config import load_config
from TTS.tts.datasets import load_tts_samples
from TTS.tts.models import setup_model


def open_run(path, **changes):
    """Returns the model, and its loaders for training and validation."""
    config = load_config(path)
    config.update({"num_loader_workers": 0, "num_eval_loader_workers": 0, "batch_size": 8} | changes)
    layers = {"hidden_channels_ffn": 16, "num_heads": 1, "num_layers": 1, "dropout_p": 0.0}
    config.model_args.update({"hidden_channels": 16, "encoder_params": layers, "decoder_params": layers})
    splits = load_tts_samples(config, eval_split=True, eval_split_size=config.eval_split_size)
    model = setup_model(config)
    return model, [
        model.get_data_loader(model.config, is_eval=is_eval, samples=samples)
        for is_eval, samples in zip((False, True), splits, strict=True)
    ]


def take_step(model, batch):
    before = model.emb.weight.detach().clone()
    _, losses = model.train_step(model.format_batch(batch), model.get_criterion())
    losses["loss"].backward()
    torch.optim.Adam(model.parameters()).step()
    assert torch.isfinite(losses["loss"])
    assert not torch.equal(before, model.emb.weight)
