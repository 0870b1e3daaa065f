"""ctc-segmentation over a pretrained wav2vec2: prints each sentence's times and score, and the CPU time they took.

The arguments are a 16 kHz recording, and a JSON file with the list of its sentences. Loading the model is not timed.
"""

import json
import re
import sys
import time
from importlib.metadata import version
from pathlib import Path

import ctc_segmentation as ctc
import numpy as np
import soundfile
import torch
from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

MODEL = "facebook/wav2vec2-base-960h"
HOP_SAMPLES, FIELD_SAMPLES = 320, 400
WINDOW_SAMPLES = 1000 * HOP_SAMPLES  # 20 s, since attention costs the square of the length


def main(audio: str, sentences_path: str) -> None:
    processor, model = Wav2Vec2Processor.from_pretrained(MODEL), Wav2Vec2ForCTC.from_pretrained(MODEL).eval()
    start_s = time.process_time()
    samples, rate_hz = soundfile.read(audio, dtype="float32")
    windows = []
    for first in range(0, len(samples) - FIELD_SAMPLES, WINDOW_SAMPLES):
        window = samples[first : first + WINDOW_SAMPLES + FIELD_SAMPLES - HOP_SAMPLES]
        with torch.inference_mode():
            logits = model(processor(window, sampling_rate=rate_hz, return_tensors="pt").input_values).logits
        windows.append(logits[0].log_softmax(-1).numpy())
    vocabulary = processor.tokenizer.get_vocab()
    config = ctc.CtcSegmentationParameters(char_list=sorted(vocabulary, key=vocabulary.get))
    config.index_duration = HOP_SAMPLES / rate_hz
    config.blank_transition_cost_zero = True  # lets it pass over speech that the text lacks
    sentences = json.loads(Path(sentences_path).read_text(encoding="utf-8"))
    spellings = ["|".join(re.findall(r"[A-Z']+", sentence.upper())) for sentence in sentences]
    tokens, firsts = ctc.prepare_token_list(config, [np.array([vocabulary[c] for c in text]) for text in spellings])
    timings, scores, _ = ctc.ctc_segmentation(config, np.concatenate(windows), tokens)
    scored = ctc.determine_utterance_segments(config, firsts, scores, timings, sentences)
    # Its own ends reach half a second into unscripted speech. The first and the last letter's times serve better.
    segments = [(timings[firsts[i] + 1], timings[firsts[i + 1] - 1], score) for i, (*_, score) in enumerate(scored)]
    result = {"segments": np.array(segments).tolist(), "cpu_seconds": time.process_time() - start_s}
    print(json.dumps(result | {"version": version("ctc-segmentation"), "model": MODEL}))


if __name__ == "__main__":
    main(*sys.argv[1:])
