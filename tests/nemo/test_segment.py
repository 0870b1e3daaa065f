"""segment on recorded speech, judged by another aligner's word times."""

import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2]))
from bench import recordings


def test_ten_minutes_of_arctic(ttsprep, data, tmp_path):
    sentences = recordings.arctic_sentences(data / "arctic_slt")
    audio, train, val = tmp_path / "in/chapter.flac", tmp_path / "train.jsonl", tmp_path / "val.jsonl"
    recording = recordings.write_recording(audio, recordings.shuffled(sentences, 600, 1), 60, 1)
    ttsprep("segment", audio.parent, "-o", train, "--val", val, "language=en")
    verdict = recordings.judge(recordings.read_clips(train) + recordings.read_clips(val), recording)
    assert verdict.n_right >= 0.99 * verdict.n_clips, verdict.wrong
    assert verdict.word_share >= 0.95

    ttsprep("build", train, "--val", val, "-o", tmp_path / "data")
    assert json.loads((tmp_path / "data/build.json").read_text())["counts"]["kept"] == verdict.n_clips
    ttsprep("verify", tmp_path / "data")
