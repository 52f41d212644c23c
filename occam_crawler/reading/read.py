"""Reading one page from Python."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from occam_crawler.access.attempts import AccessAttempt, attempt_from_json
from occam_crawler.access.outcomes import Outcome
from occam_crawler.errors import BadInput


@dataclass(frozen=True)
class ReadFailure:
    code: str
    """The outcome's reason."""
    outcome: Outcome
    message: str
    """What happened, and what to do next."""


@dataclass(frozen=True)
class ReadResult:
    """When `ok` there is `markdown`, and otherwise a `failure`."""

    ok: bool
    markdown: str | None
    backend: str
    requested_url: str
    final_url: str | None
    attempts: list[AccessAttempt]
    failure: ReadFailure | None


def read(
    url: str,
    *,
    backend_policy: Literal["http_then_browser", "http", "browser"] | None = None,
    session: str | None = None,
    settings: Mapping[str, object] | None = None,
) -> ReadResult:
    """Return a page as Markdown, or the reason why it cannot be had, as `scrapy read` does.

    It runs in a process of its own, since Twisted's reactor starts only once in each, and so it can
    be called any number of times and from any thread. `settings` are as for `-s`. Raise BadInput
    for an argument that cannot be used.
    """
    if url.lstrip().startswith("-"):
        raise BadInput(f"{url!r} is neither a URL nor a domain")
    options = {"--backend-policy": backend_policy, "--session": session}
    command = [sys.executable, "-P", "-m", "occam_crawler", "read", "--json", url]
    command += [f"{name}={value}" for name, value in options.items() if value is not None]
    environment = dict(os.environ)
    for name, value in (_checked(settings) if settings else {}).items():
        text = ",".join(value) if isinstance(value, list | tuple) else str(value)
        if name.startswith("OCCAM_"):  # A command line can be read by anyone on the machine.
            environment[name] = text
        else:
            command.append(f"--set={name}={json.dumps(value) if isinstance(value, dict) else text}")
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if done.returncode == 2:
        raise BadInput(done.stderr.strip().splitlines()[-1].removeprefix("error: "))
    if not done.stdout:
        raise RuntimeError(f"reading {url} failed:\n{done.stderr}")
    result = json.loads(done.stdout)
    failure = result.get("failure")
    return ReadResult(
        ok=result["ok"],
        markdown=result.get("markdown"),
        backend=result["backend"],
        requested_url=result["url"]["requested"],
        final_url=result["url"]["finalUrl"],
        attempts=list(map(attempt_from_json, result["attempts"])),
        failure=failure
        and ReadFailure(failure["code"], Outcome(failure["outcome"]), failure["message"]),
    )


def _checked(settings: Mapping[str, object]) -> dict[str, object]:
    """Return the settings that have a value. Raise BadInput for one that cannot be passed on."""
    from occam_crawler.config.options import Options  # Few callers give any, and it loads slowly.

    if not isinstance(settings, Mapping) or not all(isinstance(name, str) for name in settings):
        raise BadInput("settings: expected a mapping from the settings' names to their values")
    for name, value in settings.items():
        if isinstance(value, list | tuple) and not all(isinstance(item, str) for item in value):
            raise BadInput(f"settings: {name}: write each item of a list as a string")
    # The process would pass over a misspelt name, since it gets these through its environment.
    Options.read(settings, {})
    return {name: value for name, value in settings.items() if value is not None}
