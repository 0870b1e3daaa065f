"""The one wheel that the tests share."""

import sys

import pytest
from installing import CHECKOUT, run


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """As `make wheel CUDA=OFF` makes it. nvcc would double the time."""
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, CHECKOUT / "scripts/make_wheel.py", dist, "--cuda", "OFF")
    (path,) = dist.iterdir()
    return path
