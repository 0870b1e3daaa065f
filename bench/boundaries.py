"""Reading word times, and comparing two sets of them."""

import re
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from bench.harness import BenchError

Word = tuple[float, float, str]  # start and end in seconds, and the text
Clips = dict[str, list[Word]]  # by the audio's stem

ROUNDING_MS = 0.01


@dataclass(frozen=True)
class Errors:
    """Of the start and the end of each word. The offset is removed from the others only if `compare` is told to."""

    n_clips: int
    offset_ms: float  # the median; positive is late
    mean_ms: float
    within_25_ms: float
    within_50_ms: float

    def __str__(self) -> str:
        return (
            f"{self.mean_ms:.1f} ms, {self.within_25_ms:.1%} within 25, {self.within_50_ms:.1%} within 50; "
            f"offset {self.offset_ms:+.1f} ms"
        )


def read_tier(path: Path, name: str) -> list[Word]:
    """The labelled intervals of a tier, from Praat's long form. emuR marks a pause with *."""
    for tier in re.split(r"item \[\d+\]", path.read_text(encoding="utf-8")):
        if f'name = "{name}"' in tier:
            intervals = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', tier)
            return [(float(start), float(end), text) for start, end, text in intervals if text.strip(" *")]
    raise BenchError(f"{path} has no tier {name}")


def read_textgrids(folder: Path, tier: str = "words") -> Clips:
    return {path.stem: read_tier(path, tier) for path in folder.rglob("*.TextGrid")}


def read_ctm(path: Path) -> Clips:
    clips: Clips = defaultdict(list)
    for stem, _, start, length, text in map(str.split, path.read_text(encoding="utf-8").splitlines()):
        clips[stem].append((float(start), float(start) + float(length), text))
    return dict(clips)


def read_timit_words(folder: Path) -> Clips:
    """TIMIT's .wrd files count samples at 16 kHz."""
    return {
        path.stem: [
            (int(start) / 16000, int(end) / 16000, text)
            for start, end, text in map(str.split, path.read_text(encoding="utf-8").splitlines())
        ]
        for path in folder.glob("*.wrd")
    }


def edges_by_letter(words: list[Word]) -> dict[tuple[int, str], float]:
    """Each start and end, under the number of letters that come before it."""
    edges, n_letters = {}, 0
    for start_s, end_s, text in words:
        edges[n_letters, "start"] = start_s
        n_letters += len(re.sub(r"\W", "", text))
        edges[n_letters, "end"] = end_s
    return edges


def pair_up(found: list[Word], truth: list[Word]) -> list[tuple[float, float]]:
    """The times of each word's start and end in both. A word that only one of them splits at a hyphen counts whole.

    Empty if they have different words.
    """
    if len(found) == len(truth):
        return [(a, b) for x, y in zip(found, truth, strict=True) for a, b in zip(x[:2], y[:2], strict=True)]
    ours, theirs = edges_by_letter(found), edges_by_letter(truth)
    return [(ours[edge], theirs[edge]) for edge in theirs if edge in ours] if max(ours) == max(theirs) else []


def compare(found: Clips, truth: Clips, *, removes_offset: bool = True) -> Errors:
    pairs = [paired for stem, words in truth.items() if stem in found and (paired := pair_up(found[stem], words))]
    errors_ms = [1000 * (ours - theirs) for paired in pairs for ours, theirs in paired]
    if len(pairs) < 0.9 * len(truth):
        raise BenchError(f"only {len(pairs)} of {len(truth)} clips have words that match the reference's")
    offset_ms = statistics.median(errors_ms)
    sizes = [abs(error - (offset_ms if removes_offset else 0)) for error in errors_ms]
    shares = [statistics.mean(size <= limit + ROUNDING_MS for size in sizes) for limit in (25, 50)]
    return Errors(len(pairs), offset_ms, statistics.mean(sizes), shares[0], shares[1])
