"""layout=matcha against Matcha-TTS's own data module and model."""

import csv
import json
import math
import re
from unittest import mock

import hydra
import numpy as np
import pytest
import torch
from matcha.models.matcha_tts import MatchaTTS
from matcha.text import _symbol_to_id, text_to_sequence
from matcha.text.symbols import symbols
from matcha.utils.generate_data_statistics import compute_data_statistics
from omegaconf import OmegaConf
from real_support import MIN_SHARE, RATE_HZ, build, entries_of, read_manifest, share_within, stem_of, ttsprep

# The package has no configuration files, so this is a small model of our own.
ENCODER = {
    "encoder_type": "RoPE Encoder",
    "encoder_params": {"n_feats": 80, "n_channels": 32, "filter_channels": 32, "n_heads": 2, "n_layers": 1}
    | {"kernel_size": 3, "p_dropout": 0.0, "prenet": False},
    "duration_predictor_params": {"filter_channels_dp": 16, "kernel_size": 3, "p_dropout": 0.0},
}
DECODER = {"channels": [32, 32], "attention_head_dim": 8, "num_mid_blocks": 1, "num_heads": 1, "act_fn": "snakebeta"}


def data_module(built, scratch, *overrides):
    """As Hydra composes it for the printed command, from a file that names its data as Matcha-TTS's does."""
    assert built.command[:3] == ["python", "matcha/train.py", "--config-dir"]
    top = {"defaults": ["_self_", {"data": None}], "run_name": "???", "seed": 1}
    (scratch / "train.yaml").write_text(json.dumps(top | {"hydra": {"searchpath": [built.command[3]]}}))
    with hydra.initialize_config_dir(str(scratch), version_base="1.3"):
        config = hydra.compose("train", [*built.command[4:], "data.num_workers=0", *overrides])
    module = hydra.utils.instantiate(config.data)
    module.setup()
    return module


def take_step(module):
    """Returns the loss of the durations."""
    options = module.hparams
    torch.manual_seed(0)
    model = MatchaTTS(
        *(len(symbols), options.n_spks, 16, 80),
        *(OmegaConf.create(part) for part in (ENCODER, DECODER, {"solver": "euler", "sigma_min": 1e-4})),
        *(options.data_statistics, None),
        use_precomputed_durations=options.load_durations,
    )
    before = model.encoder.emb.weight.detach().clone()
    losses = model.get_losses(next(iter(module.train_dataloader())))
    sum(losses.values()).backward()
    torch.optim.Adam(model.parameters()).step()
    assert all(torch.isfinite(loss) for loss in losses.values())
    assert not torch.equal(before, model.encoder.emb.weight)
    return losses["dur_loss"].item()


def stored(built, kind, entry):
    return np.load(built.folder / kind / f"{stem_of(entry)}.npy")


