"""`verify` on datasets for Coqui that no build made, judged by what Coqui's own classes then do with them."""

import csv
import os
from pathlib import Path
from unittest import mock

import librosa
import numpy as np
import pytest
import soundfile
from coqui_support import open_run, take_step
from real_support import Clip, Dataset, Scenarios, judge, ttsprep
from TTS.config import BaseDatasetConfig
from TTS.tts.configs.fast_pitch_config import FastPitchConfig
from TTS.tts.configs.fastspeech2_config import Fastspeech2Config
from TTS.tts.configs.shared_configs import CharactersConfig
from TTS.tts.datasets.dataset import string2filename
from TTS.utils.audio.numpy_transforms import compute_energy

scenarios = Scenarios()
PYIN = librosa.pyin
PITCHES = {}


def remembered_pyin(y, **options):
    """The scenarios share most of their clips, and pYIN takes most of their time."""
    key = (y.tobytes(), repr(options))
    if key not in PITCHES:
        PITCHES[key] = PYIN(y, **options)
    return [array.copy() for array in PITCHES[key]]


class CoquiDataset(Dataset):
    """The last clip is for validation."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.dataset = BaseDatasetConfig("coqui", "voice", str(self.folder), "train.csv", meta_file_val="val.csv")
        self.use(FastPitchConfig)
        self.n_rows = {}  # of the embeddings of a model that training starts from

    def use(self, config_class):
        self.config = config_class(datasets=[self.dataset], text_cleaner="basic_cleaners")
        self.config.f0_cache_path = str(self.folder / "f0")
        self.config.audio.update({"do_trim_silence": False, "pitch_fmin": 80.0, "pitch_fmax": 320.0})
        if "energy_cache_path" in self.config:
            self.config.energy_cache_path = str(self.folder / "energy")

    def use_speakers(self):
        self.config.use_speaker_embedding = self.config.model_args.use_speaker_embedding = True

    def use_phonemes(self):
        cache = str(self.folder / "phonemes")
        self.config.update({"use_phonemes": True, "phoneme_language": "en-us", "phoneme_cache_path": cache})
        self.config.text_cleaner = "phoneme_cleaners"

    def write(self, is_quoted=False):
        self.write_audio()
        for name, clips in (("train.csv", self.clips[:-1]), ("val.csv", self.clips[-1:])):
            rows = [["speaker_name", "audio_file", "text"]]
            rows += [[clip.speaker, f"wavs/{clip.name}{clip.suffix}", clip.text] for clip in clips]
            if self.dataset.formatter == "ljspeech":
                rows = [[clip.name, clip.text.upper(), clip.text] for clip in clips]
            with (self.folder / name).open("w", encoding="utf-8", newline="") as file:
                if is_quoted:
                    csv.writer(file, delimiter="|").writerows(rows)
                else:
                    file.writelines("|".join(fields) + "\n" for fields in rows)
        self.config.save_json(self.folder / "voice.json")

    def fill_caches(self, **how):
        self.write(**how)
        for loader in open_run(self.folder / "voice.json")[1]:
            list(loader)

    def cached(self, folder, ending):
        return self.folder / folder / f"{string2filename(f'voice#wavs/{self.victim.name}')}_{ending}.npy"

    def write_masks(self, n_missing_frames=0):
        self.config.model_args.use_aligner = False
        self.config.aligner_loss_alpha = self.config.binary_align_loss_alpha = 0.0
        self.dataset.meta_file_attn_mask = str(self.folder / "masks.txt")
        self.write()
        with (self.folder / "masks.txt").open("w") as file:
            for clip in self.clips:
                n_frames = len(clip.samples) // 256 + 1 - n_missing_frames * (clip is self.victim)
                np.save(
                    self.folder / clip.name, np.eye(len(clip.text))[np.arange(n_frames) * len(clip.text) // n_frames]
                )
                file.write(f"{self.folder}/wavs/{clip.name}.wav|{self.folder}/{clip.name}.npy\n")

    def check_item(self, model, dataset, index):
        item, sample, ap = dataset[index], dataset.samples[index], model.ap
        wav = ap.load_wav(sample["audio_file"])
        n_frames = ap.melspectrogram(wav).shape[1]
        if not ap.resample and soundfile.info(sample["audio_file"]).samplerate != ap.sample_rate:
            yield "audio at another rate"
        if not 0 < len(item["token_ids"]) <= n_frames:
            yield f"{len(item['token_ids'])} tokens for {n_frames} frames"
        if list(item["token_ids"]) != model.tokenizer.text_to_ids(sample["text"], sample["language"]):
            yield "stale ids"
        if max(item["token_ids"], default=0) >= self.n_rows.get("symbols", np.inf):
            yield "an id past the embedding"
        if item["attn"] is not None and item["attn"].shape != (n_frames, len(item["token_ids"])):
            yield "a mask of another shape"
        fresh = {"f0": lambda: ap.compute_f0(wav), "energy": lambda: compute_energy(wav, **vars(ap))}
        for kind, compute in fresh.items():
            if hasattr(dataset, f"{kind}_dataset"):
                cache = getattr(dataset, f"{kind}_dataset")
                cached, expected = cache[index][kind], cache.normalize(compute())
                if cached.shape != expected.shape or not np.allclose(cached, expected, atol=1e-3):
                    yield f"stale {kind}"

    def run(self):
        """Yields each way in which training would go wrong."""
        model, loaders = open_run(self.folder / "voice.json", batch_size=1)
        rows = [sample for loader in loaders for sample in loader.dataset.samples]
        loaded = sorted((Path(row["audio_file"]).stem, row["text"].strip()) for row in rows)
        if loaded != sorted((clip.name, clip.text) for clip in self.clips):
            yield "other rows than were meant"
        faults = [f for at in loaders for i in range(len(at.dataset)) for f in self.check_item(model, at.dataset, i)]
        yield from faults
        yield from (f"dropped {c}" for c in model.tokenizer.not_found_characters if c.isalnum() or c in "%&")
        if model.num_speakers > self.n_rows.get("speakers", np.inf):
            yield "a speaker past the embedding"
        if not faults:  # with too many tokens, its alignment search would write out of bounds
            take_step(model, [batch for loader in reversed(loaders) for batch in loader][-1])


# ---- Sound


@scenarios.sound
def no_caches_yet(d):
    d.write()


@scenarios.sound
def ljspeech_list_with_a_cache(d):
    d.dataset.formatter = "ljspeech"
    d.fill_caches()
    d.settings = ["--deep"]


@scenarios.sound
def several_speakers_and_energy(d):
    d.use(Fastspeech2Config)
    d.use_speakers()
    d.fill_caches()
    d.settings = ["--deep"]


@scenarios.sound
def trimmed_as_by_default(d):
    d.config.audio.update({"do_trim_silence": True, "trim_db": 30})
    d.fill_caches()
    d.settings = ["--deep"]


@scenarios.sound
def stereo_at_another_rate_with_resampling(d):
    d.config.audio.resample = True
    d.victim.resample(44100)
    d.victim.make_stereo()
    d.victim.suffix = ".flac"
    d.fill_caches()


@scenarios.sound
def cached_phonemes(d):
    d.use_phonemes()
    d.fill_caches()


@scenarios.sound
def cached_phonemes_with_blanks_and_ends(d):
    d.use_phonemes()
    d.config.update({"add_blank": True, "enable_eos_bos_chars": True})
    d.victim.text = "Dr. Lee had 12."
    d.fill_caches()


@scenarios.sound
def numbers_that_the_cleaner_reads(d):
    d.config.text_cleaner, d.dataset.language = "english_cleaners", "en"
    d.victim.text = "Mr. Lee & I had $12."
    d.write()


@scenarios.sound
def quotes_and_bars_written_by_the_csv_module(d):
    d.victim.text = '"well, she said | ' + d.victim.text[:15].strip()
    d.write(is_quoted=True)


@scenarios.sound
def own_characters(d):
    d.config.characters = CharactersConfig(characters="abcdefghijklmnopqrstuvwxyzßé", punctuations=" .'-")
    d.victim.text = "Straße, café."
    d.write()


@scenarios.sound
def one_cache_file_missing(d):
    d.fill_caches()
    d.cached("f0", "pitch").unlink()


@scenarios.sound
def own_split_of_a_few_clips(d):
    d.write()
    d.clips.pop()
    d.dataset.meta_file_val, d.config.eval_split_size = "", 0.25
    d.config.save_json(d.folder / "voice.json")


@scenarios.sound
def attention_masks(d):
    d.write_masks()


@scenarios.sound
def as_many_tokens_as_frames(d):
    d.victim.cut(256 * (len(d.victim.text) - 1))
    d.write()


@scenarios.sound
def bad_clip_that_a_limit_leaves_out(d):
    d.victim.text *= 9
    d.config.max_text_len = 200
    d.write()
    d.clips.remove(d.victim)


# ---- Faults


@scenarios.fault("bad_list")
def two_fields_in_an_ljspeech_list(d):
    d.dataset.formatter = "ljspeech"
    d.write()
    d.edit_line("train.csv", lambda line: line.rsplit("|", 1)[0])


@scenarios.fault("bad_list")
def bar_in_the_text(d):
    d.victim.text = d.victim.text.replace(" ", "|", 1)
    d.write()


@scenarios.fault("open_quote")
def unclosed_quote(d):
    d.victim.text = '"' + d.victim.text
    d.write()


@scenarios.fault("bad_list", is_local=False)
def no_header(d):
    d.write()
    (d.folder / "train.csv").write_text((d.folder / "train.csv").read_text().split("\n", 1)[1])


@scenarios.fault("audio_missing")
def missing_audio(d):
    d.write()
    (d.folder / "wavs" / f"{d.victim.name}.wav").unlink()


@scenarios.fault("audio_undecodable")
def format_that_it_skips(d):
    d.victim.suffix = ".aiff"
    d.write()


@scenarios.fault("stereo_audio")
def stereo_without_resampling(d):
    d.victim.make_stereo()
    d.write()


@scenarios.fault("sample_rate_differs")
def another_rate_without_resampling(d):
    d.victim.resample(16000)
    d.write()


@scenarios.fault("text_lost")
def letter_outside_the_characters(d):
    d.victim.text = d.random.choice("ßéж") + d.victim.text
    d.write()


@scenarios.fault("digits_dropped")
def digits_that_no_cleaner_reads(d):
    d.victim.text = "12 " + d.victim.text
    d.write()


@scenarios.fault("symbols_dropped")
def sign_that_the_cleaner_reads_only_with_a_language(d):
    d.config.text_cleaner = "english_cleaners"
    d.victim.text = "you & " + d.victim.text
    d.write()


@scenarios.fault("no_tokens")
def empty_text(d):
    d.victim.text = ""
    d.write()


@scenarios.fault("too_many_tokens")
def one_token_too_many(d):
    d.victim.cut(256 * (len(d.victim.text) - 1) - 1)
    d.write()


@scenarios.fault("too_long")
def over_5000_frames(d):
    d.config.compute_f0 = d.config.model_args.use_pitch = False
    d.victim.samples = np.resize(d.victim.samples, 256 * 5000)
    d.write()


@scenarios.fault("pitch_length", is_local=False)
def trimming_turned_on_after_caching(d):
    d.fill_caches()
    d.config.audio.do_trim_silence = True
    d.write()


@scenarios.fault("pitch_length", "energy_length")
def audio_cut_after_caching(d):
    d.use(Fastspeech2Config)
    d.fill_caches()
    d.victim.cut(len(d.victim.samples) - d.random.randint(256, 2000))
    d.write()


@scenarios.fault("wrong_content")
def audio_of_the_same_length_after_caching(d):
    d.fill_caches()
    d.victim.samples = np.resize(d.other.samples, len(d.victim.samples))
    d.write()
    d.settings = ["--deep"]


@scenarios.fault("stale_cache")
def text_changed_after_caching(d):
    d.use_phonemes()
    d.fill_caches()
    d.victim.text = d.other.text
    d.write()


@scenarios.fault("stale_cache")
def one_word_changed_after_caching(d):
    d.use_phonemes()
    d.fill_caches()
    d.victim.text = "yellow " + d.victim.text.split(" ", 1)[1]
    d.write()


@scenarios.fault("stale_cache", is_local=False)
def blanks_turned_on_after_caching(d):
    d.use_phonemes()
    d.fill_caches()
    d.config.add_blank = True
    d.write()


@scenarios.fault("pitch_stats", is_local=False)
def precomputing_was_interrupted(d):
    d.fill_caches()
    (d.folder / "f0/pitch_stats.npy").unlink()


@scenarios.fault("energy_stats", is_local=False)
def statistics_as_plain_floats(d):
    d.use(Fastspeech2Config)
    d.fill_caches()
    np.save(d.folder / "energy/energy_stats.npy", {"mean": 20.0, "std": 15.0})


@scenarios.fault("cache_collision", is_local=False)
def two_datasets_of_one_name(d):
    d.write()
    twin = Clip(d.victim.name, d.victim.samples[:-3000], d.victim.text, d.victim.speaker)
    held_out = Clip("held_out", d.other.samples[::-1], d.other.text, d.other.speaker)
    for name, clip in (("train.csv", twin), ("val.csv", held_out)):
        clip.write(d.folder / "more/wavs")
        (d.folder / "more" / name).write_text(f"audio_file|text\nwavs/{clip.name}.wav|{clip.text}\n")
    d.config.datasets.append(BaseDatasetConfig(**d.dataset.to_dict() | {"path": str(d.folder / "more")}))
    d.config.save_json(d.folder / "voice.json")
    d.clips += [twin, held_out]


@scenarios.fault("empty_dataset", is_local=False)
def too_few_clips_for_its_split(d):
    d.dataset.meta_file_val = ""
    d.write()


@scenarios.fault("bad_setting", is_local=False)
def energy_for_fastpitch(d):
    d.config.compute_energy = True
    d.write()


@scenarios.fault("settings_disagree", is_local=False)
def speakers_turned_on_only_at_the_top(d):
    d.config.use_speaker_embedding = True
    d.write()


@scenarios.fault("unknown_speaker")
def space_after_a_speakers_name(d):
    d.use_speakers()
    d.victim.speaker += " "
    d.write()


@scenarios.fault("speaker_out_of_range", is_local=False)
def smaller_embedding_of_speakers(d):
    d.use_speakers()
    d.n_rows, d.settings = {"speakers": 2}, ["num_speakers=2"]
    d.write()


@scenarios.fault("token_out_of_range")
def smaller_embedding_of_symbols(d):
    d.config.characters = CharactersConfig(characters="abcdefghijklmnopqrstuvwxyz .'-ß", punctuations="")
    d.victim.text = "ß" + d.victim.text
    d.n_rows, d.settings = {"symbols": 31}, ["num_symbols=31"]
    d.write()


@scenarios.fault("bad_shape")
def mask_of_a_shorter_clip(d):
    d.write_masks(n_missing_frames=3)


@pytest.mark.parametrize("name", scenarios)
def test_scenario(data, tmp_path, name):
    dataset = CoquiDataset(data, tmp_path, name)
    with mock.patch.object(librosa, "pyin", remembered_pyin):
        scenarios[name].make(dataset)
        judge(scenarios[name], dataset, dataset.run, dataset.index + 1 + (dataset.dataset.formatter == "coqui"))


def test_a_third_are_sound(report):
    report(scenarios.check_balance())


def test_no_fresh_phonemes_are_taken_for_stale(data, tmp_path):
    """On texts with capitals, quotes, hyphens and abbreviations, which the scenarios' sentences lack."""
    with (data / "text/ljspeech_odd_chapters.csv").open(encoding="utf-8") as file:
        texts = [row[1] for row in csv.reader(file, delimiter="|", quoting=csv.QUOTE_NONE)]
    d = CoquiDataset(data, tmp_path, "fresh")
    d.use_phonemes()
    d.config.compute_f0 = d.config.model_args.use_pitch = False
    speech = np.resize(d.victim.samples, 256 * 300)
    chosen = d.random.sample(texts, int(os.environ.get("N_TEXTS", "60")))
    d.clips[:-1] = [Clip(f"clip{index}", speech, text, "LJ") for index, text in enumerate(chosen)]
    d.write(is_quoted=True)
    open_run(tmp_path / "voice.json")
    assert len(list((tmp_path / "phonemes").iterdir())) == len(chosen)
    ttsprep("verify", tmp_path)
