"""Times the spoken form of English lines beside NeMo's normalizer, and shows how it grows with a line's length.

`make bench-text` runs it. It needs the Python of `scripts/reference-env nemo-text`. Times are CPU time on one core.
Ours include the loading of ICU's rules, and NeMo's leave out the building of its grammars.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from nemo_text_processing.text_normalization.normalize import Normalizer

TARGET_RATIO = 500
REPEATS = 5
LENGTHS = (3_000, 30_000, 300_000)
# What starts the line, and what is repeated to fill it.
LONG_LINES = {
    "digits": ("", "1234567890"),
    "decimals": ("0.", "1234567890"),
    "groups of digits": ("1", ",234"),
    "digits and hyphens": ("1", "-2"),
    "digits and letters": ("", "A1"),
    "combining marks": ("1", "\u0301"),
    "numbers": ("", "1465 "),
    "symbols": ("", "$%&."),
    "signs and words": ("", "Mr%°"),
}


def time_ttsprep(build: Path, lines: list[str]) -> float:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write("\n".join(lines))
        file.flush()
        command = [str(build / "ttsprep_bench_expand"), "en", file.name]
        return statistics.median(float(subprocess.check_output(command)) for _ in range(REPEATS))


def compare(build: Path, lines: list[str], n_lines: int) -> None:
    start = time.process_time()
    normalizer = Normalizer(input_case="cased", lang="en")
    print(f"NeMo's normalizer took {time.process_time() - start:.0f} s to start, which is not counted.\n")
    print(f"| Lines | NeMo, ms a line | ttsprep, µs a line | Ratio (target {TARGET_RATIO}) |\n|---|---|---|---|")
    for name, pool in (("of all", lines), ("with digits", [line for line in lines if re.search(r"\d", line)])):
        sample = random.Random(0).sample(pool, min(n_lines, len(pool)))
        if not sample:
            continue
        start = time.process_time()
        for line in sample:
            normalizer.normalize(line)
        nemo, ours = (time.process_time() - start) / len(sample), time_ttsprep(build, sample) / len(sample)
        print(f"| {len(sample)} {name} | {nemo * 1e3:.1f} | {ours * 1e6:.1f} | {nemo / ours:,.0f} |")


def show_growth(build: Path) -> None:
    print("\n| One line of | " + " | ".join(f"{n:,} characters, ms" for n in LENGTHS) + " |")
    print("|---" * (len(LENGTHS) + 1) + "|")
    for name, (start, piece) in LONG_LINES.items():
        seconds = [time_ttsprep(build, [start + piece * (n // len(piece))]) for n in LENGTHS]
        print(f"| {name} | " + " | ".join(f"{s * 1e3:.1f}" for s in seconds) + " |")


def main() -> None:
    data = os.environ.get("TTSPREP_DATA")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument(
        "--text",
        type=Path,
        required=not data,
        default=data and Path(data) / "text/ljspeech_odd_chapters.csv",
        help="lines of English, or LJSpeech's metadata.csv",
    )
    parser.add_argument("--lines", type=int, default=200, help="how many of each kind to time")
    options = parser.parse_args()
    rows = options.text.read_text(encoding="utf-8").splitlines()
    compare(options.build, [row.split("|")[1] if "|" in row else row for row in rows], options.lines)
    show_growth(options.build)


if __name__ == "__main__":
    main()