@pytest.fixture(scope="module")
def aligned(data, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("matcha")
    entries = entries_of(data, "ljspeech") + entries_of(data, "timit")
    return scratch, build(scratch, entries[:-3], entries[-3:], "layout=matcha", "durations=align", "features=[log_mel]")


def test_loads_every_entry_and_trains(aligned, report):
    scratch, built = aligned
    module = data_module(built, scratch, "data.batch_size=2")
    items = {item["filepath"]: item for dataset in (module.trainset, module.validset) for item in dataset}
    entries = built.training + built.validation
    assert (len(items), len(module.validset), module.hparams.n_spks) == (len(entries), 3, 9)
    statistics = module.hparams.data_statistics
    mels = []
    for entry in entries:
        item = items[entry["audio_filepath"]]
        assert np.array_equal(item["x"], stored(built, "tokens", entry))
        assert item["spk"] == entry["speaker"]
        assert len(item["durations"]) == len(item["x"])
        assert item["durations"].min() >= 1
        assert item["durations"].sum() == item["y"].shape[1] == round(entry["duration"] * RATE_HZ) // 256
        mels.append(item["y"].numpy() * statistics["mel_std"] + statistics["mel_mean"])
    share = share_within([stored(built, "log_mel", entry) for entry in entries], mels, 1e-3)
    assert share >= MIN_SHARE
    loss = take_step(module)
    assert loss < 5, "with a token of no frames it is in the hundreds"
    report(f"{len(items)} clips: the mel is within 1e-3 on {share:.4%} of cells; the durations' loss is {loss:.2f}")


def test_durations_follow_the_speech(aligned, data, report):
    """Where a word follows a space, it starts in the middle of the blank before it."""
    _, built = aligned
    space, errors_s = symbols.index(" "), []
    for entry in built.training[:24]:
        grid = (data / "ljspeech/textgrid" / f"{stem_of(entry)}.TextGrid").read_text().split("item [2]")[0]
        fields = [line.split("= ")[1].strip() for line in grid.split("intervals [1]")[1].splitlines() if " = " in line]
        starts_s = np.array([float(at) for at, word in zip(fields[::3], fields[2::3], strict=True) if word != '""'])
        tokens, durations = stored(built, "tokens", entry), stored(built, "durations", entry)
        ours_s = (np.cumsum(durations) - durations / 2)[np.flatnonzero(tokens == space) + 1] * 256 / RATE_HZ
        errors_s += [np.abs(starts_s - at).min() for at in ours_s]
    report(f"{len(errors_s)} starts of words lie a median of {1000 * np.median(errors_s):.0f} ms from MFA's")
    assert np.median(errors_s) <= 0.03


def test_statistics_need_no_stored_mel(data, tmp_path, report):
    entries = entries_of(data, "timit")[::6]
    built = build(tmp_path, entries[:-2], entries[-2:], "layout=matcha")
    assert not (built.folder / "log_mel").exists()
    module = data_module(built, tmp_path, "data.batch_size=2")
    unscaled = data_module(built, tmp_path, "data.data_statistics=null")
    theirs = compute_data_statistics(unscaled.train_dataloader(), 80)
    report(f"ours {dict(module.hparams.data_statistics)}, and Matcha-TTS's {theirs}")
    assert all(math.isclose(module.hparams.data_statistics[key], value, abs_tol=1e-4) for key, value in theirs.items())
    take_step(module)  # with its own alignment search


def test_phonemes_are_those_of_its_english_cleaner(data, tmp_path, report):
    """So a voice can be given text by Matcha-TTS's own command, or ids by `ttsprep text`."""
    with (data / "text/ljspeech_odd_chapters.csv").open(encoding="utf-8") as file:
        written = [row[2] for row in csv.reader(file, delimiter="|", quoting=csv.QUOTE_NONE)][::10]
    built = build(tmp_path, entries_of(data, "ljspeech")[:2], [], "layout=matcha")
    spoken, ids = (
        ttsprep("text", built.folder, *form, stdin="\n".join(written)).stdout.splitlines() for form in ([], ["--ids"])
    )
    ids = [[int(id_) for id_ in line.split()] for line in ids]
    same = [
        ours[1::2] == text_to_sequence(text, ["english_cleaners2"])[0] for text, ours in zip(spoken, ids, strict=True)
    ]
    report(f"the same ids on {sum(same)} of {len(same)} lines")
    assert np.mean(same) >= 0.95
    is_plain = [bool(re.fullmatch(r"[a-z ',.;:?!-]*", text.lower())) for text in spoken]
    assert np.array(same)[is_plain].all(), "verify takes its count for such a text as exact"
    assert ids[0] == stored(built, "tokens", read_manifest(built.folder / "train.jsonl")[0]).tolist()


def test_french_with_a_symbol_added(data, tmp_path):
    entries = [entry | {"text": "Un bon vin blanc.", "language": "fr"} for entry in entries_of(data, "timit")[:1]]
    with mock.patch.dict(_symbol_to_id, {"\u0303": len(symbols)}):
        (tmp_path / "table.json").write_text(json.dumps(_symbol_to_id))
        built = build(tmp_path, entries, [], "layout=matcha", f"symbols={tmp_path}/table.json")
        assert built.command.pop() == "model.n_vocab=179"
        ids = data_module(built, tmp_path).trainset[0]["x"]
    assert np.array_equal(ids, stored(built, "tokens", built.training[0]))
    assert ids.max() == 178
