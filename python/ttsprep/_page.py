"""report: the page of HTML about a built folder."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass

from ._commands import Progress, _options, _run
from ._library import StrPath, encode, encode_optional, library, strings
from ._reports import Report


@dataclass(frozen=True)
class PageReport(Report):
    """Where the page is, and how many clips were measured, are suspects, and are drawn in it."""

    path: str
    bytes: int
    clips: int
    suspects: int
    drawn: int


def report(
    folder: StrPath,
    output: StrPath | None = None,
    *,
    clips: StrPath | Iterable[StrPath] = (),
    jobs: int | None = None,
    progress: Progress | None = None,
) -> PageReport:
    """Writes the page about a folder that `build` wrote, as `ttsprep report` does: to `output`, or FOLDER/report.html.

    `clips` names clips to draw beside the worst, each by its id, or by its audio's path, file name or stem.
    """
    arguments = encode(folder), encode_optional(output), strings(clips)

    def command(_settings: None, *rest: object) -> int:
        return int(library.ttsprep_write_page(*arguments, *rest))

    return _run(command, PageReport, nullcontext(), _options(jobs, "cpu"), progress)
