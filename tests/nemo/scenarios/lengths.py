"""Files of the wrong length. Each scenario names the cause that verify must work out."""

import math

import numpy as np
import soundfile

from scenarios.corpus import PITCH_MIN_HZ, RATES_HZ, Cached, Features, change_tensor, touch_later
from scenarios.registry import scenario


def other_hop(c):
    return c.rng.choice([hop for hop in (128, 160, 200, 256, 300, 512) if hop != c.hop and 4 * hop > c.rate_hz / 45])


def other_rate(c):
    """One at which the window still holds a period of the lowest pitch."""
    return c.rng.choice([rate_hz for rate_hz in RATES_HZ if c.rate_hz != rate_hz < (c.window - 1) * PITCH_MIN_HZ])


@scenario(Cached, "pitch_length", times=4)
def hop_not_a_quarter_with_empty_cache(c):
    c.hop = c.rng.choice([c.window // 8, c.window // 2, 275])
    c.record().cause = rf"hop of {c.window // 4} samples.*win_length={c.window}\b"


@scenario(Cached, "pitch_length", times=3)
def hop_not_a_quarter_with_nemos_cache(c):
    c.hop = c.rng.choice([c.window // 8, c.window // 2, 275])
    c.record().any_cache().cause = rf"hop of {c.window // 4} samples.*win_length={c.window}\b"


@scenario(Cached, "pitch_length", times=6)
def cache_from_another_rate(c):
    rate_hz = other_rate(c)
    c.record().fill_cache(sample_rate=rate_hz).cause = rf"sample_rate={rate_hz}\b"


@scenario(Cached, "pitch_length", times=5)
def cache_from_another_window(c):
    window = 4 * other_hop(c)
    c.record().fill_cache(win_length=window, n_fft=window, sup_data_types=["pitch"]).cause = rf"win_length={window}\b"


@scenario(Cached, "pitch_length window_too_short empty_mel_filters")
def the_report_at_96_khz(c):
    c.rate_hz, c.window, c.hop, c.source_hz, c.tokenizer = 96000, 1024, 256, None, "SpanishChars"
    c.overrides += ["pitch_fmin=65.4063949584961", "pitch_fmax=204.0850067138672"]
    c.record().fill_cache(win_length=1469, n_fft=2048, pitch_fmin=65.41, pitch_fmax=204, sup_data_types=["pitch"])
    c.cause = r"win_length=1469\b"


@scenario(Cached, "pitch_length", times=4)
def cache_made_with_trim(c):
    c.silence_s = 0.25
    c.record().fill_cache(trim=True, trim_top_db=c.rng.choice([60, 40])).cause = "trim=true"


@scenario(Cached, "pitch_length", times=3)
def trim_added_later(c):
    c.silence_s = 0.25
    c.record().fill_cache().cause = "trim=false"
    c.options["trim"] = True


def edit(c, entry, factor):
    samples, rate_hz = soundfile.read(c.audio(entry))
    samples = np.resize(samples, int(len(samples) * factor))
    soundfile.write(c.audio(entry), samples, rate_hz)
    touch_later(c.audio(entry))
    entry["duration"] = len(samples) / rate_hz
    c.cause = "edited"


@scenario(Cached, "pitch_length", times=5)
def audio_edited_after_caching(c):
    edit(c, c.record().fill_cache().victim(), c.rng.choice([2, c.rng.uniform(1.1, 1.8), c.rng.uniform(0.7, 0.9)]))


@scenario(Cached, "pitch_length", times=3)
def pad_multiple_added_later(c):
    c.record().fill_cache().options["pad_multiple"] = c.hop * c.rng.choice([1, 4])
    c.cause = "before pad_multiple"


@scenario(Cached, "pitch_length", times=2)
def pad_multiple_removed(c):
    multiple = c.hop * c.rng.choice([1, 4])
    c.record().fill_cache(pad_multiple=multiple).cause = rf"pad_multiple={multiple}\b"


@scenario(Cached, "cache_collision", times=2)
def same_name_in_both_sets(c):
    c.layout = "{set}"
    c.record().add("train", "train/001.wav")
    c.add("val", "val/001.wav")
    c.any_cache().cause = "same cache"


@scenario(Cached, "cache_collision", times=2)
def slash_against_underscore(c):
    c.record().add(path="a/b_c.wav")
    c.add(path="a_b/c.wav")
    c.any_cache().cause = "same cache"


@scenario(Cached, "cache_collision", times=2)
def same_stem_in_two_formats(c):
    n_samples = int(0.7 * (c.source_hz or c.rate_hz))  # so that no length gives it away
    c.record().add(path="wavs/x.wav", n_samples=n_samples)
    c.add(path="wavs/x.flac", n_samples=n_samples)
    c.any_cache().cause = "same cache"


@scenario(Cached, "cache_collision")
def clips_trimmed_in_one_set(c):
    c.silence_s, c.layout = 0.25, "wavs"
    c.sizes["val"] = 0  # so the training manifest serves for both
    c.record().overrides.append("model.train_ds.dataset.trim=true")
    c.cause = "trim or pad"


@scenario(Cached, "pitch_length", times=4)
def odd_window(c):
    c.source_hz, c.window = None, c.window + 1
    c.record().add(n_samples=c.hop * c.rng.randint(30, 50))
    c.any_cache().cause = "odd win_length"


def stale(c, kind):
    hop = other_hop(c)
    c.record().fill_cache(hop_length=hop, sup_data_types=[kind]).cause = rf"hop_length={hop}\b"


@scenario(Cached, "energy_length", times=3)
def stale_energy(c):
    c.types = ["align_prior_matrix", "pitch", "energy"]
    stale(c, "energy")


@scenario(Cached, "mel_length", times=2)
def stale_mel(c):
    c.types.insert(0, "log_mel")
    stale(c, "log_mel")


@scenario(Cached, "voicing_length")
def stale_voicing(c):
    c.types.append(c.rng.choice(["voiced_mask", "p_voiced"]))
    window = 4 * other_hop(c)
    c.record().fill_cache(win_length=window, n_fft=window, sup_data_types=["pitch", c.types[-1]])
    for path in c.root.glob("sup/pitch/*.pt"):
        path.unlink()
    c.cause = rf"win_length={window}\b"


@scenario(Cached, "pitch_length", times=3)
def one_short_pitch_among_right_ones(c):
    n_cut = c.rng.randint(1, 20)
    change_tensor(c.record().fill_cache().file(c.victim()), lambda pitch: pitch[:-n_cut].clone())
    c.cause = "edited"


@scenario(Cached, "pitch_length")
def pitch_as_long_as_the_tokens(c):
    c.tokenizer, c.tokenizer_options = "EnglishChars", {"pad_with_space": False}
    entry = c.record().fill_cache().victim()
    change_tensor(c.file(entry), lambda pitch: pitch[: len(entry["text"])].clone())
    c.cause = "skip averaging"


@scenario(Features, "pitch_length energy_length voicing_length", times=2)
def features_from_another_hop(c):
    hop = other_hop(c)
    c.record().compute(hop_length=hop).cause = rf"hop_length={hop}\b"


@scenario(Features, "pitch_length energy_length voicing_length", times=2)
def features_from_another_rate(c):
    c.hop = c.window // 4
    rate_hz = other_rate(c)
    c.record().compute(sample_rate=rate_hz).cause = rf"sample_rate={rate_hz}\b"


@scenario(Features, "pitch_length energy_length voicing_length")
def audio_edited_after_features(c):
    edit(c, c.record().compute().victim(), c.rng.uniform(1.2, 1.8))


@scenario(Features, "pitch_length energy_length voicing_length", times=3)
def offset_slice_a_frame_short(c):
    """Resampling rounds the audio up to a whole hop, while the slice's length is rounded down."""
    c.rate_hz, c.window, c.hop, c.source_hz = 22050, 1024, 256, 48000
    entry = c.record().add(n_samples=48000)
    n_source_samples = math.ceil((c.hop * c.rng.randint(40, 60) - 0.9) * c.source_hz / c.rate_hz)
    c.compute()
    entry.update(offset=round(c.rng.uniform(0, 0.2), 2), duration=(n_source_samples + 0.1) / c.source_hz)
    c.cause = "offset"


@scenario(Cached, "pitch_length")
def trim_reference_added_later(c):
    c.silence_s, c.options["trim"] = 0.25, True
    c.record().fill_cache().options["trim_ref"] = 30


@scenario(Cached, "energy_length")
def short_energy_under_a_trim_function(c):
    c.silence_s, c.options["trim"], c.types = 0.2, True, ["align_prior_matrix", "pitch", "energy"]
    c.record().fill_cache(trim_ref=np.mean).trim_by_the_mean()
    change_tensor(c.file(c.victim(), "energy"), lambda energy: energy[:-1].clone())
