"""`verify` on datasets for Piper that no build made, judged by what Piper's own classes then do with them."""

import csv
import json
import logging
import shutil
from unittest import mock

import numpy as np
import pytest
import torch
import yaml
from piper.phonemize_espeak import EspeakPhonemizer
from piper_support import are_equal, utterances_of
from real_support import Dataset, Scenarios, judge

scenarios = Scenarios()
MODEL_KEYS = ("num_speakers", "sample_rate", "hop_length", "segment_size", "upsample_rates")
LONG_TEXT = "Printing, in the only sense with which we are at present concerned, differs from most of the arts. " * 2


class PiperDataset(Dataset):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.options = {
            "voice_name": "voice",
            "csv_path": self.folder / "list.csv",
            "audio_dir": self.folder / "wavs",
            "cache_dir": self.folder / "cache",
            "config_path": self.folder / "voice.json",
            "espeak_voice": "en-us",
            "trim_silence": False,
        }
        self.model_rows = {}  # where the model's embeddings are not as the options say

    def row(self, clip):
        speaker = [clip.speaker] if self.options.get("num_speakers", 1) > 1 else []
        return [clip.name + clip.suffix, *speaker, clip.text]

    def write(self, row=None, is_quoted=False):
        self.write_audio()
        rows = [(row or self.row)(clip) for clip in self.clips]
        with self.options["csv_path"].open("w", encoding="utf-8", newline="") as file:
            if is_quoted:
                csv.writer(file, delimiter="|").writerows(rows)
            else:
                file.writelines("|".join(fields) + "\n" for fields in rows)
        lines = (f"--{'model' if key in MODEL_KEYS else 'data'}.{key}={value}\n" for key, value in self.options.items())
        (self.folder / "train.args").write_text("".join(lines))

    def module(self, **changes):
        from piper.train.vits.dataset import VitsDataModule

        return VitsDataModule(
            **{key: value for key, value in (self.options | changes).items() if key != "upsample_rates"}
        )

    def fill_cache(self, **how):
        self.write(**how)
        self.module().prepare_data()

    def cached(self, ending):
        return next(self.options["cache_dir"].glob(f"{self.index + 1}_*{ending}"))

    def use_phonemes(self):
        self.options["phoneme_type"] = "text"
        for clip in self.clips:
            clip.text = "".join(EspeakPhonemizer().phonemize("en-us", clip.text)[0])

    def write_ids(self, last_id):
        self.options["dataset_type"] = "phoneme_ids"
        self.write(lambda clip: [*self.row(clip), f"1 0 14 0 {last_id if clip is self.victim else 15} 0 2"])

    def run(self):
        """Yields each way in which training would go wrong."""
        from piper.train.vits.dataset import UtteranceCollate
        from piper.train.vits.lightning import VitsModel

        module = self.module()
        sizes = dict.fromkeys(("hidden_channels", "inter_channels", "upsample_initial_channel"), 16)
        if "hop_length" in self.options:
            VitsModel(
                **sizes,
                mos_metric=None,
                **{key: self.options[key] for key in ("hop_length", "upsample_rates") if key in self.options},
            )
        with mock.patch.object(logging.getLogger("piper.phoneme_ids"), "warning") as warning:
            loaded = utterances_of(module)
        yield from (f"dropped {call.args[1]}" for call in warning.call_args_list)
        fresh = utterances_of(self.module(cache_dir=self.folder / "fresh"))
        if [utterance.text.replace('"', "") for utterance in loaded] != [c.text.replace('"', "") for c in self.clips]:
            yield "other rows than were meant"
        for utterance, twin in zip(loaded, fresh, strict=True):
            for name in ("phoneme_ids", "audio_norm", "spectrogram"):
                if not are_equal(getattr(utterance, name), getattr(twin, name)):
                    yield f"stale {name}"
            if not 3 < len(utterance.phoneme_ids) <= utterance.spec_length:
                yield f"{len(utterance.phoneme_ids)} tokens for {utterance.spec_length} frames"
        batch = UtteranceCollate(module.is_multispeaker, module.segment_size)(loaded)
        torch.nn.Embedding(self.model_rows.get("symbols", module.num_symbols), 1)(batch.phoneme_ids)
        if module.is_multispeaker:
            torch.nn.Embedding(self.model_rows.get("speakers", module.num_speakers), 1)(batch.speaker_ids)
        if 3 < batch.spectrogram_lengths.min() < module.segment_size // module.hop_length:  # a step takes seconds
            with torch.no_grad():
                VitsModel(**sizes, mos_metric=None)._compute_loss(batch)


