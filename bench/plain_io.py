"""A build's reads and writes with nothing else: what the system alone charges for each utterance.

Usage: python -m bench.plain_io FOLDER COUNT OUTPUT BYTES...
For each of FOLDER's first COUNT copies, it reads the copy and writes one file of each size, as a build does: under a
temporary name, and then renamed.
"""

# pathlib would add its own time to each file.
# ruff: noqa: PTH104, PTH123

import os
import sys
from collections.abc import Sequence
from multiprocessing import Process
from pathlib import Path

N_WORKERS = 2


def copy_name(index: int) -> str:
    return f"copy_{index:06}.wav"


def work(folder: str, indices: range, output: str, contents: Sequence[bytes]) -> None:
    for index in indices:
        name = copy_name(index)
        with open(f"{folder}/{name}", "rb", buffering=0) as source:
            source.read()
        for kind, content in enumerate(contents):
            temporary = f"{output}/{kind}/.tmp-{index}"
            descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
            os.write(descriptor, content)
            os.close(descriptor)
            os.rename(temporary, f"{output}/{kind}/{name}")


def main() -> None:
    folder, count, output, *sizes = sys.argv[1:]
    contents = [bytes(int(size)) for size in sizes]
    for kind in range(len(contents)):
        Path(output, str(kind)).mkdir(parents=True)
    workers = [
        Process(target=work, args=(folder, range(first, int(count), N_WORKERS), output, contents))
        for first in range(N_WORKERS)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    sys.exit(any(worker.exitcode for worker in workers))


if __name__ == "__main__":
    main()
