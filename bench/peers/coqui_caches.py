"""Times Coqui's own precomputation of pitch and energy, without start-up. Needs `scripts/reference-env trainers`."""

import json
import os
import sys
import tempfile
import time
from typing import Any

from TTS.config import load_config
from TTS.tts.datasets import load_tts_samples
from TTS.tts.datasets.dataset import EnergyDataset, F0Dataset
from TTS.utils.audio import AudioProcessor


def precompute(config: Any, samples: list[dict[str, Any]], n_workers: int) -> float:
    processor = AudioProcessor(config.audio)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        F0Dataset(samples, processor, cache_path=f"{folder}/pitch", precompute_num_workers=n_workers)
        EnergyDataset(samples, processor, cache_path=f"{folder}/energy", precompute_num_workers=n_workers)
        return time.perf_counter() - start


def main() -> None:
    """Arguments: the configuration, and the number of workers."""
    config = load_config(sys.argv[1])
    samples, _ = load_tts_samples(config, eval_split=False)
    precompute(config, samples[:1], 0)  # Numba compiles here, and the workers inherit that
    cpu_start = sum(os.times()[:4])  # with the workers'
    seconds = precompute(config, samples, int(sys.argv[2]))
    print(json.dumps({"seconds": seconds, "cpu_seconds": sum(os.times()[:4]) - cpu_start}))


if __name__ == "__main__":
    main()
