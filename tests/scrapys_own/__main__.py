"""Scrapy's own tests, without the add-on and with it: ./run python -m tests.scrapys_own

It fails if a test's result differs and differences.py does not say why.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from xml.etree import ElementTree

import scrapy

from tests.scrapys_own.differences import EXPLAINED

FILES = (
    "test_downloadermiddleware*.py",
    "test_crawl.py",
    "test_pipeline_crawl.py",
    "test_request_*.py",
    "test_spidermiddleware_httperror.py",
)
# The one test that asks a real resolver, for a name under .invalid.
NOT_ON_LOOPBACK = "not requires_internet and not dns_error"


def source(folder):
    pip = [sys.executable, "-m", "pip", "-q"]
    own = ["--no-deps", "--no-binary=scrapy", "-d", folder, f"scrapy=={scrapy.__version__}"]
    subprocess.run([*pip, "download", *own], check=True)
    subprocess.run([*pip, "install", "pyftpdlib", "pytest-rerunfailures", "pillow"], check=True)
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder)
    shutil.copy(Path(__file__).with_name("with_addon.py"), found := next(folder.glob("scrapy-*/")))
    return found


def results(folder, *options):
    files = sorted(str(path) for name in FILES for path in folder.glob(f"tests/{name}"))
    report = folder / "report.xml"
    command = [sys.executable, "-m", "pytest", *files, "-q", "-n2", "-k", NOT_ON_LOOPBACK]
    command += ["--timeout=120", "-Wdefault", f"--junitxml={report}", *options]
    env = {name: v for name, v in os.environ.items() if not name.lower().endswith("_proxy")}
    subprocess.run(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    return {
        f"{case.get('classname').removeprefix('tests.')}.{case.get('name')}": next(
            (f"{part.tag}: {part.get('message', '')[:200]}" for part in case), "passed"
        )
        for case in ElementTree.parse(report).iter("testcase")
    }


with tempfile.TemporaryDirectory() as scratch:
    folder = source(Path(scratch))
    without, with_it = results(folder), results(folder, "-p", "with_addon")

passing = [name for name, result in without.items() if result == "passed"]
differing = [name for name in passing if with_it.get(name) != "passed"]
print(f"{len(passing)} tests pass without the add-on, and {len(differing)} of them not with it.")
for name in differing:
    why = next((why for pattern, why in EXPLAINED.items() if fnmatch(name, pattern)), None)
    print(f"{name}\n    {why or f'NOT EXPLAINED. {with_it.get(name)}'}")
sys.exit(not passing or any(not any(fnmatch(n, p) for p in EXPLAINED) for n in differing))
