"""Earlier releases, taken from the repository's history and run as they were."""

import io
import subprocess
import tarfile

from tests.support.crawling import ROOT
from tests.support.system import missing, require

RELEASES = ("3890b5a", "4235a4d")


def unpack(commit, folder):
    """Return the environment in which `occam_crawler` is a release's."""
    command = [require("git"), "-C", ROOT, "archive", commit, "occam_crawler", "profiles"]
    archive = subprocess.run(command, capture_output=True)
    if archive.returncode:
        missing(f"the project's history as far back as {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "profiles").rename(folder / "occam_crawler/profiles")
    return {"PYTHONPATH": str(folder)}


def contains(later, earlier):
    """Say whether JSON holds all that earlier JSON did. It may have gained fields."""
    if isinstance(earlier, dict):
        return all(key in later and contains(later[key], earlier[key]) for key in earlier)
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(contains, later, earlier))
    return later == earlier
