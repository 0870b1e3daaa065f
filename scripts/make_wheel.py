"""Makes a wheel that carries its libraries and their licences. `make wheel` runs it, on Debian or Ubuntu."""

import argparse
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
STATIC_PACKAGES = ["libarchive-dev"]  # linked into libttsprep.so, where auditwheel cannot see them

NOTICE = """\
This wheel carries code from the packages below, which come from {system}. Each one's copyright
file is in this folder, and the licences that those files refer to are in common-licenses/. On that system,
`apt-get source SOURCE=VERSION` fetches a package's source code.

PACKAGE SOURCE=VERSION
{packages}"""

CUDA_NOTICE = """
libttsprep_cuda.so holds NVIDIA's CUDA runtime, which is under the CUDA Toolkit's End User License Agreement:
https://docs.nvidia.com/cuda/eula/
"""


def run_module(*arguments: str | Path) -> None:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # auditwheel looks for patchelf there
    if subprocess.run([sys.executable, "-m", *arguments], env={**os.environ, "PATH": path}, check=False).returncode:
        sys.exit(f"make_wheel: {arguments[0]} failed (see above)")


def only(folder: Path, pattern: str) -> Path:
    (path,) = folder.glob(pattern)
    return path


def bundled_packages(unpacked: Path) -> list[str]:
    """auditwheel lists the package of each library that it copied, unless no package owns the library."""
    packages = set(STATIC_PACKAGES)
    owned = [
        component
        for listing in unpacked.glob("*.dist-info/sboms/auditwheel.cdx.json")
        for component in json.loads(listing.read_text())["components"]
        if component["purl"].startswith("pkg:deb/")
    ]
    if len(owned) != len(list(unpacked.glob("ttsprep.libs/*"))):
        sys.exit(
            "make_wheel: a library is not from a Debian package, so its licence is unknown; leave any conda "
            "environment, and unset PKG_CONFIG_PATH and LD_LIBRARY_PATH"
        )
    return sorted(packages | {component["name"] for component in owned})


def add_licences(unpacked: Path) -> None:
    folder = only(unpacked, "*.dist-info") / "licenses/bundled"
    (folder / "common-licenses").mkdir(parents=True)
    packages = bundled_packages(unpacked)
    for package in packages:
        text = Path("/usr/share/doc", package, "copyright").read_bytes()
        (folder / f"{package}.copyright").write_bytes(text)
        for licence in Path("/usr/share/common-licenses").iterdir():
            if re.search(rb"common-licenses/%b(?!\.?[\w-])" % re.escape(licence.name.encode()), text):
                shutil.copyfile(licence, folder / "common-licenses" / licence.name)
    query = ["dpkg-query", "--show", "--showformat=${Package} ${source:Package}=${source:Version}\n", *packages]
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    notice = NOTICE.format(system=system, packages=subprocess.check_output(query, text=True))
    (folder / "README").write_text(notice + (CUDA_NOTICE if has_cuda(unpacked) else ""))


def has_cuda(unpacked: Path) -> bool:
    return any(unpacked.rglob("libttsprep_cuda.so"))


def make_wheel(output: Path, cuda: str, work: Path) -> None:
    """It is built from the sdist, so that it holds nothing that the sdist lacks."""
    defines = [f"-Ccmake.define.TTSPREP_{define}" for define in ("STATIC_ARCHIVE=ON", f"CUDA={cuda}")]
    run_module("build", "--no-isolation", "--outdir", work / "plain", *defines, CHECKOUT)
    run_module("auditwheel", "repair", "--wheel-dir", work / "repaired", only(work, "plain/*.whl"))
    repaired = only(work, "repaired/*.whl")
    run_module("wheel", "unpack", "--dest", work / "unpacked", repaired)
    unpacked = only(work, "unpacked/*")
    add_licences(unpacked)
    run_module("wheel", "pack", "--dest-dir", work, unpacked)
    output.mkdir(parents=True, exist_ok=True)
    for earlier in output.glob("ttsprep-*-manylinux_*.whl"):  # pip refuses ttsprep-*.whl if it matches two
        earlier.unlink()
    wheel = Path(shutil.move(only(work, "*.whl"), output))
    glibc = ".".join(re.findall(r"manylinux_(\d+)_(\d+)", wheel.name)[0])
    print(f"\n{wheel}: {wheel.stat().st_size / 1e6:.1f} MB, {'with' if has_cuda(unpacked) else 'without'} CUDA")
    print(f"It installs on Linux with glibc {glibc} or later. Ubuntu 22.04 has 2.35, and Debian 12 has 2.36.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the wheel")
    parser.add_argument("--cuda", type=str.upper, choices=["AUTO", "ON", "OFF"], default="AUTO")
    arguments = parser.parse_args()
    if not shutil.which("dpkg-query"):
        sys.exit("make_wheel: the libraries' licences come from Debian's packages; run this on Debian or Ubuntu")
    with tempfile.TemporaryDirectory() as work:
        make_wheel(arguments.output, arguments.cuda, Path(work))


if __name__ == "__main__":
    main()
