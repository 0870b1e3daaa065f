"""segment: a manifest of clips from long recordings and their texts."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import c_void_p
from dataclasses import dataclass, field
from typing import Any

from ._commands import Progress, _options, _run
from ._library import StrPath, encode, library, strings
from ._manifest import split_options
from ._reports import Report, from_json
from ._settings import open_settings


@dataclass(frozen=True)
class LeftOut:
    """A stretch of a recording, in seconds, or of its text. `word` is the one that the aligner doubted."""

    cause: str
    audio_filepath: str
    start: float
    end: float
    text_filepath: str | None = None
    line: int | None = None
    text: str | None = None
    word: str | None = None


@dataclass(frozen=True)
class SegmentReport(Report):
    """`seconds` and `words` give the "total", and how much of it was "kept" or went for each cause."""

    recordings: int
    speakers: int
    clips: int
    validation_clips: int
    seconds: dict[str, float]
    words: dict[str, int]
    left_out: list[LeftOut] = field(repr=False)

    @classmethod
    def _typed_members(cls, content: dict[str, Any]) -> dict[str, Any]:
        return {**super()._typed_members(content), "left_out": [from_json(LeftOut, gap) for gap in content["left_out"]]}


def segment(
    source: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    val: StrPath | None = None,
    val_size: float | None = None,
    seed: int = 0,
    speaker: str | Iterable[str] | None = None,
    speaker_level: int | None = None,
    config: StrPath | int | None = None,
    overrides: Iterable[str] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> SegmentReport:
    """Cuts long recordings into clips and writes their manifest, as `ttsprep segment` does.

    A source is a recording with its text beside it, a folder of those, or a manifest. The split and the speakers are
    as in `manifest`. Other keywords are settings, such as `language="en"` and `max_duration=10`.
    Raises DataError, with the report, if a text is not its recording's.
    """
    sources, chosen = strings(source), split_options(val, val_size, seed, speaker, speaker_level)

    def command(opened: c_void_p, *rest: object) -> int:
        return int(library.ttsprep_segment(sources, encode(output), opened, chosen, *rest))

    return _run(command, SegmentReport, open_settings(config, overrides, settings), _options(jobs, "cpu"), progress)
