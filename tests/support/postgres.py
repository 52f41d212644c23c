"""A PostgreSQL server of the test's own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.system import require_path
from tests.support.web import free_port

PASSWORD = "pg-s3cret-word"


class Server:
    def __init__(self, folder):
        self._programs = require_path("/usr/lib/postgresql/*/bin", "postgresql")
        self._folder = folder
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        self.port = free_port()
        self.url = f"postgresql://occam:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "-U", "occam", "-A", "scram-sha-256", "--pwfile=password", "-N", "-E", "UTF8"
        )

    def control(self, action):
        options = f"-p {self.port} -h 127.0.0.1 -k {self._folder}"
        self._run("pg_ctl", action, "-w", "-m", "immediate", "-l", "log", "-o", options)

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)


@contextmanager
def postgres_server():
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop")
