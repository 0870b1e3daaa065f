"""segment on recorded speech, judged by another aligner's word times."""

import json
import os
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2]))
from bench import recordings


@pytest.mark.skipif("TTSPREP_DATA" not in os.environ, reason="TTSPREP_DATA is not set")
def test_ten_minutes_of_arctic(ttsprep, tmp_path):
    sentences = recordings.arctic_sentences(Path(os.environ["TTSPREP_DATA"]) / "arctic_slt")
    audio, train, val = tmp_path / "in/chapter.flac", tmp_path / "train.jsonl", tmp_path / "val.jsonl"
    recording = recordings.write_recording(audio, recordings.shuffled(sentences, 600, 1), 60, 1)
    ttsprep("segment", audio.parent, "-o", train, "--val", val, "language=en")
    verdict = recordings.judge(recordings.read_clips(train) + recordings.read_clips(val), recording)
    assert verdict.n_right >= 0.99 * verdict.n_clips, verdict.wrong
    assert verdict.word_share >= 0.95

    ttsprep("build", train, "--val", val, "-o", tmp_path / "data")
    assert json.loads((tmp_path / "data/build.json").read_text())["counts"]["kept"] == verdict.n_clips
    ttsprep("verify", tmp_path / "data")
