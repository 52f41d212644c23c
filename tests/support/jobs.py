"""A job for the analysis workers that does what a test tells it. The workers import this module."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome


@dataclass
class TimedJob:
    """It notes its name and its worker in `log` when it starts, and gives its name as the title."""

    raw: RawResponse
    options: AnalysisOptions
    name: str
    log: Path
    seconds: float = 0
    kills_its_worker: bool = False
    forks: bool = False
    """It leaves a process that holds the worker's pipes, until the log is deleted."""

    def run(self, markers, held):
        with self.log.open("a") as log:
            log.write(f"{self.name} {os.getpid()}\n")
        if self.forks and os.fork() == 0:
            while self.log.exists():
                time.sleep(0.05)
            os._exit(0)
        time.sleep(self.seconds)
        if self.kills_its_worker:
            os.kill(os.getpid(), signal.SIGKILL)
        return PageAnalysis(AccessOutcome(Outcome.SUCCESS), title=self.name)
