"""Corpora that train well, most of them a small step from one that does not."""

import math
import shutil

import numpy as np
import soundfile
import torch

from scenarios.corpus import RATES_HZ, Cached, Features, Folder, change_tensor, set_data_size, touch_later
from scenarios.registry import scenario


@scenario(Cached, times=9)
def plain(c):
    c.record().any_cache()


@scenario(Cached, times=2)
def every_type(c):
    c.types = ["log_mel", "align_prior_matrix", "pitch", "energy", "speaker_id", "voiced_mask", "p_voiced"]
    c.n_speakers = 3
    c.record().any_cache()


@scenario(Cached, times=3)
def right_cache_with_hop_not_a_quarter(c):
    c.hop = c.rng.choice([c.window // 8, c.window // 2, 275])
    c.record().fill_cache(win_length=4 * c.hop, n_fft=4 * c.hop)


@scenario(Cached, times=3)
def faulty_entries_filtered_out(c):
    c.record()
    c.options |= {"min_duration": 0.3, "max_duration": 1.0}
    c.add(path="elsewhere/stereo.wav", n_samples=100, n_channels=2)
    c.add(n_samples=50000)["text"] = "123"
    c.rng.shuffle(c.train)
    c.any_cache()


@scenario(Cached, times=2)
def faulty_entry_ignored(c):
    c.ignore(c.record().add(path="elsewhere/stereo.wav", n_channels=2)).any_cache()


@scenario(Cached, warnings="bad_dtype", times=2)
def float64_pitch(c):
    change_tensor(c.record().fill_cache().file(c.victim()), torch.Tensor.double)


@scenario(Cached, times=2)
def crlf(c):
    c.record().any_cache().rewrite = lambda text: text.replace(b"\n", b"\r\n")


@scenario(Cached)
def lone_cr(c):
    c.record().rewrite = lambda text: text.replace(b"\n", b"\r")


@scenario(Cached)
def no_final_newline(c):
    c.record().any_cache().rewrite = bytes.rstrip


@scenario(Cached, times=2)
def nan_in_an_unused_field(c):
    c.record().any_cache().victim()["snr"] = c.rng.choice([math.nan, -math.inf])


@scenario(Cached, warnings="no_validation_set", times=2)
def one_manifest_for_both_sets(c):
    c.sizes["val"] = 0
    c.record().any_cache()


@scenario(Cached, times=2)
def stems_with_dots(c):
    c.record()
    for name in ("take.1.wav", "take.2.wav", "take.wav"):
        c.add(path=f"wavs/{name}")
    c.any_cache()


@scenario(Cached, times=2)
def relative_paths(c):
    prefix = c.rng.choice(["", "./"])
    for entry in c.record().entries:
        entry["audio_filepath"] = prefix + str(c.audio(entry).relative_to(c.root))
    c.any_cache()


@scenario(Cached, times=3)
def padded_to_a_multiple(c):
    c.options["pad_multiple"] = c.rng.choice([c.hop, 1024, 1000])
    c.record().any_cache()


@scenario(Cached, times=4)
def trimmed_and_resampled(c):
    c.source_hz = c.rng.choice([rate_hz for rate_hz in RATES_HZ if rate_hz != c.rate_hz])
    c.silence_s = 0.2
    c.options |= {"trim": True, "trim_top_db": c.rng.choice([60, 35]), "trim_hop_length": c.rng.choice([512, 256])}
    c.record().any_cache()


@scenario(Cached, times=3)
def mp3_and_flac(c):
    c.record()
    for extension in ("mp3", "flac", "ogg"):
        c.add(path=f"wavs/as_{extension}.{extension}")
    c.any_cache()


@scenario(Cached, times=2)
def wav_of_other_sample_formats(c):
    for entry in c.record().entries:
        subtype = c.rng.choice(["FLOAT", "DOUBLE", "PCM_24", "PCM_32", "ULAW"])
        soundfile.write(c.audio(entry), *soundfile.read(c.audio(entry)), subtype=subtype)
    c.any_cache()


@scenario(Cached, times=2)
def cache_folder_of_its_own(c):
    c.options["pitch_folder"] = c.root / "f0"
    c.record().fill_cache()


@scenario(Cached, times=2)
def statistics_by_speaker(c):
    table = {name: {"pitch_mean": 165, "pitch_std": 35} for name in ("default", "0", "1")}
    c.options |= {"pitch_mean": None, "pitch_std": None, "pitch_stats_path": c.write_json("statistics.json", table)}
    c.with_speakers().record().any_cache()


@scenario(Cached, times=2)
def lengths_on_the_edge_of_a_frame(c):
    c.source_hz = None
    c.record()
    for excess in (-1, 0, 1):
        c.add(n_samples=c.hop * c.rng.randint(30, 40) + excess)
    c.any_cache()


@scenario(Cached)
def odd_window_and_no_multiple_of_the_hop(c):
    c.source_hz, c.window = None, c.window + 1
    for _ in range(3):
        c.add(n_samples=c.hop * c.rng.randint(30, 40) + c.rng.randrange(1, c.hop))
    c.any_cache()


@scenario(Cached)
def audio_copied_after_caching(c):
    for entry in c.record().fill_cache().entries:
        touch_later(c.audio(entry))


@scenario(Cached)
def normalized_text_hides_digits(c):
    c.record().any_cache().victim().update(text="123", normalized_text="one two")


@scenario(Cached)
def phoneme_probability(c):
    c.tokenizer = "EnglishPhonemes"
    c.tokenizer_options["g2p.phoneme_probability"] = 0.5
    c.record().any_cache()


@scenario(Cached)
def entry_without_duration(c):
    c.options["max_duration"] = 0.2  # which then filters nothing
    for entries in c.record().sets.values():
        del c.rng.choice(entries)["duration"]
    c.any_cache()


@scenario(Cached, times=2)
def honest_cache_recomputed(c):
    c.record().fill_cache().flags.append("--deep")


@scenario(Cached, warnings="duration_differs")
def wrong_duration(c):
    c.record().any_cache().victim()["duration"] += 1


@scenario(Cached, times=2)
def english_with_a_loan_word(c):
    c.tokenizer = "EnglishChars"
    c.record().any_cache().victim()["text"] = "At the café"


@scenario(Cached, warnings="speakers_ignored")
def speakers_with_one_voice(c):
    c.types.append("speaker_id")
    c.record().any_cache().lists_speakers = True


@scenario(Cached, warnings="speakers_ignored")
def speakers_that_are_never_loaded(c):
    c.record().any_cache().lists_speakers = True


@scenario(Cached, times=3)
def trimmed_from_a_fixed_reference(c):
    c.silence_s = 0.2
    c.options |= {"trim": True, "trim_ref": c.rng.choice([1.0, 0.3, 0]), "trim_top_db": 35}
    c.record().fill_cache()


@scenario(Cached, times=2)
def trimmed_by_a_function(c):
    c.silence_s, c.options["trim"] = 0.2, True
    c.record().fill_cache(trim_ref=np.mean).trim_by_the_mean()


@scenario(Cached)
def segments_longer_than_every_clip(c):
    c.options["segment_max_duration"] = 1.0
    c.record().any_cache()


@scenario(Cached)
def reference_audio_without_speakers(c):
    c.record().any_cache().types.append("reference_audio")
    c.options["reference_audio_type"] = "ground-truth"


@scenario(Cached, warnings="audio_truncated", times=2)
def wav_a_sample_short(c):
    c.source_hz = None
    path = c.record().audio(c.add(n_samples=40 * c.hop))  # so that the sample is worth a frame
    path.write_bytes(path.read_bytes()[:-2])
    c.fill_cache()


@scenario(Cached)
def wav_with_a_huge_placeholder_size(c):
    set_data_size(c.record().audio(c.victim()), 0xFFFFFFFF)
    c.fill_cache()


@scenario(Cached, warnings="duration_differs")
def duration_of_nan(c):
    c.record().any_cache().victim()["duration"] = math.nan


@scenario(Cached)
def half_an_emoji(c):
    c.record().any_cache().rewrite = lambda text: text.replace(b'"text": "', b'"text": "\\ud83d', 1)


@scenario(Cached, warnings="audio_needs_ffmpeg")
def extension_in_upper_case(c):
    c.record().add(path="wavs/loud.WAV")
    c.needs_ffmpeg.add(("train.json", len(c.train)))


@scenario(Cached, warnings="pitch_range_differs")
def cache_from_a_wider_pitch_range(c):
    c.record().add(pitch_hz=330)
    c.fill_cache(pitch_fmax=400)


@scenario(Cached, warnings="pitch_stats")
def statistics_of_another_voice(c):
    for _ in range(3):
        c.add(n_samples=2 * (c.source_hz or c.rate_hz), pitch_hz=c.rng.uniform(105, 115))
    c.any_cache()


@scenario(Features, times=6)
def plain_features(c):
    c.record().compute()


@scenario(Features, times=3)
def rounded_down_durations(c):
    for entry in c.record().compute().entries:
        entry["duration"] = math.floor(100 * entry["duration"]) / 100


@scenario(Features)
def blank_line_in_features_manifest(c):
    c.record().compute().rewrite = lambda text: text.replace(b"\n", b"\n\n", 1)


@scenario(Features, times=2)
def offsets_without_resampling(c):
    c.source_hz, c.seconds = None, (1.0, 1.2)
    for entry in c.record().compute().entries:
        entry.update(offset=round(c.rng.uniform(0, 0.3), 2), duration=round(c.rng.uniform(0.6, 0.7), 2))


@scenario(Features)
def same_stem_in_two_folders(c):
    c.record().add(path="a/same.wav")
    c.add(path="b/same.wav")
    c.compute()


@scenario(Folder, times=2)
def built(c):
    c.record().build().flags.append("--deep")


@scenario(Folder, times=2)
def built_by_another_tool(c):
    c.record().build().disown()


@scenario(Folder, warnings="folder_moved")
def copied_folder(c):
    c.verified = shutil.copytree(c.record().build().out, c.root / "copy")


@scenario(Folder, warnings="build_failed")
def build_that_rejected_too_much(c):
    c.record().audio(c.add()).unlink()
    c.build(status=1, with_durations=False)
