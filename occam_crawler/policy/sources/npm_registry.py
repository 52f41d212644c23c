"""The public npm registry, as npm itself knows it."""

import os
import shutil
import subprocess
import tempfile
from functools import cache

from occam_crawler.urls.parsing import normalise


@cache
def public_registry() -> str | None:
    """Return npm's built-in default, or None if npm is not installed. It blocks.

    The user's own configuration is shut out: it may name a private registry, whose packages are
    not for whoever asks for a public page.
    """
    npm = shutil.which("npm")
    if npm is None:
        return None
    environment = {k: v for k, v in os.environ.items() if not k.lower().startswith("npm_")}
    with tempfile.TemporaryDirectory() as empty:
        command = [npm, "config", "get", "registry", "--global", "--no-update-notifier"]
        command += [f"--userconfig={empty}/user", f"--globalconfig={empty}/global"]
        try:
            answer = subprocess.check_output(
                command, cwd=empty, env=environment, stderr=subprocess.DEVNULL, timeout=30
            )
        except (OSError, subprocess.SubprocessError):
            return None
    return normalise(answer.decode(errors="replace").strip())
