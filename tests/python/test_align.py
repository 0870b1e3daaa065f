"""ttsprep.align."""

import json

import pytest
import ttsprep


def test_trains_saves_and_aligns(samples, tmp_path):
    lines = (samples / "manifest.jsonl").read_text(encoding="utf-8")
    (samples / "thrice.jsonl").write_text(3 * lines, encoding="utf-8")
    stages = set()
    trained = ttsprep.align(
        samples / "thrice.jsonl", tmp_path / "a", model_only=True, progress=lambda s, *_: stages.add(s)
    )
    assert trained.aligner["trained"]
    assert trained.kept == 0
    assert "Training" in stages

    report = ttsprep.align([samples / "manifest.jsonl"], tmp_path / "b", aligner_model=trained.aligner["model"], jobs=2)
    assert (report.ok, report.entries, report.kept, report.rejected) == (True, 10, 10, 0)
    assert 'text = "kettle"' in (tmp_path / "b/lj_01.TextGrid").read_text(encoding="utf-8")
    assert all(json.loads(line)["score"] > 0 for line in (tmp_path / "b/aligned.jsonl").read_text().splitlines())


def test_too_little_audio(samples, tmp_path):
    with pytest.raises(ttsprep.DataError, match="It needs 30 s") as caught:
        ttsprep.align(samples / "val.jsonl", tmp_path / "out")
    assert caught.value.code == "too_little_audio"
