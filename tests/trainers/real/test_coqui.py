"""layout=coqui against Coqui's own configuration, datasets and model."""

import json
from unittest import mock

import numpy as np
import pytest
import soundfile
from coqui_support import open_run, take_step
from real_support import MIN_SHARE, RATE_HZ, build, entries_of, share_within, stem_of
from TTS.tts.datasets import dataset as datasets


def computing_nothing():
    fails = {"side_effect": AssertionError("Coqui computed what the build had stored")}
    return mock.patch.multiple(datasets, calculate_energy=mock.Mock(**fails)), mock.patch.object(
        datasets.AudioProcessor, "compute_f0", **fails
    )


def stored(built, kind, entry):
    return np.load(built.folder / kind / f"{stem_of(entry)}.npy")


@pytest.fixture(scope="module")
def built(data, tmp_path_factory):
    """One clip is a whole number of hops, cut within a vowel, since Coqui lengthens such a clip for its pitch."""
    scratch = tmp_path_factory.mktemp("coqui")
    entries = entries_of(data, "ljspeech")[1:8:6] + entries_of(data, "timit")[1::7]
    speech, _ = soundfile.read(entries[0]["audio_filepath"])
    name = "é" * 100 + ".wav"
    soundfile.write(scratch / name, speech[3000:][: 256 * 110], RATE_HZ)
    entries.insert(0, {"audio_filepath": name, "text": '"Being", comparatively', "speaker": "LJ"})
    return build(scratch, entries[:-2], entries[-2:], "layout=coqui", "features=[log_mel,pitch,energy]")


@pytest.mark.parametrize("name", ["config.json", "config_fastspeech2.json"])
def test_loads_every_entry_and_trains(built, name, report):
    assert built.command == ["python", "-m", "TTS.bin.train_tts", "--config_path", str(built.folder / "config.json")]
    energy, pitch = computing_nothing()
    with energy, pitch:
        model, loaders = open_run(built.folder / name, batch_size=1, eval_batch_size=1)
        batches = {batch["item_idxs"][0]: batch for loader in loaders for batch in loader}
        take_step(model, loaders[0].collate_fn([loaders[0].dataset[index] for index in range(3)]))
    entries = built.training + built.validation
    assert [len(loader.dataset) for loader in loaders] == [len(built.training), 2]
    assert model.use_energy == (name != "config.json")
    speakers = json.loads((built.folder / "speakers.json").read_text())
    for entry in entries:
        batch = batches[entry["audio_filepath"]]
        assert np.array_equal(batch["token_id"][0], stored(built, "tokens", entry))
        assert batch["speaker_ids"][0] == speakers[entry["speaker"]]
        assert batch["pitch"].shape[2] == batch["mel_lengths"][0]
    mels = [batches[entry["audio_filepath"]]["mel"][0].T.numpy() for entry in entries]
    share = share_within([stored(built, "log_mel", entry) for entry in entries], mels, 1e-3)
    report(f"{len(entries)} clips of {len(speakers)} speakers: the mel is within 1e-3 on {share:.4%} of cells")
    assert share >= MIN_SHARE


def test_caches_are_what_coqui_would_make(built, tmp_path, report):
    paths = {"f0_cache_path": str(tmp_path / "pitch"), "energy_cache_path": str(tmp_path / "energy")}
    open_run(built.folder / "config_fastspeech2.json", **paths)

    def paired(kind):
        names = [path.name for path in (tmp_path / kind).glob(f"*_{kind}.npy")]
        assert len(names) == len(built.training)
        sides = [[np.load(folder / kind / name) for name in names] for folder in (built.folder, tmp_path)]
        assert [len(track) for track in sides[0]] == [len(track) for track in sides[1]]
        return [np.concatenate(side) for side in sides]

    ours, theirs = paired("pitch")
    same = np.abs(ours - theirs) <= 1e-6 * theirs
    ours, theirs = paired("energy")
    error = np.max(np.abs(ours - theirs) / theirs)
    report(f"the same pitch on {same.sum()} of {same.size} frames; energy within {error:.1e}")
    assert same.mean() >= MIN_SHARE
    assert error <= 1e-4
    for kind in ("pitch", "energy"):
        ours, theirs = (
            np.load(at / kind / f"{kind}_stats.npy", allow_pickle=True).item() for at in (built.folder, tmp_path)
        )
        assert ours == pytest.approx(theirs, rel=1e-3)


@pytest.mark.parametrize("settings", [["g2p=espeak"], ["language=sv"], ["n_mels=64", "pitch_method=speech"]])
def test_other_tokens_and_features(data, tmp_path, settings):
    entries = [entry for entry in entries_of(data, "mixed") if entry["language"] == "sv"] * 2
    entries[1] = entries[1] | {"offset": 0, "duration": 4, "text": "Har du sett våra rara barnbarn?"}
    built = build(tmp_path, entries, [], "layout=coqui", *settings)
    model, (loader, _) = open_run(built.folder / "config.json")
    for index, entry in enumerate(reversed(built.training)):  # it sorts them by length
        assert np.array_equal(loader.dataset[index]["token_ids"], stored(built, "tokens", entry))
    take_step(model, next(iter(loader)))


def test_holds_out_its_own_share_of_a_large_corpus(data, tmp_path):
    built = build(tmp_path, entries_of(data, "arctic_slt")[:101], [], "layout=coqui")
    assert [len(loader.dataset) for loader in open_run(built.folder / "config.json")[1]] == [100, 1]
