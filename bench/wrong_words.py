"""Plants one wrong word in some transcripts, and counts the clips that a build then lists as suspects."""

import json
import random
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import Setup, run_pinned

FAULTS = ("replaced", "dropped", "added")
PLANTED_SHARE = 0.05
LONG_WORD = re.compile(r"(?<![\w'-])[A-Za-z]{5,}(?![\w'-])")


@dataclass
class Tally:
    n_planted: int = 0
    n_found: int = 0
    n_named: int = 0  # whose reason names the planted word, or for a dropped one a neighbour
    n_others: int = 0
    n_false: int = 0

    @property
    def found_share(self) -> float:
        return self.n_found / self.n_planted

    @property
    def false_share(self) -> float:
        return self.n_false / self.n_others

    def __str__(self) -> str:
        return (
            f"{self.n_found} of {self.n_planted} ({self.found_share:.0%}) are suspects, {self.n_named} with the word "
            f"named; so are {self.false_share:.1%} of the others"
        )


def plant(text: str, fault: str, vocabulary: Sequence[str], rng: random.Random) -> tuple[str, list[str]]:
    """Gives the text with a fault at a word of five letters or more, and the words that may be blamed for it."""
    match = rng.choice(list(LONG_WORD.finditer(text)))
    before, after = text[: match.start()], text[match.end() :]
    if fault == "dropped":
        neighbours = re.findall(r"[\w']+", before)[-1:] + re.findall(r"[\w']+", after)[:1]
        return (before + after.removeprefix(" ")).strip(), [word.lower() for word in neighbours]
    # A word of another length would also show in the speaking rate.
    others = [word for word in vocabulary if word != match[0].lower()]
    other = rng.choice([word for word in others if abs(len(word) - len(match[0])) <= 1] or others)
    return before + (other if fault == "replaced" else f"{other} {match[0]}") + after, [other]


def read_entries(manifest: Path) -> list[dict[str, Any]]:
    return [
        {
            "audio_filepath": str(manifest.parent / entry["audio_filepath"]),
            "text": entry.get("normalized_text", entry["text"]),
            "speaker": entry["speaker"],
            "language": entry["language"],
        }
        for entry in map(json.loads, manifest.read_text(encoding="utf-8").splitlines())
    ]


def find_suspects(setup: Setup, entries: list[dict[str, Any]], settings: Sequence[str]) -> dict[int, str]:
    """The reasons, by the entry's index. The aligner trains on these entries, wrong words and all."""
    manifest, output = setup.scratch / "planted.jsonl", setup.scratch / "planted"
    manifest.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    command = [setup.build / "ttsprep", "build", manifest, "-o", output, "--quiet", "--refit", "durations=align"]
    run_pinned([*command, *settings], setup.cpus)
    suspects = map(json.loads, (output / "suspects.jsonl").read_text(encoding="utf-8").splitlines())
    return {s["line"] - 1: " ".join(reason["message"].lower() for reason in s["reasons"]) for s in suspects}


def measure(setup: Setup, manifest: Path, settings: Sequence[str], fault: str, seeds: Sequence[int]) -> Tally:
    tally = Tally()
    for seed in seeds:
        rng, entries = random.Random(seed), read_entries(manifest)
        vocabulary = sorted({word.lower() for entry in entries for word in LONG_WORD.findall(entry["text"])})
        eligible = [i for i, entry in enumerate(entries) if LONG_WORD.search(entry["text"])]
        blamed = {}
        for i in rng.sample(eligible, round(PLANTED_SHARE * len(entries))):
            entries[i]["text"], blamed[i] = plant(entries[i]["text"], fault, vocabulary, rng)
        reasons = find_suspects(setup, entries, settings)
        tally.n_planted += len(blamed)
        tally.n_found += len(blamed.keys() & reasons.keys())
        tally.n_named += sum(any(f'"{w}"' in reasons.get(i, "") for w in words) for i, words in blamed.items())
        tally.n_others += len(entries) - len(blamed)
        tally.n_false += len(reasons.keys() - blamed.keys())
    shutil.rmtree(setup.scratch / "planted")
    return tally
