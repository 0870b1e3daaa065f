"""Times what NeMo's extract_sup_data.py does after start-up: one pass over a TTSDataset whose cache is empty.

Usage: MANIFEST CACHE_FOLDER
"""

import json
import resource
import sys
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import torch
from nemo.collections.common.tokenizers.text_to_speech.tts_tokenizers import EnglishCharsTokenizer
from nemo.collections.tts.data.dataset import TTSDataset

WORKERS = 2


def make_dataset(manifest: str, cache: Path, features: Sequence[str] = ("align_prior_matrix", "pitch")) -> TTSDataset:
    """With the settings of ljspeech/ds_conf/ds_for_fastpitch_align.yaml, but with characters as tokens.

    Normalising and tokenizing happen in the constructor, which is not timed.
    """
    return TTSDataset(
        manifest_filepath=manifest,
        sup_data_path=cache,
        sup_data_types=list(features),
        text_tokenizer=EnglishCharsTokenizer(pad_with_space=True),
        sample_rate=22050,
        n_fft=1024,
        win_length=1024,
        hop_length=256,
        window="hann",
        n_mels=80,
        lowfreq=0,
        highfreq=8000,
        min_duration=0.1,
        trim=False,
        pitch_fmin=65.40639132514966,
        pitch_fmax=2093.004522404789,
    )


def main() -> None:
    manifest, cache = sys.argv[1], Path(sys.argv[2])
    make_dataset(manifest, cache / "warm_up")[0]  # lets Numba compile; forked workers inherit the result
    dataset = make_dataset(manifest, cache / "timed")
    loader = torch.utils.data.DataLoader(
        dataset, batch_size=1, collate_fn=dataset.collate_fn, num_workers=WORKERS, multiprocessing_context="fork"
    )
    frames = 0
    earlier = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = end = time.perf_counter()
    for *_, pitch_lengths in loader:
        frames += int(pitch_lengths.sum())
        end = time.perf_counter()  # leaves out the workers' shutdown
    workers = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = workers.ru_utime + workers.ru_stime - earlier.ru_utime - earlier.ru_stime
    versions = f"{version('nemo-toolkit')} (librosa {version('librosa')}, PyTorch {torch.__version__})"
    print(json.dumps({"frames": frames, "seconds": end - start, "cpu_seconds": cpu_seconds, "versions": versions}))


if __name__ == "__main__":
    main()
