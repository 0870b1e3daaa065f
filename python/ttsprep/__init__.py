"""Verified training data for FastPitch-style TTS models."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._commands import Device, Progress, align, build, merge, relocate, verify
from ._config import ConfigReport, config
from ._errors import DataError, Error, ResourceError, UnsupportedError, UsageError
from ._library import library as _c
from ._manifest import ManifestCounts, ManifestReport, manifest
from ._nemo import ScriptReport, nemo
from ._page import PageReport, report
from ._reports import AlignReport, BuildReport, Counts, Finding, RelocateReport, Report, VerifyReport
from ._segment import LeftOut, SegmentReport, segment
from ._text import FrontEnd, text

if TYPE_CHECKING:
    from ._features import energy, log_mel, prior
    from ._pyin import pyin
    from ._speech_pitch import speech_pitch, speech_pitch_range
else:
    # Imported at first use, so that the command does not wait for NumPy.
    _ARRAY_FUNCTIONS = {
        "energy": "._features",
        "log_mel": "._features",
        "prior": "._features",
        "pyin": "._pyin",
        "speech_pitch": "._speech_pitch",
        "speech_pitch_range": "._speech_pitch",
    }

    def __getattr__(name: str) -> object:
        if name not in _ARRAY_FUNCTIONS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(_ARRAY_FUNCTIONS[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


__version__: str = _c.ttsprep_version().decode()

__all__ = [
    "AlignReport",
    "BuildReport",
    "ConfigReport",
    "Counts",
    "DataError",
    "Device",
    "Error",
    "Finding",
    "FrontEnd",
    "LeftOut",
    "ManifestCounts",
    "ManifestReport",
    "PageReport",
    "Progress",
    "RelocateReport",
    "Report",
    "ResourceError",
    "ScriptReport",
    "SegmentReport",
    "UnsupportedError",
    "UsageError",
    "VerifyReport",
    "align",
    "build",
    "config",
    "energy",
    "log_mel",
    "manifest",
    "merge",
    "nemo",
    "prior",
    "pyin",
    "relocate",
    "report",
    "segment",
    "speech_pitch",
    "speech_pitch_range",
    "text",
    "verify",
]
