"""`build -c MODEL.nemo` fine-tunes real checkpoints, and `verify` finds what NeMo would not load, or load wrongly."""

import contextlib
import gzip
import json
import math
import shlex
import shutil
from pathlib import Path

import pytest
import soundfile
import soxr
import torch
from checkpoints import ENGLISH_YAML, GERMAN_YAML, SMALL, SPANISH_YAML, make_model, save_checkpoint
from nemo.collections.tts.models import FastPitchModel
from nemo_support import (
    SAMPLES,
    compose,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    portable_entries,
    training_step,
    write_manifest,
)

# The audio is the English samples', which neither the ids nor a step can tell.
MODELS = {
    "english": (ENGLISH_YAML, [], "I read the zorbly wind."),
    "german": (GERMAN_YAML, [], "Die Straße ist schön."),
    "spanish": (SPANISH_YAML, [], "¿Dónde está el niño?"),
    "five_voices": (SPANISH_YAML, ["model.n_speakers=5"], "¡Qué frío!"),
}


@pytest.fixture(scope="module")
def checkpoints(nemo_root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("the user's models")
    return {
        name: save_checkpoint(nemo_root, yaml, folder / f"{name}.nemo", *overrides)
        for name, (yaml, overrides, _) in MODELS.items()
    }


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Ten, at 96 kHz."""
    folder = tmp_path_factory.mktemp("clips")
    for index, entry in enumerate(portable_entries(SAMPLES / "manifest.jsonl")):
        samples, rate_hz = soundfile.read(entry["audio_filepath"])
        soundfile.write(folder / f"{index}.wav", 0.8 * soxr.resample(samples, rate_hz, 96000), 96000, "PCM_24")
    return sorted(folder.iterdir())


def manifests(clips, folder, text):
    entries = [{"audio_filepath": str(clip), "text": text} for clip in clips]
    return [
        write_manifest(folder / "train.jsonl", entries[:8]),
        "--val",
        write_manifest(folder / "val.jsonl", entries[8:]),
    ]


def printed_command(summary):
    """The YAML file and the overrides of the summary's last line."""
    words = shlex.split(summary.splitlines()[-1])
    assert words[:4] == ["xargs", "-d", "\\n", "-a"]
    assert words[5:7] == ["python", "examples/tts/fastpitch_finetune.py"]
    options = dict(word.split("=", 1) for word in words[7:])
    return Path(options["--config-path"]) / options["--config-name"], Path(words[4]).read_text().splitlines()


def finetune(yaml, overrides, checkpoint):
    """Loads the checkpoint as NeMo's script does, and takes a step."""
    model = make_fastpitch(yaml, overrides)
    model.maybe_init_from_pretrained_checkpoint(cfg=compose(yaml, overrides))
    saved = FastPitchModel.restore_from(str(checkpoint))
    assert model.vocab.tokens == saved.vocab.tokens
    torch.testing.assert_close(model.state_dict(), saved.state_dict(), rtol=0, atol=0)
    assert math.isfinite(training_step(model))
    return model, saved


@pytest.mark.parametrize("name", MODELS)
def test_ten_clips_finetune_it(ttsprep, checkpoints, clips, tmp_path, name):
    out = tmp_path / "out"
    built = ttsprep("build", *manifests(clips, tmp_path, MODELS[name][2]), "-o", out, "-c", checkpoints[name])
    assert "Prepared 10 of 10" in built.stdout
    yaml, overrides = printed_command(built.stdout)
    ttsprep("verify", "--strict", "--deep", "-c", yaml, *overrides)
    with no_cache_writes(out):
        model, saved = finetune(yaml, overrides, checkpoints[name])
    assert model.cfg.get("text_normalizer") == saved.cfg.get("text_normalizer")
    assert ("text_normalizer" in model.cfg) == (name in ("english", "german"))
    model.save_to(str(tmp_path / "tuned.nemo"))
    shutil.rmtree(out)
    assert FastPitchModel.restore_from(str(tmp_path / "tuned.nemo")).vocab.tokens == saved.vocab.tokens


def test_the_arguments_also_fit_the_checkpoints_own_yaml_file(ttsprep, nemo_root, checkpoints, clips, tmp_path):
    """From a gzipped checkpoint, as older ones are, and in a folder that has moved."""
    packed = tmp_path / "packed.nemo"
    packed.write_bytes(gzip.compress(checkpoints["english"].read_bytes(), compresslevel=1))
    built = ttsprep("build", *manifests(clips, tmp_path, MODELS["english"][2]), "-o", tmp_path / "out", "-c", packed)
    assert "40 of 50 stay letters: 10 not in the dictionary, 10 with several pronunciations, 20 in" in built.stdout
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    ttsprep("relocate", moved)
    finetune(nemo_root / ENGLISH_YAML, [*SMALL, *nemo_args(moved)], packed)


TOKENIZER = "model.text_tokenizer"
CLASSES = "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers"
PARTLY = "++init_from_nemo_model={{all:{{path:'{}',exclude:[{}]}}}}"

# The checkpoint, what is changed in a command that fits it, and the error that verify must give.
CHANGES = {
    "nothing": ("english", [], None),
    "no stresses": ("english", [f"{TOKENIZER}.stresses=false"], "checkpoint_symbols"),
    "no letters": (
        "english",
        [f"{TOKENIZER}.chars=false", f"~{TOKENIZER}.g2p.phoneme_probability"],
        "checkpoint_symbols",
    ),
    "always phonemes": ("english", [f"{TOKENIZER}.g2p.phoneme_probability=1"], None),
    "a blank": ("german", [f"+{TOKENIZER}.add_blank_at=last"], "checkpoint_symbols"),
    "no apostrophe": ("german", [f"{TOKENIZER}.apostrophe=false"], "checkpoint_symbols"),
    "no padding": ("german", [f"{TOKENIZER}.pad_with_space=false"], None),
    "english letters": ("spanish", [f"{TOKENIZER}._target_={CLASSES}.EnglishCharsTokenizer"], "checkpoint_symbols"),
    "as many other marks": ("spanish", "reversed marks", "checkpoint_symbols"),
    "rate": ("spanish", ["sample_rate=48000"], "checkpoint_mel"),
    "hop": ("spanish", ["n_window_stride=256"], "checkpoint_mel"),
    "window": ("spanish", ["n_window_size=1536"], "checkpoint_mel"),
    "fft": ("spanish", ["n_fft=4096"], "checkpoint_mel"),
    "bands": ("spanish", ["n_mel_channels=64"], "checkpoint_mel"),
    "top frequency": ("spanish", ["highfreq=8000"], "checkpoint_mel"),
    "the same top frequency": ("spanish", ["highfreq=22050"], None),
    "power": ("spanish", ["model.preprocessor.mag_power=2"], "checkpoint_mel"),
    "width": ("spanish", ["model.symbols_embedding_dim=64"], "checkpoint_layers"),
    "kernel": ("spanish", ["model.pitch_predictor.kernel_size=5"], "checkpoint_layers"),
    "depth": ("spanish", ["model.output_fft.n_layer=2"], "checkpoint_layers"),
    "dropout": ("spanish", ["model.input_fft.dropout=0.2"], None),
    "new speakers": ("spanish", ["model.n_speakers=3"], None),
    "fewer speakers": ("five_voices", ["model.n_speakers=2"], "checkpoint_speakers"),
    "more speakers": ("five_voices", ["model.n_speakers=6"], "checkpoint_speakers"),
    "a new speaker table": ("five_voices", "exclude speaker_emb", None),
    "a missing checkpoint": ("spanish", ["++init_from_nemo_model=absent.nemo"], "bad_checkpoint"),
    "a cut checkpoint": ("spanish", "cut", "bad_checkpoint"),
}


def overrides_for(change, checkpoint, saved, folder):
    if change == "reversed marks":
        marks = [token for token in saved.vocab.tokens if token in saved.vocab.PUNCT_LIST]
        quoted = ",".join(f"'{mark}'" for mark in reversed(marks))
        return [
            f"+{TOKENIZER}.non_default_punct_list=[{quoted}]",
            f"{TOKENIZER}._target_={CLASSES}.SpanishCharsTokenizer",
        ]
    if change == "exclude speaker_emb":
        shutil.copy(checkpoint, folder / "base.nemo")
        return ["model.n_speakers=6", "~init_from_nemo_model", PARTLY.format(folder / "base.nemo", "speaker_emb")]
    if change == "cut":
        (folder / "cut.nemo").write_bytes(checkpoint.read_bytes()[: checkpoint.stat().st_size * 3 // 4])
        return [f"++init_from_nemo_model={folder / 'cut.nemo'}"]
    return change


def nemo_loads_it_rightly(config, saved):
    """With every weight of the layers in place, the same symbols, and the same mel of one sound."""
    model = make_model(config).eval()
    sound = torch.randn(1, 8192, generator=torch.Generator().manual_seed(0))
    own_mel, saved_mel = (m.preprocessor(input_signal=sound, length=torch.tensor([8192]))[0] for m in (model, saved))
    try:
        model.maybe_init_from_pretrained_checkpoint(cfg=config)
    except Exception:  # noqa: BLE001 (NeMo raises many kinds)
        return False
    layers, saved_layers = ({name for name in m.state_dict() if "speaker" not in name} for m in (model, saved))
    same_mel = own_mel.shape == saved_mel.shape and torch.allclose(own_mel, saved_mel)
    return layers == saved_layers and model.vocab.tokens == saved.vocab.tokens and same_mel


@pytest.mark.parametrize("name", CHANGES)
def test_verify_agrees_with_nemo(ttsprep, nemo_root, checkpoints, clips, tmp_path, name):
    model_name, change, code = CHANGES[name]
    yaml, own_overrides, _ = MODELS[model_name]
    checkpoint = shutil.copy(checkpoints[model_name], tmp_path / "model.nemo")
    saved = FastPitchModel.restore_from(str(checkpoint)).eval()
    entries = [{"audio_filepath": str(clip), "text": "hola", "speaker": 0, "duration": 3} for clip in clips[:2]]
    overrides = [
        f"train_dataset={write_manifest(tmp_path / 'train.jsonl', entries[:1])}",
        f"validation_datasets={write_manifest(tmp_path / 'val.jsonl', entries[1:])}",
        f"sup_data_path={tmp_path / 'sup'}",
        "pitch_mean=150",
        "pitch_std=40",
        f"+init_from_nemo_model={checkpoint}",
        *SMALL,
        *own_overrides,
        *overrides_for(change, checkpoint, saved, tmp_path),
    ]
    with contextlib.chdir(nemo_root):
        assert nemo_loads_it_rightly(compose(nemo_root / yaml, overrides), saved) == (code is None)
    report = json.loads(ttsprep("verify", "--json", "-c", yaml, *overrides, status=None, cwd=nemo_root).stdout)
    found = {item["code"]: item for item in report["findings"] if "checkpoint" in item["code"]}
    assert code in found if code else not found
    if code and code != "bad_checkpoint" and name != "more speakers":
        assert found[code]["severity"] == "error"
        fix = shlex.split(found[code]["fix"], comments=True)
        yaml, overrides = printed_command(ttsprep(*fix[1:], cwd=nemo_root).stdout)
        assert nemo_loads_it_rightly(compose(yaml, overrides), saved)
