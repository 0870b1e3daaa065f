"""The walk-through and its notebook, from installing the wheel to a sentence in the new voice, with the real NeMo."""

import json
import os
import re
import shutil
import wave
from pathlib import Path

import pytest
from installing import CHECKOUT, run
from walkthrough import blocks, make_recordings

SCRIPT = "examples/tts/fastpitch_finetune.py"
DATA = os.environ.get("TTSPREP_DATA")

pytestmark = [
    pytest.mark.skipif(not DATA, reason="the walk-through needs NeMo's YAML files, and TTSPREP_DATA is not set"),
    pytest.mark.skipif(
        not (shutil.which("espeak-ng") and shutil.which("ffmpeg")),
        reason="the walk-through's recordings need espeak-ng and ffmpeg",
    ),
]


@pytest.fixture(scope="module")
def python():
    """The one that has NeMo."""
    return Path(os.environ["TTSPREP_LIBROSA_PYTHON"])


@pytest.fixture(scope="module")
def needs(wheel, python, tmp_path_factory):
    """A folder with all that the page asks for."""
    folder = tmp_path_factory.mktemp("needs")
    shutil.copy(wheel, folder)
    make_recordings(folder)
    run(python, CHECKOUT / "tests/nemo/checkpoints.py", Path(DATA).resolve(), folder)
    script = Path(os.environ.get("TTSPREP_NEMO", "")) / SCRIPT
    (folder / "NeMo" / SCRIPT).parent.mkdir(parents=True)
    shutil.copy(
        script if script.is_file() else Path(__file__).with_name("stand_in_finetune.py"), folder / "NeMo" / SCRIPT
    )
    return folder


@pytest.fixture
def run_there(needs, python, tmp_path):
    """pip installs beside the work, so that NeMo's environment stays as it is."""
    work, site = shutil.copytree(needs, tmp_path / "voice"), tmp_path / "site"
    variables = {
        "PATH": os.pathsep.join([str(site / "bin"), str(python.parent), os.environ["PATH"]]),
        "PYTHONPATH": site,
        "PIP_TARGET": site,
        "PIP_NO_DEPS": 1,
        "PIP_NO_INDEX": 1,
        "CUDA_VISIBLE_DEVICES": "",
    }
    return lambda *command: run(*command, cwd=work, **variables).replace(str(work), "/voice")


def without_numbers(output):
    """They vary with the versions of eSpeak NG and FFmpeg."""
    return re.sub(r"\d+(\.\d+)?", "N", output)


def check_speech(path):
    with wave.open(str(path)) as audio:
        assert audio.getframerate() == 44100
        assert audio.getnframes() > 0


def test_the_page(run_there, tmp_path):
    printed = ""
    for language, text in blocks():
        if language == "text":
            assert without_numbers(printed) == without_numbers(text)
        else:
            printed = run_there(*{"sh": ("sh", "-e", "-c"), "python": ("python", "-c")}[language], text)
    check_speech(tmp_path / "voice/hola.wav")


def test_the_notebook(run_there, tmp_path):
    notebook = json.loads((CHECKOUT / "examples/finetune/finetune.ipynb").read_text(encoding="utf-8"))
    run_there("sh", "-c", "pip install ttsprep-*.whl")
    cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert "Prepared 10 of 10" in run_there("python", "-c", "\n".join(cells))
    check_speech(tmp_path / "voice/hola.wav")
