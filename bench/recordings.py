"""Long recordings with the faults of real ones and every word's time known, and the judging of clips cut from them."""

import json
import random
import re
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from bench import espeak
from bench.boundaries import Word

MAX_CUT_S = 0.05
MAX_GAP_S = 0.5  # added between sentences
ROOM_TONE_RMS = 0.001


@dataclass
class Sentence:
    text: str
    samples: NDArray[np.float64]
    rate_hz: int
    words: list[Word]  # one for each run of the text between spaces


@dataclass
class Recording:
    spoken: list[Word]
    n_words: int  # that are both spoken and in the text
    seconds: float
    written: list[str]  # the text's sentences


@dataclass
class Verdict:
    n_clips: int
    n_right: int
    word_share: float  # in the right clips
    wrong: list[str]

    def __str__(self) -> str:
        return f"{self.n_right} of {self.n_clips} clips right, with {self.word_share:.1%} of the words"


def arctic_sentences(folder: Path) -> list[Sentence]:
    """Those of arctic_slt whose words have times."""
    times: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for line in (folder / "words.ctm").read_text(encoding="utf-8").splitlines():
        name, _, start, length, _ = line.split()
        times[name].append((float(start), float(start) + float(length)))
    sentences = []
    for entry in map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        spans, words = times[Path(entry["audio_filepath"]).stem], entry["text"].split()
        if len(spans) == len(words):
            samples, rate_hz = soundfile.read(folder / entry["audio_filepath"])
            timed = [(*span, word) for span, word in zip(spans, words, strict=True)]
            sentences.append(Sentence(entry["text"], samples, rate_hz, timed))
    return sentences


def shuffled(sentences: list[Sentence], seconds: float, seed: int) -> list[Sentence]:
    """As many as last that long, in a new order each time round."""
    chance, chosen = random.Random(seed), []
    while True:
        for sentence in chance.sample(sentences, len(sentences)):
            chosen.append(sentence)
            seconds -= len(sentence.samples) / sentence.rate_hz + MAX_GAP_S / 2
            if seconds < 0:
                return chosen


def synthesised_sentences(voice: str, seconds: float, seed: int = 1) -> list[Sentence]:
    """Made-up words, none of whose sentences comes twice."""
    synthesiser, chance = espeak.Synthesiser(), random.Random(seed)
    vocabulary = [espeak.make_word(chance) for _ in range(espeak.N_WORDS)]
    sentences = []
    while seconds > 0:
        words = [word + "," * (chance.random() < 0.1) for word in chance.choices(vocabulary, k=chance.randint(3, 24))]
        text = " ".join(words).rstrip(",").capitalize() + "."
        speech = synthesiser.say(text, voice, chance.randint(150, 180), chance.randint(45, 55))
        times, _ = espeak.time_words(speech, text.split(), synthesiser.rate_hz)
        if times:
            samples = np.frombuffer(bytes(2 * round(espeak.LEAD_S * synthesiser.rate_hz)) + speech.pcm, np.int16)
            sentences.append(Sentence(text, samples / 45000, synthesiser.rate_hz, times))
            seconds -= len(samples) / synthesiser.rate_hz
    return sentences


def write_recording(
    audio: Path, sentences: list[Sentence], opening_s: float, seed: int, share: float = 0.02
) -> Recording:
    """The first sentences are unscripted. Of the rest, `share` is missing from the text, and as many from the audio."""
    chance, noise = random.Random(seed), np.random.default_rng(seed)
    rate_hz, recording = sentences[0].rate_hz, Recording([], 0, 0, [])
    written = recording.written
    faults = chance.sample(range(len(sentences)), 2 * round(share * len(sentences)))
    unwritten, unspoken = set(faults[::2]), set(faults[1::2])
    audio.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(audio, "w", rate_hz, 1, "PCM_16") as file:
        for index, sentence in enumerate(sentences):
            is_written = recording.seconds >= opening_s and index not in unwritten
            written += [sentence.text] * is_written
            if index in unspoken:
                continue
            recording.spoken += [(recording.seconds + a, recording.seconds + b, w) for a, b, w in sentence.words]
            recording.n_words += len(sentence.words) * is_written
            samples = np.concatenate([sentence.samples, np.zeros(round(chance.uniform(0, MAX_GAP_S) * rate_hz))])
            file.write(np.clip(samples + noise.normal(0, ROOM_TONE_RMS, len(samples)), -1, 1))
            recording.seconds += len(samples) / rate_hz
    paragraphs = (
        textwrap.fill(" ".join(written[i : i + 8]), 72, break_on_hyphens=False) for i in range(0, len(written), 8)
    )
    audio.with_suffix(".txt").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
    return recording


def letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def judge(clips: list[tuple[float, float, str]], recording: Recording) -> Verdict:
    """A clip is right if it holds its text's words but for MAX_CUT_S, and no more than that of any other word."""
    starts, ends = (np.array([word[side] for word in recording.spoken]) for side in (0, 1))
    wrong, n_words = [], 0
    for start, end, text in clips:
        overlaps = np.minimum(ends, end) - np.maximum(starts, start)
        held = [recording.spoken[i] for i in np.flatnonzero(overlaps > np.minimum(MAX_CUT_S, (ends - starts) / 2))]
        heard = " ".join(word for _, _, word in held)
        if letters(heard) == letters(text) and held[0][0] >= start - MAX_CUT_S and held[-1][1] <= end + MAX_CUT_S:
            n_words += len(held)
        else:
            span = f"{held[0][0]:.2f}-{held[-1][1]:.2f} s" if held else "no time"
            wrong.append(f"{start:.2f}-{end:.2f} s has the text {text!r}, and the words {heard!r} of {span}")
    return Verdict(len(clips), len(clips) - len(wrong), n_words / recording.n_words, wrong)


def read_clips(manifest: Path) -> list[tuple[float, float, str]]:
    entries = map(json.loads, manifest.read_text(encoding="utf-8").splitlines())
    return [(entry["offset"], entry["offset"] + entry["duration"], entry["text"]) for entry in entries]
