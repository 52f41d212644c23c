"""The lab's packages from npm and PyPI, and the apps built with them.

Each is made once, in a cache that every checkout and test worker shares. A folder there is named
after all that went into it, and never changes once it is complete.
"""

import fcntl
import json
import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

from tests.support.system import require, run_tool

APPS = Path(__file__).parent / "apps"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "occam_crawler_lab"

NPM = {
    "@angular/common": "20.3.34",
    "@angular/compiler": "20.3.34",
    "@angular/core": "20.3.34",
    "@angular/platform-browser": "20.3.34",
    "@angular/router": "20.3.34",
    "@cap.js/wasm": "0.0.6",
    "@cap.js/widget": "0.1.57",
    "altcha": "3.5.0",
    "altcha-lib": "2.8.0",
    "axios": "1.23.0",
    "klaro": "0.7.22",
    "next": "16.5.3",
    "react": "19.3.1",
    "react-dom": "19.3.1",
    "rxjs": "7.8.2",
    "vanilla-cookieconsent": "3.1.0",
    "vite": "8.4.6",
    "vue": "3.5.49",
}
PYPI = {
    "django": "5.2.20",
    "django-allauth": "65.23.4",
    "django-maintenance-mode": "0.23.0",
    "django-ratelimit": "4.1.0",
    "nicegui": "4.2.0",
}


def _cached(parent, name, inputs, make):
    """Return the folder that `make` fills, unless some process has already filled it."""
    folder = parent / f"{name}-{sha256(repr(inputs).encode()).hexdigest()[:12]}"
    parent.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / "complete").touch()
    return folder


def node_modules():
    def install(folder):
        (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": NPM}))
        run_tool([require("npm"), "install", "--ignore-scripts", "--no-audit", "--no-fund"], folder)

    return _cached(CACHE, "npm", NPM, install) / "node_modules"


def python():
    """Return the interpreter of an environment that has the packages from PyPI."""

    def install(folder):
        run_tool([sys.executable, "-m", "venv", folder], folder)
        wanted = [f"{name}=={version}" for name, version in PYPI.items()]
        run_tool([folder / "bin/pip", "install", "--quiet", *wanted], folder)

    interpreter = Path(sys.executable).resolve()
    return _cached(CACHE, "pypi", (PYPI, interpreter, sys.version), install) / "bin/python"


def built(app, builder=None):
    """Return a copy of a folder of `apps`, beside the npm packages, after `BUILDER build`."""
    source, modules = APPS / app, node_modules()
    files = sorted(path for path in source.rglob("*") if path.is_file())
    contents = [(path.relative_to(source), path.read_bytes()) for path in files]

    def build(folder):
        shutil.copytree(source, folder, dirs_exist_ok=True)
        if builder:
            run_tool([modules / ".bin" / builder, "build"], folder)

    return _cached(modules.parent, app, (builder, contents), build)
