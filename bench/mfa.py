"""Running Montreal Forced Aligner."""

import json
import os
from pathlib import Path

from bench.harness import Cost, Setup, run_pinned, say


def train(setup: Setup, mfa: Path, folder: Path, dictionary: Path, jobs: int) -> Cost:
    """Trains with its defaults on folder/corpus, and writes TextGrids to folder/out."""
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    environment |= {"PATH": f"{mfa.parent}{os.pathsep}{os.environ['PATH']}", "MFA_ROOT_DIR": str(folder / "state")}
    setup.versions["MFA"] = run_pinned([mfa, "version"], setup.cpus, environment).strip()
    say("running mfa train, which may take a quarter of an hour or more")
    paths = [folder / "corpus", dictionary, folder / "model.zip", "--output_directory", folder / "out"]
    command = [setup.build / "ttsprep_bench_measure", mfa, "train", *paths, "-j", jobs, "--clean"]
    return Cost(**json.loads(run_pinned(command, setup.cpus[:jobs], environment)))
