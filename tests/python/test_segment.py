"""ttsprep.segment."""

import json
import wave
from pathlib import Path

import numpy as np
import pytest
import ttsprep


@pytest.fixture
def texts(samples, speech, monkeypatch):
    """Those of chapter.wav, which joins the samples."""
    monkeypatch.chdir(samples)
    entries = [json.loads(line) for line in Path("manifest.jsonl").read_text(encoding="utf-8").splitlines()]
    clips = [np.pad(speech[Path(entry["audio_filepath"]).stem], 6000) for entry in entries]
    with wave.open("chapter.wav", "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes((32767 * np.concatenate(clips)).astype("<i2").tobytes())
    return [entry["text"] for entry in entries]


def test_it_cuts_and_accounts(texts):
    Path("chapter.txt").write_text("\n".join([*texts, "Nobody read these closing words aloud."]), encoding="utf-8")
    report = ttsprep.segment("chapter.wav", "a.jsonl", val="b.jsonl", val_size=1, speaker="ann", language="en")
    entries = [json.loads(line) for line in Path("a.jsonl").read_text(encoding="utf-8").splitlines()]
    assert (report.ok, report.speakers, report.validation_clips, report.clips) == (True, 1, 1, len(entries) + 1)
    assert all(entry["text"] in " ".join(texts) and entry["speaker"] == "ann" for entry in entries)
    assert report.words["kept"] > 0.7 * report.words["total"]
    assert any(gap.cause == "not_read" and gap.text.endswith("aloud.") for gap in report.left_out)


def test_a_wrong_text_raises_with_the_report(texts):
    Path("chapter.txt").write_text("\n".join(text[::-1] for text in texts), encoding="utf-8")
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.segment("chapter.wav", "a.jsonl")
    assert [found.code for found in caught.value.report.findings] == ["wrong_text"]
    assert not Path("a.jsonl").exists()
