"""The speech tracker's frame error, beside Praat's. docs/benchmarks.md holds the figures that these tests report."""

import ctypes
import os
from ctypes import byref, c_double, c_size_t, c_void_p
from pathlib import Path

import librosa
import numpy as np
import parselmouth
import pytest
from known_voices import RATE_HZ, VOICES, speak, spoil, wrong_frames

HOP = 256
SEEDS = range(1000, 1008)  # the tracker's constants were chosen on seeds under 100
PTDB_OFFSET_S = 0.0225  # of the first row of a reference


@pytest.fixture(scope="module")
def ours():
    """ours(samples) is F0 and the frames' times, with the range found from that clip alone."""
    build = Path(os.environ.get("TTSPREP_BUILD") or Path(__file__).resolve().parents[2] / "build")
    library, error = ctypes.CDLL(str(build.resolve() / "libttsprep.so")), ctypes.create_string_buffer(4096)

    def track(samples, rate_hz=RATE_HZ, hop=HOP):
        handle, f0_hz = c_void_p(), np.empty(1 + len(samples) // hop, np.float32)
        assert library.ttsprep_speech_pitch_create(rate_hz, 0, hop, c_double(), c_double(), byref(handle), error) == 0
        arrays = samples.ctypes, c_size_t(len(samples)), f0_hz.ctypes, None
        assert library.ttsprep_speech_pitch_compute(handle, *arrays, error) == 0
        library.ttsprep_speech_pitch_destroy(handle)
        return f0_hz, np.arange(len(f0_hz)) * hop / rate_hz

    return track


def praat(samples, **options):
    pitch = parselmouth.Sound(samples.astype(np.float64), RATE_HZ).to_pitch_ac(**options)
    return pitch.selected_array["frequency"], pitch.xs()


def praat_in_two_passes(samples):
    """With a range from the quartiles of a first pass, as Praat's users often set it."""
    f0_hz, times = praat(samples, time_step=0.01, pitch_floor=50, pitch_ceiling=700)
    if not f0_hz.any():
        return f0_hz, times
    low_hz, high_hz = np.percentile(f0_hz[f0_hz > 0], [25, 75])
    return praat(samples, time_step=0.01, pitch_floor=0.75 * low_hz, pitch_ceiling=1.5 * high_hz)


def nearest(track, seconds):
    f0_hz, times = track
    return f0_hz[np.clip(np.rint((seconds - times[0]) / (times[1] - times[0])).astype(int), 0, len(f0_hz) - 1)]


def compare(ours, report, wrong_with):
    """Our frame error and Praat's, in percent. wrong_with(tracker) lists the wrong frames of each clip."""
    errors = [100 * np.concatenate(wrong_with(tracker)).mean() for tracker in (ours, praat, praat_in_two_passes)]
    report("ours {:.1f}%, Praat {:.1f}%, Praat in two passes {:.1f}%".format(*errors))
    return errors[:2]


def against_references(clips):
    """Each row of a reference is compared with the nearest frame."""
    return lambda tracker: [wrong_frames(nearest(tracker(samples), times), f0_hz) for samples, times, f0_hz in clips]


def load(path, rate_hz=RATE_HZ):
    return librosa.load(path, sr=rate_hz)[0]


@pytest.fixture(scope="module")
def utterances():
    return {name: [speak(voice, seed) for seed in SEEDS] for name, voice in VOICES.items()}


@pytest.fixture(scope="module")
def ptdb(data):
    clips = []
    for name in ("F01_sa1", "M01_sa1"):
        f0_hz = np.loadtxt(data / f"ptdb_tug/f0/ref_{name}.f0", usecols=0)
        times = PTDB_OFFSET_S + 0.01 * np.arange(len(f0_hz))
        clips.append((load(data / f"ptdb_tug/audio/mic_{name}.flac"), times, f0_hz))
    return clips


@pytest.mark.parametrize("condition", ["clean", "white 20", "white 5", "pink 10"])
@pytest.mark.parametrize("voice", VOICES)
def test_known_f0(ours, report, utterances, voice, condition):
    def wrong_with(tracker):
        """At the tracker's own frames."""
        wrong = []
        for seed, utterance in zip(SEEDS, utterances[voice], strict=True):
            f0_hz, times = tracker(spoil(utterance.samples, RATE_HZ, condition, seed))
            wrong.append(wrong_frames(f0_hz, utterance.f0_at(times)))
        return wrong

    our_error, praat_error = compare(ours, report, wrong_with)
    assert our_error <= praat_error


def test_laryngograph(ours, report, ptdb):
    our_error, praat_error = compare(ours, report, against_references(ptdb))
    assert our_error <= min(praat_error, 4)


@pytest.mark.parametrize("condition", ["white 10", "pink 10", "hum 20", "rumble 0", "click", "offset", "telephone"])
def test_laryngograph_with_a_fault(ours, report, ptdb, condition):
    clips = [(spoil(samples, RATE_HZ, condition), *reference) for samples, *reference in ptdb]
    our_error, praat_error = compare(ours, report, against_references(clips))
    assert our_error <= praat_error


@pytest.mark.parametrize(("rate_hz", "hop"), [(8000, 80), (16000, 256), (24000, 120), (44100, 1024), (96000, 1024)])
def test_laryngograph_on_other_grids(ours, report, ptdb, rate_hz, hop):
    wrong = []
    for samples, times, true_hz in ptdb:
        f0_hz, frame_times = ours(librosa.resample(samples, orig_sr=RATE_HZ, target_sr=rate_hz), rate_hz, hop)
        wrong.append(wrong_frames(f0_hz, nearest((true_hz, times), frame_times)))
    error = 100 * np.concatenate(wrong).mean()
    report(f"{error:.1f}%")
    assert error <= 4


def test_your_own_references(ours, report):
    """TTSPREP_F0_DATA has a folder for each set, in which NAME.f0 lists seconds and Hz (0: unvoiced) for NAME.wav."""
    root = Path(os.environ.get("TTSPREP_F0_DATA") or pytest.skip("needs reference F0, and TTSPREP_F0_DATA is not set"))
    errors = {}
    for folder in sorted({path.parent for path in root.glob("*/*.f0")}):
        clips = [(load(path.with_suffix(".wav")), *np.loadtxt(path).T) for path in sorted(folder.glob("*.f0"))]
        report(f"{folder.name}, {len(clips)} clips")
        errors[folder.name] = compare(ours, report, against_references(clips))
    assert errors, f"{root} has no SET/NAME.f0"
    assert all(our_error <= praat_error for our_error, praat_error in errors.values()), errors
