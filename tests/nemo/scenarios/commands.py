"""Faults in the training command, or in a file that all its entries share."""

from scenarios.corpus import Cached, Features
from scenarios.registry import scenario


@scenario(Cached, "sup_data_order", times=2)
def types_in_another_order(c):
    c.types = c.rng.choice([["pitch", "align_prior_matrix"], ["align_prior_matrix", "energy", "pitch"]])
    c.record().any_cache()


@scenario(Cached, "sup_data_types")
def misspelt_type(c):
    c.record().any_cache().types.append("speaker")


@scenario(Cached, "sup_data_types")
def speakers_without_their_type(c):
    c.record().any_cache().n_speakers = 3


@scenario(Cached, "sup_data_types")
def no_pitch(c):
    c.record().types.remove("pitch")


@scenario(Cached, "sup_data_types")
def reference_audio_without_speaker_id(c):
    c.record().any_cache().types.append("reference_audio")


@scenario(Cached, "bad_setting")
def pitch_from_zero(c):
    c.record().overrides.append("pitch_fmin=0")


@scenario(Cached, "bad_setting")
def window_by_another_name(c):
    c.record().any_cache().overrides.append("window=hanning")


@scenario(Cached, "settings_disagree", times=2)
def model_with_its_own_hop(c):
    c.record().any_cache().overrides.append(f"model.preprocessor.n_window_stride={c.hop // 2}")


@scenario(Cached, "settings_disagree")
def model_with_its_own_rate(c):
    c.record().any_cache().overrides.append("model.preprocessor.sample_rate=32000")


@scenario(Cached, "settings_disagree")
def model_pads_its_mel(c):
    c.record().any_cache().overrides.append("model.preprocessor.pad_to=16")


@scenario(Cached, "settings_disagree")
def model_pads_exactly(c):
    c.record().any_cache().overrides.append("+model.preprocessor.exact_pad=true")


@scenario(Features, "settings_disagree")
def prior_with_its_own_hop(c):
    c.record().compute().overrides.append(f"model.train_ds.dataset.align_prior_hop_length={2 * c.hop}")


@scenario(Cached, "bad_grid")
def window_longer_than_the_transform(c):
    c.record().n_fft = c.window // 2


@scenario(Cached, "window_too_short")
def window_shorter_than_a_period(c):
    c.record().overrides.append("pitch_fmin=15")


@scenario(Cached, "pitch_range", times=2)
def pitch_range_that_pyin_refuses(c):
    c.record().overrides.append(c.rng.choice(["pitch_fmax=30000", "pitch_fmax=80", "pitch_fmax=100"]))


@scenario(Cached, "empty_mel_filters")
def more_bands_than_bins(c):
    c.record().any_cache().overrides.append("n_mel_channels=1024")


@scenario(Cached, "mel_range")
def bands_above_half_the_rate(c):
    c.record().any_cache().overrides.append(f"highfreq={c.rate_hz}")


@scenario(Cached, "pitch_stats")
def no_deviation(c):
    c.record().any_cache().overrides.append(c.rng.choice(["pitch_std=0", "pitch_std=null"]))


@scenario(Cached, "bad_tokenizer")
def dictionary_missing(c):
    c.tokenizer = "EnglishPhonemes"
    c.record().tokenizer_options["g2p.phoneme_dict"] = c.root / "absent.txt"


@scenario(Cached, "empty_dataset")
def everything_filtered_out(c):
    c.record().options["min_duration"] = 5


@scenario(Cached, "bad_path")
def relative_and_absolute_paths(c):
    entry = c.record().victim()
    entry["audio_filepath"] = str(c.audio(entry).relative_to(c.root))


@scenario(Cached, "file_missing")
def manifest_missing(c):
    c.record().overrides.append("validation_datasets=absent.json")


@scenario(Cached, "bad_ignore_file")
def ignore_file_of_text(c):
    (c.root / "ignore.txt").write_text(c.record().victim()["audio_filepath"] + "\n")
    c.options["ignore_file"] = c.root / "ignore.txt"


@scenario(Cached, "bad_ignore_file")
def ignore_file_without_durations(c):
    for entry in c.record().ignore(c.victim()).entries:
        del entry["duration"]


@scenario(Features, "bad_table")
def speaker_map_as_a_list(c):
    c.record().compute().speakers = list(c.speakers)


@scenario(Cached, "bad_ignore_file")
def ignore_file_for_nemo_3(c):
    c.options["ignore_file"] = c.write_json("ignore.json", [c.record().victim()["audio_filepath"]])


@scenario(Cached, "bad_target")
def dataset_of_nemo_1(c):
    c.record().overrides.append("model.train_ds.dataset._target_=nemo.collections.tts.torch.data.TTSDataset")


@scenario(Cached, "bad_target")
def g2p_of_nemo_1(c):
    c.tokenizer = "EnglishPhonemes"
    c.record().tokenizer_options["g2p._target_"] = "nemo_text_processing.g2p.modules.EnglishG2p"
