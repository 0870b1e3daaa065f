"""What a command found: the content of its `--json`, with types."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

R = TypeVar("R", bound="Report")


@dataclass(frozen=True)
class Finding:
    severity: Literal["error", "warning"]
    code: str
    manifest: str | None
    line: int | None
    audio_filepath: str | None
    message: str
    fix: str | None
    nemo_versions: list[str] | None = None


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


@dataclass(frozen=True)
class BuildReport(Report):
    dir: str
    counts: Counts
    n_symbols: int
    n_speakers: int
    pitch_mean: float | None
    pitch_std: float | None
    settings: dict[str, Any] = field(repr=False)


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


def _members(kind: type, content: dict[str, Any]) -> dict[str, Any]:
    return {member.name: content[member.name] for member in fields(kind) if member.name in content}


def make_report(kind: type[R], content: dict[str, Any], text: str) -> R:
    typed = {**content, "text": text, "json": content}
    typed["findings"] = [Finding(**_members(Finding, finding)) for finding in content["findings"]]
    if "counts" in content:
        typed["counts"] = Counts(**_members(Counts, content["counts"]))
    return kind(**_members(kind, typed))
