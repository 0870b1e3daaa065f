"""All of test_features.py again, with the features made by the CUDA kernels.

They run in the host emulator, which `make test` builds. On a machine with a GPU, set TTSPREP_CUDA_MODULE to the path of
libttsprep_cuda.so. After test_features.py, NeMo's side of the comparison is not computed again.
"""

import json
import os
from pathlib import Path

import pytest
from test_features import *  # noqa: F403

BUILD = Path(os.environ.get("TTSPREP_BUILD") or Path(__file__).parents[2] / "build").resolve()
EMULATOR = BUILD / "libttsprep_cuda_emulated.so"
MODULE = os.environ.get("TTSPREP_CUDA_MODULE") or (EMULATOR.is_file() and str(EMULATOR))

pytestmark = pytest.mark.skipif(not MODULE, reason="needs the CUDA emulator, which `make test` builds")


@pytest.fixture(scope="module")
def ttsprep(ttsprep):
    def run(*arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TTSPREP_CUDA_MODULE", MODULE)
            done = ttsprep(*arguments, "--device", "cuda", "--json")
        assert json.loads(done.stdout)["feature_device"] in ("cuda", "cuda-emulated")
        return done

    return run
