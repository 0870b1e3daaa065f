"""The text front end of a build, for synthesis."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Iterable
from ctypes import c_void_p
from typing import Literal

from ._library import StrPath, Transcript, call, encode, encode_optional, library
from ._settings import open_settings

Form = Literal["spoken", "phonemes", "ids"]
_FORMS: tuple[Form, ...] = ("spoken", "phonemes", "ids")


class FrontEnd:
    """Reads lines as `ttsprep text` does, with the settings of a built `folder`, or those given, or both.

    A line that cannot be read whole raises DataError. Threads may share one.
    """

    def __init__(
        self,
        folder: StrPath | None = None,
        config: StrPath | int | None = None,
        *,
        overrides: Iterable[str] = (),
        **settings: object,
    ) -> None:
        self._lock = threading.Lock()
        self._handles: dict[Form, c_void_p] = {}
        self._arguments = (
            encode_optional(folder),
            config,
            overrides if isinstance(overrides, str) else list(overrides),
            settings,
        )
        self._handle("spoken")

    def _handle(self, form: Form) -> c_void_p:
        """Each form is opened when it is first asked for, since the spoken one needs no lexicon or eSpeak NG."""
        if form not in self._handles:
            folder, config, overrides, keywords = self._arguments
            handle = c_void_p()
            with open_settings(config, overrides, keywords) as settings:
                call(library.ttsprep_front_end_create, folder, settings, _FORMS.index(form), handle)
            weakref.finalize(self, library.ttsprep_front_end_destroy, handle)
            self._handles[form] = handle
        return self._handles[form]

    def _read(self, form: Form, line: str) -> Transcript:
        transcript = Transcript()
        call(library.ttsprep_text, self._handle(form), encode(line), transcript)
        return transcript

    def spoken(self, line: str) -> str:
        """The line with its numbers, symbols and abbreviations in words."""
        with self._lock:
            return str(self._read("spoken", line).spoken.decode())

    def phonemes(self, line: str) -> list[str]:
        """Its phonemes, or whatever else the tokens are."""
        with self._lock:
            names = self._read("phonemes", line).phonemes
            return [name.decode() for name in names.items[: names.count]]

    def ids(self, line: str) -> list[int]:
        """The id of each of those."""
        with self._lock:
            transcript = self._read("ids", line)
            return list(transcript.ids[: transcript.phonemes.count])


def text(
    line: str,
    folder: StrPath | None = None,
    config: StrPath | int | None = None,
    *,
    overrides: Iterable[str] = (),
    **settings: object,
) -> str:
    """The spoken form of one line. For many lines, or for phonemes and ids, use FrontEnd."""
    return FrontEnd(folder, config, overrides=overrides, **settings).spoken(line)
