"""What a command found: the content of its `--json`, with types."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, cast

R = TypeVar("R", bound="Report")
T = TypeVar("T")


@dataclass(frozen=True)
class Finding:
    """`line` counts from 1. For an entry that was given in a list of dicts, `index` is its place in that list."""

    severity: Literal["error", "warning"]
    code: str
    manifest: str | None
    line: int | None
    audio_filepath: str | None
    message: str
    fix: str | None
    nemo_versions: list[str] | None = None
    index: int | None = None


@dataclass(frozen=True)
class Counts:
    """entries = kept + filtered + rejected, and kept = computed + reused."""

    entries: int
    kept: int
    computed: int
    reused: int
    filtered: int
    rejected: int
    suspects: int
    warnings: int
    frames: int
    audio_seconds: float
    expansions: int = 0


@dataclass(frozen=True)
class Report:
    """`str()` gives the text that the command prints, and `json` all that it prints with `--json`."""

    ok: bool
    device: str
    findings: list[Finding] = field(repr=False)
    text: str = field(repr=False)
    json: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        return self.text

    @classmethod
    def _typed_members(cls, content: dict[str, Any]) -> dict[str, Any]:
        """The members that are not taken from the JSON as they stand."""
        return {"findings": [from_json(Finding, finding) for finding in content["findings"]]}


@dataclass(frozen=True)
class BuildReport(Report):
    """`train_command` is for a shell in the trainer's checkout, or None if the layout gives none."""

    dir: str
    counts: Counts
    n_symbols: int
    n_speakers: int
    pitch_mean: float | None
    pitch_std: float | None
    train_command: str | None
    settings: dict[str, Any] = field(repr=False)

    @classmethod
    def _typed_members(cls, content: dict[str, Any]) -> dict[str, Any]:
        return {**super()._typed_members(content), "counts": from_json(Counts, content["counts"])}


@dataclass(frozen=True)
class AlignReport(Report):
    """`aligner` describes the model: its path under "model", whether this call "trained" it, and its size."""

    dir: str
    entries: int
    kept: int
    rejected: int
    audio_seconds: float
    aligner: dict[str, Any] = field(repr=False)


@dataclass(frozen=True)
class RelocateReport(Report):
    """`dir` is where the folder is, `place` is the path that its files now give, and `changed` names those files."""

    dir: str
    place: str
    changed: list[str]


@dataclass(frozen=True)
class VerifyReport(Report):
    utterances: int
    unchecked: list[str]


def from_json(kind: type[T], content: dict[str, Any]) -> T:
    members = fields(cast("Any", kind))
    return kind(**{member.name: content[member.name] for member in members if member.name in content})


def make_report(kind: type[R], content: dict[str, Any], text: str, ok: bool) -> R:
    common = {"ok": content.get("ok", ok), "device": content.get("device") or "cpu", "text": text, "json": content}
    return from_json(kind, {**content, **common, **kind._typed_members(content)})
