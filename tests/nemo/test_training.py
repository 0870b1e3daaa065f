"""NeMo loads what `ttsprep build` writes without computing a cache file, and FastPitch trains on it."""

import json
import math
from pathlib import Path

import pytest
import soundfile
import torch
from nemo_support import (
    ALL_FEATURES,
    SAMPLES,
    SIX_FEATURES,
    UNREPORTED_FRAMES,
    compose,
    load_items,
    make_dataset,
    make_fastpitch,
    nemo_args,
    no_cache_writes,
    portable_entries,
    read_manifest,
    stored,
    training_step,
    write_manifest,
)
from omegaconf.errors import InterpolationKeyError

ENGLISH = SAMPLES / "manifest.jsonl"
VALIDATION = SAMPLES / "val.jsonl"
SPANISH = SAMPLES / "spanish.jsonl"

# Folder names.
PUNCTUATION = "it's \"q\" back\\slash \\' $HOME a,b [c] =ñandú 音 end\\"
INTERPOLATION = "${x} \\${y}"


def check_lengths(model, item):
    """The invariant, on the tensors that the trainer sees."""
    mel, lengths = model.preprocessor(input_signal=item.audio[None], length=item.audio_length[None])
    frames = mel.shape[-1]
    assert lengths.item() == frames - UNREPORTED_FRAMES
    assert item.log_mel.shape == (model.cfg.n_mel_channels, frames)
    for track in (item.pitch, item.energy, item.voiced_mask, item.p_voiced):
        assert track.shape == (frames,)
    assert item.prior.shape == (frames, len(item.tokens))
    assert 1 <= len(item.tokens) <= frames


def check_against_stored(folder, entry, item):
    """NeMo makes the tokens and the prior again, whatever is stored."""
    if json.loads((folder / "build.json").read_text(encoding="utf-8"))["tokens"] == "labels":
        return
    assert torch.equal(stored(folder, "tokens", entry), item.tokens)
    # NeMo's float32 log-gamma is off by up to 0.3%.
    prior = stored(folder, "align_prior_matrix", entry)
    torch.testing.assert_close(prior, item.prior.float(), rtol=3e-3, atol=1e-6)


@pytest.fixture
def train(ttsprep, fastpitch_yaml, tmp_path, report):
    """train(*arguments) builds a folder, loads all of it, takes a step, and returns the folder and the model."""

    def run(*arguments, folder=tmp_path / "out"):
        ttsprep("build", *arguments, ALL_FEATURES, "max_rejected=0", "-o", folder)
        config = compose(fastpitch_yaml, nemo_args(folder))
        with no_cache_writes(folder):
            model = make_fastpitch(fastpitch_yaml, nemo_args(folder))
            for section in ("train_ds", "validation_ds"):
                dataset = make_dataset(config, section, sup_data_types=SIX_FEATURES)
                assert len(dataset) > 0
                for entry, item in zip(dataset.data, load_items(dataset), strict=True):
                    check_lengths(model, item)
                    check_against_stored(folder, entry, item)
            loss = training_step(model)
        assert math.isfinite(loss)
        assert math.isfinite(model.trainer.callback_metrics["val_loss"])
        assert all(weights.isfinite().all() for weights in model.parameters())
        report(f"loss {loss:.2f}")
        return folder, model

    return run


def audio_files(dataset):
    return [Path(entry["audio_filepath"]) for entry in dataset.data]


def training_rates_hz(model):
    return {soundfile.info(path).samplerate for path in audio_files(model.train_dataloader().dataset)}


def test_default_settings(ttsprep, fastpitch_yaml, tmp_path, report):
    ttsprep("build", ENGLISH, "-o", tmp_path / "out")
    with no_cache_writes(tmp_path / "out"):
        loss = training_step(make_fastpitch(fastpitch_yaml, nemo_args(tmp_path / "out")))
    assert math.isfinite(loss)
    report(f"loss {loss:.2f}")


def test_recorded_speech(train, data):
    _, model = train(data / "ljspeech/manifest.jsonl")
    assert len(model.train_dataloader().dataset) == len(read_manifest(data / "ljspeech/manifest.jsonl"))


@pytest.mark.parametrize("rate_hz", [22050, 96000], ids=["resampled", "kept"])
def test_spanish_at_96_khz(train, rate_hz):
    _, model = train(SPANISH, "-c", rate_hz, "tokenizer=SpanishCharsTokenizer")
    assert model.cfg.sample_rate == rate_hz
    assert training_rates_hz(model) == {rate_hz}
    assert "ñ" in model.vocab.tokens


@pytest.mark.parametrize(("window", "hop"), [(1024, 128), (800, 275)])
def test_hop_that_is_not_a_quarter_of_the_window(train, window, hop):
    _, model = train(VALIDATION, f"win_length={window}", f"hop_length={hop}", "durations=none")
    assert (model.preprocessor.featurizer.win_length, model.preprocessor.featurizer.hop_length) == (window, hop)


def test_several_speakers(train, tmp_path):
    names = ["lj", "john", "Zoë"]
    entries = [{**entry, "speaker": names[i % 3]} for i, entry in enumerate(portable_entries(ENGLISH))]
    folder, model = train(write_manifest(tmp_path / "three.jsonl", entries))
    ids = json.loads((folder / "speakers.json").read_text(encoding="utf-8"))
    assert sorted(ids.values()) == [0, 1, 2]
    assert model.fastpitch.speaker_emb.num_embeddings == 3
    loaded = [item.speaker.item() for item in load_items(model.train_dataloader().dataset)]
    assert loaded == [ids[entry["speaker"]] for entry in entries]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("a folder with spaces", id="spaces"),
        pytest.param(PUNCTUATION, id="punctuation"),
        pytest.param(
            INTERPOLATION,
            id="interpolation",
            marks=pytest.mark.xfail(
                raises=InterpolationKeyError,
                strict=True,
                reason="NeMo resolves its config more than once, so an escaped ${ in a path becomes an interpolation",
            ),
        ),
    ],
)
def test_awkward_path(train, tmp_path, name):
    folder, model = train(VALIDATION, folder=tmp_path / name)
    assert {path.parent for path in audio_files(model.train_dataloader().dataset)} == {folder / "audio"}


