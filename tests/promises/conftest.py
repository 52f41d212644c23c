import os
import subprocess
import sys

import pytest

from tests.support.releases import RELEASES, unpack


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """The environment variables that make a command an earlier release's."""
    folder = tmp_path_factory.mktemp("release")
    environment = unpack(request.param, folder)
    where = [sys.executable, "-P", "-c", "import occam_crawler; print(occam_crawler.__file__)"]
    assert str(folder) in subprocess.check_output(where, env=os.environ | environment, text=True)
    return environment
