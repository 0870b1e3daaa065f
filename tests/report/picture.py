"""Makes docs/report.png from data-samples, with faults planted: python tests/report/picture.py build/ttsprep"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import planted
import soundfile
from browser import Browser
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]


def flawed_samples(folder, faults):
    """The entries of data-samples, with their audio copied into `folder` and changed by faults[stem]."""
    samples, rng = ROOT / "data-samples", np.random.default_rng(0)
    entries = planted.read_lines(samples / "manifest.jsonl") + planted.read_lines(samples / "val.jsonl")
    for entry in entries:
        source = samples / entry["audio_filepath"]
        x, rate = soundfile.read(source)
        soundfile.write(folder / source.name, faults[source.stem](x, rate, rng) if source.stem in faults else x, rate)
        entry.update(audio_filepath=source.name, alignment_filepath=str(samples / entry["alignment_filepath"]))
    return entries


def main(command, folder):
    faults = {"lj_01": planted.clipped, "john_03": planted.upsampled, "lj_04": planted.offset}
    entries = flawed_samples(folder, faults)
    (folder / "train.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    subprocess.run([command, "build", folder / "train.jsonl", "-o", folder / "samples", "--quiet"], check=True)
    subprocess.run([command, "report", folder / "samples"], check=True)
    browser = Browser("chromium", folder / "profile")
    browser.open(folder / "samples" / "report.html", height=1000)
    browser.click("#suspects tbody tr", "lj_01")
    browser.run("new Promise(resolve => document.querySelector('audio').oncanplay = () => setTimeout(resolve, 500))")
    bottom = browser.run("document.getElementById('suspects').getBoundingClientRect().bottom")
    browser.screenshot(folder / "whole.png")
    browser.close()
    picture = Image.open(folder / "whole.png").convert("RGB")
    picture.crop((0, 0, picture.width, bottom + 12)).quantize(256).save(ROOT / "docs" / "report.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
