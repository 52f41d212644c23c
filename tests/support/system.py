"""Programs of the system that tests need, and the processes that tests start."""

import asyncio
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from occam_crawler.fetch.browser.locate import find_browser

# The variables that turn off tools' questions, update checks and telemetry.
QUIET = {
    "CI": "1",
    "NEXT_TELEMETRY_DISABLED": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "npm_config_update_notifier": "false",
}


def missing(what):
    """Skip for want of a system program, or fail where all of them must be there."""
    (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(f"{what} is not installed")


def require(program, package=None):
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    return path or missing(f"{program} (Debian's {package or program})")


def require_path(pattern, package):
    found = sorted(Path("/").glob(pattern.lstrip("/")))
    return found[-1] if found else missing(f"{pattern} (Debian's {package})")


def require_browser():
    configured = os.environ.get("OCCAM_BROWSER_PATH")
    return find_browser(configured and Path(configured)) or missing("Chromium")


def run(coroutine):
    # On a thread of its own, because the reactor's loop may be running on this one.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, coroutine).result()


def run_tool(command, folder):
    """Run an installer or a builder, which must succeed."""
    done = subprocess.run(
        command, cwd=folder, env=os.environ | QUIET, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def descendants(pid=None):
    """Return the command line of each live process under one, by its id."""
    found = {}
    for child in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if child.status() != psutil.STATUS_ZOMBIE:
                found[child.pid] = " ".join(child.cmdline())
    return found


def analysis_workers(pid=None):
    return [pid for pid, command in descendants(pid).items() if "worker_process" in command]


@contextmanager
def running(command, port=None, **options):
    """Run a server for the length of the block."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), **quiet | options)
    try:
        if port:
            wait_until(lambda: listens(port) or process.poll() is not None)
            assert process.poll() is None, f"{command[0]} did not start"
        yield process
    finally:
        process.terminate()
        process.wait(30)


def nginx(place, port, server, http=""):
    """Run nginx for the length of the block, with some lines for its two contexts."""
    folder, kinds = place.path, ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in kinds)
    config = place.write(
        "nginx.conf",
        f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ {temporary} {http or "access_log off;"}
            server {{ listen 127.0.0.1:{port}; {server} }} }}""",
    )
    return running(
        [require("nginx", "nginx-light"), "-e", folder / "error.log", "-c", config], port
    )
