"""Running a crawler, and counting what its whole process tree used and what it really got."""

import ctypes
import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from statistics import median

import psutil

_SET_CHILD_SUBREAPER = 36
_TOKEN = re.compile(rb"tok[0-9a-f]{16}")


@dataclass
class Run:
    wall: float
    cpu: float
    peak_mb: float
    """Of the crawler's own process and its analysis workers, without any browser."""
    real: int = 0
    """Pages whose token is in a saved file."""
    false: int = 0
    """Saved files that show no token."""

    def __str__(self):
        used = f"{self.wall:6.1f} s wall {self.cpu:6.1f} s CPU {self.peak_mb:4.0f} MB"
        return f"{used} {self.real:6} real {self.false:3} false"


def crawler_memory(pid):
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
    own, *others = map(psutil.Process, (pid, *map(int, children.split())))
    workers = [p for p in others if "worker_process" in " ".join(p.cmdline()[:4])]
    return sum(process.memory_info().rss for process in (own, *workers))


def summary(runs):
    """Return the median times of some runs, and the worst of their other figures."""
    return Run(
        wall=median(run.wall for run in runs),
        cpu=median(run.cpu for run in runs),
        peak_mb=max(run.peak_mb for run in runs),
        real=min(run.real for run in runs),
        false=max(run.false for run in runs),
    )


def ranges(runs):
    wall, cpu = (sorted(getattr(run, name) for run in runs) for name in ("wall", "cpu"))
    return f"wall {wall[0]:.1f} to {wall[-1]:.1f}, CPU {cpu[0]:.1f} to {cpu[-1]:.1f}"


def measure(commands, folders, tokens, cwd, limit=3600):
    """Run commands at once. `folders` hold the pages that they say they captured.

    Return None if they are not done within `limit` seconds.
    """
    # Orphans become this process's children, so that a browser's helpers are counted too.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    others = {child.pid for child in psutil.Process().children()}
    started = time.monotonic()
    with Path(cwd, "log").open("ab") as log:
        processes = [
            subprocess.Popen(list(map(str, c)), cwd=cwd, stdout=log, stderr=log) for c in commands
        ]
    usages, peak, turns = [], 0, count()
    for process in processes:
        # The kernel's own peak would count this process's memory, from before the exec.
        while not (waited := os.wait4(process.pid, os.WNOHANG))[0]:
            with suppress(psutil.Error, OSError):
                if next(turns) % 4 == 0:  # Looking takes from the cores that the crawler has.
                    peak = max(peak, crawler_memory(process.pid))
            if time.monotonic() - started > limit:
                os.kill(process.pid, signal.SIGKILL)
            time.sleep(0.05)
        assert waited[1] == 0 or time.monotonic() - started > limit, Path(cwd, "log").read_text()[
            -3000:
        ]
        usages.append(waited[2])
    wall = time.monotonic() - started
    for orphan in psutil.Process().children():
        if orphan.pid not in others:
            orphan.kill()
            usages.append(os.wait4(orphan.pid, 0)[2])
    if wall > limit:
        return None
    run = Run(wall, sum(usage.ru_utime + usage.ru_stime for usage in usages), peak / 2**20)
    found = set()
    for path in (path for folder in folders for path in Path(folder).rglob("*.html")):
        shown = _TOKEN.findall(re.sub(rb"(?s)<script.*?</script>", b"", path.read_bytes()))
        found.update(match.decode() for match in shown)
        run.false += not shown
    run.real = len(found & tokens)
    return run
