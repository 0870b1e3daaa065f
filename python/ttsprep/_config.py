"""config: the settings that a build would use."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ._commands import _call_command
from ._library import Options, StrPath, library
from ._reports import Report
from ._settings import open_settings


@dataclass(frozen=True)
class ConfigReport(Report):
    """`settings` has every setting's value, and `str()` gives any advice."""

    settings: dict[str, Any] = field(repr=False)

    @classmethod
    def _typed_members(cls, content: dict[str, Any]) -> dict[str, Any]:
        return {"findings": [], "settings": content}


def config(config: StrPath | int | None = None, *, overrides: Iterable[str] = (), **settings: object) -> ConfigReport:
    """Gives the settings that `build` would use with the same arguments, as `ttsprep config` does.

    Raises UsageError if they cannot work.
    """

    def command(opened: object, _options: Options, *rest: object) -> int:
        return int(library.ttsprep_config(opened, *rest))

    return _call_command(command, ConfigReport, open_settings(config, overrides, settings), Options())
