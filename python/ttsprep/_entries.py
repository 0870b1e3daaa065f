"""Lists of dicts in place of manifests.

Each list is saved as a manifest under the output folder's .ttsprep/, so that rejected.jsonl, a depfile and `merge` have
a file to refer to. Its folder is named by the content, so two calls at once cannot read each other's entries.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Union

from ._errors import Error, ResourceError, UsageError
from ._library import Strings, StrPath, encode, strings
from ._reports import Finding, R

Entry = Mapping[str, Any]
Manifests = Union[StrPath, Iterable[StrPath], Iterable[Entry]]

_PATH_TYPES = (str, bytes, os.PathLike)
_PATH_FIELDS = ("audio_filepath", "alignment_filepath")


def _plain_value(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays, without importing it
        return value.tolist()
    raise TypeError(f"a manifest cannot hold a value of type {type(value).__name__}")


def _line(entry: object, label: str) -> str:
    if not isinstance(entry, Mapping):
        raise UsageError(f"{label} is not a dict; give a list of dicts, or a list of manifests' paths", "bad_argument")
    fields = dict(entry)
    for name in _PATH_FIELDS:
        if isinstance(fields.get(name), _PATH_TYPES):
            path = os.fsdecode(fields[name])
            fields[name] = str(Path(path).absolute()) if path and not path.startswith("~") else path
    try:
        return json.dumps(fields, ensure_ascii=False, default=_plain_value) + "\n"
    except (TypeError, ValueError) as error:
        raise UsageError(f"{label}: {error}; convert it to a string or a number", "bad_argument") from None


class _Inputs:
    """The manifests of one call, by the name of each set: "train" or "val"."""

    def __init__(self, command: str, output: StrPath, sets: Mapping[str, Manifests]) -> None:
        self.paths: dict[str, list[Any]] = {}
        self.contents: dict[str, bytes] = {}
        for name, given in sets.items():
            items = self.paths[name] = [given] if isinstance(given, (*_PATH_TYPES, Mapping)) else list(given)
            if not all(isinstance(item, _PATH_TYPES) for item in items):
                text = "".join(_line(item, f"{name}[{index}]") for index, item in enumerate(items))
                # The byte-order mark keeps the setting `encoding`, which is for the user's files, from applying.
                self.contents[name] = text.encode("utf-8-sig", "backslashreplace")
        digest = hashlib.sha256(b"\0".join(name.encode() + content for name, content in self.contents.items()))
        self.prefix = f"{command}-list-"
        self.folder = Path(os.fsdecode(encode(output)), ".ttsprep", self.prefix + digest.hexdigest()[:12])
        self.created: list[Path] = []
        self.paths.update({name: [self.saved_path(name)] for name in self.contents})

    def saved_path(self, name: str) -> Path:
        return self.folder / f"{name}.jsonl"

    def save(self) -> None:
        """An unchanged file keeps its time, which make goes by."""
        try:
            for name, content in self.contents.items():
                path = self.saved_path(name)
                if path.is_file() and path.read_bytes() == content:
                    continue
                self.created = [part for part in (path, *path.parents) if not part.exists()] + self.created
                self.folder.mkdir(parents=True, exist_ok=True)
                partial = self.folder / uuid.uuid4().hex  # shards save the same list at the same time
                partial.write_bytes(content)
                partial.replace(path)
        except OSError as error:
            message = f"{error.filename or self.folder}: cannot save the list of entries: {error.strerror}"
            raise ResourceError(f"{message}; give an output folder that you can write to", "io_error") from error

    def undo_save(self) -> None:
        for path in self.created:
            with suppress(OSError):  # a folder that has gained other files stays
                path.rmdir() if path.is_dir() else path.unlink()

    def remove_earlier_lists(self) -> None:
        for folder in self.folder.parent.glob(self.prefix + "*"):
            if folder != self.folder:
                shutil.rmtree(folder, ignore_errors=True)

    def with_positions(self, text: str) -> str:
        """The user corrects the list and not its copy, so line 3 of the saved train.jsonl becomes train[2]."""

        def position(found: re.Match[str]) -> str:
            return f"{found[1]}[{int(found[2]) - 1}]" if found[2] else f"the {found[1]} list"

        return re.sub(re.escape(str(self.folder)) + r"/(train|val)\.jsonl(?::(\d+))?", position, text)

    def finding_with_position(self, finding: Finding) -> Finding:
        is_listed = finding.manifest in {str(self.saved_path(name)) for name in self.contents}
        return replace(
            finding,
            index=finding.line - 1 if is_listed and finding.line else None,
            message=self.with_positions(finding.message),
            fix=finding.fix and self.with_positions(finding.fix),
        )

    def report_with_positions(self, report: R) -> R:
        findings = [self.finding_with_position(finding) for finding in report.findings]
        return replace(report, findings=findings, text=self.with_positions(report.text))


def run_on_manifests(
    run: Callable[..., R], command: str, output: StrPath, sets: Mapping[str, Manifests], *, is_partial: bool
) -> R:
    """Calls `run` with each set's paths. A run that `is_partial` leaves outputs that refer to earlier lists."""
    inputs = _Inputs(command, output, sets)
    paths: list[Strings] = [strings(inputs.paths[name]) for name in sets]
    if not inputs.contents:
        return run(*paths)
    inputs.save()
    try:
        report = run(*paths)
    except Error as error:
        if error.report is not None:
            error.report = inputs.report_with_positions(error.report)
        elif isinstance(error, UsageError) and str(inputs.folder) not in str(error):
            inputs.undo_save()  # wrong arguments change nothing
        raise
    if not is_partial:
        inputs.remove_earlier_lists()
    return inputs.report_with_positions(report)
