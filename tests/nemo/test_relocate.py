"""A folder that was carried to another place, without its sources or its times, trains there after `relocate`."""

import math
import shutil

from nemo_support import (
    SAMPLES,
    compose,
    load_items,
    make_dataset,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    training_step,
)


def test_a_copy_trains(ttsprep, fastpitch_yaml, tmp_path):
    home, server = tmp_path / "home", tmp_path / "the server's disk" / "voice 1"
    shutil.copytree(SAMPLES, home / "corpus")
    ttsprep("build", "corpus/manifest.jsonl", "--val", "corpus/val.jsonl", "-o", "data", cwd=home)
    shutil.copytree(home / "data", server, copy_function=shutil.copyfile)
    shutil.rmtree(home)

    assert "ttsprep relocate" in ttsprep("verify", server, status=1).stdout
    ttsprep("relocate", server)
    ttsprep("verify", server, "--deep", "--strict")

    config = compose(fastpitch_yaml, nemo_args(server))
    with no_cache_writes(server):
        assert [len(load_items(make_dataset(config, part))) for part in ("train_ds", "validation_ds")] == [10, 2]
        assert math.isfinite(training_step(make_fastpitch(fastpitch_yaml, nemo_args(server))))
