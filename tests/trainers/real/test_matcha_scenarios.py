"""`verify` on datasets for Matcha-TTS that no build made, judged by what its own classes then do with them."""

import hydra
import numpy as np
import pytest
import torch
import yaml
from matcha.data.text_mel_datamodule import TextMelBatchCollate
from matcha.text import text_to_sequence
from matcha.text.cleaners import english_cleaners2
from real_support import Dataset, Scenarios, judge

scenarios = Scenarios()
LONG_TEXT = "Printing, in the only sense with which we are at present concerned, differs from most of the arts. " * 2


class MatchaDataset(Dataset):
    """The last clip is for validation."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.options = {
            "_target_": "matcha.data.text_mel_datamodule.TextMelDataModule",
            "name": "voice",
            "train_filelist_path": str(self.folder / "train.txt"),
            "valid_filelist_path": str(self.folder / "val.txt"),
            "batch_size": 8,
            "num_workers": 0,
            "pin_memory": False,
            "seed": 0,
            "cleaners": ["english_cleaners2"],
            "add_blank": True,
            "n_spks": 1,
            "load_durations": False,
            "n_fft": 1024,
            "n_feats": 80,
            "sample_rate": 22050,
            "hop_length": 256,
            "win_length": 1024,
            "f_min": 0,
            "f_max": 8000,
            "data_statistics": {"mel_mean": -5.5, "mel_std": 2.1},
        }
        self.n_vocab = 178
        self.numbers = None

    def use_phonemes(self):
        self.options["cleaners"] = []
        for clip in self.clips:
            clip.text = english_cleaners2(clip.text)

    def use_speakers(self):
        self.options["n_spks"] = len(self.speakers)
        self.numbers = {clip.name: self.speakers.index(clip.speaker) for clip in self.clips}

    def path_of(self, clip):
        return self.folder / "wavs" / f"{clip.name}{clip.suffix}"

    def write(self):
        self.write_audio()
        for name, clips in (("train.txt", self.clips[:-1]), ("val.txt", self.clips[-1:])):
            rows = ([self.path_of(c), *([self.numbers[c.name]] if self.numbers else []), c.text] for c in clips)
            (self.folder / name).write_text("".join("|".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
        (self.folder / "voice.yaml").write_text(yaml.safe_dump(self.options))

    def write_with_durations(self, change=lambda durations: durations):
        """Each token gets a frame, and the rest fall at random. The victim's become change(durations)."""
        self.options["load_durations"] = True
        self.write()
        (self.folder / "durations").mkdir(exist_ok=True)
        for clip in self.clips:
            count = len(text_to_sequence(clip.text, self.options["cleaners"])[0])
            count += (count + 1) * self.options["add_blank"]
            spare = self.random.choices(range(count), k=len(clip.samples) // 256 - count)
            durations = 1 + np.bincount(spare, minlength=count)
            np.save(self.folder / "durations" / clip.name, change(durations) if clip is self.victim else durations)

    def run(self):
        """Yields each way in which training would go wrong."""
        module = hydra.utils.instantiate(self.options)
        module.setup()
        items = [
            item
            for dataset in (module.trainset, module.validset)
            for item in map(dataset.__getitem__, range(len(dataset)))
        ]
        meant = {str(self.path_of(clip)): clip for clip in self.clips}
        if len({item["filepath"] for item in items}) != len(items):
            yield "a clip is in both splits"
        for item in items:
            n_tokens, n_frames, durations = len(item["x"]), item["y"].shape[-1], item["durations"]
            if item["x_text"] != text_to_sequence(meant[item["filepath"]].text, self.options["cleaners"])[1]:
                yield "other text than was meant"
            if not 1 < n_tokens <= n_frames:
                yield f"{n_tokens} tokens for {n_frames} frames"
            if durations is not None and (durations.sum() != n_frames or durations.min() < 1):
                yield f"durations from {durations.min()} up, that sum to {durations.sum()} for {n_frames} frames"
            if not torch.isfinite(item["y"]).all() or item["y"].max() > 6:
                yield "the mel is out of range"
        batch = TextMelBatchCollate(self.options["n_spks"])(items)
        torch.nn.Embedding(self.n_vocab, 1)(batch["x"])
        if batch["spks"] is not None:
            torch.nn.Embedding(self.options["n_spks"], 1)(batch["spks"])


# ---- Sound


@scenarios.sound
def words(d):
    d.write()


@scenarios.sound
def numbers_and_abbreviations_with_durations(d):
    d.victim.text = "Dr. Co. had 12 cafés."
    d.write_with_durations()


@scenarios.sound
def words_with_durations(d):
    d.write_with_durations()


@scenarios.sound
def phonemes_with_durations_and_speakers(d):
    d.use_phonemes()
    d.use_speakers()
    d.write_with_durations()


@scenarios.sound
def whole_durations_as_floats(d):
    d.use_phonemes()
    d.write_with_durations(lambda durations: durations.astype(np.float32))


@scenarios.sound
def no_blanks(d):
    d.use_phonemes()
    d.options["add_blank"] = False
    d.write_with_durations()


@scenarios.sound
def letters_through_the_basic_cleaner(d):
    d.options["cleaners"] = ["basic_cleaners"]
    d.victim.text = d.victim.text.upper().replace(" ", " \t ", 1)
    d.write_with_durations()


@scenarios.sound
def flac_at_the_configurations_rate(d):
    d.options["sample_rate"] = 16000
    for clip in d.clips:
        clip.resample(16000)
        clip.suffix = ".flac"
    d.write()


@scenarios.sound
def as_many_tokens_as_frames(d):
    d.use_phonemes()
    d.victim.cut(256 * (2 * len(d.victim.text) + 1))
    d.write_with_durations()


@scenarios.sound
def windows_line_ends(d):
    d.use_phonemes()
    d.write_with_durations()
    (d.folder / "train.txt").write_bytes((d.folder / "train.txt").read_bytes().replace(b"\n", b"\r\n"))


@scenarios.sound
def wrong_durations_that_are_not_loaded(d):
    d.write_with_durations(lambda durations: durations[1:])
    d.options["load_durations"] = False
    d.write()


@scenarios.sound
def configuration_elsewhere_that_extends_another(d):
    d.use_speakers()
    d.write()
    (d.folder / "configs").mkdir()
    (d.folder / "voice.yaml").unlink()
    (d.folder / "configs/base.yaml").write_text(yaml.safe_dump(d.options | {"n_spks": 1}))
    own = {"defaults": ["base", "_self_"]} | {key: d.options[key] for key in ("n_spks", "train_filelist_path")}
    (d.folder / "configs/voice.yaml").write_text(yaml.safe_dump(own))
    d.settings = [f"trainer_config={d.folder}/configs/voice.yaml"]


# ---- Faults


@scenarios.fault("symbol_not_in_trainer")
def unknown_symbol(d):
    d.use_phonemes()
    d.victim.text += d.random.choice("-4(\u0303")
    d.write()


@scenarios.fault("sample_rate_differs")
def another_rate(d):
    d.victim.resample(d.random.choice([16000, 44100]))
    d.write()


@scenarios.fault("stereo_audio")
def stereo(d):
    d.victim.make_stereo()
    d.write()


@scenarios.fault("audio_missing")
def missing_audio(d):
    d.write()
    d.path_of(d.victim).unlink()


@scenarios.fault("audio_out_of_range")
def floats_at_the_scale_of_integers(d):
    d.victim.samples *= 32768
    d.victim.subtype = "FLOAT"
    d.write()


@scenarios.fault("too_short")
def no_longer_than_the_padding(d):
    d.victim.cut(d.random.randint(200, 384))
    d.write()


@scenarios.fault("too_many_tokens")
def one_token_too_many(d):
    d.use_phonemes()
    d.victim.cut(256 * (2 * len(d.victim.text) + 1) - 1)
    d.write()


@scenarios.fault("too_many_tokens")
def more_words_than_frames_can_hold(d):
    d.victim.text = LONG_TEXT
    d.write()


@scenarios.fault("no_tokens")
def empty_text(d):
    d.use_phonemes()
    d.victim.text = ""
    d.write()


@scenarios.fault("bad_list")
def bar_in_the_text(d):
    d.victim.text = d.victim.text.replace(" ", "|", 1)
    d.write()


@scenarios.fault("bad_list")
def blank_line(d):
    d.write()
    d.edit_line("train.txt", lambda line: "\n" + line)


@scenarios.fault("bad_list", is_local=False)
def speakers_numbers_read_as_the_text(d):
    d.use_speakers()
    d.options["n_spks"] = 1
    d.write()


@scenarios.fault("speaker_not_integer")
def speakers_name(d):
    d.use_speakers()
    d.numbers[d.victim.name] = d.victim.speaker
    d.write()


@scenarios.fault("speaker_out_of_range")
def speaker_past_the_embedding(d):
    d.use_speakers()
    d.numbers[d.victim.name] = d.random.choice([-1, len(d.speakers)])
    d.write()


@scenarios.fault("token_out_of_range")
def smaller_embedding_of_symbols(d):
    d.use_phonemes()
    for clip in d.clips:
        clip.text = clip.text.replace("ᵻ", "ɪ")
    d.victim.text = "ᵻ" + d.victim.text
    d.n_vocab, d.settings = 177, ["num_symbols=177"]
    d.write()


@scenarios.fault("duration_sum")
def durations_a_frame_too_long(d):
    d.write_with_durations(lambda durations: durations + (np.arange(len(durations)) == 3))


@scenarios.fault("duration_sum")
def audio_lengthened_after_the_durations(d):
    d.use_phonemes()
    d.write_with_durations()
    d.victim.samples = np.pad(d.victim.samples, (0, d.random.randint(256, 9000)))
    d.write()


@scenarios.fault("duration_zero")
def blanks_without_frames(d):
    def to_neighbours(durations):
        durations[1::2] += durations[2::2]
        durations[2::2] = 0
        return durations

    d.write_with_durations(to_neighbours)


@scenarios.fault("duration_count")
def durations_without_the_blanks(d):
    d.write_with_durations(lambda durations: np.add.reduceat(durations, range(0, len(durations) - 1, 2)))


@scenarios.fault("duration_count")
def phonemes_edited_after_the_durations(d):
    d.use_phonemes()
    d.write_with_durations()
    d.victim.text = d.victim.text[:-1]
    d.write()


@scenarios.fault("duration_count")
def words_edited_after_the_durations(d):
    d.write_with_durations()
    d.victim.text = d.victim.text[:-1]
    d.write()


@scenarios.fault("file_missing")
def missing_durations(d):
    d.write_with_durations()
    (d.folder / "durations" / f"{d.victim.name}.npy").unlink()


@scenarios.fault("mel_stats", is_local=False)
def statistics_left_at_zero(d):
    d.options["data_statistics"] = {"mel_mean": 0, "mel_std": 0}
    d.write()


@scenarios.fault("in_both_splits")
def clip_in_both_lists(d):
    d.clips.append(d.victim)
    d.write()


@pytest.mark.parametrize("name", scenarios)
def test_scenario(data, tmp_path, name):
    dataset = MatchaDataset(data, tmp_path, name)
    scenarios[name].make(dataset)
    judge(scenarios[name], dataset, dataset.run, dataset.index + 1)


def test_a_third_are_sound(report):
    report(scenarios.check_balance())
