"""The options of manifest and verify that are for a vocoder."""

from pathlib import Path

import pytest
import ttsprep

VOCODER = Path(__file__).resolve().parents[1] / "trainers" / "vocoder" / "vocoder.yaml"


def test_audio_alone_is_prepared(samples, tmp_path):
    listed = ttsprep.manifest(samples / "audio", tmp_path / "train.json", no_text=True)
    built = ttsprep.build(tmp_path / "train.json", tmp_path / "out", config=VOCODER, device="cpu")
    assert listed.counts.training == built.counts.kept == len(list((samples / "audio").iterdir()))


def test_the_vocoder_is_compared(built):
    assert "takes the same mel" in str(ttsprep.verify(built, vocoder=VOCODER, device="cpu"))
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.verify(built, vocoder=VOCODER, device="cpu", highfreq=7600)
    assert "vocoder_mel" in {found.code for found in caught.value.report.findings}