# ---- Sound


@scenarios.sound
def plain(d):
    d.write()


@scenarios.sound
def several_speakers_with_a_cache(d):
    d.options["num_speakers"] = len(d.speakers)
    d.fill_cache()


@scenarios.sound
def stereo_flac_at_another_rate(d):
    d.victim.resample(44100)
    d.victim.make_stereo()
    d.victim.suffix = ".flac"
    d.fill_cache()


@scenarios.sound
def three_columns_without_extensions(d):
    d.write(lambda clip: [clip.name, clip.text.upper(), clip.text])


@scenarios.sound
def quotes_and_bars_written_by_the_csv_module(d):
    d.victim.text = '"well, she said | ' + d.victim.text[:15]
    d.fill_cache(is_quoted=True)


@scenarios.sound
def quote_closed_in_its_line(d):
    d.victim.text = '"well," ' + d.victim.text
    d.write()


@scenarios.sound
def trimmed_cache(d):
    d.options["trim_silence"] = True
    d.victim.samples = np.pad(d.victim.samples, 20000)
    d.fill_cache()


@scenarios.sound
def phonemes_as_text(d):
    d.use_phonemes()
    d.fill_cache()


@scenarios.sound
def given_ids(d):
    d.write_ids(255)
    d.module().prepare_data()


@scenarios.sound
def one_short_clip_among_long_ones(d):
    d.victim.cut(7000)
    d.victim.text = "no."
    d.write()


@scenarios.sound
def lightnings_yaml_with_relative_paths(d):
    d.options["num_speakers"] = len(d.speakers)
    d.write()
    (d.folder / "train.args").unlink()
    paths = {"csv_path": "list.csv", "audio_dir": "wavs", "espeak_voice": "en-us", "phoneme_type": None}
    (d.folder / "config.yaml").write_text(yaml.safe_dump({"model": {"num_speakers": len(d.speakers)}, "data": paths}))


@scenarios.sound
def only_a_list(d):
    d.write()
    (d.folder / "train.args").unlink()
    shutil.copy(d.options["csv_path"], d.folder / "metadata.csv")
    d.settings = ["layout=piper"]


# ---- Faults


@scenarios.fault("open_quote")
def unclosed_quote(d):
    d.victim.text = '"' + d.victim.text
    d.write()


@scenarios.fault("bad_list")
def bar_in_the_text(d):
    d.victim.text = d.victim.text.replace(" ", "|", 1)
    d.write()


@scenarios.fault("bad_list")
def blank_line(d):
    d.write()
    d.edit_line("list.csv", lambda line: "\n" + line)


@scenarios.fault("bad_list")
def line_without_its_speaker(d):
    d.options["num_speakers"] = len(d.speakers)
    d.write()
    d.edit_line("list.csv", lambda line: line.replace(f"|{d.victim.speaker}|", "|"))


@scenarios.fault("bad_encoding", is_local=False)
def byte_order_mark(d):
    d.write()
    d.options["csv_path"].write_bytes(b"\xef\xbb\xbf" + d.options["csv_path"].read_bytes())


@scenarios.fault("no_tokens")
def empty_text(d):
    d.victim.text = ""
    d.write()


@scenarios.fault("audio_missing")
def missing_audio(d):
    d.write()
    (d.folder / "wavs" / f"{d.victim.name}.wav").unlink()


@scenarios.fault("audio_not_finite")
def nan_in_the_audio(d):
    d.victim.samples[d.random.randrange(9000)] = np.nan
    d.victim.subtype = "FLOAT"
    d.write()


@scenarios.fault("too_many_tokens")
def more_tokens_than_frames(d):
    d.victim.text = LONG_TEXT
    d.write()


