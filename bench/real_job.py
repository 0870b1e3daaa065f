"""The job that people run: 48 kHz FLAC in, with and without durations, against only decoding it and against the peers.

Everything is compared in CPU time on one core, so that neither side gains from waiting or from sharing a core.
"""

import json
import re
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import full_band, mfa, page_cache
from bench.corpus import Corpus, Source
from bench.harness import Setup, run_peer, say, time_command
from bench.table import Row, figure
from bench.whole_build import time_build

ALIGN = "durations=align"
MOST_OVER_DECODING = {"": 2.5, ALIGN: 5.0}
PEER_SECONDS = 180  # of audio, which takes NeMo and MFA about a minute each


def name_of(setting: str) -> str:
    return f"48 kHz FLAC with `{setting}`" if setting else "48 kHz FLAC"


def time_decoding(setup: Setup, corpus: Corpus) -> float:
    listing = setup.scratch / "decode.txt"
    listing.write_text("".join(f"{path}\n" for path in page_cache.audio_of(corpus.manifest)), encoding="utf-8")
    page_cache.load(corpus.manifest)
    return time_command(setup, [setup.build / "ttsprep_bench_decode", listing], 1).cpu_seconds


def time_ours(setup: Setup, corpus: Corpus, setting: str) -> tuple[float, int]:
    """CPU seconds and peak bytes."""
    build = time_build(setup, corpus, 1, setting.split())
    frames = json.loads((setup.scratch / "out/build.json").read_text(encoding="utf-8"))["counts"]["frames"]
    return build.cpu_seconds_per_frame * frames, build.peak_bytes


def against_decoding(setup: Setup, corpus: Corpus, setting: str) -> Row:
    """Each build is set against the decodings just before and after it, since the machine's speed drifts."""
    decodings, builds = [time_decoding(setup, corpus)], []
    for _ in range(setup.repeats):
        builds.append(time_ours(setup, corpus, setting))
        decodings.append(time_decoding(setup, corpus))
    multiples = [2 * seconds / sum(decodings[i : i + 2]) for i, (seconds, _) in enumerate(builds)]
    multiple, most = statistics.median(multiples), MOST_OVER_DECODING[setting]
    seconds, peak_mb = statistics.median(seconds for seconds, _ in builds), max(peak for _, peak in builds) / 1e6
    spread = f"{figure(min(multiples))} to {figure(max(multiples))}"
    return Row(
        f"{name_of(setting)}, CPU time",
        f"{figure(seconds)} s, {figure(multiple)} decodings ({spread}), {peak_mb:.0f} MB",
        f"libsndfile, only decoding: {figure(statistics.median(decodings))} s",
        target=f"at most {most:g} decodings",
        met=multiple <= most,
    )


def time_mfa(setup: Setup, command: Path, folder: Path) -> float:
    """From letters, as ttsprep aligns by default."""
    texts = (path.read_text(encoding="utf-8").lower() for path in (folder / "corpus").glob("*.lab"))
    words = sorted({word for text in texts for word in re.findall(r"[a-z]+(?:'[a-z]+)?", text)})
    lines = (f"{word}\t{' '.join(letter for letter in word if letter.isalpha())}\n" for word in words)
    (folder / "letters.dict").write_text("".join(lines), encoding="utf-8")
    return mfa.train(setup, command, folder, folder / "letters.dict", jobs=1).cpu_seconds


def against_peers(setup: Setup, sources: Sequence[Source], mfa_command: Path | None) -> list[Row]:
    corpus, folder = full_band.write_corpus(setup.scratch / "few", sources, PEER_SECONDS), setup.scratch / "peers"
    say(f"timing NeMo's chain on {corpus.clips} clips ({corpus.seconds:.0f} s)")
    nemo_s = run_peer(Path(sys.executable), "nemo_chain", [corpus.manifest, folder], setup.cpus[:1])["cpu_seconds"]
    peers = [("", "NeMo", nemo_s)]
    if mfa_command:
        peers.append((ALIGN, "NeMo and MFA", nemo_s + time_mfa(setup, mfa_command, folder)))
    setup.notes.append(
        f"The peers' chain and its rows of ttsprep ran on only {corpus.seconds / 60:.0f} min of such files. "
        + ("Fixed costs are much of MFA's time there." if mfa_command else "**MFA was left out**; add MFA=1.")
    )
    rows = []
    for setting, name, their_s in peers:
        our_s = statistics.median(time_ours(setup, corpus, setting)[0] for _ in range(setup.repeats))
        rows.append(Row(name_of(setting), f"{figure(our_s)} s of CPU", f"{name}: {figure(their_s)} s", their_s / our_s))
    return rows


def run(setup: Setup, sources: Sequence[Source], seconds: float, mfa_command: Path | None) -> list[Row]:
    say(f"making and timing {seconds / 3600:g} h of 48 kHz FLAC")
    corpus = full_band.write_corpus(setup.scratch / "full_band", sources, seconds)
    n_bytes = sum(path.stat().st_size for path in page_cache.audio_of(corpus.manifest))
    bits = 8 * n_bytes / (corpus.seconds * full_band.HIGH_RATE_HZ)
    setup.notes.append(
        f"48 kHz FLAC: {corpus.clips} distinct 16-bit files, {corpus.seconds / 3600:.2f} h, {bits:.1f} bits a sample."
    )
    rows = [against_decoding(setup, corpus, setting) for setting in MOST_OVER_DECODING]
    return rows + against_peers(setup, sources, mfa_command)
