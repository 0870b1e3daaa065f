"""The Python package, from the wheel that `make wheel` makes, and from a git URL."""

import ctypes
import os
import platform
import re
import sys
import zipfile
from pathlib import Path

import pytest
from installing import CHECKOUT, check_main_job, check_make_and_slurm, library_of, run

NO_CUDA = {"SKBUILD_CMAKE_DEFINE": "TTSPREP_CUDA=OFF"}
PIP = (sys.executable, "-m", "pip")


@pytest.fixture(scope="module")
def target(wheel, tmp_path_factory):
    """A folder for PYTHONPATH, so that no environment is changed."""
    folder = tmp_path_factory.mktemp("target")
    run(*PIP, "install", "--no-deps", "--no-index", "--target", folder, wheel)
    return folder


def test_the_wheel_is_typed_and_needs_only_numpy(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (metadata,) = [archive.read(name).decode() for name in archive.namelist() if name.endswith("/METADATA")]
        assert "ttsprep/py.typed" in archive.namelist()
    assert [line for line in metadata.splitlines() if "Requires-Dist" in line] == ["Requires-Dist: numpy>=1.21"]


def binaries(target):
    return [path for path in target.glob("ttsprep*/**/*") if path.is_file() and path.read_bytes()[:4] == b"\x7fELF"]


def numbers(version):
    return tuple(map(int, re.findall(r"\d+", version)))


@pytest.mark.skipif(numbers(platform.libc_ver()[1]) > (2, 36), reason="this system is newer than Debian 12")
def test_the_wheel_needs_no_newer_glibc_than_ubuntu_22_04_has(wheel, target):
    assert numbers(re.search(r"-py3-none-manylinux_(\d+_\d+)_", wheel.name)[1]) <= (2, 35)
    listing = run("readelf", "--version-info", *binaries(target), LC_ALL="C")
    assert max(map(numbers, re.findall(r"Name: (GLIBCXX_\S+)", listing))) <= (3, 4, 30)
    versions = set(re.findall(r"Name: (GLIBC_\S+)", listing))
    assert versions
    assert [version for version in versions if not (2,) < numbers(version) <= (2, 35)] == []


def test_the_wheel_needs_only_the_libraries_that_apt_itself_needs(target):
    files = binaries(target)
    needed = set(re.findall(r"Shared library: \[(.*)\]", run("readelf", "--dynamic", *files, LC_ALL="C")))
    outside = {name for name in needed - {path.name for path in files} if not name.startswith("ld-linux")}
    assert (
        {"libc.so.6"}
        <= outside
        <= {"libc.so.6", "libm.so.6", "libmvec.so.1", "libz.so.1", "libstdc++.so.6", "libgcc_s.so.1"}
    )


def test_the_wheel_has_the_licence_of_each_library(target):
    (licences,) = target.glob("ttsprep-*.dist-info/licenses")
    assert (licences / "LICENSE").read_text() == (CHECKOUT / "LICENSE").read_text()
    copied = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in target.glob("ttsprep.libs/*")]
    assert len(copied) >= 11
    for name in [*copied, "libarchive.a"]:
        package = run("dpkg-query", "--search", f"*/{name}").split(":")[0]
        text = (licences / f"bundled/{package}.copyright").read_text()
        assert text == Path("/usr/share/doc", package, "copyright").read_text()
        assert f"\n{package} " in (licences / "bundled/README").read_text()
    assert {"GPL-2", "LGPL-2.1"} <= {path.name for path in (licences / "bundled/common-licenses").iterdir()}


def test_the_main_job_from_the_wheel(target, tmp_path):
    assert target in library_of(target / "ttsprep/_native/bin/ttsprep").parents
    check_main_job(target / "bin/ttsprep", tmp_path, PYTHONPATH=target)


def test_make_and_slurm_from_the_wheel(target, tmp_path):
    check_make_and_slurm(target, tmp_path, PYTHONPATH=target)


def test_the_ctypes_structures_match_the_header(target, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(target)
    from ttsprep._library import ErrorRecord, ManifestOptions, Options, Strings

    kinds = {"error": ErrorRecord, "manifest_options": ManifestOptions, "options": Options, "strings": Strings}
    claims = []
    for name, kind in kinds.items():
        claims.append(f"sizeof(ttsprep_{name}) == {ctypes.sizeof(kind)}")
        claims += [f"offsetof(ttsprep_{name}, {field}) == {getattr(kind, field).offset}" for field, _ in kind._fields_]
    source = tmp_path / "layout.c"
    source.write_text("#include <ttsprep/manifest.h>\n" + "".join(f'_Static_assert({c}, "{c}");\n' for c in claims))
    run("cc", "-fsyntax-only", "-I", CHECKOUT / "include", source)


def run_python_tests(python, target, folder, capsys, *arguments):
    output = run(python, "-m", "pytest", "-qra", "-p", "no:cacheprovider", *arguments, cwd=folder, PYTHONPATH=target)
    print(output)
    with capsys.disabled():  # a test that passes shows no output, which would hide what the inner run skipped
        print("".join(f"\n{line}\n" for line in output.splitlines() if line.startswith("SKIPPED")), end="")


def test_the_python_api(target, tmp_path, capsys):
    tests = CHECKOUT / "tests/python"
    run_python_tests(sys.executable, target, tmp_path, capsys, tests, "--ignore", tests / "test_librosa.py")


@pytest.mark.skipif("TTSPREP_LIBROSA_PYTHON" not in os.environ, reason="TTSPREP_LIBROSA_PYTHON is not set")
def test_pyin_beside_librosa(target, tmp_path, capsys):
    """pytest fails if it collects nothing, as it would without librosa 0.11."""
    run_python_tests(
        os.environ["TTSPREP_LIBROSA_PYTHON"], target, tmp_path, capsys, CHECKOUT / "tests/python/test_librosa.py"
    )


def test_the_main_job_from_a_git_url(tmp_path):
    """As a user would do it, into a new environment. It installs the last commit, unoptimised to save time."""
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python, url = tmp_path / "env/bin/python", "git+" + CHECKOUT.as_uri()
    run(*PIP, "--python", python, "install", "--no-compile", url, SKBUILD_CMAKE_BUILD_TYPE="None", **NO_CUDA)
    check_main_job(tmp_path / "env/bin/ttsprep", tmp_path)
    assert run(python, "-c", "import ttsprep; print(ttsprep.prior(5, 3).shape)", cwd=tmp_path) == "(5, 3)\n"
