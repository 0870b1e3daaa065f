"""What `ttsprep verify` says of one version of NeMo is what that version does. This runs under 2.4 and under 3.0."""

import json
import math
import pickle
import re

import nemo
import pytest
import soundfile
from hydra.utils import get_object, instantiate
from nemo.core.classes import common
from nemo_support import (
    SAMPLES,
    compose,
    make_dataset,
    make_fastpitch,
    nemo_args,
    read_manifest,
    snapshot,
    training_step,
    write_manifest,
)

VERSION = ".".join(nemo.__version__.split(".")[:2])
TTS = "nemo.collections.tts"
TOKENIZERS = "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers"


@pytest.fixture(scope="module")
def built(ttsprep, tmp_path_factory):
    root = tmp_path_factory.mktemp("versions")
    ttsprep("build", SAMPLES / "val.jsonl", "-o", root / "out", "durations=none")
    return root / "out"


def succeeds(action):
    try:
        action()
    except Exception:  # noqa: BLE001 (NeMo may raise anything, and that is the answer)
        return False
    return True


@pytest.fixture
def passes(ttsprep, fastpitch_yaml, built):
    def run(*overrides):
        done = ttsprep("verify", "--nemo", VERSION, "-c", fastpitch_yaml, *nemo_args(built), *overrides, status=None)
        assert done.returncode in (0, 1), done.stderr
        return done.returncode == 0

    return run


@pytest.mark.parametrize("contents", [b'["a.wav"]', pickle.dumps(["a.wav"])], ids=["json", "pickle"])
def test_ignore_file(passes, fastpitch_yaml, built, tmp_path, contents):
    (tmp_path / "list").write_bytes(contents)
    override = f"model.train_ds.dataset.ignore_file={tmp_path / 'list'}"
    config = compose(fastpitch_yaml, [*nemo_args(built), override])
    assert passes(override) == succeeds(lambda: make_dataset(config))


@pytest.mark.parametrize(
    "option",
    [
        "locale:de-DE",
        "locale:hi-IN",
        "locale:ar-MSA",
        "locale:ko-KR",
        "locale:pt-BR",
        "locale:nl-NL",
        "locale_specific_punct:false",
    ],
)
def test_ipa_tokenizer(passes, fastpitch_yaml, built, tmp_path, option):
    (tmp_path / "words").write_text("THE  ðə\n", encoding="utf-8")
    g2p = f"{{_target_:{TTS}.g2p.models.i18n_ipa.IpaG2p,phoneme_dict:{tmp_path / 'words'},use_chars:true}}"
    overrides = [
        "~model.text_tokenizer",
        f"+model.text_tokenizer={{_target_:{TOKENIZERS}.IPATokenizer,g2p:{g2p},{option}}}",
    ]
    entry = read_manifest(built / "val.jsonl")[0] | {"text": "the", "normalized_text": "the"}
    (tmp_path / "m.json").write_text(json.dumps(entry))
    overrides += [f"{key}={tmp_path / 'm.json'}" for key in ("train_dataset", "validation_datasets")]
    config = compose(fastpitch_yaml, [*nemo_args(built), *overrides])
    assert passes(*overrides) == succeeds(lambda: instantiate(config.model.text_tokenizer))


