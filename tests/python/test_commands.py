"""build, merge, relocate, verify, config and nemo, and their failures."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from dataclasses import asdict

import pytest
import ttsprep


def run_command(*arguments):
    return subprocess.run([sys.executable, "-m", "ttsprep", *arguments], capture_output=True, text=True, check=False)


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and ".ttsprep" not in path.parts]
    return {path: path.read_bytes() for path in paths if path.name != "build.json"}


def test_every_command_is_a_function():
    commands = set(re.findall(r"^  ttsprep (\w+)", run_command("--help").stdout, re.MULTILINE))
    assert {"manifest", "build", "nemo"} <= commands <= set(ttsprep.__all__)
    assert all(callable(getattr(ttsprep, command)) for command in commands)


def test_config_gives_the_settings_or_refuses_them():
    report = ttsprep.config(16000, hop_length=128)
    assert report.settings == json.loads(run_command("config", "-c", "16000", "hop_length=128").stdout)
    assert (report.ok, report.settings["sample_rate"], report.settings["hop_length"]) == (True, 16000, 128)
    assert "every 8" in str(report)
    with pytest.raises(ttsprep.UsageError, match="win_length"):
        ttsprep.config(n_fft=512, win_length=1024)


def test_nemo_runs_a_script(built, tmp_path):
    stats = tmp_path / "stats.json"
    words = ("--manifest_path", built / "manifest.jsonl", "--pitch_stats_path", stats, "--sup_data_path")
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.nemo("compute_speaker_stats", *words, tmp_path)
    assert caught.value.report.findings[0].severity == "error"
    report = ttsprep.nemo("compute_speaker_stats.py", *words, built / "sup_data", jobs=1)
    assert (report.ok, report.script, report.entries, report.files_written) == (True, "compute_speaker_stats", 10, 1)
    expected = json.loads((built / "build.json").read_text())["pitch_mean"]
    assert json.loads(stats.read_text())["default"]["pitch_mean"] == pytest.approx(expected, rel=1e-5)
    assert "--manifest_path" in ttsprep.nemo("compute_speaker_stats", "--help").stdout


def test_reports_hold_what_the_command_prints(samples, tmp_path):
    out = tmp_path / "out"
    report = ttsprep.build([samples / "manifest.jsonl"], out, val=str(samples / "val.jsonl"), config=16000, jobs=2)
    record = json.loads((out / "build.json").read_text())
    assert report.ok
    assert asdict(report.counts) == record["counts"]
    assert (report.counts.computed, report.n_speakers, report.settings["sample_rate"]) == (12, 2, 16000)
    assert report.pitch_mean == record["pitch_mean"]
    assert "Prepared 12 of 12" in str(report)
    checked = ttsprep.verify(out, deep=True)
    assert checked.utterances == 12
    assert checked.json == json.loads(run_command("verify", out, "--deep", "--json").stdout)


def test_keywords_of_each_type_become_settings(samples, tmp_path):
    given = {"trim": True, "hop_length": 128, "highfreq": None, "pitch_fmin": 70.5, "features": ["pitch", "energy"]}
    report = ttsprep.build(
        samples / "manifest.jsonl",
        tmp_path / "out",
        overrides=["hop_length=64", "n_mels=40"],
        alignments=samples / "alignments",
        non_default_punct_list=[",", "."],
        tokenizer_options={},
        **given,
    )
    given.update(n_mels=40, alignments=str(samples / "alignments"), non_default_punct_list=",.")
    assert {key: report.settings[key] for key in given} == given


def test_verify_takes_a_training_command(built, tmp_path):
    config = tmp_path / "train.yaml"
    dataset = {
        "_target_": "nemo.collections.tts.data.dataset.TTSDataset",
        "manifest_filepath": str(built / "manifest.jsonl"),
        "sup_data_path": str(built / "sup_data"),
        "sup_data_types": ["align_prior_matrix", "pitch"],
        "sample_rate": 22050,
        "n_fft": 1024,
        "hop_length": "${hop}",
    }
    config.write_text(json.dumps({"hop": 256, "model": {"train_ds": {"dataset": dataset}}}))
    assert ttsprep.verify(config=config).utterances == 10
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.verify(config=config, overrides=["hop=128"])
    assert "pitch_length" in {finding.code for finding in caught.value.report.findings}


def test_shards_merge_to_a_single_run(samples, tmp_path):
    out, manifest = tmp_path / "out", samples / "manifest.jsonl"
    assert ttsprep.build(manifest, out, shard=(0, 2)).counts.kept == 5
    with pytest.raises(ttsprep.Error, match="shard"):
        ttsprep.merge(out)
    ttsprep.build(manifest, out, shard=(1, 2))
    assert ttsprep.merge(out, depfile=tmp_path / "out.d").counts.kept == 10
    assert "lj_01.flac" in (tmp_path / "out.d").read_text()
    merged = contents(out)
    out.rename(tmp_path / "merged")
    ttsprep.build(manifest, out)
    assert contents(out) == merged


def test_a_moved_folder_is_relocated(samples, tmp_path):
    ttsprep.build(samples / "manifest.jsonl", tmp_path / "out", val=samples / "val.jsonl")
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.verify(moved)
    assert [finding.code for finding in caught.value.report.findings] == ["folder_moved"]
    assert ttsprep.relocate(moved, to="/data").place == "/data"
    report = ttsprep.relocate(moved)
    assert (report.dir, report.place) == (str(moved), str(moved))
    assert report.changed == ["manifest.jsonl", "val.jsonl", "nemo.args", "build.json"]
    assert ttsprep.verify(moved, strict=True).utterances == 12


def test_bad_data_raises_with_the_report(samples, tmp_path):
    (samples / "audio/lj_02.flac").unlink()
    with pytest.raises(ttsprep.DataError) as caught:
        ttsprep.build(samples / "manifest.jsonl", tmp_path / "out", max_rejected=0)
    error = pickle.loads(pickle.dumps(caught.value))  # as from a worker process
    assert (error.status, error.code, str(error)) == (1, caught.value.code, str(caught.value))
    assert (error.report.ok, error.report.counts.rejected) == (False, 1)
    assert ("audio_missing", 2) in [(finding.code, finding.line) for finding in error.report.findings]


@pytest.mark.parametrize(
    ("keywords", "code", "words"),
    [
        ({"hop_lenght": 1}, "unknown_setting", "did you mean hop_length"),
        ({"punct": "perhaps"}, "bad_setting", "true or false"),
        ({"config": "11025"}, "config_missing", "22050"),
        ({"device": "tpu"}, "bad_argument", "cuda"),
        ({"jobs": 2**32}, "bad_argument", "jobs"),
        ({"shard": (2, 2)}, "bad_argument", "from 0"),
        ({"val": "a\0b"}, "bad_argument", "null character"),
    ],
)
def test_bad_arguments_write_nothing(samples, tmp_path, keywords, code, words):
    with pytest.raises(ttsprep.UsageError, match=words) as caught:
        ttsprep.build(samples / "manifest.jsonl", tmp_path / "out", **keywords)
    assert (caught.value.code, caught.value.report) == (code, None)
    assert not (tmp_path / "out").exists()


def test_verify_needs_something_to_check():
    with pytest.raises(ttsprep.UsageError):
        ttsprep.verify()


def test_a_missing_device_is_the_systems_fault(built, tmp_path, monkeypatch):
    monkeypatch.setenv("TTSPREP_CUDA_MODULE", str(tmp_path / "absent.so"))
    with pytest.raises(ttsprep.ResourceError) as caught:
        ttsprep.verify(built, device="cuda")
    assert (caught.value.status, caught.value.code) == (3, "no_device")


def test_ctrl_c_stops_a_build_and_the_next_carries_on(samples, tmp_path):
    entry = json.loads((samples / "manifest.jsonl").read_text().splitlines()[0])
    lines = [{"audio_filepath": entry["audio_filepath"], "text": "a", "offset": i / 1e4} for i in range(3000)]
    manifest, out = samples / "long.jsonl", tmp_path / "out"
    manifest.write_text("".join(json.dumps(line) + "\n" for line in lines))
    threads = threading.active_count()

    def press_ctrl_c(_stage, n_done, _n_total):
        if n_done > 0 and any(out.glob("audio/*.wav")):
            os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
    try:
        with pytest.raises(KeyboardInterrupt):
            ttsprep.build(manifest, out, jobs=1, progress=press_ctrl_c)
    finally:
        signal.signal(signal.SIGINT, before)
    assert threading.active_count() == threads
    assert not (out / "build.json").exists()
    assert 0 < len(list(out.glob("audio/*.wav"))) < len(lines)
    manifest.write_text("".join(json.dumps(line) + "\n" for line in lines[:3]))
    assert ttsprep.build(manifest, out).counts.reused > 0


def test_the_command_keeps_its_exit_status_and_needs_no_numpy():
    assert run_command("--version").stdout == f"ttsprep {ttsprep.__version__}\n"
    assert run_command("config", "no_such_key=1").returncode == 2
    subprocess.run(
        [sys.executable, "-c", "import sys, ttsprep.__main__; assert 'numpy' not in sys.modules"], check=True
    )
