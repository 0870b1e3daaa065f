"""nemo: NeMo's preparation scripts."""

from __future__ import annotations

import os
from contextlib import nullcontext
from dataclasses import dataclass, field

from ._commands import Device, Progress, _options, _run
from ._library import StrPath, encode, library, strings
from ._reports import Report


@dataclass(frozen=True)
class ScriptReport(Report):
    """`stdout` is what NeMo's script would print, and `files_kept` counts the files that were there already."""

    script: str
    entries: int
    files_written: int
    files_kept: int
    stdout: str = field(repr=False)


def nemo(
    script: StrPath,
    *arguments: StrPath | float,
    jobs: int | None = None,
    device: Device = "auto",
    progress: Progress | None = None,
) -> ScriptReport:
    """Does the work of one of NeMo's preparation scripts, as `ttsprep nemo` does.

    `arguments` are the words that would follow the script on a command line; "--help" lists them in the report.
    Raises DataError, with the report, if any entry is faulty. The others are still done.
    """
    name = encode(script)
    words = strings(word if isinstance(word, (bytes, os.PathLike)) else str(word) for word in arguments)

    def command(_settings: None, *rest: object) -> int:
        return int(library.ttsprep_nemo_script(name, words, *rest))

    return _run(command, ScriptReport, nullcontext(), _options(jobs, device), progress)