def test_class_paths(passes):
    """Every path in ttsprep's tables, and some of NeMo 1.x."""
    source = (SAMPLES.parent / "src/trainers/nemo/targets.c").read_text(encoding="utf-8")
    modules = {"TTS": f"{TTS}.", "ASR": "nemo.collections.asr.", "TOKENIZERS": f"{TOKENIZERS}."}
    targets = {
        modules[name] + rest for name, rest in re.findall(r'\b(TTS|ASR|TOKENIZERS) "([\w.]+\.?[A-Z]\w+)"', source)
    }
    assert len(targets) >= 50
    targets = {target for target in targets if ".ja_jp_ipa." not in target}  # 3.0 imports pyopenjtalk there
    targets |= {
        f"{TTS}.torch.data.TTSDataset",
        f"{TTS}.data.tts_dataset.TTSDataset",
        f"{TTS}.torch.tts_tokenizers.SpanishCharsTokenizer",
        f"{TTS}.g2p.models.i18n_ipa.IPAG2P",
        f"{TTS}.modules.radtts.RadTTSModule",
        "nemo_text_processing.g2p.modules.EnglishG2p",
        "hydra.utils.get_method",
    }

    def nemo_takes(target):
        return succeeds(lambda: get_object(target)) and (VERSION == "2.4" or common._is_target_allowed(target))

    assert [target for target in targets if passes(f"+model.part._target_={target}") != nemo_takes(target)] == []


def test_a_build_from_a_1x_file_trains(ttsprep, fastpitch_yaml, tmp_path):
    text = fastpitch_yaml.read_text(encoding="utf-8")
    for new, old in [
        (f"{TTS}.data.dataset.", f"{TTS}.torch.data."),
        (f"{TTS}.g2p.models.en_us_arpabet.", "nemo_text_processing.g2p.modules."),
    ]:
        assert new in text
        text = text.replace(new, old)
    (tmp_path / "old.yaml").write_text(text, encoding="utf-8")
    (tmp_path / "words").write_text("THE  DH AH0\n", encoding="utf-8")
    files = [f"{key}={tmp_path / 'words'}" for key in ("phoneme_dict_path", "heteronyms_path")]
    ttsprep(
        "build",
        SAMPLES / "val.jsonl",
        "-o",
        tmp_path / "out",
        "-c",
        tmp_path / "old.yaml",
        *files,
        "--set",
        "durations=none",
    )
    assert math.isfinite(training_step(make_fastpitch(tmp_path / "old.yaml", nemo_args(tmp_path / "out"))))


@pytest.mark.parametrize("hop", [256, 128])
def test_features_of_this_version_are_accepted(ttsprep, nemo_root, tmp_path, hop):
    """The clip is short and cut in mid-speech, so its edge frames weigh as much as they can."""
    samples, rate_hz = soundfile.read(SAMPLES / "audio/lj_01.flac")
    soundfile.write(tmp_path / "a.wav", samples[rate_hz // 2 : rate_hz], rate_hz)
    entry = {"audio_filepath": "a.wav", "text": "the", "duration": 0.5}
    write_manifest(tmp_path / "m.json", [entry])
    yaml = nemo_root / "examples/tts/conf/fastpitch/fastpitch_22050.yaml"
    meta = "{a:{manifest_path:m.json,audio_dir:.,feature_dir:f}}"
    overrides = [f"hop_length={hop}", f"train_ds_meta={meta}", f"val_ds_meta={meta}", "+featurizers.mel=${mel_feature}"]
    overrides += [
        "n_speakers=1",
        "~model.text_tokenizer",
        "~model.train_ds.dataset.feature_processors",
        "~model.validation_ds",
    ]
    for featurizer in instantiate(compose(yaml, overrides).featurizers).values():
        featurizer.save(entry, tmp_path, tmp_path / "f")

    before = snapshot(tmp_path / "f")
    folders = ["--manifest_path=m.json", "--audio_dir=.", "--feature_dir=f"]
    done = ttsprep(
        "nemo", "compute_features", "--feature_config_path", yaml, *folders, *overrides, "--json", cwd=tmp_path
    )
    assert {key: json.loads(done.stdout)[key] for key in ("findings", "files_kept")} == {
        "findings": [],
        "files_kept": 4,
    }
    assert snapshot(tmp_path / "f") == before
    done = ttsprep("verify", "--deep", "--json", "-c", yaml, *overrides, cwd=tmp_path)
    assert {(f["code"], *f["nemo_versions"]) for f in json.loads(done.stdout)["findings"]} == {("bad_target", "3.0")}
