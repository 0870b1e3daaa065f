"""The C API of include/ttsprep, through ctypes, which releases the GIL for every call."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Union

from ._errors import BY_STATUS, Error, UsageError
from ._reports import Report

NATIVE = Path(__file__).parent / "_native"

StrPath = Union[str, "os.PathLike[str]"]
ProgressFunction = ctypes.CFUNCTYPE(c_bool, c_void_p, c_char_p, c_size_t, c_size_t)


class ErrorRecord(ctypes.Structure):
    _fields_ = (("status", c_int), ("code", c_char * 32), ("message", c_char * 2012))

    def exception(self, report: Report | None = None) -> Error:
        return BY_STATUS[self.status](self.message.decode(errors="replace"), self.code.decode(), report)


class Strings(ctypes.Structure):
    _fields_ = (("items", POINTER(c_char_p)), ("count", c_size_t))


class Transcript(ctypes.Structure):
    _fields_ = (("spoken", c_char_p), ("phonemes", Strings), ("ids", POINTER(ctypes.c_int64)))


class Options(ctypes.Structure):
    _fields_ = (
        ("n_threads", c_int),
        ("device", c_int),
        ("refit", c_bool),
        ("deep", c_bool),
        ("strict", c_bool),
        ("recheck", c_bool),
        ("model_only", c_bool),
        ("progress", ProgressFunction),
        ("user", c_void_p),
        ("shard", c_int),
        ("n_shards", c_int),
        ("depfile", c_char_p),
        ("nemo_version", c_char_p),
        ("vocoder", c_char_p),
        ("reserved", c_void_p * 4),
    )


class ManifestOptions(ctypes.Structure):
    _fields_ = (
        ("audio_dir", c_char_p),
        ("columns", c_char_p),
        ("speaker_level", c_int),
        ("validation_output", c_char_p),
        ("validation_size", c_double),
        ("seed", c_uint64),
        ("encoding", c_char_p),
        ("subset", c_char_p),
        ("no_text", c_bool),
        ("speakers", Strings),
        ("separator", c_char_p),
        ("reserved", c_void_p * 2),
    )


_OUT, _HZ, _ERR = POINTER(c_void_p), POINTER(c_double), POINTER(ErrorRecord)

# The result, then the arguments.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "ttsprep_version": (c_char_p,),
    "ttsprep_settings_create": (c_int, c_char_p, Strings, _OUT, _ERR),
    "ttsprep_settings_set": (c_int, c_void_p, c_char_p, _ERR),
    "ttsprep_settings_destroy": (None, c_void_p),
    "ttsprep_report_summary": (c_char_p, c_void_p),
    "ttsprep_report_findings": (c_char_p, c_void_p),
    "ttsprep_report_json": (c_char_p, c_void_p),
    "ttsprep_report_destroy": (None, c_void_p),
    "ttsprep_build": (c_int, Strings, Strings, c_char_p, c_void_p, POINTER(Options), _OUT, _ERR),
    "ttsprep_align": (c_int, Strings, c_char_p, c_void_p, POINTER(Options), _OUT, _ERR),
    "ttsprep_relocate": (c_int, c_char_p, c_char_p, POINTER(Options), _OUT, _ERR),
    "ttsprep_merge": (c_int, c_char_p, POINTER(Options), _OUT, _ERR),
    "ttsprep_verify": (c_int, c_char_p, c_void_p, POINTER(Options), _OUT, _ERR),
    "ttsprep_write_page": (c_int, c_char_p, c_char_p, Strings, POINTER(Options), _OUT, _ERR),
    "ttsprep_manifest_sources": (c_int, Strings, c_char_p, POINTER(ManifestOptions), POINTER(Options), _OUT, _ERR),
    "ttsprep_segment": (c_int, Strings, c_char_p, c_void_p, POINTER(ManifestOptions), POINTER(Options), _OUT, _ERR),
    "ttsprep_config": (c_int, c_void_p, _OUT, _ERR),
    "ttsprep_nemo_script": (c_int, c_char_p, Strings, POINTER(Options), _OUT, _ERR),
    "ttsprep_front_end_create": (c_int, c_char_p, c_void_p, c_int, _OUT, _ERR),
    "ttsprep_front_end_destroy": (None, c_void_p),
    "ttsprep_text": (c_int, c_void_p, c_char_p, POINTER(Transcript), _ERR),
    "ttsprep_mel_create": (c_int, c_void_p, _OUT, _ERR),
    "ttsprep_mel_destroy": (None, c_void_p),
    "ttsprep_mel_bands": (c_size_t, c_void_p),
    "ttsprep_mel_frames": (c_size_t, c_void_p, c_size_t),
    "ttsprep_mel_compute": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, _ERR),
    "ttsprep_pyin_create": (c_int, c_int, c_int, c_int, c_double, c_double, _OUT, _ERR),
    "ttsprep_pyin_destroy": (None, c_void_p),
    "ttsprep_pyin_frames": (c_size_t, c_void_p, c_size_t),
    "ttsprep_pyin_states": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, _ERR),
    "ttsprep_speech_pitch_create": (c_int, c_int, c_int, c_int, c_double, c_double, _OUT, _ERR),
    "ttsprep_speech_pitch_destroy": (None, c_void_p),
    "ttsprep_speech_pitch_frames": (c_size_t, c_void_p, c_size_t),
    "ttsprep_speech_pitch_range": (c_int, c_void_p, c_void_p, c_void_p, c_size_t, _HZ, _HZ, _ERR),
    "ttsprep_speech_pitch_compute": (c_int, c_void_p, c_void_p, c_size_t, c_void_p, c_void_p, _ERR),
    "ttsprep_prior": (c_int, c_size_t, c_size_t, c_bool, c_void_p, _ERR),
}


def _load() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(NATIVE / "lib" / "libttsprep.so"))
    except OSError as error:
        raise ImportError(
            f"ttsprep cannot load its C library: {error}. Unless it comes from `make wheel`, it uses the system's "
            "libsndfile, FLAC, mpg123, libsamplerate, soxr, libebur128, FFTW, cJSON, utf8proc, ICU, xxHash, libyaml, "
            "libdeflate and libarchive; install the missing one, or install a wheel that `make wheel` made"
        ) from error
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


library = _load()


def call(function: Any, *arguments: object) -> None:
    """Calls a function whose last parameter is the error record, and raises its failure."""
    record = ErrorRecord()
    if function(*arguments, record) != 0:
        raise record.exception()


def encode(text: StrPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise UsageError(f"{text!r} holds a null character; remove it", "bad_argument")
    return encoded


def encode_optional(text: StrPath | None) -> bytes | None:
    return None if text is None else encode(text)


def strings(texts: StrPath | Iterable[StrPath]) -> Strings:
    """A lone string or path counts as a list of one."""
    items = [encode(texts)] if isinstance(texts, (str, bytes, os.PathLike)) else [encode(text) for text in texts]
    return Strings((c_char_p * len(items))(*items), len(items))


def whole_number(name: str, value: float, most: int = 2**31 - 1, least: int = 1) -> int:
    """ctypes would wrap a number that is too large, and say nothing."""
    if not (least <= value <= most and value == int(value)):
        raise UsageError(f"{name} is {value}; give a whole number from {least} to {most}", "bad_argument")
    return int(value)
