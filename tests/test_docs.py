"""The tutorial's commands, run as they stand, print what it shows."""

import os
import re
import subprocess

import pytest

from tests.support.crawling import ROOT
from tests.support.web import free_port


@pytest.mark.server
def test_the_tutorial_can_be_followed(place, browser):
    text = (ROOT / "docs/tutorial.md").read_text().replace("8000", str(free_port()))
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    steps = "".join(block for language, block in blocks if language == "sh")
    script = f"trap 'kill $server 2>/dev/null || true' EXIT\n{steps}"
    env = os.environ | {"lesson": str(place.path)}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=ROOT, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr

    printed = [line.split() for line in done.stdout.splitlines()]
    shown = [line for language, block in blocks if not language for line in block.splitlines()]
    assert shown and [line for line in shown if line.split() not in printed] == [], done.stdout
