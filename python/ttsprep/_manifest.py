"""manifest: NeMo manifests from a corpus as it was recorded or downloaded."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Literal

from ._commands import Progress, _options, _run
from ._errors import UsageError
from ._library import ManifestOptions, StrPath, encode, encode_optional, library, strings, whole_number
from ._reports import Finding, Report, from_json

_NO_SPEAKERS = -1  # TTSPREP_NO_SPEAKERS


@dataclass(frozen=True)
class ManifestCounts:
    """found = training + validation + left_out."""

    found: int
    training: int
    validation: int
    left_out: int


@dataclass(frozen=True)
class ManifestReport(Report):
    """`findings` has all that was left out. `metadata` is the file that gave the texts, if just one did."""

    metadata: str | None
    counts: ManifestCounts
    speakers: int
    seconds: float
    warnings: list[str]

    @classmethod
    def _typed_members(cls, content: dict[str, Any]) -> dict[str, Any]:
        findings = [
            Finding(
                severity="warning" if clip["code"] == "held_out" else "error",
                code=clip["code"],
                manifest=clip["metadata"],
                line=clip["line"],
                audio_filepath=clip["audio_filepath"],
                message=clip["message"],
                fix=None,
            )
            for clip in content["left_out"]
        ]
        return {"findings": findings, "counts": from_json(ManifestCounts, content["counts"])}


def split_options(
    val: StrPath | None,
    val_size: float | None,
    seed: int,
    speaker: str | Iterable[str] | None,
    speaker_level: int | None,
) -> ManifestOptions:
    """Those that `segment` has too."""
    if val_size is not None and (isinstance(val_size, str) or not val_size > 0):
        raise UsageError(f"val_size is {val_size!r}; give a number of clips, or a share such as 0.05", "bad_argument")
    chosen = ManifestOptions(
        validation_output=encode_optional(val),
        validation_size=val_size or 0,
        seed=whole_number("seed", seed, least=0, most=2**64 - 1),
        speakers=strings(() if speaker is None else speaker),
    )
    if speaker_level is not None:
        chosen.speaker_level = whole_number("speaker_level", speaker_level, least=0, most=100) or _NO_SPEAKERS
    return chosen


def manifest(
    source: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    val: StrPath | None = None,
    val_size: float | None = None,
    seed: int = 0,
    subset: Literal["train", "dev", "test", "all"] | None = None,
    audio_dir: StrPath | None = None,
    columns: str | Iterable[str] | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    speaker: str | Iterable[str] | None = None,
    speaker_level: int | None = None,
    no_text: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> ManifestReport:
    """Writes a manifest from one or several lists or folders of audio and transcripts, as `ttsprep manifest` does.

    `val` is the validation manifest to write, and `val_size` its number of clips, or a share such as 0.05.
    `speaker` is the voice of the sources that name none: one name for each of them, or one for all.
    With `no_text` it lists the audio of a folder and reads no transcripts, which is enough for a vocoder.
    Raises DataError, with the report, if no clip is usable, or with `strict` if any is left out for a fault.
    """
    chosen = split_options(val, val_size, seed, speaker, speaker_level)
    chosen.audio_dir = encode_optional(audio_dir)
    chosen.columns = encode_optional(columns if columns is None or isinstance(columns, str) else ",".join(columns))
    chosen.encoding = encode_optional(encoding)
    chosen.subset = encode_optional(subset)
    chosen.no_text = no_text
    chosen.separator = encode_optional(separator)
    arguments = strings(source), encode(output), chosen

    def command(_settings: None, *rest: object) -> int:
        return int(library.ttsprep_manifest_sources(*arguments, *rest))

    return _run(command, ManifestReport, nullcontext(), _options(jobs, "cpu", strict=strict), progress)
