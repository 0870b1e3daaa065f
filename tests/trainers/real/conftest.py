"""Fixtures for the tests against the real Piper, Matcha-TTS and Coqui. `make test-trainers` runs them, and sets:

TTSPREP_BUILD  the build folder
TTSPREP_DATA   the folder of recorded speech; tests that need it are skipped without it
SEED           chooses the clips of the scenarios, and which of them gets the fault
N_TEXTS        how many texts Coqui phonemizes to show that verify takes none for stale
"""

import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("real_support")

FIGURES = pytest.StashKey[list]()


def pytest_configure(config):
    config.option.disable_warnings = True  # they are the trainers' own, about what their libraries deprecate


@pytest.fixture(scope="session")
def data():
    """The folder of recorded speech."""
    if not os.environ.get("TTSPREP_DATA"):
        pytest.skip("needs recorded speech, and TTSPREP_DATA is not set")
    return Path(os.environ["TTSPREP_DATA"]).resolve()


@pytest.fixture
def report(request):
    """report(text) prints a measured figure at the end of the run."""
    return lambda text: request.config.stash.setdefault(FIGURES, []).append(f"{request.node.name}: {text}")


def pytest_terminal_summary(terminalreporter, config):
    if FIGURES in config.stash:
        terminalreporter.section("measured")
        for line in config.stash[FIGURES]:
            terminalreporter.line(line)
