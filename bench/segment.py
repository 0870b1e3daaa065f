"""Measures how right `segment`'s clips are, and its time and memory, beside ctc-segmentation's if asked.

`make bench-segment` runs it. It needs the Python of `scripts/reference-env nemo`, eSpeak NG's library, a data folder
with arctic_slt, and 1.2 GB of disk. A missed target is shown in the table and does not change the exit status.
"""

import argparse
import itertools
import json
import os
import random
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from bench import machine, recordings
from bench.harness import BenchError, Cost, Setup, run_peer, say, time_ttsprep
from bench.recordings import Recording, Sentence, Verdict
from bench.table import Row, markdown

TARGET_RIGHT, TARGET_WORDS, TARGET_OVER_CTC, TARGET_PEAK_MB = 0.99, 0.95, 20, 1000
VOICES = {"German": "de", "Finnish": "fi", "Portuguese": "pt"}


def audio_path(setup: Setup) -> Path:
    return setup.scratch / "recordings" / "recording.wav"


def segment(
    setup: Setup, sentences: list[Sentence], opening_s: float, seed: int, share: float = 0.02
) -> tuple[Recording, Verdict, Cost]:
    recording = recordings.write_recording(audio_path(setup), sentences, opening_s, seed, share)
    manifest = setup.scratch / "clips.jsonl"
    cost = time_ttsprep(setup, ["segment", audio_path(setup), "-o", manifest, "--quiet"], 1)
    verdict = recordings.judge(recordings.read_clips(manifest), recording)
    return recording, verdict, cost


def accuracy(what: str, verdict: Verdict, baseline: str = "") -> Row:
    for line in verdict.wrong[:3]:
        say(f"{what}: {line}")
    met = verdict.n_right >= TARGET_RIGHT * verdict.n_clips and verdict.word_share >= TARGET_WORDS
    return Row(what, str(verdict), baseline, None, f"{TARGET_RIGHT:.0%} and {TARGET_WORDS:.0%}", met)


def best_of_peer(segments: list[list[float]], recording: Recording) -> Verdict:
    """With the margins and the least score that suit this very recording best."""
    verdicts = []
    for before_s, after_s, least in itertools.product((0.1, 0.2, 0.3, 0.4), (0.1, 0.2, 0.3, 0.4), (-0.5, -1, -2, -4)):
        scored = zip(segments, recording.written, strict=True)
        clips = [(start - before_s, end + after_s, text) for (start, end, score), text in scored if score > least]
        verdicts.append(recordings.judge(clips, recording))
    return max(verdicts, key=lambda verdict: verdict.n_right / max(verdict.n_clips, 1) + verdict.word_share)


def beside_peer(setup: Setup, python: Path, sentences: list[Sentence], seed: int) -> list[Row]:
    recording, verdict, cost = segment(setup, sentences, 60, seed)
    say("running ctc-segmentation, which takes some minutes")
    listing = setup.scratch / "sentences.json"
    listing.write_text(json.dumps(recording.written), encoding="utf-8")
    peer = run_peer(python, "ctc", [audio_path(setup), listing], setup.cpus[:1])
    setup.notes.append(f"ctc-segmentation {peer['version']} ran once, over {peer['model']}.")
    ratio, theirs = peer["cpu_seconds"] / cost.cpu_seconds, f"ctc-segmentation: {peer['cpu_seconds']:.0f} s"
    target = f"at least {TARGET_OVER_CTC}x"
    return [
        accuracy("arctic_slt, 12 minutes", verdict, f"ctc-segmentation: {best_of_peer(peer['segments'], recording)}"),
        Row("Its CPU time", f"{cost.cpu_seconds:.1f} s", theirs, ratio, target, ratio >= TARGET_OVER_CTC),
    ]


def by_length(setup: Setup, arctic: list[Sentence], seed: int) -> list[Row]:
    rows = [accuracy("arctic_slt, all 28 minutes", segment(setup, arctic, 120, seed)[1])]
    for name, seconds in (("10 minutes", 600), ("1 hour", 3600), ("3 hours", 10800), ("10 hours", 36000)):
        say(f"cutting {name}")
        recording, verdict, cost = segment(setup, recordings.shuffled(arctic, seconds, seed), 60, seed)
        peak_mb, hourly_s = cost.peak_bytes / 1e6, 3600 * cost.cpu_seconds / recording.seconds
        used = f"{hourly_s:.1f} s of CPU for each hour; {peak_mb:.0f} MB"
        rows.append(accuracy(f"arctic_slt, {name}", verdict))
        rows.append(Row("Its cost", used, target=f"under {TARGET_PEAK_MB} MB", met=peak_mb < TARGET_PEAK_MB))
    return rows


def with_wrong_texts(setup: Setup, arctic: list[Sentence], seed: int) -> list[Row]:
    """The text of every tenth sentence has one wrong word."""
    chance, rows = random.Random(seed), []
    long_words = sorted({word for sentence in arctic for word in re.findall(r"\b[a-z]{5,}\b", sentence.text)})
    faults = {
        "a word of five letters or more replaced": (r"\b[a-z]{5,}\b", long_words),
        "a short word that was not said": (r" (?=[a-z])", [" not ", " all ", " so ", " then ", " very "]),
        "a word that the text lacks": (r" [a-z]{3,}(?= )", [""]),
    }
    for name, (pattern, replacements) in faults.items():
        sentences = list(arctic)
        for i in range(0, len(arctic), 10):
            text = arctic[i].text
            if places := list(re.finditer(pattern, text)):
                start, end = chance.choice(places).span()
                sentences[i] = replace(arctic[i], text=text[:start] + chance.choice(replacements) + text[end:])
        n_wrong = sum(ours.text != theirs.text for ours, theirs in zip(sentences, arctic, strict=True))
        verdict = segment(setup, sentences, 0, seed, share=0)[1]
        rows.append(Row(f"arctic_slt, {name}", f"{len(verdict.wrong)} of {n_wrong} stay in clips"))
    return rows


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    setup = Setup(arguments.build.resolve(), scratch, Path(), machine.choose_cpus(), 1)
    arctic, seed = recordings.arctic_sentences(arguments.data / "arctic_slt"), arguments.seed
    rows = (
        beside_peer(setup, arguments.ctc.absolute(), recordings.shuffled(arctic, 720, seed), seed)
        if arguments.ctc
        else []
    )
    rows += [*by_length(setup, arctic, seed), *with_wrong_texts(setup, arctic, seed)]
    for name, voice in VOICES.items():
        verdict = segment(setup, recordings.synthesised_sentences(voice, 600, seed), 60, seed)[1]
        rows.append(accuracy(f"eSpeak NG {name}, 10 minutes", verdict))
    print(f"\n{markdown(rows)}\n")
    for note in [f"CPU: one core of {machine.describe_cpus(setup.cpus)}.", *setup.notes]:
        print(f"- {note}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.segment", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build folder made with TTSPREP_BENCH=ON")
    parser.add_argument("--data", type=Path, default=os.environ.get("TTSPREP_DATA"), help="default: TTSPREP_DATA")
    parser.add_argument("--ctc", type=Path, help="the Python of `scripts/reference-env ctc`")
    parser.add_argument("--seed", type=int, default=11, help="of the order, the gaps and the faults (default: 11)")
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("give --data or set TTSPREP_DATA")
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=arguments.build) as scratch:
            run(arguments, Path(scratch).resolve())
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
