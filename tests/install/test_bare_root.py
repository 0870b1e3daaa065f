"""The wheel, in a minimal Debian system that has Python and nothing else."""

import json
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from installing import CHECKOUT, copy_samples, run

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


def test_the_wheel_installs_and_prepares_the_samples(wheel, root, work):
    assert not [path for name in ("bin/cc", "bin/ffmpeg", "lib/*/libsndfile*") for path in root.glob(f"usr/{name}")]
    version = run_inside(root, work, "python3", "--version").split()[1]
    for_that_python = ("--only-binary", ":all:", "--python-version", version)
    run(sys.executable, "-m", "pip", "download", *for_that_python, "--dest", work / "wheels", wheel)
    samples = copy_samples(work)
    entries = map(json.loads, (samples / "manifest.jsonl").read_text().splitlines())
    (samples / "metadata.csv").write_text("".join(f"{entry['audio_filepath']}|{entry['text']}\n" for entry in entries))
    shutil.copy(Path(__file__).with_name("in_bare_root"), work)

    assert "prior: (5, 3)" in run_inside(root, work, "./in_bare_root")

    audio = []
    for folder in (samples / "by-command", samples / "by-python"):
        record = json.loads((folder / "build.json").read_text())
        assert (record["counts"]["kept"], record["settings"]["trim"], record["settings"]["loudness"]) == (
            10,
            "auto",
            -23,
        )
        assert (folder / "report.html").read_text().startswith("<!doctype html><!-- ttsprep report -->")
        audio.append({path.name: path.read_bytes() for path in folder.glob("audio/*.wav")})
    assert len(audio[0]) == 10
    assert audio[0] == audio[1]