@scenarios.fault("too_many_tokens")
def one_token_too_many_in_the_cache(d):
    d.fill_cache()
    d.victim.cut(256 * len(torch.load(d.cached(".phonemes.pt"))) - 1)
    shutil.rmtree(d.options["cache_dir"])
    d.fill_cache()


@scenarios.fault("too_short")
def no_longer_than_the_padding(d):
    d.victim.cut(d.random.randint(200, 384))
    d.write()


@scenarios.fault("too_short", is_local=False)
def every_clip_under_a_segment(d):
    for clip in d.clips:
        clip.cut(d.random.randint(5000, 7900))
        clip.text = "no."
    d.write()


@scenarios.fault("speaker_out_of_range", is_local=False)
def more_speakers_than_rows(d):
    d.options["num_speakers"] = len(d.speakers) - 1
    d.write()


@scenarios.fault("speaker_out_of_range", is_local=False)
def smaller_embedding_of_speakers(d):
    d.options["num_speakers"] = len(d.speakers)
    d.model_rows, d.settings = {"speakers": 2}, ["num_speakers=2"]
    d.write()


@scenarios.fault("token_out_of_range")
def id_past_the_embedding(d):
    d.write_ids(256)


@scenarios.fault("token_out_of_range")
def smaller_embedding_of_symbols(d):
    d.model_rows, d.settings = {"symbols": 130}, ["num_symbols=130"]
    d.write_ids(130)


@scenarios.fault("symbol_not_in_trainer")
def phoneme_outside_the_table(d):
    d.use_phonemes()
    d.victim.text = "ʧ" + d.victim.text
    d.write()


@scenarios.fault("token_out_of_range")
def own_table_past_the_embedding(d):
    d.use_phonemes()
    d.victim.text = "ʧ" + d.victim.text
    symbols = sorted({"_", "^", "$", *"".join(clip.text for clip in d.clips)})
    d.options["phonemes_path"] = d.folder / "map.json"
    d.options["phonemes_path"].write_text(json.dumps({s: [i] for i, s in enumerate(symbols)} | {"ʧ": 300}))
    d.write()


@scenarios.fault("stale_cache")
def audio_replaced_after_caching(d):
    d.fill_cache()
    d.victim.samples = np.resize(d.other.samples, len(d.victim.samples))
    d.write()


@scenarios.fault("stale_cache")
def end_of_the_text_changed_after_caching(d):
    d.victim.text = "well, well, well, well, well, well, well, well, well, no."
    d.fill_cache()
    d.victim.text = d.victim.text.replace("no", "yes")
    d.write()


@scenarios.fault("stale_cache", is_local=False)
def rate_changed_after_a_trimmed_cache(d):
    d.options |= {"trim_silence": True, "sample_rate": 16000}
    d.fill_cache()
    d.options["sample_rate"] = 22050
    d.write()


@scenarios.fault("stale_cache", is_local=False)
def hop_changed_after_caching(d):
    d.fill_cache()
    d.options |= {"hop_length": 128, "upsample_rates": "(8,8,2)"}
    d.write()


@scenarios.fault("stale_cache", is_local=False)
def voice_changed_after_caching(d):
    d.fill_cache()
    d.options["espeak_voice"] = "de"
    d.write()


@scenarios.sound
def another_hop_with_its_upsampling(d):
    d.options |= {"hop_length": 128, "upsample_rates": "(8, 8, 2)"}
    d.write()


@scenarios.fault("settings_disagree", is_local=False)
def another_hop_alone(d):
    d.options["hop_length"] = 128
    d.write()


@scenarios.fault("bad_setting", is_local=False)
def unknown_voice(d):
    d.options["espeak_voice"] = "xx-nope"
    d.write()


@scenarios.fault("tensor_truncated")
def cache_file_cut_off(d):
    d.fill_cache()
    d.cached(".spec.pt").write_bytes(d.cached(".spec.pt").read_bytes()[:5000])


@pytest.mark.parametrize("name", scenarios)
def test_scenario(data, tmp_path, name):
    dataset = PiperDataset(data, tmp_path, name)
    scenarios[name].make(dataset)
    judge(scenarios[name], dataset, dataset.run, dataset.index + 1)


def test_a_third_are_sound(report):
    report(scenarios.check_balance())
