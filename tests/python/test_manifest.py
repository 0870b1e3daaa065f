"""ttsprep.manifest."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import ttsprep


@pytest.fixture(autouse=True)
def corpus(samples, monkeypatch):
    monkeypatch.chdir(samples)
    rows = [
        f"{name}_0{take}|{name}|Frase número {'abcd'[take - 1]}\n" for name in ("lj", "john") for take in range(1, 5)
    ]
    Path("rows.csv").write_text("".join(rows) + "lj_09|lj|Nada\n", encoding="windows-1252")


OPTIONS = {"columns": ["id", "speaker", "text"], "encoding": "windows-1252", "audio_dir": Path("audio")}


def test_it_writes_what_the_command_does():
    report = ttsprep.manifest("rows.csv", "a.jsonl", val="a-val.jsonl", val_size=3, seed=2**63 + 1, **OPTIONS)
    options = f"--val-size 3 --seed {2**63 + 1} --columns id,speaker,text --encoding windows-1252 --audio-dir audio"
    command = f"-m ttsprep manifest rows.csv -o b.jsonl --val b-val.jsonl --json {options}"
    assert report.json == json.loads(subprocess.check_output([sys.executable, *command.split()]))
    assert Path("a-val.jsonl").read_bytes() == Path("b-val.jsonl").read_bytes()
    assert (report.ok, report.counts.training, report.counts.validation, report.speakers) == (True, 5, 3, 2)
    assert [(found.code, found.line) for found in report.findings if found.line] == [("audio_missing", 9)]
    assert len(report.findings) == report.counts.left_out
    assert "8 usable" in str(report)


def test_strict_raises_with_the_report():
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.manifest("rows.csv", "a.jsonl", strict=True, **OPTIONS)
    assert not caught.value.report.ok
    assert not Path("a.jsonl").exists()


def test_speaker_levels_and_subsets():
    for place, name in {"train/ann": "lj_01", "train/bob": "john_01", "test/eve": "lj_02"}.items():
        Path("tree", place).mkdir(parents=True)
        Path(f"audio/{name}.flac").rename(f"tree/{place}/{name}.flac")
        Path(f"tree/{place}/{name}.txt").write_text(f"Said in {place}")
    report = ttsprep.manifest("tree", "a.jsonl")
    assert (report.speakers, [(found.code, found.severity) for found in report.findings]) == (
        2,
        [("held_out", "warning")],
    )
    report = ttsprep.manifest("tree", "a.jsonl", speaker_level=0, subset="all")
    assert (report.speakers, report.counts.training) == (0, 3)


def test_several_sources_with_their_speakers():
    Path("a.txt").write_text("lj_01==One\nlj_09==Nine\n")
    Path("b.txt").write_text("john_01==Two\n")
    options = {"separator": "==", "audio_dir": "audio"}
    with pytest.raises(ttsprep.UsageError, match="--speaker"):
        ttsprep.manifest(["a.txt", Path("b.txt")], "a.jsonl", **options)
    report = ttsprep.manifest(["a.txt", Path("b.txt")], "a.jsonl", speaker=["lj", "john"], **options)
    assert [json.loads(line)["speaker"] for line in Path("a.jsonl").read_text().splitlines()] == ["lj", "john"]
    assert [(found.manifest, found.line) for found in report.findings if found.line] == [("a.txt", 2)]
    ttsprep.manifest("b.txt", "a.jsonl", speaker="john", **options)
    assert json.loads(Path("a.jsonl").read_text())["speaker"] == "john"


@pytest.mark.parametrize("keywords", [{"val_size": 0}, {"val_size": "5%"}, {"seed": -1}, {"speaker_level": -1}])
def test_bad_arguments(keywords):
    with pytest.raises(ttsprep.UsageError, match=next(iter(keywords))):
        ttsprep.manifest("rows.csv", "a.jsonl", val="b.jsonl", **keywords)
