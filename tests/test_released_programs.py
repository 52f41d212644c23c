"""A program that was written against an earlier release gets what it got then."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import pages
from tests.support.releases import contains
from tests.support.web import text


def without_weights(fields):
    """A retrained model gives the same verdict with other numbers, so compare only their types."""
    if "confidence" in fields and "signals" in fields:
        kinds = sorted({type(signal).__name__ for signal in fields["signals"]})
        return fields | {"confidence": type(fields["confidence"]).__name__, "signals": kinds}
    return fields


@pytest.mark.slow
def test_a_program_that_uses_every_documented_name(web, place, release):
    site = web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /no/"),
            "/": pages.article(),
            "/no/": pages.article("Fetched, since the project turns robots.txt off"),
            "/reports/": pages.LOGIN,
        }
    )
    program = Path(__file__).with_name("support") / "released_program.py"

    def output(name, environment):
        command = [sys.executable, "-P", program, site.origin, place.path / name]
        state = {"OCCAM_STATE_DIR": f"{place.path}/{name}/state"}
        done = subprocess.run(
            command, env=os.environ | environment | state, capture_output=True, text=True
        )
        dropped = f"WARNING: Dropped {site.url('/reports/')}: "
        assert done.returncode == 0, done.stderr
        assert [line for line in done.stderr.splitlines() if dropped not in line] == []
        queue = place.json("monkey", "list", env=state)
        for attempt in (attempt for item in queue for attempt in item["attempts"]):
            del attempt["started_at"], attempt["duration_ms"]
            attempt["outcome"] = without_weights(attempt["outcome"])
        return json.loads(done.stdout.splitlines()[-1], object_hook=without_weights) | {
            "queue": queue
        }

    then, now = output("then", release), output("now", {})
    assert then["item"]["markdown_path"] and then[site.url("/no/")]
    assert [name for name in then if not contains(now.get(name), then[name])] == []
