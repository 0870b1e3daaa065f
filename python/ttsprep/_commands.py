"""build, align, merge, relocate and verify."""

from __future__ import annotations

import json
import queue
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from ctypes import c_void_p
from functools import partial
from typing import Literal

from ._entries import Manifests, run_on_manifests
from ._errors import UsageError
from ._library import (
    ErrorRecord,
    Options,
    ProgressFunction,
    Strings,
    StrPath,
    encode,
    encode_optional,
    library,
    whole_number,
)
from ._reports import AlignReport, BuildReport, R, RelocateReport, VerifyReport, make_report
from ._settings import open_settings

Device = Literal["auto", "cpu", "cuda"]
Progress = Callable[[str, int, int], object]

_DEVICES = ("auto", "cpu", "cuda")  # in the order of ttsprep_device


def _options(jobs: int | None, device: Device, depfile: StrPath | None = None, **flags: bool) -> Options:
    if device not in _DEVICES:
        raise UsageError(f"device is {device!r}; use one of {', '.join(_DEVICES)}", "bad_argument")
    n_threads = 0 if jobs is None else whole_number("jobs", jobs)
    return Options(n_threads, _DEVICES.index(device), depfile=encode_optional(depfile), **flags)


def _call_command(
    command: Callable[..., int], kind: type[R], settings: AbstractContextManager[c_void_p | None], options: Options
) -> R:
    handle, record = c_void_p(), ErrorRecord()
    with settings as opened:
        status = command(opened, options, handle, record)
    if not handle:
        raise record.exception()
    try:
        content = json.loads(library.ttsprep_report_json(handle).decode(errors="surrogateescape"))
        text = library.ttsprep_report_findings(handle) + library.ttsprep_report_summary(handle)
    finally:
        library.ttsprep_report_destroy(handle)
    report = make_report(kind, content, text.decode(errors="replace"), status == 0)
    if status != 0:
        raise record.exception(report)
    return report


def _run(
    command: Callable[..., int],
    kind: type[R],
    settings: AbstractContextManager[c_void_p | None],
    options: Options,
    progress: Progress | None,
) -> R:
    """Runs the command on another thread and waits here, where Ctrl-C and `progress` can raise.

    ctypes discards an exception that is raised inside a callback, so neither may happen there.
    """
    updates: queue.SimpleQueue[tuple[str, int, int] | None] = queue.SimpleQueue()
    stopping = threading.Event()

    def on_progress(_user: object, stage: bytes, n_done: int, n_total: int) -> bool:
        updates.put((stage.decode(), n_done, n_total))
        return not stopping.is_set()

    options.progress = ProgressFunction(on_progress)
    with ThreadPoolExecutor(1, "ttsprep") as executor:
        try:
            outcome = executor.submit(_call_command, command, kind, settings, options)
            outcome.add_done_callback(lambda _: updates.put(None))
            for update in iter(updates.get, None):
                if progress is not None:
                    progress(*update)
        finally:
            stopping.set()
    return outcome.result()


def build(
    manifests: Manifests,
    output: StrPath,
    *,
    val: Manifests = (),
    config: StrPath | int | None = None,
    overrides: Iterable[str] = (),
    jobs: int | None = None,
    device: Device = "auto",
    refit: bool = False,
    recheck: bool = False,
    shard: tuple[int, int] | None = None,
    depfile: StrPath | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> BuildReport:
    """Prepares the manifests' entries into `output`, as `ttsprep build` does.

    `manifests` and `val` are each a manifest's path, a list of paths, or the entries themselves as a list of dicts.
    `config` is a preset, a JSON file or a NeMo YAML file, and `overrides` are Hydra's for the last. Other keywords are
    settings, such as `trim=True`. `progress(stage, n_done, n_total)` is called about ten times a second.
    `shard=(i, n)` prepares one share of n, counted from 0, for `merge` to finish.
    Raises DataError, with the report, if more than `max_rejected` of the entries were rejected.
    """
    options = _options(jobs, device, depfile, refit=refit, recheck=recheck)
    if shard is not None:
        index, count = shard
        options.shard, options.n_shards = index, whole_number("the number of shards", count)
        if not 0 <= index < count:
            raise UsageError(f"there is no shard {index} of {count}; count them from 0", "bad_argument")

    def run(train_paths: Strings, val_paths: Strings) -> BuildReport:
        command = partial(library.ttsprep_build, train_paths, val_paths, encode(output))
        return _run(command, BuildReport, open_settings(config, overrides, settings), options, progress)

    return run_on_manifests(run, "build", output, {"train": manifests, "val": val}, is_partial=shard is not None)


def align(
    manifests: Manifests,
    output: StrPath,
    *,
    config: StrPath | int | None = None,
    overrides: Iterable[str] = (),
    jobs: int | None = None,
    refit: bool = False,
    model_only: bool = False,
    progress: Progress | None = None,
    **settings: object,
) -> AlignReport:
    """Writes a TextGrid for each entry into `output`, as `ttsprep align` does.

    `manifests` is a manifest's path, a list of paths, or the entries themselves as a list of dicts.
    It trains a model on the entries, unless `output` has one already or the setting `aligner_model` names one.
    Other keywords are settings, such as `lexicon=path`. Raises DataError if there is too little audio to train on.
    """
    options = _options(jobs, "cpu", refit=refit, model_only=model_only)

    def run(paths: Strings) -> AlignReport:
        command = partial(library.ttsprep_align, paths, encode(output))
        return _run(command, AlignReport, open_settings(config, overrides, settings), options, progress)

    return run_on_manifests(run, "align", output, {"train": manifests}, is_partial=model_only)


def merge(
    folder: StrPath,
    *,
    jobs: int | None = None,
    device: Device = "auto",
    depfile: StrPath | None = None,
    progress: Progress | None = None,
) -> BuildReport:
    """Finishes a build that was made in shards. Call it in their working directory."""
    path = encode(folder)

    def command(_settings: None, *rest: object) -> int:
        return int(library.ttsprep_merge(path, *rest))

    return _run(command, BuildReport, nullcontext(), _options(jobs, device, depfile), progress)


def relocate(folder: StrPath, *, to: StrPath | None = None) -> RelocateReport:
    """Makes the files of a moved or copied folder give its new path, or `to`. It needs no source audio."""
    path, target = encode(folder), encode_optional(to)

    def command(_settings: None, *rest: object) -> int:
        return int(library.ttsprep_relocate(path, target, *rest))

    return _run(command, RelocateReport, nullcontext(), _options(None, "cpu"), None)


def verify(
    folder: StrPath | None = None,
    *,
    config: StrPath | int | None = None,
    overrides: Iterable[str] = (),
    jobs: int | None = None,
    device: Device = "auto",
    deep: bool = False,
    strict: bool = False,
    nemo: Literal["2.4", "3.0"] | None = None,
    vocoder: StrPath | None = None,
    progress: Progress | None = None,
    **settings: object,
) -> VerifyReport:
    """Checks `folder` or, without one, what NeMo would read when given the YAML file `config` and `overrides`.

    `vocoder` is the YAML or .nemo file of a vocoder, whose mel must be the acoustic model's.
    Raises DataError, with the report, if it finds an error, or with `strict` a warning. Writes nothing.
    """
    command = partial(library.ttsprep_verify, encode_optional(folder))
    options = _options(jobs, device, deep=deep, strict=strict)
    options.nemo_version = encode_optional(nemo)
    options.vocoder = encode_optional(vocoder)
    return _run(command, VerifyReport, open_settings(config, overrides, settings), options, progress)
