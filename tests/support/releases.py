"""Earlier releases, taken from the repository's history and run as they were."""

import compileall
import io
import subprocess
import tarfile
import tomllib

from tests.support.crawling import ROOT
from tests.support.system import missing, require

RELEASES = ("3890b5a", "4235a4d", "6675c72", "ce4bddd")
_FILES = ("occam_crawler", "profiles", "pyproject.toml")


def unpack(commit, folder):
    """Return the environment in which `occam_crawler` is a release's."""
    command = [require("git"), "-C", ROOT, "archive", commit, *_FILES]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        missing(f"the project's history as far back as {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "profiles").rename(folder / "occam_crawler/profiles")
    _register(folder)
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": str(folder)}


def _register(folder):
    """Give the release its own entry points, which hide those of the installed project."""
    groups = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]
    info = folder / "occam_crawler-0.1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: occam_crawler\nVersion: 0.1.0\n")
    with (info / "entry_points.txt").open("w") as file:
        for group, entries in groups.items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)


def contains(later, earlier):
    """Say whether JSON holds all that earlier JSON did. It may have gained fields."""
    if isinstance(earlier, dict):
        return all(key in later and contains(later[key], earlier[key]) for key in earlier)
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(contains, later, earlier))
    return later == earlier
