"""The steps of docs/walkthrough.md, as they are written there."""

import re

from installing import CHECKOUT, run


def blocks():
    """Each fenced block as (language, text), in order."""
    page = (CHECKOUT / "docs/walkthrough.md").read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```$", page, re.DOTALL | re.MULTILINE)


def make_recordings(folder, *extension):
    run(CHECKOUT / "examples/finetune/make-recordings", folder / "recordings", *extension)
