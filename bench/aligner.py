"""Measures the aligner's word boundaries, time and memory, beside Montreal Forced Aligner's if asked, and how many
wrong words it finds.

`make bench-aligner` runs it. It needs the Python of `scripts/reference-env nemo`, eSpeak NG's library and two idle
cores. The parts on recorded speech need a data folder with timit, arctic_slt, emu_ae and NeMo's CMUdict, and are left
out without one. A missed target is shown in the table and does not change the exit status.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import soundfile

from bench import espeak, machine, wrong_words
from bench.boundaries import Clips, compare, read_ctm, read_textgrids, read_timit_words
from bench.harness import BenchError, Cost, Setup, say, time_ttsprep
from bench.mfa import train as train_mfa
from bench.table import Row, markdown

CMUDICT = "nemo/scripts/tts_dataset_files/cmudict-0.7b_nv22.10"
VOICES = {"Spanish": ["es"], "German": ["de"], "Finnish, 4 voices": ["fi+m3", "fi+f2", "fi+m7", "fi+f4"]}
SYNTHETIC_SECONDS = 900
TARGET_OFFSET_MS, TARGET_LETTERS, TARGET_OVER_MFA, TARGET_PEAK_MB = 8, 0.85, 50, 500
TARGET_TIMIT_MS, TARGET_TIMIT_WITHIN_25, TARGET_TEN_CLIPS_MS = 16.5, 0.8, 28
TARGET_FOUND, TARGET_FALSE = 0.8, 0.03
# The aligner's constants were chosen by the labels of TIMIT's other speakers, and by seeds from 100 on.
HELD_OUT_SPEAKERS = ("dr1-mcpm0", "dr2-faem0", "dr3-madc0", "dr4-falr0")
SEEDS = range(5)
PARTS = ("timit", "arctic", "words", "synthetic")


def align(setup: Setup, *arguments: object) -> tuple[Clips, Cost]:
    """Trains and aligns into an empty folder."""
    output = Path(tempfile.mkdtemp(dir=setup.scratch))
    cost = time_ttsprep(setup, ["align", *arguments, "-o", output, "--quiet"], 2)
    return read_textgrids(output), cost


def write_mfa_inputs(manifests: list[Path], cmudict: Path, folder: Path) -> None:
    for manifest in manifests:
        for entry in map(json.loads, manifest.read_text(encoding="utf-8").splitlines()):
            stem = folder / "corpus" / entry["speaker"] / Path(entry["audio_filepath"]).stem
            stem.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(f"{stem}.wav", *soundfile.read(manifest.parent / entry["audio_filepath"], dtype="int16"))
            Path(f"{stem}.lab").write_text(entry["text"], encoding="utf-8")
    lines = [line.partition("#")[0].split() for line in cmudict.read_text("utf-8").splitlines() if line[:1].isalpha()]
    entries = [re.sub(r"\(\d+\)$", "", word).lower() + "\t" + " ".join(phones) + "\n" for word, *phones in lines]
    (folder / "cmu.dict").write_text("".join(entries), encoding="utf-8")


def run_mfa(setup: Setup, mfa: Path, manifests: list[Path], cmudict: Path) -> tuple[Clips, Cost]:
    folder = Path(tempfile.mkdtemp(dir=setup.scratch))
    write_mfa_inputs(manifests, cmudict, folder)
    cost = train_mfa(setup, mfa, folder, folder / "cmu.dict", jobs=2)
    return read_textgrids(folder / "out"), cost


def accuracy(what: str, ours: Clips, theirs: Clips | None, truth: Clips) -> Row:
    errors = compare(ours, truth)
    if theirs is None:
        return Row(f"{what} ({errors.n_clips} clips)", str(errors))
    baseline = compare(theirs, truth)
    met = errors.mean_ms <= baseline.mean_ms
    return Row(f"{what} ({errors.n_clips} clips)", str(errors), f"MFA: {baseline}", None, "MFA's mean error", met)


def times(what: str, ours: list[float], theirs: float | None) -> Row:
    seconds = statistics.median(ours)
    if theirs is None:
        return Row(what, f"{seconds:.2f} s")
    ratio, target = theirs / seconds, f"at least {TARGET_OVER_MFA}x"
    return Row(what, f"{seconds:.2f} s", f"MFA: {theirs:.0f} s", ratio, target, ratio >= TARGET_OVER_MFA)


def costs(ours: list[Cost], theirs: Cost | None) -> list[Row]:
    peak_mb = max(cost.peak_bytes for cost in ours) / 1e6
    wall = times("Training and aligning both sets", [c.seconds for c in ours], theirs.seconds if theirs else None)
    cpu = times("The same in CPU time", [c.cpu_seconds for c in ours], theirs.cpu_seconds if theirs else None)
    baseline = f"MFA's largest process: {theirs.peak_bytes / 1e6:.0f} MB" if theirs else ""
    met = peak_mb < TARGET_PEAK_MB
    return [wall, cpu, Row("Peak memory", f"{peak_mb:.0f} MB", baseline, None, f"under {TARGET_PEAK_MB} MB", met)]


def one_speaker_at_a_time(setup: Setup, manifest: Path, *settings: str) -> Clips:
    entries = wrong_words.read_entries(manifest)
    found: Clips = {}
    for speaker in sorted({entry["speaker"] for entry in entries}):
        own = setup.scratch / "speaker.jsonl"
        own.write_text("".join(json.dumps(e) + "\n" for e in entries if e["speaker"] == speaker), encoding="utf-8")
        found |= align(setup, own, *settings)[0]
    return found


def on_timit(setup: Setup, data: Path, mfa: Path | None) -> list[Row]:
    """People placed these boundaries, so no offset is removed."""
    manifest, lexicon = data / "timit/manifest.jsonl", f"lexicon={data / CMUDICT}"
    truth = read_timit_words(data / "timit/labels")
    held_out = {stem: words for stem, words in truth.items() if stem.startswith(HELD_OUT_SPEAKERS)}
    together, cost = align(setup, manifest, lexicon)
    alone = one_speaker_at_a_time(setup, manifest, lexicon)
    theirs, their_cost = run_mfa(setup, mfa, [manifest], data / CMUDICT) if mfa else (None, None)
    rows = [times("TIMIT in CPU time", [cost.cpu_seconds], their_cost.cpu_seconds if their_cost else None)]
    for name, labels in (("TIMIT", truth), ("TIMIT, held out", held_out)):
        errors, few = compare(together, labels, removes_offset=False), compare(alone, labels, removes_offset=False)
        baseline = f"MFA: {compare(theirs, labels, removes_offset=False)}" if theirs else ""
        target = f"{TARGET_TIMIT_MS} ms, {TARGET_TIMIT_WITHIN_25:.0%} within 25"
        met = errors.mean_ms <= TARGET_TIMIT_MS and errors.within_25_ms >= TARGET_TIMIT_WITHIN_25
        rows.append(Row(f"{name} ({errors.n_clips} clips)", str(errors), baseline, None, target, met))
        target, met = f"{TARGET_TEN_CLIPS_MS} ms", few.mean_ms <= TARGET_TEN_CLIPS_MS
        rows.append(Row(f"{name}, ten clips at a time", str(few), target=target, met=met))
    for units, settings in (("eSpeak NG", ["g2p=espeak", "language=en-US"]), ("letters", [])):
        for how, found in (
            ("", align(setup, manifest, *settings)[0]),
            (", ten clips at a time", one_speaker_at_a_time(setup, manifest, *settings)),
        ):
            rows.append(Row(f"TIMIT, {units}{how}", str(compare(found, truth, removes_offset=False))))
    return rows


def on_wrong_words(setup: Setup, data: Path) -> list[Row]:
    rows = []
    for corpus, faults in (("arctic_slt", wrong_words.FAULTS), ("timit", wrong_words.FAULTS[:1])):
        for units, settings in (("CMUdict", [f"lexicon={data / CMUDICT}"]), ("letters", [])):
            for fault in faults:
                say(f"planting {fault} words in {corpus}, by {units}")
                tally = wrong_words.measure(setup, data / corpus / "manifest.jsonl", settings, fault, SEEDS)
                row = Row(f"{corpus}, {units}, one word {fault}", str(tally))
                if fault == "replaced":
                    met = tally.found_share >= TARGET_FOUND and tally.false_share <= TARGET_FALSE
                    row = replace(row, target=f"{TARGET_FOUND:.0%}, and {TARGET_FALSE:.0%} of the others", met=met)
                rows.append(row)
    return rows


def on_arctic(setup: Setup, data: Path, mfa: Path | None) -> list[Row]:
    arctic, emu, lexicon = data / "arctic_slt/manifest.jsonl", data / "emu_ae/manifest.jsonl", data / CMUDICT
    arctic_truth, emu_truth = read_ctm(data / "arctic_slt/words.ctm"), read_textgrids(data / "emu_ae/textgrid", "Text")
    runs = [align(setup, arctic, emu, f"lexicon={lexicon}") for _ in range(setup.repeats)]
    theirs, their_cost = run_mfa(setup, mfa, [arctic, emu], lexicon) if mfa else (None, None)
    letters = compare(align(setup, arctic)[0], arctic_truth)
    target, met = f"{TARGET_LETTERS:.0%} within 50", letters.within_50_ms >= TARGET_LETTERS
    return [
        accuracy("arctic_slt, trained alone", align(setup, arctic, f"lexicon={lexicon}")[0], None, arctic_truth),
        accuracy("arctic_slt, eSpeak NG", align(setup, arctic, "g2p=espeak", "language=en")[0], None, arctic_truth),
        accuracy("arctic_slt, trained on both", runs[0][0], theirs, arctic_truth),
        accuracy("emu_ae, trained on both", runs[0][0], theirs, emu_truth),
        Row(f"arctic_slt, letters only ({letters.n_clips} clips)", str(letters), target=target, met=met),
        *costs([cost for _, cost in runs], their_cost),
    ]


def on_synthetic_speech(setup: Setup) -> list[Row]:
    rows = []
    for name, voices in VOICES.items():
        say(f"synthesising {name}")
        folder = setup.scratch / voices[0][:2]
        truth = espeak.write_corpus(folder, voices, SYNTHETIC_SECONDS)
        for units, settings in (("phones", [f"lexicon={folder / 'lexicon.txt'}"]), ("letters", [])):
            errors = compare(align(setup, folder / "manifest.jsonl", *settings)[0], truth)
            target, met = f"offset under {TARGET_OFFSET_MS} ms", abs(errors.offset_ms) < TARGET_OFFSET_MS
            rows.append(Row(f"eSpeak NG {name}, {units}", str(errors), target=target, met=met))
    return rows


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    setup = Setup(arguments.build.resolve(), scratch, Path(), machine.choose_cpus(), arguments.repeats)
    rows = []
    if arguments.data:
        data, mfa = arguments.data.resolve(), arguments.mfa and arguments.mfa.absolute()
        rows += on_timit(setup, data, mfa) if "timit" in arguments.parts else []
        rows += on_arctic(setup, data, mfa) if "arctic" in arguments.parts else []
        rows += on_wrong_words(setup, data) if "words" in arguments.parts else []
    rows += on_synthetic_speech(setup) if "synthetic" in arguments.parts else []
    print(f"\n{markdown(rows)}\n")
    print(f"- CPU: {machine.describe_cpus(setup.cpus)}.")
    print("- Errors are of each word's start and end. Their median, the offset, is removed except for TIMIT.")
    print(f"- Time is from start to exit on two cores; ours is the median of {setup.repeats}.")
    if "MFA" in setup.versions:
        print(f"- MFA {setup.versions['MFA']} ran as `mfa train` with its defaults, on the same audio as ttsprep.")
    if not arguments.data:
        print("- **Recorded speech was left out**; give --data or set TTSPREP_DATA.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.aligner", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="a build folder made with TTSPREP_BENCH=ON")
    parser.add_argument("--data", type=Path, default=os.environ.get("TTSPREP_DATA"), help="default: TTSPREP_DATA")
    parser.add_argument("--mfa", type=Path, help="the mfa command, as beside `scripts/reference-env mfa`")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of (default: 3)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="what to measure (default: all)")
    arguments = parser.parse_args()
    if arguments.repeats < 1 or (arguments.mfa and not arguments.data):
        parser.error("--repeats must be at least 1, and --mfa needs --data")
    try:
        with tempfile.TemporaryDirectory(prefix="bench-", dir=arguments.build) as scratch:
            run(arguments, Path(scratch).resolve())
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