def test_hydra_reads_back_any_path(ttsprep, fastpitch_yaml, tmp_path):
    folder = tmp_path / INTERPOLATION / PUNCTUATION
    ttsprep("build", VALIDATION, "-o", folder)
    dataset = compose(fastpitch_yaml, nemo_args(folder)).model.train_ds.dataset
    assert dataset.manifest_filepath == str(folder / VALIDATION.name)
    assert dataset.sup_data_path == str(folder / "sup_data")


def test_trimmed_audio(train):
    folder, _ = train(ENGLISH, "trim=true")
    pairs = zip(read_manifest(ENGLISH), read_manifest(folder / ENGLISH.name), strict=True)
    cut_s = {Path(before["audio_filepath"]).stem: before["duration"] - after["duration"] for before, after in pairs}
    assert min(cut_s["lj_02"], cut_s["john_02"]) > 0.6  # each has 0.8 s of faint noise


def test_linked_audio(train):
    _, model = train(ENGLISH, "link_audio=true")
    paths = audio_files(model.train_dataloader().dataset)
    assert {path.stem for path in paths if not path.is_symlink()} == {"lj_05", "john_05"}  # these need resampling


def test_two_training_manifests_and_validation(train, tmp_path):
    entries = portable_entries(ENGLISH)
    first = write_manifest(tmp_path / "first, of two.jsonl", entries[:3])
    second = write_manifest(tmp_path / "second.jsonl", entries[3:])
    _, model = train(first, second, "--val", VALIDATION)
    for loader, expected in [(model.train_dataloader(), entries), (model.val_dataloader(), read_manifest(VALIDATION))]:
        assert [entry["original_text"] for entry in loader.dataset.data] == [entry["text"] for entry in expected]


def test_single_entry(train, tmp_path):
    _, model = train(write_manifest(tmp_path / "one.jsonl", portable_entries(ENGLISH)[:1]))
    assert len(model.train_dataloader().dataset) == 1


@pytest.mark.parametrize(
    "options",
    [
        ["punct=false", "apostrophe=false", "pad_with_space=false", "add_blank_at=last"],
        ["non_default_punct_list=[',','.','¿','\\\\','$','\"']", "add_blank_at=first"],
    ],
    ids=["bare", "own_punctuation"],
)
def test_tokenizer_options(train, tmp_path, options):
    dollar = "$" if "$" in options[0] else "*"  # it is spoken, so only a tokenizer that has it may be given it
    entries = [
        {**entry, "text": f'¿It\'s {dollar} \\ "so", {entry["text"]}!'} for entry in portable_entries(VALIDATION)
    ]
    folder, model = train(write_manifest(tmp_path / "marks.jsonl", entries), "durations=none", *options)
    symbols = json.loads((folder / "symbols.json").read_text(encoding="utf-8"))
    assert symbols == {symbol: index for index, symbol in enumerate(model.vocab.tokens)}
    assert "<blank>" in symbols
    assert "!" not in symbols


def test_interpolated_prior(train):
    _, model = train(VALIDATION, "durations=none", "use_beta_binomial_interpolator=true")
    assert model.train_dataloader().dataset.use_beta_binomial_interpolator


def with_character_durations(entry):
    """The entry with its frames spread over its characters, as a character aligner would leave it."""
    tokens = list(f" {entry['text'].lower()} ")
    frames = 1 + soundfile.info(entry["audio_filepath"]).frames // 256
    ends = [frames * i // len(tokens) for i in range(len(tokens) + 1)]
    durations = [ends[i + 1] - ends[i] for i in range(len(tokens))]
    return {"audio_filepath": entry["audio_filepath"], "text": entry["text"], "tokens": tokens, "durations": durations}


def test_durations_as_durs_file(ttsprep, fastpitch_yaml, tmp_path):
    entries = [with_character_durations(entry) for entry in portable_entries(VALIDATION)]
    folder = tmp_path / "out"
    ttsprep("build", write_manifest(tmp_path / "characters.jsonl", entries), "-o", folder)
    with no_cache_writes(folder):
        dataset = make_dataset(
            compose(fastpitch_yaml, nemo_args(folder)),
            sup_data_types=["durations", "pitch"],
            durs_file=str(folder / "durations.pt"),
            durs_type="aligner-based",
        )
        items = load_items(dataset)
    for entry, item in zip(entries, items, strict=True):
        assert item.durations.tolist() == entry["durations"]
        assert len(item.durations) == len(item.tokens)
        assert item.durations.sum() == len(item.pitch)


@pytest.mark.parametrize(("kind", "call"), [("pitch", "librosa.pyin"), ("energy", "torch.save")])
def test_the_guard_notices_a_missing_cache_file(ttsprep, fastpitch_yaml, tmp_path, kind, call):
    ttsprep("build", VALIDATION, "-o", tmp_path)
    (tmp_path / "sup_data" / kind / "john_06.pt").unlink()
    dataset = make_dataset(compose(fastpitch_yaml, nemo_args(tmp_path)))
    with pytest.raises(AssertionError, match=call), no_cache_writes(tmp_path):
        load_items(dataset)


def test_the_guard_notices_a_changed_folder(tmp_path):
    with pytest.raises(AssertionError, match="the folder changed"), no_cache_writes(tmp_path):
        (tmp_path / "new").touch()
