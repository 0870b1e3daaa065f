"""Times NeMo's two steps from recordings to features, after start-up and a warm-up, in one process.

The first is what preprocess_audio.py does to each file when it only resamples. The second is the pass of
extract_sup_data.py. Leaves FOLDER/corpus/NAME.wav and NAME.lab, as Montreal Forced Aligner takes them.
Usage: MANIFEST FOLDER
"""

import json
import sys
import time
from pathlib import Path

import librosa
import soundfile

from bench.peers.nemo_loop import make_dataset

RATE_HZ = 22050
FEATURES = ("align_prior_matrix", "pitch", "energy", "log_mel")


def prepare(lines: list[str], folder: Path) -> None:
    (folder / "corpus").mkdir(parents=True)
    entries = [json.loads(line) for line in lines]
    for entry in entries:
        samples, rate_hz = librosa.load(entry["audio_filepath"], sr=None)
        path = folder / "corpus" / f"{Path(entry['audio_filepath']).stem}.wav"
        soundfile.write(path, librosa.resample(samples, orig_sr=rate_hz, target_sr=RATE_HZ), RATE_HZ)
        path.with_suffix(".lab").write_text(entry["text"], encoding="utf-8")
        entry["audio_filepath"] = str(path)
    manifest = folder / "train.jsonl"
    manifest.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="utf-8")
    dataset = make_dataset(str(manifest), folder / "sup_data", FEATURES)
    for index in range(len(entries)):
        dataset[index]


def main() -> None:
    lines, folder = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines(), Path(sys.argv[2])
    prepare(lines[:1], folder / "warm_up")  # lets Numba compile
    start = time.process_time()
    prepare(lines, folder)
    print(json.dumps({"cpu_seconds": time.process_time() - start}))


if __name__ == "__main__":
    main()
