"""The registry that the user's npm is configured with."""

import json
import os
import shutil
import subprocess
from functools import cache
from typing import Any


def configured_registry(package: str) -> str | None:
    """Return the registry that npm would ask for a package, or None if there is no npm to say."""
    config = _config()
    scope = package.partition("/")[0] if package.startswith("@") else ""
    registry = config.get(f"{scope}:registry") or config.get("registry")
    from_environment = (
        v for name, v in os.environ.items() if name.lower() == "npm_config_registry"
    )
    return registry or next(from_environment, None)


@cache
def _config() -> dict[str, Any]:
    npm = shutil.which("npm")
    if npm is None:
        return {}
    command = [npm, "config", "list", "--json", "--no-update-notifier"]
    try:
        return dict(
            json.loads(subprocess.run(command, capture_output=True, timeout=30, check=True).stdout)
        )
    except (OSError, subprocess.SubprocessError, ValueError):
        return {}
