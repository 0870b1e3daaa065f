"""The crash that started this project: ten Spanish clips at 96 kHz, and "index out of bounds" in average_features."""

import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import soundfile
from librosa.util.exceptions import ParameterError
from nemo_support import (
    SAMPLES,
    compose,
    load_items,
    make_dataset,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    portable_entries,
    snapshot,
    training_step,
    write_manifest,
)

pytestmark = pytest.mark.filterwarnings("ignore:Empty filters detected")

TOKENIZERS = "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers"
REPORTED = [
    "sample_rate=96000",
    "sup_data_types=['align_prior_matrix', 'pitch']",
    "pitch_fmin=65.4063949584961",
    "pitch_fmax=204.0850067138672",
    "~model.text_tokenizer",
    f"+model.text_tokenizer._target_={TOKENIZERS}.SpanishCharsTokenizer",
    "model.n_speakers=1",
]
OVERRIDES = [
    "train_dataset=train.json",
    "validation_datasets=val.json",
    "sup_data_path=sup_data",
    "pitch_mean=98",
    "pitch_std=11",
    *REPORTED,
    "~model.text_normalizer",  # its package is not installed
    "~model.text_normalizer_call_kwargs",
]


def write_clips(folder):
    """The three recordings in turn, each time a little shorter, so that no two lengths are the same.

    The validation clips run backwards, or they would be copies of training clips.
    """
    sources = portable_entries(SAMPLES / "spanish.jsonl")
    (folder / "wavs").mkdir()
    entries = []
    for index in range(10):
        source = sources[index % len(sources)]
        samples, rate_hz = soundfile.read(source["audio_filepath"], dtype="int16")
        assert rate_hz == 96000
        samples = samples[: len(samples) - 2500 * index][:: -1 if index >= 8 else 1]
        path = f"wavs/{index + 1:02}.wav"
        soundfile.write(folder / path, samples, rate_hz)
        entries.append({"audio_filepath": path, "text": source["text"], "duration": len(samples) / rate_hz})
    write_manifest(folder / "train.json", entries[:8])
    write_manifest(folder / "val.json", entries[8:])


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working directory, with the clips and manifests but no cache."""
    monkeypatch.chdir(tmp_path)
    write_clips(tmp_path)
    return tmp_path


def findings(ttsprep, yaml):
    before = snapshot(Path.cwd())
    result = json.loads(ttsprep("verify", "-c", yaml, *OVERRIDES, "--json", status=1).stdout)
    assert snapshot(Path.cwd()) == before
    assert (result["ok"], result["utterances"]) == (False, 10)
    return [finding for finding in result["findings"] if finding["severity"] == "error"]


def run_printed_fix(ttsprep, yaml):
    """Runs the one command that the text report gives, as it is, and returns the folder that it made."""
    done = ttsprep("verify", "-c", yaml, *OVERRIDES, status=1)
    print(done.stdout)  # pytest -s shows it
    (fix,) = re.findall(r"^  fix: (ttsprep .*)$", done.stdout, re.MULTILINE)
    path = f"{Path(done.args[0]).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(fix, shell=True, env={**os.environ, "PATH": path}, check=True)
    (arguments,) = Path.cwd().glob("*/nemo.args")
    return arguments.parent


def check_trains(ttsprep, yaml, folder, overrides):
    assert ttsprep("verify", "-c", yaml, *overrides, "--strict", "--deep").stdout.startswith("Passed: 10 utterances")
    with no_cache_writes(folder):
        model = make_fastpitch(yaml, overrides)
        assert math.isfinite(training_step(model))
    assert model.cfg.sample_rate == 96000
    assert type(model.vocab).__name__ == "SpanishCharsTokenizer"


def test_cache_made_with_the_window_that_librosa_proposes(ttsprep, fastpitch_yaml, project):
    config = compose(fastpitch_yaml, OVERRIDES)
    with pytest.raises(ParameterError) as refusal:
        make_dataset(config)[0]
    window = int(re.search(r"frame_length=(\d+)\W*$", str(refusal.value))[1])
    assert window == 1469
    with pytest.warns(UserWarning, match="less than two periods"):
        n_frames = [
            len(item.pitch)
            for section in ("train_ds", "validation_ds")
            for item in load_items(make_dataset(config, section, win_length=window, n_fft=window))
        ]

    with pytest.raises(RuntimeError, match="out of bounds") as crash:
        training_step(make_fastpitch(fastpitch_yaml, OVERRIDES))
    assert crash.traceback[-1].name == "average_features"
    print(*crash.traceback[-2:], crash.exconly(), sep="\n")  # docs/troubleshooting.md quotes this

    too_short = [finding for finding in findings(ttsprep, fastpitch_yaml) if finding["code"] == "pitch_length"]
    for finding, count in zip(too_short, n_frames, strict=True):
        assert f"pitch has {count} frames" in finding["message"]
        assert "index out of bounds in average_features" in finding["message"]
        assert re.search(rf"probably made with .*\b{window}\b", finding["message"])

    old_cache = snapshot(project / "sup_data")
    folder = run_printed_fix(ttsprep, fastpitch_yaml)
    assert snapshot(project / "sup_data") == old_cache
    check_trains(ttsprep, fastpitch_yaml, folder, nemo_args(folder))
    check_trains(ttsprep, fastpitch_yaml, folder, [*OVERRIDES, *nemo_args(folder)])


def test_empty_cache(ttsprep, fastpitch_yaml, project):
    with pytest.raises(ParameterError, match="too small for frame_length=1024"):
        training_step(make_fastpitch(fastpitch_yaml, OVERRIDES))
    shutil.rmtree(project / "sup_data")

    codes = [finding["code"] for finding in findings(ttsprep, fastpitch_yaml)]
    assert codes == ["empty_mel_filters", "window_too_short"]

    folder = run_printed_fix(ttsprep, fastpitch_yaml)
    check_trains(ttsprep, fastpitch_yaml, folder, nemo_args(folder))
    check_trains(ttsprep, fastpitch_yaml, folder, [*OVERRIDES, *nemo_args(folder)])


def test_without_learn_alignment(ttsprep, fastpitch_yaml, project):
    ttsprep("build", "train.json", "-o", "out")
    overrides = [*nemo_args(project / "out"), "model.learn_alignment=false"]
    with pytest.raises(AttributeError, match="ds_class"):
        make_fastpitch(fastpitch_yaml, overrides)
    done = ttsprep("verify", "-c", fastpitch_yaml, *overrides, status=1)
    assert "train with model.learn_alignment=true" in done.stdout
