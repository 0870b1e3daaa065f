"""Putting a corpus into the page cache or out of it, so that a run does not depend on what came before."""

import json
import os
from pathlib import Path


def audio_of(manifest: Path) -> list[Path]:
    return [Path(json.loads(line)["audio_filepath"]) for line in manifest.read_text(encoding="utf-8").splitlines()]


def load(manifest: Path) -> None:
    for path in audio_of(manifest):
        path.read_bytes()


def evict(manifest: Path) -> None:
    """Drops the files' data, which needs no privileges, but not their inodes. It does nothing on tmpfs."""
    os.sync()  # pages that are not yet written would stay
    for path in audio_of(manifest):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
