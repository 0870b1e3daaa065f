"""The `ttsprep` command. This process becomes the C program, so signals and exit statuses are that program's."""

import os
import signal
import sys
from typing import NoReturn

from ._library import NATIVE


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
    # The loader finds the program's libraries from this where /proc is not mounted, as in a plain chroot.
    environment = {**os.environ, "LD_ORIGIN_PATH": str(NATIVE / "bin")}
    os.execve(NATIVE / "bin" / "ttsprep", ["ttsprep", *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
