"""What a native HTTP client would gain on the http rung, and what it would lose."""

import os
import subprocess
import sys
from contextlib import closing
from functools import partial
from unittest.mock import patch

from tests.benchmarks.measure import measure
from tests.benchmarks.running import SCRATCH, compare, new_folder, our_command, ours
from tests.benchmarks.sites import OpenSites
from tests.support.crawling import ROOT

_CLIENTS = {"pyreqwest": "0.15.1", "wreq": "0.13.0", "curl_cffi": "0.17.1"}
_FOLDER = ROOT / ".venv/peers/clients"
_PATCH = "tests.benchmarks.peers.native_client"


def _using(name):
    return patch.dict(os.environ, NATIVE_CLIENT=name, PYTHONPATH=f"{ROOT}{os.pathsep}{_FOLDER}")


def _crawl(name, sites):
    _, *arguments = our_command(",".join(sites.seeds), out := new_folder())
    with _using(name):
        command = [sys.executable, "-m", _PATCH, *arguments]
        return measure([command], [out / "pages"], sites.tokens, SCRATCH)


def native_clients():
    """The open pages, and the tests of malformed responses, with each client in Twisted's place"""
    if not _FOLDER.exists():
        pins = [f"{name}=={version}" for name, version in _CLIENTS.items()]
        pip = [sys.executable, "-m", "pip", "install", "-q", "--target", _FOLDER]
        subprocess.run([*pip, *pins], check=True)
    with closing(OpenSites(8, 250)) as sites:
        others = {name: partial(_crawl, name, sites) for name in _CLIENTS}
        compare({"Twisted": partial(ours, sites), **others})
    for name in _CLIENTS:
        test = [
            "-m",
            "pytest",
            "-q",
            "--tb=line",
            "-p",
            _PATCH,
            "tests/fetch/test_sloppy_servers.py",
        ]
        with _using(name):
            ran = subprocess.run([sys.executable, *test], cwd=ROOT, capture_output=True, text=True)
        print(f"  {name}: {ran.stdout.splitlines()[-1]}")
