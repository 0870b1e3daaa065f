"""The wheel, in a minimal Debian system that has Python and nothing else."""

import io
import json
import os
import pickle
import platform
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from installing import CHECKOUT, run
from walkthrough import blocks, make_recordings

pytestmark = [
    pytest.mark.skipif(os.geteuid() != 0, reason="the wheel was not tried in a bare system: chroot needs root"),
    pytest.mark.skipif(
        platform.freedesktop_os_release()["ID"] != "debian",
        reason="the wheel was not tried in a bare system: one is made only from a Debian machine's apt source",
    ),
]


@pytest.fixture
def root():
    return Path(run(CHECKOUT / "scripts/bare-root").splitlines()[-1])


@pytest.fixture
def work(root):
    """Nothing outside this folder changes, so the system stays bare for the next run."""
    with tempfile.TemporaryDirectory(dir=root / "tmp") as folder:
        yield Path(folder)


def run_inside(root, folder, *command):
    inside = Path("/") / folder.relative_to(root)
    return run("chroot", root, "/usr/bin/env", "-i", "-C", inside, "PATH=/usr/bin:/bin", f"HOME={inside}", *command)


def write_checkpoint(path, config):
    """With no weights, as NeMo is not at hand."""
    weights = io.BytesIO()
    with zipfile.ZipFile(weights, "w") as archive:
        archive.writestr("weights/data.pkl", pickle.dumps({}, protocol=2))
    with tarfile.open(path, "w") as archive:
        for name, content in (
            ("model_config.yaml", json.dumps(config).encode()),
            ("model_weights.ckpt", weights.getvalue()),
        ):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def write_checkpoints(folder):
    grid = {"sample_rate": 44100, "n_fft": 2048}
    mel = {**grid, "n_window_size": 2048, "n_window_stride": 512}
    dataset = {
        "_target_": "nemo.collections.tts.data.dataset.TTSDataset",
        "manifest_filepath": "gone.json",
        "sup_data_types": ["align_prior_matrix", "pitch"],
        **grid,
    }
    preprocessor = {"_target_": "nemo.collections.asr.modules.AudioToMelSpectrogramPreprocessor", "features": 80, **mel}
    tokenizer = "nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers.SpanishCharsTokenizer"
    model = {"input_fft": {"n_layer": 1}, "text_tokenizer": {"_target_": tokenizer}, "preprocessor": preprocessor}
    write_checkpoint(
        folder / "base.nemo", {**model, "train_ds": {"dataset": dataset}, "validation_ds": {"dataset": dataset}}
    )
    generator = {"upsample_rates": [8, 8, 4, 2]}
    write_checkpoint(folder / "vocoder.nemo", {"generator": generator, "preprocessor": preprocessor})


def test_the_wheel_installs_and_runs_the_walkthroughs_preparation(wheel, root, work):
    assert not [path for name in ("bin/cc", "bin/ffmpeg", "lib/*/libsndfile*") for path in root.glob(f"usr/{name}")]
    version = run_inside(root, work, "python3", "--version").split()[1]
    for_that_python = ("--only-binary", ":all:", "--python-version", version)
    run(sys.executable, "-m", "pip", "download", *for_that_python, "--dest", work, wheel)
    make_recordings(work, "wav")
    write_checkpoints(work)
    steps = [text for language, text in blocks() if language == "sh" and "NeMo/" not in text]
    start = "python3 -m venv env; . env/bin/activate; export PIP_NO_INDEX=1 PIP_FIND_LINKS=. PIP_NO_COMPILE=0\n"
    end = "python -c 'import ttsprep; print(ttsprep.prior(5, 3).shape, ttsprep.verify(\"data\", deep=True).ok)'"

    printed = run_inside(root, work, "sh", "-e", "-c", "".join([start, *steps, end]))

    assert "Passed: 10 utterances" in printed
    assert "(5, 3) True" in printed
    record = json.loads((work / "data/build.json").read_text())
    assert (record["counts"]["kept"], record["settings"]["sample_rate"]) == (10, 44100)
    assert record["counts"]["audio_seconds"] < 40
    assert (work / "data/report.html").read_text().startswith("<!doctype html><!-- ttsprep report -->")
