"""Faults in what one audio file, cache file or manifest entry holds."""

import json
import math

import numpy as np
import soundfile
import torch

from scenarios.corpus import N_SPEAKERS, Cached, Features, change_tensor, set_data_size
from scenarios.registry import scenario


def cut_off(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])


def replace_at(index, value):
    return lambda tensor: tensor.index_fill(-1, torch.tensor(index), value)


@scenario(Cached, "audio_missing")
def audio_deleted(c):
    c.record().any_cache().audio(c.victim()).unlink()


@scenario(Cached, "audio_missing")
def filtered_audio_deleted(c):
    c.record().audio(c.add(n_samples=600)).unlink()


@scenario(Cached, "audio_undecodable")
def audio_is_a_web_page(c):
    c.record().any_cache().audio(c.victim()).write_text("<html>Not found</html>")


@scenario(Cached, "audio_undecodable")
def wav_with_a_size_of_zero(c):
    set_data_size(c.record().any_cache().audio(c.victim()), 0)


@scenario(Cached, "random_segment")
def clip_longer_than_a_segment(c):
    c.record().add(n_samples=2 * (c.source_hz or c.rate_hz))
    c.options["segment_max_duration"] = 1.0


@scenario(Cached, "audio_truncated", unseen="NeMo pairs the samples that are left with the whole text")
def cut_off_wav(c):
    cut_off(c.record().audio(c.mark(c.victim())), c.rng.uniform(0.5, 0.9))


@scenario(Cached, "audio_truncated", times=2)
def cut_off_flac(c):
    entry = c.record().add(path="wavs/cut.flac")
    cut_off(c.fill_cache().audio(entry), c.rng.uniform(0.3, 0.95))


@scenario(Cached, "stereo_audio", times=2)
def stereo(c):
    c.record().write_audio(c.victim(), n_channels=2)


@scenario(Cached, "stereo_audio")
def ignored_entry_listed_twice(c):
    entry = c.record().add(n_channels=2)
    c.ignore(entry).train.append(entry)


@scenario(Features, "stereo_audio")
def stereo_with_features(c):
    c.record().write_audio(c.victim(), n_channels=2)
    c.compute()


