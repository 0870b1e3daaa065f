"""layout=piper against Piper's own command line, dataset and model."""

import csv
import json
import re
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import piper
import pytest
import soundfile
import torch
from piper.phoneme_ids import phonemes_to_ids
from piper.phonemize_espeak import EspeakPhonemizer
from piper_support import utterances_of
from real_support import MIN_SHARE, RATE_HZ, build, entries_of, share_within, stem_of, ttsprep, write_manifest

SMALL_MODEL = [
    *("--model.hidden_channels=16", "--model.inter_channels=16", "--model.filter_channels=16", "--model.n_layers=3"),
    *("--model.upsample_initial_channel=16", "--model.gin_channels=16", "--model.mos_metric=null"),
    *("--data.batch_size=1", "--data.num_workers=0", "--trainer.accelerator=cpu", "--trainer.logger=false"),
    *("--trainer.max_steps=1", "--trainer.limit_val_batches=0", "--trainer.enable_progress_bar=false"),
    "--trainer.enable_checkpointing=false",
]


def command_line(built):
    """Piper's own parser, given what the printed command gives it."""
    from piper.train.__main__ import VitsDataModule, VitsLightningCLI, VitsModel

    assert built.command[:4] == ["xargs", "-d", "\\n", "-a"]
    assert built.command[5:] == ["python3", "-m", "piper.train", "fit"]
    arguments = Path(built.command[4]).read_text(encoding="utf-8").splitlines()
    with mock.patch.object(sys, "argv", ["piper.train"]):
        return VitsLightningCLI(
            VitsModel, VitsDataModule, args=arguments + SMALL_MODEL, run=False, save_config_callback=None
        )


def ids_of(phonemizer, voice, text):
    return [id_ for sentence in phonemizer.phonemize(voice, text) for id_ in phonemes_to_ids(sentence)]


def take_step(cli):
    before = cli.model.model_g.enc_p.emb.weight.detach().clone()
    cli.trainer.fit(cli.model, datamodule=cli.datamodule)
    assert torch.isfinite(cli.trainer.callback_metrics["loss_g"])
    assert not torch.equal(before, cli.model.model_g.enc_p.emb.weight)


def test_loads_every_entry_and_trains(data, tmp_path, report):
    from piper.train.vits.mel_processing import spec_to_mel_torch

    entries = entries_of(data, "ljspeech")[:6] + entries_of(data, "timit")[::-2]
    entries[1] |= {"text": '"In being comparatively modern', "normalized_text": '"In being comparatively modern'}
    entries[6]["text"] = entries[6]["text"].replace(" ", " | ", 1)
    built = build(tmp_path, entries[:-1], entries[-1:], "layout=piper", "features=[log_mel]")
    cli = command_line(built)
    loaded = utterances_of(cli.datamodule)
    speakers = json.loads((built.folder / "speakers.json").read_text())
    ours = sorted(built.training, key=lambda entry: speakers[entry["speaker"]])
    assert [utterance.text for utterance in loaded] == [entry.get("normalized_text", entry["text"]) for entry in ours]
    assert [int(utterance.speaker_id) for utterance in loaded] == [speakers[entry["speaker"]] for entry in ours]
    assert len(speakers) == 9
    for utterance, entry in zip(loaded, ours, strict=True):
        assert np.array_equal(utterance.audio_norm, soundfile.read(entry["audio_filepath"], dtype="float32")[0])
        assert len(utterance.phoneme_ids) <= utterance.spec_length
    model = cli.model.hparams
    grid = (model.filter_length, model.mel_channels, model.sample_rate, model.mel_fmin, model.mel_fmax)
    theirs = [spec_to_mel_torch(utterance.spectrogram, *grid).numpy() for utterance in loaded]
    stored = [torch.load(built.folder / "log_mel" / f"{stem_of(entry)}.pt").numpy() for entry in ours]
    share = share_within(stored, theirs, 1e-3)
    report(f"{len(loaded)} clips: the mel is within 1e-3 on {share:.4%} of cells")
    assert share >= MIN_SHARE
    ttsprep("verify", built.folder)  # now with Piper's cache
    take_step(cli)


def test_trains_at_another_hop(data, tmp_path):
    built = build(tmp_path, entries_of(data, "ljspeech")[1:8:6], [], "layout=piper", "-c", "44100")
    take_step(command_line(built))


def test_a_rebuild_never_meets_the_old_cache(data, tmp_path):
    from piper.train.vits.dataset import VitsDataModule

    def load(*settings):
        built = build(tmp_path, entries_of(data, "timit")[:2], [], "layout=piper", *settings)
        arguments = dict(re.findall(r"--data\.(\w+)=(.*)", (built.folder / "piper.args").read_text()))
        loaded = utterances_of(VitsDataModule(**arguments | {"trim_silence": False}))
        return loaded[0].audio_norm, soundfile.read(built.training[0]["audio_filepath"], dtype="float32")[0]

    assert np.array_equal(*load())
    assert np.array_equal(*load("loudness=-23"))


def test_margin_on_the_number_of_tokens(data, tmp_path, report):
    """Each text gets a clip with one frame too few for Piper's tokens, and one with 30% to spare."""
    with (data / "text/ljspeech_odd_chapters.csv").open(encoding="utf-8") as file:
        texts = [("en", row[2]) for row in csv.reader(file, delimiter="|", quoting=csv.QUOTE_NONE)][::40]
    texts += [(entry["language"], entry["text"]) for entry in entries_of(data, "mixed") if entry["language"] != "ja"]
    speech = np.concatenate([soundfile.read(entry["audio_filepath"])[0] for entry in entries_of(data, "ljspeech")[:3]])
    soundfile.write(tmp_path / "speech.wav", speech, RATE_HZ)
    phonemizer = EspeakPhonemizer()
    kept = {"short": 0, "long": 0}
    for language in {language for language, _ in texts}:
        entries = []
        for text in (text for own, text in texts if own == language):
            count = len(ids_of(phonemizer, {"en": "en-us", "zh": "cmn"}.get(language, language), text))
            for fit, n_frames in (("short", count - 1), ("long", round(1.3 * count) + 10)):
                span = {"offset": len(entries) / 1000, "duration": (n_frames + 0.5) * 256 / RATE_HZ}
                entries.append({"audio_filepath": "speech.wav", "text": text, "fit": fit, **span})
        folder = tmp_path / language
        settings = ["layout=piper", f"language={language}", "trim=false", "min_duration=0", "max_rejected=1"]
        ttsprep("build", write_manifest(tmp_path / "in.jsonl", entries), "-o", folder, *settings, status=None)
        for fit in kept:
            kept[fit] += (folder / "in.jsonl").read_text().count(f'"{fit}"') if (folder / "in.jsonl").exists() else 0
    report(f"of {len(texts)} texts, kept {kept['short']} with a frame too few and {kept['long']} with 30% to spare")
    assert kept["short"] == 0
    assert kept["long"] >= 0.95 * len(texts)


@pytest.mark.parametrize("language", ["en", "en-GB", "pt-BR", "pt_PT", "de-AT", "zh-CN", "no", "es-MX", "fr-FR"])
def test_piper_has_the_voice(data, tmp_path, language):
    entries = [entry | {"language": language, "text": "la"} for entry in entries_of(data, "timit")[:1]]
    built = build(tmp_path, entries, [], "layout=piper")
    voice = re.search(r"espeak_voice=(.*)", (built.folder / "piper.args").read_text())[1]
    assert voice in {path.name.lower() for path in (Path(piper.__file__).parent / "espeak-ng-data/lang").rglob("*")}
    assert EspeakPhonemizer().phonemize(voice, "la")[0]
