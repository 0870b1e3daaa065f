"""Lists of dicts in place of manifests."""

import json
from pathlib import Path

import numpy as np
import pytest
import ttsprep


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8-sig").splitlines()]


@pytest.fixture
def train(samples, monkeypatch):
    monkeypatch.chdir(samples)
    return read_lines("manifest.jsonl")


def tensors(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).glob("sup_data/*/*.pt")}


def test_a_list_builds_what_its_manifest_does(train):
    ttsprep.build("manifest.jsonl", "from-file", val="val.jsonl")
    report = ttsprep.build(iter(train), "out", val=read_lines("val.jsonl"))
    assert report.counts.computed == 12
    assert (len(read_lines("out/train.jsonl")), len(read_lines("out/val.jsonl"))) == (10, 2)
    assert len(tensors("out")) == 96
    assert tensors("out") == tensors("from-file")


def test_a_rerun_computes_nothing_and_the_other_commands_work(train):
    ttsprep.build(train, "out", val="val.jsonl", depfile="out.d")
    needed = [Path(line[:-1]) for line in Path("out.d").read_text().splitlines() if line.endswith(":")]
    assert "train.jsonl" in [path.name for path in needed]
    times = [path.stat().st_mtime_ns for path in needed]
    counts = ttsprep.build(train, "out", val="val.jsonl").counts
    assert (counts.computed, counts.reused) == (0, 12)
    assert [path.stat().st_mtime_ns for path in needed] == times
    Path("out").rename("moved")
    ttsprep.relocate("moved")
    assert ttsprep.verify("moved", deep=True, strict=True).utterances == 12
    assert ttsprep.report("moved").clips == 12
    assert ttsprep.build(train[1:], "moved").counts.reused == 9
    assert len(list(Path("moved/.ttsprep").glob("*/*.jsonl"))) == 1


@pytest.mark.usefixtures("train")
def test_paths_and_numpy_values():
    entry = {
        "audio_filepath": Path("audio/lj_01.flac"),
        "text": np.str_("¿Qué?"),
        "speaker": np.int64(3),
        "offset": np.float32(0.5),
        "duration": np.float64(1),
        "extra": [np.bool_(True), np.arange(2), Path("a")],
    }
    ttsprep.build([entry], "out", encoding="windows-1250")
    (line,) = read_lines("out/train.jsonl")
    assert (line["text"], line["speaker"], line["duration"], line["extra"]) == ("¿Qué?", 3, 1, [True, [0, 1], "a"])
    assert line["source"]["audio_filepath"] == str(Path("audio/lj_01.flac").absolute())
    assert line["source"]["offset"] == 0.5
    assert entry["audio_filepath"] == Path("audio/lj_01.flac")


def test_findings_give_the_place_in_the_list(train):
    val = read_lines("val.jsonl")
    train[2] = {**train[2], "text": "It cost 25 dollars."}
    val[1] = {**val[1], "audio_filepath": "absent.wav"}
    train = [{key: entry[key] for key in ("audio_filepath", "text", "speaker")} for entry in train]
    val = [{key: entry[key] for key in ("audio_filepath", "text", "speaker")} for entry in val]
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.build(train, "out", val=val)
    report = caught.value.report
    rejected = [(Path(found.manifest).name, found.index) for found in report.findings if found.severity == "error"]
    assert rejected == [("train.jsonl", 2), ("val.jsonl", 1)]
    assert "train[2]: " in str(report)
    assert "val[1]: " in str(report)
    assert ".ttsprep" not in str(report) + "".join(found.message + (found.fix or "") for found in report.findings)
    first = read_lines("out/rejected.jsonl")[0]
    assert read_lines(first["manifest"])[first["line"] - 1]["text"] == "It cost 25 dollars."


def test_shards_of_a_list_merge(train):
    for index in range(2):
        ttsprep.build(train, "out", shard=(index, 2))
    assert ttsprep.merge("out").counts.kept == 10


def test_align_takes_a_list(train):
    assert ttsprep.align(3 * train, "out").kept == 30
    assert all('text = "kettle"' in path.read_text() for path in Path("out").glob("lj_01*.TextGrid"))
    assert len(list(Path("out").glob("lj_01*.TextGrid"))) == 3


@pytest.mark.parametrize(
    ("more", "keywords", "words"),
    [
        (["val.jsonl"], {}, r"train\[10\] is not a dict"),
        ([{"text": {"a"}}], {}, r"train\[10\]: .* type set"),
        ([], {"hop_lenght": 1}, "did you mean"),
        ([], {"hop_length": 4096}, "hop_length"),
    ],
)
def test_bad_arguments_write_nothing(train, more, keywords, words):
    with pytest.raises(ttsprep.UsageError, match=words):
        ttsprep.build(train + more, "new/out", **keywords)
    assert not Path("new").exists()


def test_an_output_that_is_a_file(train):
    with pytest.raises(ttsprep.Error, match=r"val\.jsonl"):
        ttsprep.build(train, "val.jsonl")