@scenario(Cached, "too_short")
def half_a_window_of_audio(c):
    c.source_hz, c.options["min_duration"] = None, None
    c.record().add(n_samples=c.grid()["n_fft"] // 2)


@scenario(Cached, "audio_not_finite")
def nan_in_the_audio(c):
    path = c.record().any_cache().audio(c.victim())
    samples, rate_hz = soundfile.read(path)
    samples[c.rng.randrange(len(samples))] = math.nan
    soundfile.write(path, samples, rate_hz, subtype="FLOAT")


@scenario(Cached, "audio_out_of_range", unseen="NeMo trains on the samples as they are")
def floats_at_the_scale_of_integers(c):
    path = c.record().audio(c.mark(c.victim()))
    samples, rate_hz = soundfile.read(path)
    soundfile.write(path, 32768 * samples, rate_hz, subtype="FLOAT")


@scenario(Cached, "offset_ignored")
def offset_in_the_old_dataset(c):
    c.seconds = (0.9, 1.1)
    c.record().any_cache().victim().update(offset=0.3, duration=0.5)


@scenario(Cached, "tensor_empty")
def empty_cache_file(c):
    cut_off(c.record().fill_cache().file(c.victim(), c.types[-1]), 0)


@scenario(Cached, "tensor_truncated", times=2)
def cut_off_cache_file(c):
    cut_off(c.record().fill_cache().file(c.victim(), c.types[-1]), c.rng.uniform(0.1, 0.95))


@scenario(Cached, "tensor_corrupt")
def text_in_a_cache_file(c):
    c.record().fill_cache().file(c.victim()).write_text("version 1\noid sha256:0123456789abcdef\nsize 2048\n")


@scenario(Cached, "tensor_unsupported")
def numpy_array_saved_by_torch(c):
    change_tensor(c.record().fill_cache().file(c.victim()), torch.Tensor.numpy)


@scenario(Cached, "tensor_unsupported")
def view_of_absurd_length(c):
    change_tensor(c.record().fill_cache().file(c.victim()), lambda pitch: pitch[:1].expand(2**40))


@scenario(Cached, "file_unreadable")
def folder_in_place_of_a_cache_file(c):
    path = c.record().fill_cache().file(c.victim())
    path.unlink()
    path.mkdir()


@scenario(Cached, "not_finite", times=2)
def nan_in_a_cache_file(c):
    path = c.record().fill_cache().file(c.victim(), c.types[-1])
    change_tensor(path, replace_at(c.rng.randrange(20), c.rng.choice([math.nan, math.inf])))


@scenario(Cached, "bad_shape", times=2)
def pitch_with_a_batch_dimension(c):
    change_tensor(c.record().fill_cache().file(c.victim()), lambda pitch: pitch.unsqueeze(c.rng.choice([0, 1])))


@scenario(Cached, "bad_shape")
def mel_with_other_bands(c):
    c.types.insert(0, "log_mel")
    c.record().fill_cache(n_mels=64)


@scenario(Cached, "pitch_not_hz", times=2)
def pitch_stored_in_other_units(c):
    entry = c.record().add(pitch_hz=150)
    change_tensor(c.fill_cache().file(entry), c.rng.choice([torch.log1p, lambda pitch: (pitch - 165) / 35]))


@scenario(Cached, "wrong_content", times=2)
def audio_replaced_at_the_same_length(c):
    c.types = ["align_prior_matrix", "pitch"]
    entry = c.record().add(n_samples=20000, pitch_hz=120)
    c.fill_cache().write_audio(entry, n_samples=20000, pitch_hz=200)
    c.flags.append("--deep")


@scenario(Features, "file_missing")
def feature_never_computed(c):
    c.record().compute().file(c.victim(), c.rng.choice(["pitch", "energy", "voiced_mask"])).unlink()


@scenario(Features, "tensor_truncated")
def cut_off_feature(c):
    cut_off(c.record().compute().file(c.victim()), c.rng.uniform(0.1, 0.95))


@scenario(Features, "bad_dtype")
def mask_of_floats(c):
    path = c.record().compute().file(c.victim(), "voiced_mask")
    np.save(path, np.load(path).astype(np.float32))


@scenario(Features, "bad_path")
def audio_outside_audio_dir(c):
    entry = c.record().compute().victim()
    entry["audio_filepath"] = str(c.audio(entry).rename(c.root.parent / "outside.wav"))


@scenario(Cached, "too_many_tokens", times=2)
def transcript_of_a_longer_clip(c):
    c.record().any_cache().victim()["text"] = "the old dog " * 15


@scenario(Cached, "tokens_equal_frames")
def a_token_for_every_frame(c):
    c.source_hz, c.tokenizer, c.tokenizer_options = None, "EnglishChars", {"pad_with_space": False}
    n_frames = c.rate_hz // c.hop
    c.record().add(n_samples=(n_frames - 1) * c.hop)["text"] = "a" * n_frames
    c.any_cache()


@scenario(Cached, "no_tokens", times=2)
def text_of_digits(c):
    c.tokenizer = c.rng.choice(["EnglishChars", "SpanishChars", "GermanChars"])
    c.record().any_cache().victim()["text"] = c.rng.choice(["123", ""])


@scenario(Cached, "no_tokens")
def text_of_marks(c):
    c.record().any_cache().victim()["text"] = "..."


@scenario(Cached, "text_lost")
def text_in_another_script(c):
    c.tokenizer = c.rng.choice(["SpanishChars", "GermanChars"])
    c.record().any_cache().victim()["text"] = "доброе утро"


def with_text(c, text):
    c.tokenizer, c.sizes["val"] = "EnglishChars", 1
    entry = c.mark(c.record().any_cache().victim())
    entry["text"] = text
    return entry


@scenario(Cached, "text_lost", unseen="NeMo skips or folds such letters and trains")
def letters_that_english_lacks(c):
    with_text(c, "Süße Größe")


@scenario(Cached, "digits_dropped", unseen="NeMo skips them and trains")
def digits_among_words(c):
    with_text(c, "Room 12")


@scenario(Cached, "symbols_dropped", unseen="NeMo skips them and trains")
def symbol_among_words(c):
    with_text(c, "Fog & snow")


@scenario(Cached, "text_differs", unseen="NeMo reads only the normalized text")
def outdated_normalized_text(c):
    with_text(c, "Green path")["normalized_text"] = "Green bath"


@scenario(Cached, "in_both_splits", unseen="NeMo trains and validates on it", times=2)
def one_clip_in_both_sets(c):
    c.record().sets.setdefault("val", []).append(c.mark(c.victim()))
    c.any_cache()


@scenario(Cached, "speaker_out_of_range", times=2)
def speaker_past_the_table(c):
    c.with_speakers().record().any_cache().victim()["speaker"] = c.rng.choice([N_SPEAKERS, 225, -1])


@scenario(Cached, "speaker_not_integer")
def speaker_by_name(c):
    c.with_speakers().record().any_cache().victim()["speaker"] = c.rng.choice(["p225", "1"])


@scenario(Cached, "speaker_missing")
def entry_without_speaker(c):
    del c.with_speakers().record().any_cache().victim()["speaker"]


@scenario(Features, "unknown_speaker")
def speaker_not_in_the_map(c):
    c.record().compute().victim()["speaker"] = "stranger"
    c.statistics["stranger"] = c.statistics["default"]


@scenario(Features, "pitch_stats")
def speaker_without_statistics(c):
    del c.record().compute().statistics[c.victim()["speaker"]]


def with_durations(c, change):
    """Gives the command a durs_file, in which one entry's durations are changed, or left out for None."""
    c.source_hz, c.tokenizer, c.tokenizer_options = None, "EnglishChars", {"pad_with_space": False}
    table, victim = {}, c.record().any_cache().victim()
    for entry in c.entries:
        n_frames = 1 + soundfile.info(c.audio(entry)).frames // c.hop
        durations = torch.linspace(0, n_frames, len(entry["text"]) + 1).round().long().diff()
        table[c.audio(entry).stem] = change(durations) if entry is victim else durations
    torch.save({stem: value for stem, value in table.items() if value is not None}, c.root / "durations.pt")
    c.types.insert(0, "durations")
    c.options |= {"durs_file": c.root / "durations.pt", "durs_type": "aligner-based"}


def moved_from_first(n_frames):
    return lambda durations: torch.cat([durations[:1] - n_frames, durations[1:2] + n_frames, durations[2:]])


@scenario(Cached, times=2)
def right_durations_with_a_zero(c):
    with_durations(c, lambda durations: moved_from_first(durations[0])(durations))


@scenario(Cached, "duration_sum", times=2)
def durations_a_frame_off(c):
    with_durations(c, lambda durations: replace_at(0, durations[0] + c.rng.choice([-1, 1]))(durations))


@scenario(Cached, "duration_count")
def durations_of_other_tokens(c):
    with_durations(c, lambda durations: torch.nn.functional.pad(durations, (1, 1)))


@scenario(Cached, "duration_negative")
def negative_duration(c):
    with_durations(c, moved_from_first(50))


@scenario(Cached, "duration_overflow")
def durations_of_uninitialised_memory(c):
    with_durations(c, replace_at([0, 1], 2**62 + 1))


@scenario(Cached, "bad_dtype")
def durations_as_floats(c):
    with_durations(c, torch.Tensor.float)


@scenario(Cached, "durations_missing")
def durations_without_one_stem(c):
    with_durations(c, lambda _: None)


def change_line(c, change):
    index = c.rng.randrange(len(c.record().any_cache().train))

    def rewrite(text):
        return b"".join(change(line) if i == index else line for i, line in enumerate(text.splitlines(keepends=True)))

    c.rewrite = rewrite


@scenario(Cached, "bad_json", times=2)
def line_that_is_not_json(c):
    faults = [(b'"', b"'"), (b"}", b",}"), (b"}", b""), (b'"text": "', b'"text": "\t')]
    old, new = c.rng.choice(faults)
    change_line(c, lambda line: line.replace(old, new))


@scenario(Cached, "manifest_format")
def blank_line(c):
    change_line(c, lambda line: line + b"\n")


@scenario(Cached, "manifest_format")
def byte_order_mark(c):
    c.record().any_cache().rewrite = lambda text: text.decode().encode(c.rng.choice(["utf-8-sig", "utf-16"]))


@scenario(Cached, "bad_encoding")
def two_encodings_in_one_manifest(c):
    c.record().any_cache().rewrite = lambda text: text.replace(b'"text": "', '"text": "é'.encode())[:-2] + b"\xe9}\n"


@scenario(Cached, "manifest_format")
def manifest_as_one_array(c):
    c.record().any_cache().rewrite = lambda _: json.dumps(c.train, indent=2).encode()


@scenario(Cached, "manifest_format")
def one_object_over_several_lines(c):
    c.record().rewrite = lambda _: json.dumps(c.train[0], indent=2).encode()


@scenario(Cached, "manifest_format")
def byte_order_mark_of_a_joined_file(c):
    c.record().rewrite = lambda text: text.replace(b"\n", b"\n\xef\xbb\xbf", 1)


@scenario(Cached, "manifest_format")
def crlf_through_a_text_stream(c):
    c.record().rewrite = lambda text: text.replace(b"\n", b"\r\r\n")


@scenario(Cached, "bad_json")
def line_with_a_form_feed(c):
    change_line(c, lambda line: line.replace(b"}", b"}\f"))


@scenario(Cached, "audio_undecodable")
def flac_damaged_in_the_middle(c):
    path = c.record().audio(c.add(path="wavs/damaged.flac", n_samples=60000))
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 3] + b"U" * 200 + whole[len(whole) // 3 + 200 :])


@scenario(Cached, "bad_field", times=2)
def field_missing_or_quoted(c):
    old, new = c.rng.choice([(b'"text"', b'"normalized_text"'), (b'"audio_filepath"', b'"path"')])
    change_line(c, lambda line: line.replace(old, new))


@scenario(Features, "bad_field")
def features_entry_without_duration(c):
    del c.record().compute().victim()["duration"]
